"""Convergence: Q on a fixed set of states, the probes, beside the return that greedy play gets from them."""

import math
import random
from typing import Any, NamedTuple

import numpy as np

from tankq.agent.policy import Policy
from tankq.core.state import Array
from tankq.env.gym_env import TankBattle
from tankq.env.rules import ROUNDS_PER_BATTLE
from tankq.experiments.evaluation.battles import MONITOR_SERIES
from tankq.experiments.evaluation.episodes import env_seed, random_action
from tankq.experiments.players.envs import Env
from tankq.experiments.runs.config import AUTOMATIC, Config
from tankq.experiments.runs.metrics import Row

MIN_PROBES, MAX_PROBES = 4, 200
ROUNDS_PER_PROBE = 4  # where the user has set `eval_rounds`
MAX_APPROACH = 100  # steps from the start of an episode to a probe
NEGLIGIBLE_DISCOUNT, MAX_HORIZON = 0.02, 1000  # a return is summed until the first of these is reached


class Start(NamedTuple):
    """An episode that can be begun again and again."""

    seed: int
    battle: dict[str, Array]  # a snapshot of a battle after its earlier rounds, or else empty


class Probe(NamedTuple):
    """Few envs can be put into a given state, so it is reached again each time by the same actions."""

    start: Start
    approach: list[int]


class Probes:
    """States that random play meets, as many as can be played from in `steps`.

    Tanks learn each other's habits as a battle goes on, so the first probe is in round 1 of a battle, the
    second in round 2 of another, and so on. A probe does not depend on how many there are.
    """

    def __init__(self, env: Env, config: Config, steps: float) -> None:
        self.env, self.gamma = env, config.gamma
        # A battle in Robocode cannot be saved, so its probes are all in first rounds.
        inner = env.unwrapped
        self.battle = inner if isinstance(inner, TankBattle) and not inner.match.has_java else None
        self.horizon = next(
            (n for n in range(1, MAX_HORIZON) if self.gamma**n <= NEGLIGIBLE_DISCOUNT), MAX_HORIZON
        )
        affordable = int(steps / (self.horizon + MAX_APPROACH / 2))
        count = affordable if config.eval_rounds == AUTOMATIC else config.eval_rounds // ROUNDS_PER_PROBE
        self.probes: list[Probe] = []
        for number in range(min(max(count, MIN_PROBES), MAX_PROBES)):
            seed = env_seed(MONITOR_SERIES + 1, number)
            if self.battle and number >= ROUNDS_PER_BATTLE:  # snapshots are large and slow to make
                start = self.probes[number % ROUNDS_PER_BATTLE].start
            else:
                start = Start(seed, _after_rounds(self.battle, number, seed) if self.battle else {})
            self.probes.append(Probe(start, self._random_approach(start, seed)))

    def measure(self, policy: Policy, before: Array | None) -> tuple[Row, Array]:
        """The metrics' `probe_` columns, and all the Q-values, which are the next call's `before`."""
        values = np.full((len(self.probes), math.prod(policy.problem.branches)), np.nan)
        predicted, obtained = np.full((2, len(self.probes)), np.nan)
        for number, probe in enumerate(self.probes):
            if found := self._play(policy, probe):
                values[number], predicted[number], obtained[number] = found
        columns = {"probe_q": predicted, "probe_return": obtained}
        if before is not None:
            columns["probe_change"] = np.abs(values[: len(before)] - before[: len(values)])
        known = {name: numbers[np.isfinite(numbers)] for name, numbers in columns.items()}
        return {name: float(numbers.mean()) for name, numbers in known.items() if numbers.size}, values

    def _reset(self, start: Start) -> tuple[Any, dict[str, Any]]:
        first = self.env.reset(seed=start.seed)
        return self.env.reset() if self.battle and self.battle.match.restore(start.battle) else first

    def _random_approach(self, start: Start, seed: int) -> list[int]:
        """Random actions that stop at a random step before the episode's end."""
        generator, ended = np.random.default_rng(seed), False
        actions: list[int] = []
        info = self._reset(start)[1]
        while not ended and len(actions) < MAX_APPROACH:
            actions.append(random_action(self.env, generator, info))
            _, _, terminated, truncated, info = self.env.step(actions[-1])
            ended = terminated or truncated
        return actions[: generator.integers(len(actions))]

    def _play(self, policy: Policy, probe: Probe) -> tuple[Array, float, float] | None:
        """Q(s, ·), Q of the greedy action, and the discounted return, all in the env's own rewards."""
        observation, info = self._reset(probe.start)
        for action in probe.approach:
            observation, _, terminated, truncated, info = self.env.step(action)
            if terminated or truncated:  # in an env that ignores its seed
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


def _after_rounds(battle: TankBattle, rounds: int, seed: int) -> dict[str, Array]:
    """A snapshot of a new battle after this many rounds of random actions."""
    draw, actions = random.Random(seed).random, battle.design.size  # far quicker than numpy, one at a time
    for number in range(rounds):
        battle.reset(seed=None if number else seed)
        while battle.playing:
            battle.step(int(draw() * actions))
    return battle.match.snapshot() if rounds else {}
