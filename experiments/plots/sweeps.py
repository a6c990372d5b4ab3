"""The figure of a sweep: the panels that it asks for, in a row."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from tankq.experiments.plots.figures import Figure, Style, add_legend, new_figure
from tankq.experiments.plots.learning import read_group
from tankq.experiments.plots.panels import BASELINES, PANELS, Painter, Panel, scale_y
from tankq.experiments.runs.groups import Groups

FINAL = "final"  # the panel for a sweep's final evaluations
FOR_OTHER_ENVS = {"win_rate": "return", "eval_win_rate": "eval_return", "eval_score_share": "eval_return"}


class Final(NamedTuple):
    """A group's final evaluation: each run's score, the interval of their mean, and the random policy's."""

    scores: list[float]
    interval: tuple[float, float]
    random: float


def plot_groups(
    groups: Groups, columns: Sequence[str], title: str = "", smooth: int = 0, finals: Mapping[str, Final] = {}
) -> Figure:
    """A panel for each of these columns of the metrics, and in it a line for each group."""
    battles = [runs[0].config().is_battle for runs in groups.values()]
    if not any(battles):
        columns = list(dict.fromkeys(FOR_OTHER_ENVS.get(column, column) for column in columns))
    painter = Painter({label: read_group(runs) for label, runs in groups.items()}, "steps", True, smooth)
    figure, panels = new_figure([(2, 3.4)] * 2 if len(columns) == 4 else [(len(columns), 4.2)], title)
    for axes, column in zip(panels, columns, strict=True):
        if column == FINAL:
            _draw_finals(axes, finals, painter.styles, all(battles))
        else:
            painter.draw(axes, PANELS[column])
    add_legend(figure, painter.legend, painter.note)
    return figure


def _draw_finals(axes: Axes, finals: Mapping[str, Final], styles: Mapping[str, Style], shares: bool) -> None:
    for place, (label, final) in enumerate(finals.items()):
        colour = styles[label]["color"]
        axes.plot([place + 0.15] * len(final.scores), final.scores, ".", color=colour, alpha=0.5)
        axes.plot([place, place], final.interval, color=colour, linewidth=2)
        axes.plot(place, np.mean(final.scores), "o", color=colour)
        axes.plot([place - 0.5, place + 0.5], [final.random] * 2, **BASELINES["random"][1])
    axes.set_title(f"Final greedy {'win rate' if shares else 'return'}", fontsize=15)
    axes.set_xlabel("runs, mean and 95% interval", fontsize=12)
    axes.set_xticks([])
    scale_y(axes, Panel("", FINAL, "share" if shares else "signed"))
