"""An agent's inputs as people think of them: named, in their own units, and a discrete one as one number."""

from typing import NamedTuple

import numpy as np

from tankq.agent.observations import Axis, axes_of
from tankq.agent.policy import Policy
from tankq.core.state import Array


class Feature(NamedTuple):
    """`axis` is its place, range and levels in a flat observation. `units` is that range in its own units."""

    name: str
    axis: Axis
    units: tuple[float, float] | None = None

    @property
    def bounds(self) -> tuple[float, float]:
        return self.units or (
            (-0.5, self.axis.levels - 0.5) if self.axis.one_hot else (self.axis.low, self.axis.high)
        )

    def read(self, states: Array) -> Array:
        """Its value in each row of flat observations."""
        place, levels, low, high, one_hot = self.axis
        if one_hot:
            return np.asarray(states[:, place : place + levels].argmax(axis=1))
        return np.interp(states[:, place], (low, high), self.units) if self.units else states[:, place]

    def move(self, states: Array, to_levels: Array) -> None:
        """Put it in the middle of a level in each row of flat observations."""
        place, levels, low, high, one_hot = self.axis
        if one_hot:
            states[:, place : place + levels] = to_levels[:, None] == np.arange(levels)
        else:
            states[:, place] = low + (to_levels + 0.5) / levels * (high - low)


def features_of(policy: Policy, levels: int = 1) -> list[Feature]:
    """A table's features have its own levels, and a network's real ones are given these."""
    problem = policy.problem
    if policy.settings.q_function == "table":
        axes = [Axis(*axis) for axis in policy.q.table.axes.tolist()]
    else:
        axes = [axis._replace(levels=axis.levels or levels) for axis in axes_of(problem.observation_space)]
        axes = [axes[place] for place in policy.input_places] if problem.features else axes
    if not (design := problem.design):
        return [Feature(f"x{number}", axis) for number, axis in enumerate(axes)]
    return [Feature(design.features[axis.place], axis, design.ranges[axis.place]) for axis in axes]


def branches_of(policy: Policy) -> dict[str, tuple[str, ...]]:
    """The names of the options in each part of an action. Outside the battle they are numbers."""
    problem = policy.problem
    if problem.design:
        return problem.design.branches
    if len(problem.branches) == 1:
        return {"action": tuple(f"action {problem.first_action + at}" for at in range(problem.branches[0]))}
    return {f"part {at}": tuple(map(str, range(size))) for at, size in enumerate(problem.branches, 1)}
