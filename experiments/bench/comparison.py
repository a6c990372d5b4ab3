"""A row of the benchmark: measuring its sides in turn, and judging the result."""

import contextlib
import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from tankq.experiments.bench.timing import Effort, Missing, Samples


@dataclass(frozen=True)
class Side:
    name: str
    sample: Callable[[Effort], Samples]
    is_peer: bool = True  # rather than tankq at other settings, or a constant


@dataclass(frozen=True)
class Row:
    """The targets are for the ratio to the best of `others`, or for tankq's own figure if there are none."""

    name: str
    what: str
    unit: str
    sample: Callable[[Effort], Samples]
    others: tuple[Side, ...] = ()
    at_least: float | None = None
    at_most: float | None = None
    max_repeats: int | None = None  # where samples are dear
    samples_per_repeat: int = 1  # more where they differ widely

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
        return min(self._middle, self.cap) if self.capped else self._middle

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

    @property
    def met(self) -> bool | None:
        """Whether the target is met, or None if there is none or these figures cannot tell."""
        row = self.row
        value = self.ratio if row.others else None if self.ours.missing else self.ours.median
        if value is None or row.at_least is row.at_most is None:
            return None
        met = (row.at_least or 0) <= value <= (row.at_most or math.inf)
        return None if self.ratio_is_lower_bound and not met else met

    def as_dict(self) -> dict[str, Any]:
        return {
            **{key: getattr(self.row, key) for key in ("name", "what", "unit", "at_least", "at_most")},
            **{key: getattr(self, key) for key in ("ratio", "ratio_is_lower_bound", "met")},
            "tankq": self.ours.as_dict(),
            "others": [figure.as_dict() for figure in self.others],
        }


def measure(row: Row, effort: Effort, peers: bool = True) -> Result:
    """The sides take their samples in turn, so that a change in the machine's speed falls on all alike."""
    sides = [Side("tankq", row.sample), *(side for side in row.others if peers or not side.is_peer)]
    figures = [Figure(side.name, effort.cap) for side in sides]
    with contextlib.ExitStack() as stack:
        sources = [stack.enter_context(contextlib.closing(side.sample(effort))) for side in sides]
        for _ in range(min(effort.repeats, row.max_repeats or effort.repeats) * row.samples_per_repeat):
            for figure, source in zip(figures, sources, strict=True):
                try:
                    if not figure.missing:
                        figure.samples.append(next(source))
                except Missing as remedy:
                    figure.missing = str(remedy)
    return Result(row, figures[0], figures[1:])
