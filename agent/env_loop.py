"""Stepping an env for a learner: in Python, or compiled for a battle that no wrapper stands before."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.wrappers import OrderEnforcing, PassiveEnvChecker

from tankq.agent.battle_loop import learn_rounds
from tankq.agent.checkpoint import Checkpoint
from tankq.agent.learning import Learner, begin_episode, end_episode, learn
from tankq.agent.problem import Problem, opaque_wrappers, wrappers_of
from tankq.agent.tripwire import Tripwire, remove_tripwire, tripwire_on
from tankq.core.errors import TankqError
from tankq.core.links import bind
from tankq.core.state import Array
from tankq.env.gym_env import TankBattle

# Plays until a step, or for at most so many episodes. Returns the last one's outcome, if it has ended.
Play = Callable[[int, int], int]


class _Kernels(NamedTuple):
    """Bound to a learner, and to the flat observation that it is shown."""

    seen: Array
    begin_episode: Callable[[], int]
    learn: Callable[..., int]  # a step, or in a plain battle whole rounds


class EnvLoop:
    def __init__(self, env: gymnasium.Env[Any, Any], problem: Problem, open_actions: Array) -> None:
        self.env, self.problem, self.open_actions = env, problem, open_actions
        self.altered_by: tuple[str, ...] = ()  # wrappers that were seen to alter a battle
        self._battle = _plain_battle(env)
        self._tripwire: Tripwire | None = None  # laid when the learner leaves the env
        self._seeded = False
        self._kernels: _Kernels | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_kernels": None}

    @property
    def _undisturbed(self) -> bool:
        return self._tripwire is not None and tripwire_on(self.env) is self._tripwire

    @contextlib.contextmanager
    def driving(self, learner: Learner, seed: int) -> Iterator[tuple[Callable[[], None], Play]]:
        """A function that begins an episode, and one that plays it.

        If the env has been used since the learner left it, or it left in mid-step, the env is seeded afresh.
        """
        if not self._undisturbed:
            learner.progress.in_episode = self._seeded = False
        remove_tripwire(self.env)
        kernels = self._kernels = self._kernels or self._bind(learner)
        take_in = self._reader(learner, kernels.seen)

        def begin() -> None:
            take_in(*self.env.reset(seed=None if self._seeded else _env_seed(seed, learner.progress.steps)))
            kernels.begin_episode()
            self._seeded = True

        yield begin, self._compiled(kernels) if self._battle else self._in_python(learner, kernels, take_in)
        self._tripwire = Tripwire(self.env)

    def _bind(self, learner: Learner) -> _Kernels:
        seen = learner.observation.copy()
        if self._battle:
            match = self._battle.match
            learning = bind(learn_rounds, match.battle, learner, match.observation, then=(0, 0))
        else:
            learning = bind(learn, learner, then=(0.0, seen, False))
        return _Kernels(seen, bind(begin_episode, learner, seen), learning)

    def _reader(self, learner: Learner, seen: Array) -> Callable[[Any, dict[str, Any]], None]:
        """A function that flattens an observation into `seen`, and notes the actions allowed in it."""
        space, allowed = self.env.observation_space, learner.allowed
        is_array = isinstance(space, spaces.Box)
        shaped, masked = seen.reshape(space.shape or ()) if is_array else seen, True

        def take_in(observation: Any, info: dict[str, Any]) -> None:
            nonlocal masked
            shaped[...] = observation if is_array else spaces.flatten(space, observation)
            mask = info.get("action_mask")
            if mask is not None and np.shape(mask) != allowed.shape:
                raise TankqError(f"The env's action_mask has shape {np.shape(mask)}: give {allowed.shape}.")
            if masked or mask is not None:
                allowed[:], masked = True if mask is None else mask, mask is not None
            if masked and len(self.open_actions):
                self.open_actions[seen.argmax()] |= allowed

        return take_in

    def _in_python(self, learner: Learner, kernels: _Kernels, take_in: Callable[[Any, Any], None]) -> Play:
        step, first, progress = self._checked_step(), self.problem.first_action, learner.progress
        learn_step, seen = kernels.learn, kernels.seen
        is_battle = isinstance(self.env.unwrapped, TankBattle)

        def play(stop: int, _episodes: int) -> int:
            action = int(progress.action)
            for _ in range(stop - progress.steps):
                observation, reward, terminated, truncated, info = step(action + first)
                take_in(observation, info)
                action = learn_step(float(reward), seen, bool(terminated))
                if terminated or truncated:
                    outcome = int(info.get("outcome", 0)) if is_battle else 0
                    end_episode(progress, outcome)
                    return outcome
            return 0

        return play

    def _checked_step(self) -> Callable[[int], tuple[Any, Any, bool, bool, dict[str, Any]]]:
        """`env.step`, which notes if a battle's wrappers or subclass change more than its rewards."""
        env, core, design = self.env, self.env.unwrapped, self.problem.design
        suspects = opaque_wrappers(env) + (() if type(core) is TankBattle else (type(core).__name__,))
        if not (design and suspects and isinstance(core, TankBattle)):
            return env.step
        match, world = core.match, core.match.battle.world

        def step(action: int) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
            start = world.time
            result = env.step(action)
            is_one_step = 0 < world.time - start <= design.ticks and match.seats[0].action == action
            if not (is_one_step and np.array_equal(np.float32(result[0]), match.observation)):
                self.altered_by = suspects
            return result

        return step

    def _compiled(self, kernels: _Kernels) -> Play:
        assert self._battle
        match = self._battle.match
        return lambda stop, episodes: int(kernels.learn(stop, min(episodes, match.rounds_in_a_row)))

    def setup(self) -> str:
        return self._battle.match.setup() if self._battle else ""

    def snapshot(self) -> dict[str, Array]:
        """The battles in progress, if they are still the learner's. Other envs cannot be saved."""
        if self._battle and self._seeded and self._undisturbed:
            return self._battle.match.snapshot()
        return {}

    def restore(self, saved: Checkpoint) -> bool:
        """Whether the saved battles could be carried on."""
        if not (self._battle and saved.setup == self.setup() and self._battle.match.restore(saved.arrays)):
            return False
        self._battle.playing = self._seeded = True
        self._tripwire = Tripwire(self.env)
        return True


def _env_seed(seed: int, steps: int) -> int:
    """Within 32 bits, which is all that some envs take."""
    return int(np.random.SeedSequence([seed, int(steps)]).generate_state(1)[0]) if steps else seed


def _plain_battle(env: gymnasium.Env[Any, Any]) -> TankBattle | None:
    """The battle inside an env, if nothing of the user's would be bypassed by going straight to it."""
    core = env.unwrapped
    unaltered = all(type(wrapper) in (OrderEnforcing, PassiveEnvChecker) for wrapper in wrappers_of(env))
    return core if unaltered and type(core) is TankBattle and core.render_mode != "human" else None
