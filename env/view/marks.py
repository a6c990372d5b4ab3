"""What a robot asks the overlay to draw, in the field's own coordinates and headings.

A robot's `marks(state, tank)` is plain Python that yields these, and runs only while the overlay is on.
Each different `label` gets a line in the overlay's key.
"""

from collections.abc import Sequence
from typing import NamedTuple


class Arc(NamedTuple):
    """The front of a wave, from the heading `start` to `end` as seen from its origin."""

    label: str
    x: float
    y: float
    radius: float
    start: float
    end: float
    own: bool = False  # in the tank's colour, or else in that of danger
    faint: bool = False
    heights: Sequence[float] = ()  # of a profile behind the front, from 0 to 1, evenly from start to end
    shadows: Sequence[tuple[float, float]] = ()  # the headings between which no bullet can be


class Path(NamedTuple):
    """A line through places that ends in a dot. A single place is just the dot."""

    label: str
    places: Sequence[tuple[float, float]]
    danger: float = 0.0  # from 0, green, to 1, red


class Target(NamedTuple):
    """Brackets the size of a tank."""

    label: str
    x: float
    y: float


type Mark = Arc | Path | Target
