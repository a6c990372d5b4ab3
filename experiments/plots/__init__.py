"""Learning curves. Everything is read from the run folders, so nothing is compiled or played."""

import csv
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter
from numpy.typing import NDArray

from tankq.core.checks import check_range
from tankq.core.errors import TankqError
from tankq.experiments.plots.figures import Figure, add_legend, line_styles, new_figure
from tankq.experiments.runs.folder import Run
from tankq.experiments.runs.groups import Groups, find_groups

Metrics = dict[str, list[float]]

TITLES = {
    "win_rate": "Win rate while training",
    "return": "Return while training",
    "td_error": "Mean absolute TD error",
    "epsilon": "Exploration ε",
    "eval_win_rate": "Greedy win rate",
    "eval_return": "Greedy return",
}
FINAL = "final"  # the panel for a sweep's final evaluations
MAX_POINTS = 600  # on one line; more cannot be seen
BASELINE_STYLE: dict[str, Any] = {"linestyle": ":", "color": "dimgrey", "linewidth": 1.3}


class Final(NamedTuple):
    """A group's final evaluation: each run's score, the interval of their mean, and the random policy's."""

    scores: list[float]
    interval: tuple[float, float]
    random: float


def plot(*folders: str | Path, greedy: bool = False, smooth: int = 0) -> Figure:
    """The win rate, return, TD error and ε of runs, or of a sweep. Seeds of one config share a line.

    With `greedy`, the win rate and return are those of the evaluations instead of the training rounds.
    With `smooth`, each point is averaged with up to that many on either side.
    """
    check_range("smooth", smooth, 0, MAX_POINTS, whole=True)
    groups = find_groups(folders)
    runs = [run for group in groups.values() for run in group]
    if len(runs) == 1 and runs[0].fit_file.exists() and not runs[0].metrics()["step"]:
        return plot_fit(runs[0])
    prefix = "eval_" if greedy else ""
    title = str(runs[0].folder) if len(runs) == 1 else ""
    columns = [f"{prefix}win_rate", f"{prefix}return", "td_error", "epsilon"]
    return plot_groups(groups, columns, title, smooth)


def plot_groups(
    groups: Groups, columns: Sequence[str], title: str = "", smooth: int = 0, finals: Mapping[str, Final] = {}
) -> Figure:
    """A panel for each of these columns of the metrics, and in it a line for each group."""
    metrics = {label: [run.metrics() for run in runs] for label, runs in groups.items()}
    battles = [runs[0].config().is_battle for runs in groups.values()]
    if not any(battles):
        columns = list(dict.fromkeys(column.replace("win_rate", "return") for column in columns))
    shape = (2, 2, 6.0) if len(columns) == 4 else (1, len(columns), 3.6)
    figure, panels = new_figure(*shape, title)
    styles = dict(zip(groups, line_styles(), strict=False))
    baselines = {label: runs[0].baselines() for label, runs in groups.items()}
    for panel, column in zip(panels, columns, strict=True):
        if column == FINAL:
            _draw_finals(panel, finals, styles, all(battles))
            continue
        for label, style in styles.items():
            _draw_mean(panel, metrics[label], column, smooth, style)
        key = f"random_{column.removeprefix('eval_')}"
        levels = {label: found[key] for label, found in baselines.items() if key in found}
        for level, label in {level: label for label, level in levels.items()}.items():
            own = {"color": styles[label]["color"]} if len(set(levels.values())) > 1 else {}
            panel.axhline(level, **BASELINE_STYLE | own)
        _label_axes(panel, column)

    entries: list[tuple[str, Artist]] = [
        (label or "agent", Line2D([], [], **style)) for label, style in styles.items()
    ]
    if any(baselines.values()):
        entries.append(("random policy", Line2D([], [], **BASELINE_STYLE)))
    add_legend(figure, entries, _note([len(runs) for runs in groups.values()], smooth))
    return figure


