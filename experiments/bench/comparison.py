"""A row of the benchmark: measuring its sides, and comparing them."""

import contextlib
import dataclasses
import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from tankq.experiments.bench.timing import Effort, Missing, Samples, on_cores

PATIENCE = 25  # in a race, a peer is stopped once it has used this many times tankq's time


@dataclass(frozen=True)
class Side:
    name: str
    sample: Callable[[Effort], Samples]
    is_peer: bool = True  # rather than tankq at other settings, or a constant


@dataclass(frozen=True)
class Row:
    name: str
    what: str
    unit: str
    sample: Callable[[Effort], Samples]
    others: tuple[Side, ...] = ()
    max_repeats: int | None = None  # where samples are dear
    cores: int = 1
    is_race: bool = False

    @property
    def is_rate(self) -> bool:
        return self.unit.endswith("/s")


@dataclass
class Figure:
    """One side's samples. An infinite one stands for "more than `cap`"."""

    name: str
    cap: float
    samples: list[float] = field(default_factory=list)
    missing: str = ""

    @property
    def median(self) -> float:
        return self.cap if self.capped else self._middle

    @property
    def capped(self) -> bool:
        return math.isinf(self._middle)

    @property
    def _middle(self) -> float:
        return statistics.median_low(self.samples)  # never the mean of a time and a bound

    def as_dict(self) -> dict[str, Any]:
        if self.missing:
            return {"name": self.name, "missing": self.missing}
        samples = [None if math.isinf(sample) else sample for sample in self.samples]
        return {"name": self.name, "median": self.median, "capped": self.capped, "samples": samples}


@dataclass(frozen=True)
class Result:
    row: Row
    ours: Figure
    others: list[Figure]

    @property
    def best_other(self) -> Figure | None:
        present = [figure for figure in self.others if not figure.missing]
        sign = -1 if self.row.is_rate else 1
        return min(present, key=lambda figure: sign * figure.median, default=None)

    @property
    def ratio(self) -> float | None:
        """How many times as fast tankq is. There is none if tankq itself ran into the cap."""
        other = self.best_other
        if other is None or self.ours.missing or self.ours.capped:
            return None
        return self.ours.median / other.median if self.row.is_rate else other.median / self.ours.median

    @property
    def ratio_is_lower_bound(self) -> bool:
        return self.ratio is not None and self.best_other is not None and self.best_other.capped

    def as_dict(self) -> dict[str, Any]:
        return {
            **{key: getattr(self.row, key) for key in ("name", "what", "unit")},
            **{key: getattr(self, key) for key in ("ratio", "ratio_is_lower_bound")},
            "tankq": self.ours.as_dict(),
            "others": [figure.as_dict() for figure in self.others],
        }


def measure(row: Row, effort: Effort, peers: bool = True) -> Result:
    own, rest = Side("tankq", row.sample), [side for side in row.others if peers or not side.is_peer]
    effort = dataclasses.replace(effort, repeats=min(effort.repeats, row.max_repeats or effort.repeats))
    with on_cores(row.cores):
        if not row.is_race:
            ours, *others = _figures([own, *rest], effort)
            return Result(row, ours, others)
        [ours] = _figures([own], effort)
        if ours.missing:
            return Result(row, ours, [])
        cap = min(effort.cap, PATIENCE * ours.median)
        return Result(row, ours, _figures(rest, dataclasses.replace(effort, cap=cap)))


def _figures(sides: Sequence[Side], effort: Effort) -> list[Figure]:
    """The sides take their samples in turn, so that a change in the machine's speed falls on all alike."""
    figures = [Figure(side.name, effort.cap) for side in sides]
    with contextlib.ExitStack() as stack:
        sources = [stack.enter_context(contextlib.closing(side.sample(effort))) for side in sides]
        for _ in range(effort.repeats):
            for figure, source in zip(figures, sources, strict=True):
                is_surely_capped = figure.samples.count(math.inf) > effort.repeats / 2
                try:
                    if not (figure.missing or is_surely_capped):
                        figure.samples.append(next(source))
                except Missing as remedy:
                    figure.missing = str(remedy)
    return figures
