"""What a player saw, valued and chose at one step, as the panel shows it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tankq.core.state import Array
from tankq.env.battle import Chooser
from tankq.env.match import Match
from tankq.env.seat import Seat

type Branches = Mapping[str, Sequence[str]]  # the options of each part of an action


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


def has_values(seat: Seat) -> bool:
    return seat.chooser == Chooser.POLICY and hasattr(seat.player, "q_values")


def values_of(seat: Seat) -> Array:
    """The Q-values of a seat that has them."""
    return seat.player.q_values(seat.observation)  # type: ignore[union-attr, no-any-return]


def input_names(seat: Seat) -> list[str]:
    """An agent may use only some of its design's features."""
    return list(getattr(seat.player, "input_names", seat.design.features if seat.design else ()))


def decision_of(match: Match, seat: Seat, with_inputs: bool) -> Decision | None:
    """None for a robot that has no actions to choose from."""
    if not (design := seat.design):
        return None
    inputs = []
    if with_inputs:
        # Random and fixed actions look at nothing, so their features are worked out only to be shown.
        seen = seat.observation if seat.chooser == Chooser.POLICY else match.observe(seat.index)
        known = dict(zip(design.features, zip(seen.tolist(), design.ranges, strict=True), strict=True))
        for name in input_names(seat):
            scaled, (low, high) = known[name]  # from −1 to 1
            inputs.append(Input(name, low + (scaled + 1) / 2 * (high - low), low, high))
    values = values_of(seat) if has_values(seat) else None
    return Decision(design.branches, max(seat.action, 0), values, inputs)