def plot_fit(run: Run) -> Figure:
    """The error of a network as it was fitted to a table."""
    file = run.fit_file
    try:
        lines = file.read_text(encoding="utf-8-sig").lower().split()
        errors = [float(row["rms_error"]) for row in csv.DictReader(lines)]
    except (KeyError, TypeError, ValueError, csv.Error) as error:
        raise TankqError(f"{file} is damaged: run `tankq fit` again.") from error
    figure, (panel,) = new_figure(1, 1, 3.6, str(run.folder))
    panel.plot(range(1, len(errors) + 1), errors, marker=".", **next(line_styles()))
    panel.set(title="RMS error against the table's visited entries", xlabel="epoch", ylim=(0, None))
    panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def mean_curve(
    runs: list[Metrics], column: str, smooth: int = 0
) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """Steps, the mean there and its standard error. A run counts only over the steps that it covers."""
    curves = [np.array([metrics["step"], metrics[column]]) for metrics in runs]
    curves = [known for curve in curves if (known := curve[:, np.isfinite(curve).all(axis=0)]).size]
    if not curves:
        return np.empty(0), np.empty(0), np.empty(0)
    steps = np.unique(np.concatenate([curve[0] for curve in curves]))
    values = np.array([np.interp(steps, x, _smoothed(y, smooth), math.nan, math.nan) for x, y in curves])
    counts = np.isfinite(values).sum(axis=0)
    means, errors = np.nanmean(values, axis=0), np.nanstd(values, axis=0) / np.sqrt(np.maximum(counts - 1, 1))
    starts = np.arange(0, len(steps), math.ceil(len(steps) / MAX_POINTS))
    sizes = np.diff(starts, append=len(steps))
    steps, means, errors = (np.add.reduceat(series, starts) / sizes for series in (steps, means, errors))
    return steps, means, errors


def _smoothed(values: NDArray[Any], reach: int) -> NDArray[Any]:
    """The window narrows towards the ends, so that it stays centred and a rising curve is not bent."""
    places, sums = np.arange(len(values)), np.concatenate([[0], np.cumsum(values)])
    reaches = np.minimum(np.minimum(places, places[::-1]), reach)
    return (
        np.asarray((sums[places + reaches + 1] - sums[places - reaches]) / (2 * reaches + 1))
        if reach
        else values
    )


def _draw_mean(panel: Axes, runs: list[Metrics], column: str, smooth: int, style: dict[str, Any]) -> None:
    steps, means, errors = mean_curve(runs, column, smooth)
    panel.plot(steps, means, marker="o" if len(steps) == 1 else "", **style)
    if len(runs) > 1:
        panel.fill_between(steps, means - errors, means + errors, color=style["color"], alpha=0.18, lw=0)


def _draw_finals(panel: Axes, finals: Mapping[str, Final], styles: dict[str, Any], as_rates: bool) -> None:
    for place, (label, final) in enumerate(finals.items()):
        colour = styles[label]["color"]
        panel.plot([place + 0.15] * len(final.scores), final.scores, ".", color=colour, alpha=0.5)
        panel.plot([place, place], final.interval, color=colour)
        panel.plot(place, np.mean(final.scores), "o", color=colour)
        panel.plot([place - 0.5, place + 0.5], [final.random] * 2, **BASELINE_STYLE)
    panel.set(title=f"Final greedy {'win rate' if as_rates else 'score'}", xticks=[])
    panel.set_xlabel("runs, mean and 95% interval")
    if as_rates:
        _as_percentages(panel)


def _as_percentages(panel: Axes) -> None:
    panel.set_ylim(-0.02, 1.02)
    panel.yaxis.set_major_formatter(PercentFormatter(1))


def _label_axes(panel: Axes, column: str) -> None:
    panel.set(title=TITLES[column], xlabel="steps", xlim=(0, max(panel.get_xlim()[1], 1)))
    panel.xaxis.set_major_formatter(EngFormatter(sep=""))
    if "win_rate" in column:
        _as_percentages(panel)
    elif "return" not in column:
        panel.set_ylim(0, 1.05 * panel.get_ylim()[1])


def _note(counts: list[int], smooth: int) -> str:
    seeds = " to ".join(map(str, sorted({min(counts), max(counts)})))
    notes = [f"Means of {seeds} runs, with bands of one standard error."] if max(counts) > 1 else []
    return " ".join([*notes, f"Smoothed over {2 * smooth + 1} points."] if smooth else notes)
