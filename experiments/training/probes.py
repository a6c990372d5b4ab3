"""Convergence: Q on a fixed set of states, beside the return that greedy play really gets from them."""

import math
from typing import NamedTuple

import numpy as np

from tankq.agent.policy import Policy
from tankq.core.state import Array
from tankq.experiments.evaluation.battles import MONITOR_SERIES
from tankq.experiments.evaluation.episodes import env_seed, random_action
from tankq.experiments.players.envs import Env
from tankq.experiments.runs.config import AUTOMATIC, Config
from tankq.experiments.runs.metrics import Row

MIN_PROBES, MAX_PROBES = 4, 200
MAX_APPROACH = 100  # steps
NEGLIGIBLE, MAX_HORIZON = 0.02, 1000  # a return is summed until the discount is down to that


class Probe(NamedTuple):
    """Few envs can be put into a state, so it is reached again each time: by a seed and some actions."""

    seed: int
    approach: list[int]


class Probes:
    """States that random play meets: as many as fit in so many `steps`, or a quarter of `eval_rounds`."""

    def __init__(self, env: Env, config: Config, steps: float) -> None:
        self.env, self.gamma = env, config.gamma
        self.horizon = next((n for n in range(1, MAX_HORIZON) if self.gamma**n <= NEGLIGIBLE), MAX_HORIZON)
        affordable = int(steps / (self.horizon + MAX_APPROACH / 2))
        count = affordable if config.eval_rounds == AUTOMATIC else config.eval_rounds // 4
        numbers = range(min(max(count, MIN_PROBES), MAX_PROBES))
        self.probes = [self._choose(env_seed(MONITOR_SERIES + 1, number)) for number in numbers]

    def _choose(self, seed: int) -> Probe:
        generator, ended = np.random.default_rng(seed), False
        actions: list[int] = []
        info = self.env.reset(seed=seed)[1]
        while not ended and len(actions) < MAX_APPROACH:
            actions.append(random_action(self.env, generator, info))
            _, _, terminated, truncated, info = self.env.step(actions[-1])
            ended = terminated or truncated
        return Probe(seed, actions[: generator.integers(len(actions))])

    def measure(self, policy: Policy, before: Array | None) -> tuple[Row, Array]:
        """Columns in the env's own rewards, and all the Q-values, which are the next call's `before`."""
        values = np.full((len(self.probes), math.prod(policy.problem.branches)), np.nan)
        chosen, returns = np.full((2, len(self.probes)), np.nan)
        for number, probe in enumerate(self.probes):
            if found := self._play(policy, probe):
                values[number], chosen[number], returns[number] = found
        series = {"probe_q": chosen, "probe_return": returns}
        if before is not None:
            series["probe_change"] = np.abs(values[: len(before)] - before[: len(values)])
        known = {name: numbers[np.isfinite(numbers)] for name, numbers in series.items()}
        return {name: float(numbers.mean()) for name, numbers in known.items() if numbers.size}, values

    def _play(self, policy: Policy, probe: Probe) -> tuple[Array, float, float] | None:
        """Q(s, ·), Q of the greedy action, and the discounted return."""
        observation, info = self.env.reset(seed=probe.seed)
        for action in probe.approach:
            observation, _, terminated, truncated, info = self.env.step(action)
            if terminated or truncated:  # in an env that does not keep to its seed
                return None
        values = policy.q_values(observation) / policy.settings.reward_scale
        best, total = policy.act(observation, info.get("action_mask")) - policy.problem.first_action, 0.0
        for step in range(self.horizon):
            action = policy.act(observation, info.get("action_mask"))
            observation, reward, terminated, truncated, info = self.env.step(action)
            total += self.gamma**step * float(reward)
            if terminated or truncated:
                break
        return values, float(values[best]), total
