"""Many battles as one Gymnasium vector env."""

from collections.abc import Callable, Sequence
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from tankq.core.checks import check_range
from tankq.core.errors import TankqError
from tankq.core.jit import kernel
from tankq.core.links import Link, bind, link
from tankq.core.state import Array, Record, copy_into
from tankq.core.threads import Threads, usable_cores
from tankq.env.battle import Battle, begin_round, step
from tankq.env.gym_env import TankBattle
from tankq.env.robot.designs import find_design

MAX_ENVS = 4096  # each battle has its own memory of habits, which is large
MAX_THREADS = 256
NO_LIMIT = 10**18
BATTLES_PER_THREAD = 8  # with fewer, a thread saves little


class Slot(Record):
    """One battle's part in a step."""

    action: int
    steps: int  # in this round
    reward: float
    terminated: bool
    truncated: bool
    batched: bool  # its next step is part of the compiled call
    restarts: bool  # that step begins the next round
    needs_python: bool  # to play its step or to end it


class TankBattles(VectorEnv[Array, Array, Array]):
    """`num_envs` of `TankBattle`, with its keyword arguments, stepped in compiled code on several `threads`.

    ```python
    envs = gymnasium.make_vec("tankq.env:TankBattle-v0", num_envs=64, opponent="rivals")
    ```

    The results are exactly those of `SyncVectorEnv`, on any number of threads. A battle whose round has ended
    ignores its next action and starts the next round instead. `info` has an array for each key of a round's
    result, and under `_key` the mask of the battles that it is for. `max_episode_steps` truncates a round as
    `TimeLimit` does. With a policy or Python code in any seat, one thread plays all the battles.
    """

    metadata = TankBattle.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        max_episode_steps: int | None = None,
        threads: int | None = None,
        **options: Any,
    ) -> None:
        check_range("num_envs", num_envs, 1, MAX_ENVS, whole=True)
        if threads is None:
            threads = max(min(num_envs // BATTLES_PER_THREAD, usable_cores()), 1)
        check_range("threads", threads, 1, MAX_THREADS, whole=True)
        step_limit = NO_LIMIT if max_episode_steps is None or max_episode_steps == -1 else max_episode_steps
        check_range("max_episode_steps", step_limit, 1, NO_LIMIT, whole=True)
        self._step_limit = int(step_limit)
        if options.get("design") is not None:
            options["design"] = find_design(options["design"])  # once, for all the battles
        self.envs = [TankBattle(**options) for _ in range(num_envs)]
        first = self.envs[0]
        self.num_envs, self.threads, self.render_mode = int(num_envs), int(threads), first.render_mode
        self.design = first.design
        self.action_branches = first.action_branches
        self.feature_names = first.feature_names
        self.single_action_space, self.single_observation_space = first.action_space, first.observation_space
        self.action_space = batch_space(first.action_space, self.num_envs)
        self.observation_space = batch_space(first.observation_space, self.num_envs)
        self._slots = np.zeros(num_envs, Slot.dtype)
        self._observations = np.zeros((num_envs, len(first.feature_names)), np.float32)
        self._isolated = [False] * num_envs  # which battles can play on another thread
        self._started = False

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_threads", "_hand_out")}

    @cached_property
    def _threads(self) -> Threads:
        """With a link to `_step_battle` for each battle."""
        links = np.zeros(self.num_envs, Link.dtype)
        owners = [
            link(each, _step_battle, slot, env.match.battle, env.match.observation, row, self._step_limit)
            for each, slot, env, row in zip(links, self._slots, self.envs, self._observations, strict=True)
        ]
        return Threads(links, self.threads, owners)

    @cached_property
    def _hand_out(self) -> Callable[[Array], bool]:
        return bind(_hand_out, self._slots, self.design.size, then=(np.zeros(2, np.int64),))

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """One seed s gives the battles s, s + 1, …. `options={"reset_mask": mask}` resets only some."""
        if seed is None or isinstance(seed, Integral):
            seed = [None if seed is None else int(seed) + index for index in range(self.num_envs)]
        assert not isinstance(seed, int)
        if len(seed) != self.num_envs:
            raise TankqError(f"There are {len(seed)} seeds: give one, or a list of {self.num_envs}.")
        mask = np.asarray((options or {}).get("reset_mask", [True] * self.num_envs))
        if mask.shape != (self.num_envs,) or mask.dtype != bool:
            raise TankqError(
                f"reset_mask is {mask.dtype} of shape {mask.shape}: give {self.num_envs} booleans."
            )
        for index in np.flatnonzero(mask).tolist():
            self._start_round(index, int(own) if isinstance(own := seed[index], Integral) else own)
        self._started = all(env.match.seats for env in self.envs)
        return self._observations.copy(), {}

    @property
    def np_random_seed(self) -> Any:
        """Each battle's, as in Gymnasium's own vector envs."""
        return tuple(env.np_random_seed for env in self.envs)

    @property  # type: ignore[misc]
    def np_random(self) -> Any:
        return tuple(env.np_random for env in self.envs)

    def _start_round(self, index: int, seed: int | None = None) -> None:
        env, slot = self.envs[index], self._slots[index]
        seats = env.match.seats
        self._observations[index] = env.reset(seed=seed)[0]
        slot.steps, slot.batched, slot.restarts = 0, not env.is_watched, False
        if env.match.seats is not seats:
            self._isolated[index] = all(seat.is_isolated for seat in env.match.seats)

    def step(self, actions: ArrayLike) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        if not self._started:
            raise ResetNeeded("Not every battle has begun: call reset() before step().")
        chosen, slots = np.asarray(actions), self._slots
        is_row = chosen.shape == (self.num_envs,) and chosen.dtype.kind in "iu"
        if not (is_row and self._hand_out(chosen.astype(np.int64))):
            raise TankqError(
                f"Invalid actions {np.array2string(chosen, threshold=8)}: "
                f"give {self.num_envs} whole numbers from 0 to {self.design.size - 1}."
            )
        if all(self._isolated):
            self._threads.run()
        else:
            self._threads.run_in_order()
        info: dict[str, Any] = {}
        for index in slots["needs_python"].nonzero()[0].tolist():
            if self.envs[index].playing:
                self._finish_step(index, info)
            else:
                self._start_round(index)
        rewards, terminated, truncated = slots["reward"], slots["terminated"], slots["truncated"]
        return self._observations.copy(), rewards.copy(), terminated.copy(), truncated.copy(), info

    def _finish_step(self, index: int, info: dict[str, Any]) -> None:
        env, slot = self.envs[index], self._slots[index]
        if not slot.batched:
            self._observations[index], reward, terminated, truncated, _ = env.step(slot.action)
            _record(slot, reward, terminated, truncated, self._step_limit)
        terminated = slot.terminated
        ended = terminated or slot.truncated
        slot.restarts = restarts = ended and not self.render_mode and env.match.rounds_in_a_row > 1
        env.playing = restarts or not ended
        slot.batched = env.playing and not env.is_watched
        if ended and (terminated or env.match.battle.world.time >= env.match.max_ticks):
            # As `_add_info` would, in a third of its time.
            for key, value in env.match.result().items():
                if key not in info:
                    info[key] = np.zeros(self.num_envs, type(value))
                    info[f"_{key}"] = np.zeros(self.num_envs, bool)
                info[key][index], info[f"_{key}"][index] = value, True

    def render(self) -> tuple[Any, ...]:
        frames = tuple(env.render() for env in self.envs)
        self._slots["batched"] &= not self.render_mode
        return frames

    def close_extras(self, **_: Any) -> None:
        for env in self.envs:
            env.close()
        vars(self).pop("_threads", None)


@kernel
def _hand_out(slots: Array, count: int, actions: Array) -> bool:
    """Whether all the actions are below `count`."""
    for index in range(len(slots)):
        if not 0 <= actions[index] < count:
            return False
        slots[index].action = actions[index]
    return True


@kernel
def _step_battle(slot: Slot, battle: Battle, observation: Array, row: Array, step_limit: int) -> None:
    slot.reward, slot.terminated, slot.truncated = 0.0, False, False
    if slot.restarts:
        slot.steps, slot.restarts = 0, False
        begin_round(battle)
        copy_into(row, observation)
    elif slot.batched:
        reward, terminated, truncated = step(battle, slot.action, battle.controls[0].ticks)
        _record(slot, reward, terminated, truncated, step_limit)
        copy_into(row, observation)
    slot.needs_python = slot.terminated or slot.truncated or not slot.batched


@kernel
def _record(slot: Slot, reward: float, terminated: bool, truncated: bool, step_limit: int) -> None:
    slot.steps += 1
    slot.reward, slot.terminated, slot.truncated = reward, terminated, truncated or slot.steps >= step_limit
