"""Learning curves. Everything is read from the run folders, so nothing is compiled or played."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tankq.core.checks import check_range
from tankq.core.errors import TankqError, unknown_name
from tankq.experiments.plots.curves import MAX_POINTS, Metrics, measured, running_totals, windowed
from tankq.experiments.plots.figures import Figure, add_legend, new_figure
from tankq.experiments.plots.fits import plot_fits
from tankq.experiments.plots.panels import PANELS, X_COLUMNS, Group, Painter, Panel, XAxis
from tankq.experiments.runs.folder import Run
from tankq.experiments.runs.groups import find_groups
from tankq.experiments.runs.names import is_self

type History = Sequence[Mapping[str, float]]

MAX_WINDOW = 10**9
# The large panels are the first of these that has anything to show.
LARGE_PANELS = (("eval_score_share", "eval_win_rate"), ("eval_return",), ("win_rate", "return"))
# Each small panel is the first of its choices that has anything to show.
SMALL_PANELS = (
    (PANELS["win_rate"]._replace(dashed="epsilon", names=("won", "ε")), PANELS["epsilon"]),
    (PANELS["return"],),
    (PANELS["probe_q"],),
    (
        Panel("Size of the changes", "probe_change", "positive", "td_error", ("change in Q", "TD error")),
        PANELS["td_error"],
    ),
)


def plot(
    *runs: str | Path | History | Mapping[str, History],
    x: XAxis = "steps",
    window: int | None = None,
    greedy: bool = False,
    smooth: int = 0,
    linear: bool = False,
) -> Figure:
    """The learning curves of run folders, of a sweep, or of agents' histories.

    Seeds of one config share a line, and histories can be named: `plot({"mine": agent.history})`. With
    `window`, the plot is of the training rounds, that many to a point. With `greedy`, it is of greedy play
    alone. With `smooth`, each point is averaged with up to that many on either side. The x axis is
    logarithmic, unless it is `linear` or there is a `window`.
    """
    if x not in X_COLUMNS:
        raise unknown_name("x axis", x, X_COLUMNS)
    check_range("smooth", smooth, 0, MAX_POINTS, whole=True)
    if window is not None:
        check_range("window", window, 1, MAX_WINDOW, whole=True)
        if greedy:
            raise TankqError(
                "A window is of training rounds, which are not greedy: leave out one of the two."
            )

    folders = [run for run in runs if isinstance(run, str | Path)]
    histories = _named_histories([run for run in runs if not isinstance(run, str | Path)])
    found = find_groups(folders) if folders or not histories else {}
    all_runs = [run for group in found.values() for run in group]
    title = str(all_runs[0].folder) if len(all_runs) == 1 and not histories else ""
    if not histories and all(map(_is_only_fitted, all_runs)):
        return plot_fits(found, title)
    groups = {}
    for label, group in found.items():
        label = label or (str(folders[0]) if histories else "")
        note = " (only fitted, so it has no curve)" if all(map(_is_only_fitted, group)) else ""
        groups[label + note] = read_group(group, window)
    groups |= {label: Group([_history_metrics(history, window)]) for label, history in histories.items()}
    if x != "steps" and not all(group.has(X_COLUMNS[x]) for group in groups.values()):
        raise TankqError(f"Not all of these have recorded their {x}: plot them against steps.")

    painter = Painter(groups, x, log=not (linear or window), smooth=smooth)
    large = _window_panels(groups, window) if window else _large_panels(groups, greedy)
    return _figure(painter, large, [] if greedy or window else _small_panels(groups, large), title)


def read_group(runs: Sequence[Run], window: int | None = None) -> Group:
    metrics = [
        _in_windows(run.metrics(), window, _round_log(run)) if window else run.metrics() for run in runs
    ]
    config = runs[0].config()
    name = f"against {', '.join(dict.fromkeys(config.opponent))}" if config.is_battle else config.env
    self_play = any(map(is_self, config.opponent))  # then its greedy rounds are against other opponents
    return Group(metrics, runs[0].baselines(), "agent" if self_play else name)


def _round_log(run: Run) -> Metrics | None:
    """The running totals that a run logs. None if they miss its first rounds, as they do in format 1."""
    totals = dict(zip(("episodes", "step", "wins", "returns"), run.rounds().to_array().T, strict=True))
    return totals if len(totals["step"]) > 1 and not totals["step"][0] else None


def _in_windows(metrics: Metrics, window: int, totals: Metrics | None = None) -> Metrics:
    blocks = windowed(totals or running_totals(metrics), window)
    if not measured(metrics, "step", "win_rate").size:  # nobody wins an episode of another env
        del blocks["win_rate"]
    if (times := measured(metrics, "step", "seconds")).size:
        blocks["seconds"] = np.interp(blocks["step"], *times)
    return blocks


def _is_only_fitted(run: Run) -> bool:
    return run.fit_file.exists() and not any(run.metrics()["step"])


def _named_histories(given: Sequence[History | Mapping[str, History]]) -> dict[str, History]:
    named: dict[str, History] = {}
    for number, one in enumerate(given, 1):
        named |= one if isinstance(one, Mapping) else {f"agent {number}" if len(given) > 1 else "agent": one}
    return {str(label): history for label, history in named.items()}


def _history_metrics(history: Any, window: int | None) -> Metrics:
    if not (
        isinstance(history, Sequence) and all(isinstance(row, Mapping) and "step" in row for row in history)
    ):
        raise TankqError(
            f"Cannot plot a {type(history).__name__}: give a run folder, or an agent's .history."
        )
    if not history:
        raise TankqError("The history is empty: let the agent learn first.")
    names = dict.fromkeys(name for row in history for name in row)
    metrics = {name: [row.get(name, math.nan) for row in history] for name in names}
    return _in_windows(metrics, window) if window else metrics


def _with_data(groups: Mapping[str, Group], panels: Sequence[Panel]) -> list[Panel]:
    return [panel for panel in panels if any(group.has(panel.column) for group in groups.values())]


def _large_panels(groups: Mapping[str, Group], greedy: bool) -> list[Panel]:
    for columns in LARGE_PANELS[:-1] if greedy else LARGE_PANELS:
        if panels := _with_data(groups, [PANELS[column] for column in columns]):
            return panels
    if greedy:
        raise TankqError("There is no greedy play to show: train with --eval-rounds above 0.")
    return [PANELS["return"]]


def _small_panels(groups: Mapping[str, Group], large: list[Panel]) -> list[Panel]:
    shown = {panel.column for panel in large}
    choices = ([panel for panel in panels if panel.column not in shown] for panels in SMALL_PANELS)
    return [panel for panels in choices for panel in _with_data(groups, panels)[:1]]


def _window_panels(groups: Mapping[str, Group], window: int) -> list[Panel]:
    each = f"per {window:,} training rounds" if window > 1 else "in each training round"
    wins, returns = PANELS["win_rate"]._replace(title=f"Wins {each}"), PANELS["return"]
    return [*_with_data(groups, [wins]), returns._replace(title=f"Mean return {each}")]


def _figure(painter: Painter, large: list[Panel], small: list[Panel], title: str) -> Figure:
    rows = [(len(large), 4.2), (len(small), 2.7)] if small else [(len(large), 5.0)]
    figure, axes = new_figure(rows, title)
    for place, panel in enumerate([*large, *small]):
        painter.draw(axes[place], panel, small=place >= len(large))
    add_legend(figure, painter.legend, painter.note)
    return figure
