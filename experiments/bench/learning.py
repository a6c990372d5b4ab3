"""Training as users do it: steps per second, and the time that it takes to win."""

import itertools
import math
import time
from collections.abc import Iterator
from typing import Any

import gymnasium

from tankq.agent.agent import Agent
from tankq.env.match import Match
from tankq.env.players import Policy
from tankq.experiments.bench.stepping import BATTLE, CARTPOLE
from tankq.experiments.bench.timing import Effort, Samples, rates
from tankq.experiments.evaluation.battles import MONITOR_SERIES
from tankq.experiments.runs.config import Config
from tankq.experiments.training.loop import Training

OPPONENT, HIDDEN = "circler", 64
TRIAL_ROUNDS, LOSSES_ALLOWED = 210, 21  # 90% of six battles; a draw counts as a loss
FIRST_TRIAL, TRIAL_SPACING = 0.002, 1.2  # seconds of training, and the factor between one trial and the next
# The quickest to win of 18 settings tried. The defaults are chosen for strength after millions of steps.
SPRINT = {"learning_rate": 0.5, "trace_decay": 0.7, "epsilon": 0.1, "init_range": 0.03}


def make_battle() -> gymnasium.Env[Any, Any]:
    return gymnasium.make(BATTLE, opponent=OPPONENT)


def battle_steps(effort: Effort, hidden: int = HIDDEN) -> Samples:
    yield from _steps(Agent(make_battle(), hidden=hidden), effort)


def default_steps(effort: Effort) -> Samples:
    yield from _steps(Training(Config()).agent, effort)


def cartpole_steps(effort: Effort) -> Samples:
    yield from _steps(Agent(gymnasium.make(CARTPOLE)), effort)


def _steps(agent: Agent, effort: Effort) -> Samples:
    def train(steps: int) -> int:
        agent.learn(steps)
        return steps

    agent.learn(2000)  # past the ends of some episodes, which compile too
    yield from rates(train, effort)


def wins_enough(policy: Policy) -> bool:
    """Whether it wins 90% of rounds that no training sees. A trial that is clearly going badly ends early."""
    losses = itertools.accumulate(outcome != 1 for outcome in _outcomes(policy))
    return all(lost <= min(4 + played / 5, LOSSES_ALLOWED) for played, lost in enumerate(losses, 1))


def _outcomes(policy: Policy) -> Iterator[int]:
    match = Match(policy, OPPONENT)
    match.start_battle(MONITOR_SERIES)
    for _ in range(TRIAL_ROUNDS):
        yield match.play_rounds(1)[0]["outcome"]


class Race:
    """The clock on a learner, which stands still while the learner is on trial."""

    def __init__(self, policy: Policy, cap: float) -> None:
        self.policy, self.cap = policy, cap
        self.seconds = math.inf  # until it has passed
        self._next_trial, self._started = min(FIRST_TRIAL, cap), time.process_time()

    def goes_on(self) -> bool:
        """Call this often while training."""
        elapsed = time.process_time() - self._started
        if elapsed < self._next_trial:
            return True
        if wins_enough(self.policy):
            self.seconds = elapsed
            return False
        self._next_trial = min(elapsed * TRIAL_SPACING, self.cap)
        self._started = time.process_time() - elapsed
        return elapsed < self.cap


def seconds_to_win(settings: dict[str, Any], effort: Effort) -> Samples:
    Agent(make_battle()).learn(2000)  # compiles
    for seed in itertools.count():
        agent = Agent(make_battle(), seed, **settings).learn(1)  # setting the env up is not training
        race = Race(agent, effort.cap)
        while race.goes_on():
            agent.learn(250)
        yield race.seconds
