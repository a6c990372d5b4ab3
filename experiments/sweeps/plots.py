"""The figure of a sweep."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from tankq.experiments.plots.figures import Figure, Style, add_legend, new_figure
from tankq.experiments.plots.fits import draw_fits
from tankq.experiments.plots.learning import read_group
from tankq.experiments.plots.panels import BASELINES, PANELS, Group, Painter, Panel, mean_note, scale_y
from tankq.experiments.runs.csv_files import Rows
from tankq.experiments.runs.groups import Groups, describe
from tankq.experiments.sweeps.plan import Options, Sweep

FINAL = "final"  # the panel for the final evaluations
TRAINING = ("win_rate", "return")
AXIS_NAMES = {"hidden": "hidden units"}
FOR_OTHER_ENVS = {"win_rate": "return", "eval_win_rate": "eval_return", "eval_score_share": "eval_return"}


def plot_sweep(options: Options, groups: Groups, ranked: Rows, runs: Rows) -> Figure:
    """The panels that it asks for, as far as its runs have measured them, each with a line for each case."""
    painter = Painter(
        {label: _from_first_round(read_group(own)) for label, own in groups.items()},
        "steps",
        True,
        options.smooth,
    )
    columns = list(options.panels)
    if not any(own[0].config().is_battle for own in groups.values()):
        columns = list(dict.fromkeys(FOR_OTHER_ENVS.get(column, column) for column in columns))
    measured = (
        name for name in columns if name == FINAL or any(g.has(name) for g in painter.groups.values())
    )
    columns = list(measured) or [FINAL]
    figure, panels = new_figure([(2, 3.4)] * 2 if len(columns) == 4 else [(len(columns), 4.2)], options.title)
    for axes, column in zip(panels, columns, strict=True):
        if column == FINAL:
            _draw_finals(axes, ranked, runs, painter.styles)
        else:
            painter.draw(axes, PANELS[column])
    add_legend(figure, painter.legend, painter.note)
    return figure


def _from_first_round(group: Group) -> Group:
    """Until every run has ended a round, a mean of training rounds would be of the quickest few alone."""
    start = max(min(np.compress(np.array(run["episodes"]) > 0, run["step"]), default=0) for run in group.runs)
    runs = [
        {**run, **{name: np.where(np.array(run["step"]) < start, np.nan, run[name]) for name in TRAINING}}
        for run in group.runs
    ]
    return Group(runs, group.baselines)


def _draw_finals(axes: Axes, ranked: Rows, runs: Rows, styles: Mapping[str, Style]) -> None:
    shares = any("score_share" in case for case in ranked)
    name, baseline = ("score_share", "score_share") if shares else ("mean_return", "return")
    cases = {case["label"]: case for case in ranked if name in case}
    for place, (label, style) in enumerate(styles.items()):
        if not (case := cases.get(label)):
            continue
        scores = [run[name] for run in runs if run["label"] == label and name in run]
        if shares:
            interval = case["score_share_low"], case["score_share_high"]
        else:
            interval = case[name] - case["return_margin"], case[name] + case["return_margin"]
        axes.plot([place + 0.15] * len(scores), scores, ".", color=style["color"], alpha=0.5)
        axes.plot([place, place], interval, color=style["color"], linewidth=2)
        axes.plot(place, case[name], "o", color=style["color"])
        for kind, (_, line) in BASELINES.items():
            if level := case.get(f"{kind}_{baseline}"):
                axes.plot([place - 0.5, place + 0.5], [level] * 2, **line)
    axes.set_title(f"Final {'score share' if shares else 'return'}", fontsize=15)
    axes.set_xlabel("runs, mean and 95% interval", fontsize=12)
    axes.set_xticks([])
    scale_y(axes, Panel("", FINAL, "share" if shares else "signed"))


def plot_fit_sweep(sweep: Sweep, groups: Groups, best: str) -> Figure:
    """A panel for each axis, in which the others stay at the best case's values."""
    points = {label: point | {"variant": name} for label, name, point in sweep.points() if label in groups}
    centre = points.get(best) or next(iter(points.values()))
    names = [name for name in centre if any(point[name] != centre[name] for point in points.values())]
    figure, panels = new_figure([(len(names) or 1, 4.6)], sweep.options.title)
    for axes, name in zip(panels, names or ["variant"], strict=True):
        along = {
            point["variant"] or label if name == "variant" else describe({name: point[name]}): groups[label]
            for label, point in points.items()
            if point | {name: centre[name]} == centre
        }
        styles = draw_fits(axes, along)
        handles = [Line2D([], [], **style) for style in styles.values()]
        legend = axes.legend(handles, ["…"] * len(styles), frameon=False, fontsize=12)
        for text, label in zip(legend.get_texts(), styles, strict=True):
            text.set(text=label, parse_math=False)
        axes.set_title(f"RMS error by {AXIS_NAMES.get(name, name.replace('_', ' '))}", fontsize=15)
    top = max(axes.get_ylim()[1] for axes in panels)
    for axes in panels:
        axes.set_ylim(0, top)
    held = f"The other settings are those of the closest fit: {best}. " if len(names) > 1 else ""
    note = held + mean_note([len(runs) for runs in groups.values()])
    figure.supxlabel(note, color="dimgrey", fontsize=10, parse_math=False)
    return figure
