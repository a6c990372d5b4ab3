"""A config's env, and measuring a policy on it."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from tankq.agent.agent import Agent
from tankq.agent.checkpoint import describe, described
from tankq.agent.policy import Policy
from tankq.agent.problem import Problem
from tankq.core.errors import TankqError
from tankq.env.gym_env import TankBattle
from tankq.env.players import Opponent, built_in, plain_name
from tankq.experiments.evaluation.battles import MONITOR_SERIES, SELECTION_SERIES, measure_mix
from tankq.experiments.evaluation.intervals import Z_95
from tankq.experiments.players import find_opponent, robot_file
from tankq.experiments.runs.config import Config, Task

PAST_SELVES = 4
BASELINE_ROUNDS = 210
MAX_EPISODE_STEPS = 10_000  # in evaluation, for an env that sets no limit of its own
_BATTLE_ONLY = (
    "opponent",
    "battles",
    "actions",
    "reward_lead",
    "reward_dealt",
    "reward_taken",
    "reward_result",
)


class BattleTask:
    """`past_selves` are the policies behind the opponent `self`, and `frozen` adds the saved opponents.

    Training fills in and saves their weights. A resumed run passes back the `origins` of its opponents, so it
    meets the same ones even if they have moved or trained on, or it is resumed from another folder.
    """

    def __init__(
        self, config: Config, copies: Mapping[str, Path] = {}, origins: Mapping[str, Any] = {}
    ) -> None:
        self.config, self.copies, self.origins = config, copies, dict(origins)
        self.past_selves: list[Policy] = []
        self.frozen: dict[str, Policy] = {}
        found = {name: self._entries(name) for name in dict.fromkeys(config.opponent)}
        self.opponents = [entry for name in config.opponent for entry in found[name]]
        self.env: gymnasium.Env[Any, Any] = TankBattle(
            self.opponents, config.actions, config.rewards, battles=config.battles
        )

    def _entries(self, name: str) -> list[Opponent]:
        """Every name has as many entries as `self`, so that all are met equally often."""
        if plain_name(name) != "self":
            return [self._find(name)] * PAST_SELVES
        problem, settings = Problem.battle(self.config.actions), self.config.changed({"replay": 0})
        for slot in range(len(self.past_selves), PAST_SELVES):
            self.past_selves.append(Policy(settings, problem, self.config.seed, f"self-{slot}"))
            self.frozen[f"self-{slot}"] = self.past_selves[slot]
        return list(self.past_selves)

    def _find(self, name: str) -> Opponent:
        origin, copy = self.origins.get(name), self.copies.get(name)
        if file := robot_file(name):
            file = Path(origin) if origin and Path(origin).is_file() else file
            self.origins[name] = str(file.absolute())
            return find_opponent(name, copy or file)
        opponent = find_opponent(name, copy) if origin is None else Policy(*described(origin), name=name)
        if isinstance(opponent, Policy):
            self.origins[name] = describe(opponent.settings.changed({"replay": 0}), opponent.problem)
            self.frozen[f"opponent-{self.config.opponent.index(name)}"] = opponent
        return opponent

    def evaluate(self, agent: Agent) -> dict[str, float]:
        series = MONITOR_SERIES + agent.steps
        return measure_mix(
            agent, self.opponents, self.config.eval_rounds, series, rewards=self.config.rewards
        )

    def baselines(self) -> dict[str, float]:
        random = built_in("random", self.config.actions)[0]
        found = measure_mix(
            random, self.opponents, BASELINE_ROUNDS, MONITOR_SERIES, rewards=self.config.rewards
        )
        return {f"random_{name}": value for name, value in found.items()}


class GymTask:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.origins: dict[str, Any] = {}
        self.past_selves: list[Policy] = []
        self.frozen: dict[str, Policy] = {}
        self.env = make_env(config.env)

    def evaluate(self, agent: Agent) -> dict[str, float]:
        episodes = max(self.config.eval_rounds // 7, 1)  # they run uncompiled
        returns = episode_returns(self.config.env, agent.act, episodes, MONITOR_SERIES + agent.steps)
        return {"return": float(np.mean(returns))}

    def baselines(self) -> dict[str, float]:
        return {"random_return": float(np.mean(episode_returns(self.config.env, None, 20, MONITOR_SERIES)))}


def refuse_battle_settings(config: Config) -> None:
    for name in _BATTLE_ONLY:
        if getattr(config, name) != getattr(Task, name):
            raise TankqError(f"The setting {name} is for the tank battle, not {config.env}: leave it out.")


def make_env(name: str) -> gymnasium.Env[Any, Any]:
    spelling = {known.lower(): known for known in gymnasium.registry}
    try:
        env = gymnasium.make(spelling.get(name.lower(), name), disable_env_checker=True)
    except (gymnasium.error.Error, ImportError, ValueError) as error:
        raise TankqError(
            f"Cannot make the env {name}: {error} Give an installed env's id, such as CartPole-v1."
        ) from error
    Problem.of(env)
    return (
        env
        if isinstance(env.observation_space, gymnasium.spaces.Box)
        else gymnasium.wrappers.FlattenObservation(env)
    )


def episode_returns(env_id: str, act: Callable[[Any], int] | None, episodes: int, seed: int) -> list[float]:
    """Each episode's return for a policy, or for random actions if there is none."""
    returns = []
    with make_env(env_id) as env:
        env.action_space.seed(seed)
        for episode in range(episodes):
            observation, total = env.reset(seed=None if episode else seed)[0], 0.0
            for _ in range(MAX_EPISODE_STEPS):
                observation, reward, *ends, _ = env.step(
                    act(observation) if act else env.action_space.sample()
                )
                total += float(reward)
                if any(ends):
                    break
            returns.append(total)
    return returns


def compare_returns(env_id: str, agent: Agent, episodes: int, seed: int) -> dict[str, Any]:
    """An agent's mean return with its 95% margin, and the random policy's, on seeds kept from training."""
    own, random = (
        episode_returns(env_id, act, episodes, SELECTION_SERIES + 2**62 + seed) for act in (agent.act, None)
    )
    means = {
        "mean_return": np.mean(own),
        "return_margin": Z_95 * np.std(own) / episodes**0.5,
        "random_return": np.mean(random),
    }
    return {"env": env_id, "episodes": episodes} | {name: float(value) for name, value in means.items()}
