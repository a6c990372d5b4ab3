"""The arithmetic between a run's metrics and the line that is drawn."""

import math
import statistics
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

type Column = NDArray[np.float64]
type Metrics = Mapping[str, Any]  # a sequence of numbers for each column, with NaN where there is none

MAX_POINTS = 600  # on one line; more cannot be seen
TOTALS = {"wins": "win_rate", "returns": "return"}  # each running total, and the column that it adds up


class Curve(NamedTuple):
    x: Column
    mean: Column
    error: Column  # the standard error of the mean


def measured(metrics: Metrics, x: str, column: str) -> Column:
    """The values of `x` and of `column`, as two rows, wherever both were measured."""
    if x not in metrics or column not in metrics:
        return np.empty((2, 0))
    points = np.array([metrics[x], metrics[column]], float)
    return points[:, np.isfinite(points).all(axis=0)]


def mean_curve(runs: Sequence[Metrics], x: str, column: str, smooth: int = 0, log: bool = False) -> Curve:
    """The mean of several runs, each of which counts only as far as it goes.

    Points that are too close to tell apart are averaged, which depends on whether the x axis is `log`.
    """
    lines = [points for metrics in runs if (points := measured(metrics, x, column)).size]
    if not lines:
        return Curve(*np.empty((3, 0)))
    xs = np.unique(np.concatenate([line[0] for line in lines]))
    values = np.array(
        [np.interp(xs, own_xs, running_mean(ys, smooth), math.nan, math.nan) for own_xs, ys in lines]
    )
    if _are_equally_long(runs, apart_from=x):  # the few that get furthest would jerk the line's end about
        is_shown = xs <= statistics.median_low(own_xs[-1] for own_xs, _ in lines)
        xs, values = xs[is_shown], values[:, is_shown]
    counts = np.isfinite(values).sum(axis=0)
    errors = np.nanstd(values, axis=0) / np.sqrt(np.maximum(counts - 1, 1))
    curve = Curve(xs, np.nanmean(values, axis=0), errors)
    return _thinned(curve, log) if len(xs) > MAX_POINTS else curve


def _are_equally_long(runs: Sequence[Metrics], apart_from: str) -> bool:
    """In steps or in rounds, to within a tenth: a plot in windows drops the last few rounds."""
    for unit in {"step", "episodes"} - {apart_from}:
        lengths = [np.max(metrics.get(unit, 0), initial=0) for metrics in runs]
        if min(lengths) > 0.9 * max(lengths):
            return True
    return False


def running_mean(values: Column, radius: int, levels_off: bool = False) -> Column:
    """Averages each value with `radius` others on either side.

    The window narrows towards the ends, so that it stays centred and a rising curve is not bent. For a curve
    that `levels_off`, the last values are still averaged with all `radius` before them.
    """
    if not radius:
        return values
    index, sums = np.arange(len(values)), np.append(0, np.cumsum(values))
    radii = np.minimum(index if levels_off else np.minimum(index, index[::-1]), radius)
    starts, stops = index - radii, np.minimum(index + radii + 1, len(values))
    return np.asarray((sums[stops] - sums[starts]) / (stops - starts))


def _thinned(curve: Curve, log: bool) -> Curve:
    """Averages the points within each of MAX_POINTS equal stretches of the axis."""
    places = np.log1p(curve.x / curve.x[1]) if log else curve.x
    edges = np.linspace(places[0], places[-1], MAX_POINTS, endpoint=False)
    starts = np.unique(np.searchsorted(places, edges))
    sizes = np.diff(starts, append=len(places))
    return Curve(*(np.add.reduceat(series, starts) / sizes for series in curve))


def running_totals(metrics: Metrics) -> Metrics:
    """The `wins` and `returns` of all the training rounds up to each row, after a first row of zeros."""
    totals = {name: np.append(0, metrics[name]) for name in ("step", "episodes")}
    counts = np.diff(totals["episodes"])
    for total, mean in TOTALS.items():
        means = np.asarray(metrics.get(mean, math.nan), float)
        totals[total] = np.append(0, np.cumsum(np.where(counts > 0, counts * means, 0)))
    return totals


def windowed(totals: Metrics, rounds: int) -> dict[str, Column]:
    """The win rate and mean return in blocks of `rounds` rounds, or of more where the totals are coarser.

    The rounds left over at the end are dropped, unless they are all there is.
    """
    episodes = np.asarray(totals["episodes"], float)
    ends = 1 + np.flatnonzero(np.diff(episodes // rounds))
    if not len(ends):
        ends = 1 + np.flatnonzero(np.diff(episodes))[-1:]
    edges = np.append(0, ends)
    means = {mean: np.diff(totals[total][edges]) / np.diff(episodes[edges]) for total, mean in TOTALS.items()}
    return {"step": totals["step"][ends], "episodes": episodes[ends], **means}
