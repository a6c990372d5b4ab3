"""The error of networks as they were fitted to a table."""

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from tankq.experiments.plots.curves import mean_curve
from tankq.experiments.plots.figures import (
    TITLE_SIZE,
    Entries,
    Figure,
    add_legend,
    line_entries,
    line_styles,
    new_figure,
)
from tankq.experiments.plots.panels import TICK_STEPS, draw_mean, mean_note
from tankq.experiments.runs.folder import Run
from tankq.experiments.runs.groups import Groups


def plot_fits(groups: Groups, title: str = "") -> Figure:
    figure, (axes,) = new_figure([(1, 5.0)], title)
    entries = draw_fits(axes, groups)
    axes.set_title("RMS error against the table's visited entries", fontsize=TITLE_SIZE)
    add_legend(figure, entries, mean_note([len(runs) for runs in groups.values()]))
    return figure


def draw_fits(axes: Axes, groups: Groups) -> Entries:
    """Draws a line for each group, and returns the entries for a legend."""
    styles = dict(zip(groups, line_styles(), strict=False))
    for label, runs in groups.items():
        curves = [{"epoch": range(1, len(errors) + 1), "rms": errors} for errors in map(Run.fit_errors, runs)]
        draw_mean(axes, mean_curve(curves, "epoch", "rms"), styles[label])
    axes.set_xlabel("epoch", fontsize=12)
    axes.set_ylim(0, None)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=TICK_STEPS))
    return line_entries({label or "network": style for label, style in styles.items()})
