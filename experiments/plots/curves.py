"""The arithmetic between a run's metrics and the line that is drawn."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Column: TypeAlias = NDArray[np.float64]
Metrics: TypeAlias = Mapping[str, Any]  # a sequence of numbers for each column, with NaN where there is none

MAX_POINTS = 600  # on one line; more cannot be seen
TOTALS = {"wins": "win_rate", "returns": "return"}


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
    """A run counts only as far as it goes. Points too close to tell apart on the axis are averaged."""
    lines = [points for metrics in runs if (points := measured(metrics, x, column)).size]
    if not lines:
        return Curve(*np.empty((3, 0)))
    xs = np.unique(np.concatenate([line[0] for line in lines]))
    values = np.array([np.interp(xs, own, _smoothed(ys, smooth), math.nan, math.nan) for own, ys in lines])
    counts = np.isfinite(values).sum(axis=0)
    errors = np.nanstd(values, axis=0) / np.sqrt(np.maximum(counts - 1, 1))
    curve = Curve(xs, np.nanmean(values, axis=0), errors)
    return _thinned(curve, log) if len(xs) > MAX_POINTS else curve


def _smoothed(values: Column, reach: int) -> Column:
    """The window narrows towards the ends, so that it stays centred and a rising curve is not bent."""
    if not reach:
        return values
    places, sums = np.arange(len(values)), np.concatenate([[0], np.cumsum(values)])
    reaches = np.minimum(np.minimum(places, places[::-1]), reach)
    return np.asarray((sums[places + reaches + 1] - sums[places - reaches]) / (2 * reaches + 1))


def trend(values: Column, reach: int) -> Column:
    """As smoothing, but for a curve that levels off: the last points are averaged with those before them."""
    places, sums = np.arange(len(values)), np.concatenate([[0], np.cumsum(values)])
    reaches = np.minimum(places, reach)
    starts, stops = places - reaches, np.minimum(places + reaches + 1, len(values))
    return np.asarray((sums[stops] - sums[starts]) / (stops - starts))


def _thinned(curve: Curve, log: bool) -> Curve:
    places = np.log1p(curve.x / curve.x[1]) if log else curve.x
    edges = np.linspace(places[0], places[-1], MAX_POINTS, endpoint=False)
    starts = np.unique(np.searchsorted(places, edges))
    sizes = np.diff(starts, append=len(places))
    return Curve(*(np.add.reduceat(series, starts) / sizes for series in curve))


def totals_of(metrics: Metrics) -> Metrics:
    """From the means in each row to the training rounds' `wins` and `returns` so far, starting at 0."""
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
    ends = ends if len(ends) else 1 + np.flatnonzero(np.diff(episodes))[-1:]
    edges = np.append(0, ends)
    means = {mean: np.diff(totals[total][edges]) / np.diff(episodes[edges]) for total, mean in TOTALS.items()}
    return {"step": totals["step"][ends], "episodes": episodes[ends], **means}
