"""What an agent needs to know of its env."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces, wrappers

from tankq.agent.observations import Axis, describe_space, described_space, flat_size, table_axes
from tankq.agent.settings import BATTLE_ID
from tankq.core.errors import TankqError, unknown_name
from tankq.env.gym_env import TankBattle
from tankq.env.robot.designs import AnyDesign, find_design
from tankq.env.robot.interface import DesignInfo

BATTLE_LEVELS = 4
_ALTERING = gymnasium.ObservationWrapper, gymnasium.ActionWrapper
# These hand on observations and actions as they are.
_TRANSPARENT = (
    gymnasium.RewardWrapper,
    wrappers.FlattenObservation,
    wrappers.HumanRendering,
    wrappers.NormalizeReward,
    wrappers.OrderEnforcing,
    wrappers.PassiveEnvChecker,
    wrappers.RecordEpisodeStatistics,
    wrappers.RecordVideo,
    wrappers.RenderCollection,
    wrappers.TimeLimit,
)


@dataclass(frozen=True)
class Problem:
    env_id: str
    observation_size: int  # when flattened
    branches: tuple[int, ...]  # the size of each part of an action
    first_action: int = 0
    design: DesignInfo | None = None  # the battle's, unless a wrapper says that it alters the battle
    altered_by: tuple[str, ...] = ()  # wrappers without which the agent would not play as it learned to
    space: list[Any] | None = field(default=None, compare=False, repr=False)  # see `describe_space`

    @classmethod
    def battle(cls, design: AnyDesign) -> Problem:
        info = design if isinstance(design, DesignInfo) else find_design(design).design
        return cls(BATTLE_ID, len(info.features), info.shape, design=info)

    @classmethod
    def of(cls, env: gymnasium.Env[Any, Any]) -> Problem:
        if not isinstance(env, gymnasium.Env):
            raise TankqError(f"An agent needs a single Gymnasium env, not {env!r}: use gymnasium.make().")
        core, observed, action_space = env.unwrapped, env.observation_space, env.action_space
        name = (
            BATTLE_ID if isinstance(core, TankBattle) else core.spec.id if core.spec else type(core).__name__
        )
        if not isinstance(action_space, spaces.Discrete):
            kind = "continuous" if isinstance(action_space, spaces.Box) else type(action_space).__name__
            raise TankqError(
                f"{name} has {kind} actions, and Q-learning needs Discrete ones: use another env."
            )
        branches: tuple[int, ...] = (int(action_space.n),)
        if isinstance(core, TankBattle) and action_space == core.action_space:
            branches = core.action_branches
            # What any other wrapper does to a battle shows as the agent learns.
            is_altered = any(isinstance(wrapper, _ALTERING) for wrapper in wrappers_of(env))
            if observed == core.observation_space and not is_altered:
                return cls.battle(core.design)
        return cls(
            name,
            flat_size(observed, name),
            branches,
            int(action_space.start),
            altered_by=opaque_wrappers(env),
            space=describe_space(observed),
        )

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Problem:
        parts: dict[str, Any] = {name: tuple(saved[name]) for name in ("branches", "altered_by")}
        parts["design"] = saved["design"] and DesignInfo.from_json(saved["design"])
        return cls(**saved | parts)

    @property
    def features(self) -> tuple[str, ...]:
        """The names of the observations, if they have any."""
        return self.design.features if self.design else ()

    @property
    def action_names(self) -> tuple[tuple[str, ...], ...]:
        """Of each branch's options."""
        return tuple(self.design.branches.values()) if self.design else ()

    @cached_property
    def observation_space(self) -> spaces.Space[Any]:
        if self.space is None:
            return spaces.Box(-1, 1, (self.observation_size,), np.float32)
        return described_space(self.space)

    def places(self, features: tuple[str, ...]) -> list[int]:
        """Where the named features are in an observation. No names stand for all of it."""
        if not features:
            return list(range(self.observation_size))
        if not self.features:
            raise TankqError(
                f"Only the plain battle has named features: for this {self.env_id}, leave features empty."
            )
        for name in features:
            if name not in self.features:
                raise unknown_name("feature", name, self.features)
        return [self.features.index(name) for name in features]

    def axes(self, features: tuple[str, ...], levels: int) -> list[Axis]:
        """How a table divides the observations."""
        if features or self.design:
            own_levels = self.design.levels if self.design else ()
            return [Axis(at, levels or own_levels[at] or BATTLE_LEVELS) for at in self.places(features)]
        return table_axes(self.observation_space, levels, self.env_id)

    def difference(self, other: Problem) -> str:
        """Why what was learned for this problem does not fit the other. Empty if it does, wrappers aside."""
        sizes = [
            (p.env_id, p.observation_size, p.branches, p.first_action, not p.design) for p in (self, other)
        ]
        if sizes[0] != sizes[1]:
            return f"{self}, not {other}"
        if self.design and other.design and self.design.ticks != other.design.ticks:
            return f"a battle with actions of {self.design.ticks} ticks, not {other.design.ticks}"
        ours, theirs = (sum(p.action_names, p.features) for p in (self, other))
        changed = (f"'{a}' where there is now '{b}'" for a, b in zip(ours, theirs, strict=True) if a != b)
        return next((f"a battle with {change}" for change in changed), "")

    def __str__(self) -> str:
        actions = " × ".join(map(str, self.branches))
        wrapped = f" in {' and '.join(self.altered_by)}" if self.altered_by else ""
        return f"{self.env_id}{wrapped} ({self.observation_size} observations, {actions} actions)"


def opaque_wrappers(env: gymnasium.Env[Any, Any]) -> tuple[str, ...]:
    """The names of those that may alter observations or actions."""
    return tuple(type(each).__name__ for each in wrappers_of(env) if not isinstance(each, _TRANSPARENT))


def wrappers_of(env: gymnasium.Env[Any, Any]) -> list[gymnasium.Env[Any, Any]]:
    return [env, *wrappers_of(env.env)] if isinstance(env, gymnasium.Wrapper) else []
