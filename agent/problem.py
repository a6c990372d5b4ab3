"""What an agent needs to know of its env."""

from dataclasses import dataclass
from typing import Any

import gymnasium
from gymnasium import spaces

from tankq.agent.settings import BATTLE_ID
from tankq.core.errors import TankqError, unknown_name
from tankq.env.gym_env import TankBattle
from tankq.env.robot.actions import action_set

_ALTERING = (gymnasium.ObservationWrapper, gymnasium.ActionWrapper)


@dataclass(frozen=True)
class Problem:
    env_id: str
    observation_size: int
    branches: tuple[int, ...]  # the size of each part of an action
    first_action: int = 0
    actions: str | None = None  # the battle's action set, unless a wrapper alters observations or actions

    @classmethod
    def battle(cls, actions: str) -> "Problem":
        chosen = action_set(actions)
        return cls(BATTLE_ID, len(chosen.features), chosen.shape, actions=actions)

    @classmethod
    def of(cls, env: gymnasium.Env[Any, Any]) -> "Problem":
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
        if len(observed.shape or ()) > 1 or not observed.is_np_flattenable:
            raise TankqError(
                f"{name} has image-like observations {observed.shape}, and the network takes a flat vector: "
                "use another env, or wrap it in FlattenObservation."
            )
        branches: tuple[int, ...] = (int(action_space.n),)
        if isinstance(core, TankBattle) and action_space == core.action_space:
            branches = core.action_branches
            if observed == core.observation_space and not any(
                isinstance(w, _ALTERING) for w in wrappers(env)
            ):
                return cls.battle(core.match.actions[0])
        return cls(name, int(spaces.flatdim(observed)), branches, int(action_space.start))

    def places(self, features: tuple[str, ...]) -> list[int]:
        """Where the named features are in an observation."""
        if not features:
            return list(range(self.observation_size))
        if self.actions is None:
            raise TankqError(
                f"Only the plain battle has named features: for this {self.env_id}, leave features empty."
            )
        known = action_set(self.actions).features
        for name in features:
            if name not in known:
                raise unknown_name("feature", name, known)
        return [known.index(name) for name in features]

    def __str__(self) -> str:
        actions = " × ".join(map(str, self.branches))
        return f"{self.env_id} ({self.observation_size} observations, {actions} actions)"


def wrappers(env: gymnasium.Env[Any, Any]) -> list[gymnasium.Env[Any, Any]]:
    return [env, *wrappers(env.env)] if isinstance(env, gymnasium.Wrapper) else []
