"""Races: the CPU time that a learner takes until its greedy play reaches a goal."""

import contextlib
import itertools
import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import gymnasium

from tankq.agent.agent import Agent
from tankq.agent.settings import MAX_STEPS
from tankq.experiments.bench.stepping import BATTLE, CARTPOLE
from tankq.experiments.bench.timing import Effort, Samples, require
from tankq.experiments.evaluation.battles import MONITOR_SERIES
from tankq.experiments.evaluation.episodes import Episode, episodes

FIRST_TRIAL, TRIAL_SPACING = 0.01, 1.2  # seconds of training, and the factor between one trial and the next


@dataclass(frozen=True)
class Goal:
    """Reached when the surpluses of a trial's episodes add up to nothing or more."""

    env_id: str
    surplus: Callable[[Episode], float]
    hopeless: float  # the shortfall at which a trial ends early
    trial_episodes: int = 100
    options: dict[str, Any] = field(default_factory=dict)
    needs: str = "gymnasium"  # the module without which there is no such env

    def make_env(self) -> gymnasium.Env[Any, Any]:
        require(self.needs)
        return gymnasium.make(self.env_id, **self.options)

    def is_reached_by(self, policy: Any) -> bool:
        with contextlib.closing(self.make_env()) as env:
            return self.is_reached_in(episodes(env, policy, MONITOR_SERIES))

    def is_reached_in(self, played: Iterable[Episode]) -> bool:
        total = 0.0
        for episode in itertools.islice(played, self.trial_episodes):
            total += self.surplus(episode)
            if total < -self.hopeless:
                break
        return total >= 0


def _beating_surfer(design: str, share: float) -> Goal:
    def surplus(episode: Episode) -> float:
        score, enemy_score = episode.last_info["score"], episode.last_info["enemy_score"]
        return float(score - share * (score + enemy_score))

    options = {"opponent": "surfer", "design": design}
    return Goal(BATTLE, surplus, hopeless=600, trial_episodes=210, options=options)


def _solving(env_id: str, **details: Any) -> Goal:
    """A mean return of Gymnasium's own threshold."""
    threshold = gymnasium.spec(env_id).reward_threshold
    assert threshold
    return Goal(env_id, lambda episode: episode.total_reward - threshold, 5 * abs(threshold), **details)


SURFER = _beating_surfer("tactical", 0.65)
SURFER_DUEL = _beating_surfer("duel", 0.8)  # where one fixed action already takes 59%
SOLVED_CARTPOLE, SOLVED_ACROBOT = _solving(CARTPOLE), _solving("Acrobot-v1")
SOLVED_LANDER = _solving("LunarLander-v3", needs="Box2D")


class Race:
    """The clock on a learner, which stands still while the learner is on trial."""

    def __init__(self, passes_trial: Callable[[], bool], cap: float) -> None:
        self.passes_trial, self.cap = passes_trial, cap
        self.seconds = math.inf  # until it has passed
        self.is_over = False
        self._next_trial, self._started = min(FIRST_TRIAL, cap), time.process_time()

    def goes_on(self, *_: object) -> bool:
        """A callback for the learner, to call often."""
        elapsed = time.process_time() - self._started
        if elapsed >= self._next_trial:
            if self.passes_trial():
                self.seconds = elapsed
            self.is_over = self.seconds == elapsed or elapsed >= self.cap
            self._next_trial = min(elapsed * TRIAL_SPACING, self.cap)
            self._started = time.process_time() - elapsed
        return not self.is_over


def seconds_to_reach(goal: Goal, effort: Effort) -> Samples:
    """With the default settings, from a new seed each time."""
    Agent(goal.make_env()).learn(2000)  # compiles
    for seed in itertools.count():
        yield _race(goal, seed, effort.cap)


def _race(goal: Goal, seed: int, cap: float) -> float:
    with goal.make_env() as env:
        agent = Agent(env, seed).learn(1)  # setting the env up is not training
        race = Race(lambda: goal.is_reached_by(agent), cap)
        agent.learn(MAX_STEPS, callback=race.goes_on, every=250)
    return race.seconds
