"""The plot of a sweep."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes

from tankq.experiments.plots.figures import (
    NOTE,
    TITLE_SIZE,
    Figure,
    Style,
    add_legend,
    new_figure,
    plain_legend,
)
from tankq.experiments.plots.fits import draw_fits
from tankq.experiments.plots.learning import read_group
from tankq.experiments.plots.panels import BASELINES, PANELS, Group, Painter, mean_note, scale_y
from tankq.experiments.runs.csv_files import Rows
from tankq.experiments.runs.groups import Groups, describe
from tankq.experiments.sweeps.plan import Options, Sweep

FINAL = "final"  # the panel for the final evaluations
PANEL_NAMES = (*PANELS, FINAL)
TRAINING_COLUMNS = ("win_rate", "return")
AXIS_NAMES = {"hidden": "hidden units"}
FOR_OTHER_ENVS = {"win_rate": "return", "eval_win_rate": "eval_return", "eval_score_share": "eval_return"}


def plot_sweep(options: Options, groups: Groups, case_rows: Rows, run_rows: Rows) -> Figure:
    """The panels that the sweep asks for, if its runs have measured them, with a line for each case."""
    curves = {label: _from_first_round(read_group(runs)) for label, runs in groups.items()}
    painter = Painter(curves, "steps", log=True, smooth=options.smooth)
    names = list(options.panels)
    if not any(runs[0].config().is_battle for runs in groups.values()):
        names = list(dict.fromkeys(FOR_OTHER_ENVS.get(name, name) for name in names))
    names = [name for name in names if name == FINAL or any(group.has(name) for group in curves.values())]
    names = names or [FINAL]
    figure, panels = new_figure([(2, 3.4)] * 2 if len(names) == 4 else [(len(names), 4.2)], options.title)
    for axes, name in zip(panels, names, strict=True):
        if name == FINAL:
            painter.baseline_lines |= _draw_final_scores(axes, case_rows, run_rows, painter.styles)
        else:
            painter.draw(axes, PANELS[name])
    add_legend(figure, painter.legend, painter.note)
    return figure


def _from_first_round(group: Group) -> Group:
    """Until every run has ended a round, a mean of training rounds would be of the quickest few alone."""
    start = max(min(np.compress(np.array(run["episodes"]) > 0, run["step"]), default=0) for run in group.runs)
    runs = []
    for run in group.runs:
        too_early = np.array(run["step"]) < start
        runs.append({**run, **{name: np.where(too_early, np.nan, run[name]) for name in TRAINING_COLUMNS}})
    return Group(runs, group.baselines)


def _draw_final_scores(
    axes: Axes, case_rows: Rows, run_rows: Rows, styles: Mapping[str, Style]
) -> dict[str, Style]:
    """Each case's mean and interval, with a dot for each run. Returns the baselines drawn, for the legend."""
    is_battle = any("score_share" in case for case in case_rows)
    column, measure = ("score_share", "score_share") if is_battle else ("mean_return", "return")
    cases = {case["label"]: case for case in case_rows if column in case}
    drawn = {}
    for x, (label, style) in enumerate(styles.items()):
        if not (case := cases.get(label)):
            continue
        mean, colour = case[column], style["color"]
        if is_battle:
            interval = case["score_share_low"], case["score_share_high"]
        else:
            interval = mean - case["return_margin"], mean + case["return_margin"]
        scores = [run[column] for run in run_rows if run["label"] == label and column in run]
        axes.plot(
            [x - 0.35, x + 0.35], [mean, mean], **style
        )  # dashed as in the legend, since colours repeat
        axes.plot([x, x], interval, color=colour, linewidth=2)
        axes.plot([x + 0.18] * len(scores), scores, ".", color=colour, alpha=0.4)
        for kind, (name, line) in BASELINES.items():
            if (level := case.get(f"{kind}_{measure}")) is not None:
                axes.plot([x - 0.5, x + 0.5], [level, level], **line)
                drawn[name] = line
    axes.set_title(f"Final {measure.replace('_', ' ')}", fontsize=TITLE_SIZE, pad=8)
    axes.set_xlabel("mean, 95% interval and runs", fontsize=12)
    axes.set_xticks([])
    scale_y(axes, "share" if is_battle else "signed")
    return drawn


def plot_fit_sweep(sweep: Sweep, groups: Groups, best: str) -> Figure:
    """A panel for each axis of the grid, in which the other axes stay at the `best` case's values."""
    points = {label: point | {"variant": name} for label, name, point in sweep.points() if label in groups}
    centre = points.get(best) or next(iter(points.values()))
    varied = [name for name in centre if any(point[name] != centre[name] for point in points.values())]
    figure, panels = new_figure([(len(varied) or 1, 4.6)], sweep.options.title)
    for axes, name in zip(panels, varied or ["variant"], strict=True):
        along_axis = {
            (point["variant"] or label) if name == "variant" else describe({name: point[name]}): groups[label]
            for label, point in points.items()
            if point | {name: centre[name]} == centre
        }
        plain_legend(axes, draw_fits(axes, along_axis))
        axes.set_title(f"RMS error by {AXIS_NAMES.get(name, name.replace('_', ' '))}", fontsize=TITLE_SIZE)
    top = max(axes.get_ylim()[1] for axes in panels)
    for axes in panels:
        axes.set_ylim(0, top)
    note = f"The other settings are those of the closest fit: {best}. " if len(varied) > 1 else ""
    figure.supxlabel(note + mean_note([len(runs) for runs in groups.values()]), **NOTE, parse_math=False)
    return figure
