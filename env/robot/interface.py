"""What a robot is: a record of its own, and a few kernels that turn what its tank knows into orders.

The simulator, a battle in real Robocode and an exported jar all call the same kernels, in this order:

    start_battle, then for each round: start_round, then for each tick:
        observe and begin, if it is time for a new action
        give_orders, and after the tick, sense
        reward, if the action is over
"""

import dataclasses
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from tankq.core.rng import Rng
from tankq.core.state import Array, Record
from tankq.env.engine.state import Tank

type State = Any  # a robot's own record
DEFAULT_LEVELS = 0  # a table then cuts the feature into as many as its own setting says


class Standing(Record):
    """The true totals of the round so far, from one seat. Only the reward may read them."""

    energy: float
    enemy_energy: float
    dealt: float
    taken: float
    score: float
    enemy_score: float
    outcome: int
    over: bool


@dataclass(frozen=True)
class DesignInfo:
    """All that a saved agent keeps of its design. Two are equal if the same agent can play with either.

    An action picks one option of each branch, and its number counts the last branch fastest.
    """

    name: str = field(compare=False)
    ticks: int  # for which an action is held
    features: tuple[str, ...]
    branches: dict[str, tuple[str, ...]] = field(hash=False)
    levels: tuple[int, ...] = field(default=(), compare=False)  # of each feature, in a table
    ranges: tuple[tuple[float, float], ...] = field(default=(), compare=False)  # that become −1 to 1
    # A user's design has a digest, and by file name the text of its file and then of the helpers it imports.
    digest: str = field(default="", compare=False)
    sources: dict[str, str] = field(default_factory=dict, compare=False, repr=False)

    def __post_init__(self) -> None:
        count, branches = len(self.features), self.branches.items()
        vars(self).update(
            features=tuple(self.features),
            branches={name: tuple(options) for name, options in branches},
            levels=tuple(self.levels) or (DEFAULT_LEVELS,) * count,
            ranges=tuple(map(tuple, self.ranges)) or ((-1.0, 1.0),) * count,
        )

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.branches.values()))

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def to_json(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**stored)


@dataclass(frozen=True, eq=False, repr=False)
class Robot:
    """A scripted robot needs only the first few fields. One with a design, whose actions are chosen for it,
    also has `info`, `observe`, `begin` and `reward`. A scripted one that makes a choice at each step, as
    `master` does, has `begin` alone.
    """

    state: type[Record]
    give_orders: Callable[[State, Tank, Rng], None] | None
    start_battle: Callable[[State, np.random.Generator], None] | None = None  # Python, given a zeroed state
    start_round: Callable[[State, Tank], None] | None = None
    sense: Callable[[State, Tank], None] | None = None
    info: DesignInfo | None = None
    observe: Callable[[State, Tank, Array], None] | None = None
    begin: Callable[[State, Tank, int], None] | None = None
    reward: Callable[[State, Tank, Standing], float] | None = None
    rewards: Mapping[str, float] = field(default_factory=dict)  # the default values of `state.weights`
    marks: Callable[[State, Tank], Any] | None = None  # what `tankq watch` draws of its senses
    exportable: bool = True
    # By a kernel's name: given its arguments, a Python function that stands in if it is missing or raises.
    in_python: Mapping[str, Callable[..., Callable[[], float | None]]] = field(default_factory=dict)
    python_reason: str = ""  # why it is not compiled
    recipe: tuple[Callable[..., Any], tuple[Any, ...]] | None = None  # how another process can make it

    @property
    def design(self) -> DesignInfo:
        """The `info` of a robot that is known to have one."""
        assert self.info
        return self.info

    def __reduce_ex__(self, protocol: Any) -> Any:
        return self.recipe or super().__reduce_ex__(protocol)

    def __deepcopy__(self, memo: Any) -> Self:
        return self
