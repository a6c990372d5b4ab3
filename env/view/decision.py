"""What an agent saw, valued and chose at one step, as the panel shows it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

from tankq.core.state import Array

Branches: TypeAlias = Mapping[str, Sequence[str]]  # the options of each part of an action


class Input(NamedTuple):
    """A feature in its own units. Either bound may be infinite."""

    name: str
    value: float
    low: float
    high: float


class Decision(NamedTuple):
    branches: Branches
    action: int
    values: Array | None  # Q(s, ·), if the player has any
    inputs: Sequence[Input]
