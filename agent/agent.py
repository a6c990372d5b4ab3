"""The agent as users call it."""

import contextlib
import dataclasses
import math
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Self

import gymnasium
import numpy as np

from tankq.agent.checkpoint import Checkpoint, checkpoint_file, fill, is_finite, restore_state, state_of
from tankq.agent.defaults import TABLE_FEATURES, default_settings, preset_settings
from tankq.agent.env_loop import EnvLoop, Play
from tankq.agent.learning import adopt_weights, new_learner, scheduled
from tankq.agent.policy import Policy
from tankq.agent.problem import Problem
from tankq.agent.q_function import QFunction, best_action, improve_rows, weights_of
from tankq.agent.reports import History, Statistics, Update
from tankq.agent.settings import BATTLE_ID, MAX_SEED, MAX_STEPS, SHAPE_SETTINGS, Settings
from tankq.agent.units import measure_observation
from tankq.core.checks import check_range
from tankq.core.errors import TankqError
from tankq.core.links import bind
from tankq.core.state import Array


class Diverged(TankqError):
    """The weights are no longer finite."""


class Agent(Policy):
    """Learns a Q-function online, on any Gymnasium env with small observations and discrete actions.

    Any field of `Settings` can be named, on top of a preset: `Agent(env, preset="classic", hidden=16)`.
    `on_episode`, if set, is called with the steps so far, the return and the outcome as each episode ends.
    """

    def __init__(
        self,
        env: gymnasium.Env[Any, Any] | Problem,
        seed: int = 0,
        *,
        settings: Settings | None = None,
        preset: str = "default",
        **changes: Any,
    ) -> None:
        check_range("seed", seed, 0, MAX_SEED, whole=True)
        problem = env if isinstance(env, Problem) else Problem.of(env)
        defaults = preset_settings(preset)
        if settings is None:
            own_features = not set(TABLE_FEATURES) <= set(problem.features)
            chosen = changes | {"preset": preset, "design": problem.design and problem.design.name}
            defaults = default_settings(chosen, problem.env_id == BATTLE_ID, own_features)
        super().__init__((settings or Settings()).changed(defaults).changed(changes), problem, int(seed))
        self.on_episode: Callable[[int, float, int], object] | None = None
        self._loop = None if isinstance(env, Problem) else EnvLoop(env, problem, self.open_actions)
        self._updates: list[Update] | None = None
        self._history = History(problem.env_id == BATTLE_ID)

    def _new_q(self) -> QFunction:
        self.learner = new_learner(self.settings, self.problem, self.seed)
        return self.learner.average

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"learner": None}

    def _state(self) -> dict[str, Any]:
        return state_of(self.learner)

    def _restore(self, arrays: dict[str, Array], file: Path = Path()) -> None:
        restore_state(self.learner, arrays, file)
        self._history.count_from(self.learner)

    @property
    def env(self) -> gymnasium.Env[Any, Any] | None:
        return self._loop.env if self._loop else None

    @property
    def steps(self) -> int:
        return int(self.learner.progress.steps)

    @property
    def episodes(self) -> int:
        return int(self.learner.progress.episodes)

    @property
    def experience(self) -> int:
        return int(self.learner.progress.earlier_steps) + self.steps

    @property
    def epsilon(self) -> float:
        return float(scheduled(self.learner.params, self.learner.progress)[0])

    @property
    def learning_rate(self) -> float:
        return float(scheduled(self.learner.params, self.learner.progress)[1])

    def learn(
        self,
        steps: int | None = None,
        *,
        episodes: int | None = None,
        callback: Callable[[Self], bool | None] | None = None,
        every: int = 1000,
    ) -> Self:
        """Train for this many more steps or episodes, whichever ends first.

        Two calls give exactly the same agent as one call for their sum. `callback` is called with the agent
        whenever its steps are a multiple of `every`, and ends the training by returning False.
        """
        if steps is None and episodes is None:
            raise TankqError("Say how long to learn: give steps or episodes.")
        steps, episodes = (MAX_STEPS if count is None else count for count in (steps, episodes))
        for name, count, least in (("steps", steps, 0), ("episodes", episodes, 0), ("every", every, 1)):
            check_range(name, count, least, MAX_STEPS, whole=True)
        stop, last_episode = self.steps + int(steps), self.episodes + int(episodes)
        while True:
            due = (self.steps // every + 1) * int(every) if callback else math.inf
            self._learn_until(int(min(stop, due)), last_episode)
            answer = callback(self) if callback and self.steps == due else None
            if (answer is not None and not answer) or self.steps >= stop or self.episodes >= last_episode:
                return self

    def _learn_until(self, stop: int, last_episode: int) -> None:
        if self._loop is None:
            raise TankqError("This agent has no env to learn in: load it with Agent.load(path, env).")
        progress, history, updates = self.learner.progress, self._history, self._updates
        with self._loop.driving(self.learner, self.seed) as (begin, play):
            started = time.perf_counter() - history.seconds
            while self.steps < stop and self.episodes < last_episode and self._is_finite:
                if not progress.in_episode:
                    begin()
                until = min(stop, history.next_step)
                episodes = 1 if self.on_episode else last_episode - self.episodes
                outcome = play(until, episodes) if updates is None else self._record(play, updates)
                history.seconds = time.perf_counter() - started
                if self._loop.altered_by:
                    self.problem = dataclasses.replace(self.problem, altered_by=self._loop.altered_by)
                if self.on_episode and not progress.in_episode:
                    self.on_episode(self.steps, float(progress.episode_return), outcome)
                if self.steps == history.next_step:
                    history.add_row(self.learner)
        self._require_finite(weights_of(self.learner.q))

    @property
    def _is_finite(self) -> bool:
        """Whether every TD error so far has been."""
        return math.isfinite(self.learner.progress.tally.td_error)

    def _require_finite(self, state: dict[str, Any]) -> None:
        parts = (part for name, part in state.items() if "observations" not in name)
        if not (self._is_finite and all(map(is_finite, parts))):
            raise Diverged(
                f"The weights stopped being finite by step {self.steps:,}: lower learning_rate (now "
                f"{self.settings.learning_rate:g}) or reward_scale, or mend an env that gives NaN."
            )

    def statistics(self) -> Statistics:
        """Of the training since `clear_statistics`."""
        progress = self.learner.progress
        return Statistics.between(progress.reported, progress.tally, self._history.is_battle)

    def clear_statistics(self) -> None:
        self.learner.progress.reported = self.learner.progress.tally

    @property
    def history(self) -> list[dict[str, float]]:
        """The learning curves since it was made or loaded."""
        return self._history.rows(self.learner)

    @contextlib.contextmanager
    def recording(self) -> Iterator[list[Update]]:
        """A list that gains every update made meanwhile. That slows learning, and changes nothing else."""
        self._updates = []
        try:
            yield self._updates
        finally:
            self._updates = None

    def _record(self, play: Play, updates: list[Update]) -> int:
        """Play one step, and note its update."""
        progress, observation = self.learner.progress, self.learner.observation.copy()
        action, explored = int(progress.action), bool(progress.explored)
        values_before = self._latest_values(observation)
        outcome = play(self.steps + 1, 1)
        q = self.learner.q
        limit = math.inf if len(q.table.values) else q.network.params.limit * q.unit[0]  # of the outputs
        update = Update(
            observation=observation,
            action=action,
            explored=explored,
            reward=float(progress.reward),
            target=float(progress.target),
            td_error=float(progress.td_error),
            q_before=float(np.clip(progress.target, -limit, limit) - progress.td_error),
            values_before=values_before,
            values_after=self._latest_values(observation),
            next_observation=self.learner.observation.copy(),
            ended=not progress.in_episode,
        )
        updates.append(update)
        return outcome

    def _latest_values(self, observation: Array) -> Array:
        q = self.learner.q
        bind(best_action, q, observation)()
        return q.values * float(q.unit[0])

    def set_units(self, observations: Array, targets: Array) -> None:
        """Before `learn_targets`: with `normalise`, take the units from these instead of from an env."""
        q, spread = self.learner.q, self.learner.spread
        if self.learner.params.normalise:
            measure = bind(measure_observation, q, spread, then=(self.learner.observation,))
            for observation in np.array(observations, np.float32, order="C"):
                measure(observation)
            q.unit[0] = math.sqrt(np.mean(np.square(targets))) or 1.0
            adopt_weights(self.learner, q)

    def learn_targets(self, observations: Array, actions: Array, targets: Array, rate: float) -> None:
        """Offline: move each flat observation's Q(s, a) towards its target in turn, by the online update."""
        q = self.learner.q
        inputs = np.ascontiguousarray(observations, np.float32), np.ascontiguousarray(actions, np.int64)
        bind(improve_rows, q, *inputs, np.asarray(targets, float) / q.unit[0], float(rate))()
        adopt_weights(self.learner, q)

    def start_from(self, source: Policy) -> None:
        """Take the weights that another plays with, and its place in the schedules."""
        if difference := source.problem.difference(self.problem):
            raise TankqError(f"{source.name} was made for {difference}: start from another agent.")
        for name in SHAPE_SETTINGS:
            if (theirs := getattr(source.settings, name)) != getattr(self.settings, name):
                raise TankqError(
                    f"{source.name} has {name} = {theirs!r}, and its weights need that: leave it as it is."
                )
        self.copy_weights_from(source)

    def copy_weights_from(self, source: Policy) -> None:
        super().copy_weights_from(source)
        self.learner.progress.earlier_steps = source.experience
        adopt_weights(self.learner, self.q)

    def checkpoint(self) -> Checkpoint:
        saved = super().checkpoint()
        self._require_finite(saved.arrays)
        if self._loop is None:
            return saved
        return saved._replace(setup=self._loop.setup(), arrays=saved.arrays | self._loop.snapshot())

    @classmethod
    def load(cls, path: str | Path, env: gymnasium.Env[Any, Any] | None = None) -> Self:
        """Open a saved agent or a run folder. Give an env to learn on: the same battle resumes mid-round."""
        file = checkpoint_file(path)
        saved = Checkpoint.read(file)
        agent = cls(env or saved.problem, saved.seed, settings=saved.settings)
        agent.name = str(path)
        agent.restore(saved, file)
        return agent

    def restore(self, saved: Checkpoint, file: Path) -> None:
        if difference := saved.problem.difference(self.problem):
            raise TankqError(f"{file} was made for {difference}: use it with that env.")
        if saved.problem.altered_by:
            self.problem = dataclasses.replace(self.problem, altered_by=saved.problem.altered_by)
        if "open_actions" in saved.arrays and len(self.open_actions):
            fill({"open_actions": self.open_actions}, saved.arrays, file)
        if "progress" in saved.arrays:
            self._restore(saved.arrays, file)
        else:  # a policy's file
            fill(self.weights, saved.arrays, file)
            self.learner.progress.steps = saved.experience
            adopt_weights(self.learner, self.q)
            self._history.count_from(self.learner)
        if not (self._loop and self._loop.restore(saved)):
            self.learner.progress.in_episode = False
