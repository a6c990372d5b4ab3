"""The battle as a PettingZoo env, in which both tanks take their actions from the caller."""

import copy
from collections.abc import Mapping
from typing import Any

from gymnasium.error import ResetNeeded

from tankq.core.errors import TankqError
from tankq.core.state import Array
from tankq.env.gym_env import TankBattle
from tankq.env.seat import checked_action

try:
    from pettingzoo import ParallelEnv
except ImportError as error:
    raise TankqError(
        'parallel_env needs PettingZoo: in tankq\'s folder, run pip install ".[pettingzoo]".'
    ) from error


class ParallelBattle(ParallelEnv):  # type: ignore[misc]
    """`TankBattle` with two equal agents, `tank_0` and `tank_1`. It takes no `opponent`."""

    metadata = TankBattle.metadata | {"name": "tank_battle_v0", "is_parallelizable": True}

    def __init__(self, **options: Any) -> None:
        if "opponent" in options:
            raise TankqError("In parallel_env the caller plays both tanks: leave out opponent.")
        self._env = env = TankBattle(opponent=None, **options)
        self.render_mode = env.render_mode
        self.feature_names = env.feature_names
        self.action_branches = env.action_branches
        self.possible_agents = ["tank_0", "tank_1"]
        self.agents: list[str] = []
        # Each agent has spaces of its own, since a space holds a random generator.
        self.observation_spaces = {
            agent: copy.deepcopy(env.observation_space) for agent in self.possible_agents
        }
        self.action_spaces = {agent: copy.deepcopy(env.action_space) for agent in self.possible_agents}

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Array], dict[str, dict[str, Any]]]:
        self._env.reset(seed=seed)
        self.agents = self.possible_agents.copy()
        return self._observations(), {agent: {} for agent in self.agents}

    def step(self, actions: dict[str, Any]) -> tuple[dict[str, Any], ...]:
        if not self.agents:
            if actions:
                raise ResetNeeded("No round is in progress: call reset() before step().")
            return {}, {}, {}, {}, {}
        if not isinstance(actions, Mapping) or set(actions) != set(self.agents):
            raise TankqError(f"The actions are {actions!r}: give one for each of tank_0 and tank_1.")
        match, agents = self._env.match, self.agents
        first, second = (checked_action(actions[agent], self._env.design.size) for agent in agents)
        match.compiled.begin_action(1, second)
        _, reward, terminated, truncated, _ = self._env.step(first)
        current = match.battle.steps[1]
        rewards, current.reward = dict(zip(agents, (reward, float(current.reward)), strict=True)), 0.0
        if terminated or truncated:
            self.agents = []
        infos = {agent: {} if self.agents else match.result(seat) for seat, agent in enumerate(agents)}
        return (
            self._observations(),
            rewards,
            dict.fromkeys(agents, terminated),
            dict.fromkeys(agents, truncated),
            infos,
        )

    def _observations(self) -> dict[str, Array]:
        seats = zip(self.possible_agents, self._env.match.seats, strict=True)
        return {agent: seat.observation.copy() for agent, seat in seats}

    def render(self) -> Any:
        return self._env.render()

    def close(self) -> None:
        self._env.close()
