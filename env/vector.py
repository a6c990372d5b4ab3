"""Many battles as one Gymnasium vector env."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from tankq.core.checks import check_range
from tankq.core.errors import TankqError
from tankq.core.jit import entry
from tankq.core.state import Array
from tankq.env.battle import BATTLE, NO_ACTION, step
from tankq.env.gym_env import TankBattle
from tankq.env.robot.actions import TICKS_PER_STEP

MAX_ENVS = 4096  # each battle has its own memory of habits, which is large


class TankBattles(VectorEnv[Array, Array, Array]):
    """`num_envs` of `TankBattle`, with its keyword arguments, stepped in one compiled call.

    ```python
    envs = gymnasium.make_vec("tankq.env:TankBattle-v0", num_envs=64, opponent="rivals")
    ```

    The results are exactly those of `SyncVectorEnv`. A battle whose round has ended ignores its next action
    and starts the next round instead. `info` has an array for each key of a round's result, and under `_key`
    the mask of the battles that it is for. Battles that are drawn, or whose opponent is a policy or a Python
    robot, are stepped one by one.
    """

    metadata = TankBattle.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, num_envs: int = 1, **options: Any) -> None:
        check_range("num_envs", num_envs, 1, MAX_ENVS, whole=True)
        self.envs = [TankBattle(**options) for _ in range(num_envs)]
        first = self.envs[0]
        self.num_envs, self.render_mode = int(num_envs), first.render_mode
        self.action_branches, self.feature_names = first.action_branches, first.feature_names
        self.single_action_space, self.single_observation_space = first.action_space, first.observation_space
        self.action_space = batch_space(first.action_space, self.num_envs)
        self.observation_space = batch_space(first.observation_space, self.num_envs)
        self._action_count = int(np.prod(first.action_branches))
        self._battles = np.zeros(num_envs, BATTLE)
        self._observations = np.zeros((num_envs, len(first.feature_names)), np.float32)
        self._batched = np.zeros(num_envs, bool)  # the battles whose next step needs no Python
        self._started = False
        self._share_state()

    def _share_state(self) -> None:
        for index, env in enumerate(self.envs):
            env.match.state = self._battles[index : index + 1]
            env.match.observation = self._observations[index]

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._share_state()  # copying has turned the matches' views into arrays of their own

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """One seed s gives the battles s, s + 1, …. `options={"reset_mask": mask}` resets only some."""
        if seed is None or isinstance(seed, int | np.integer):
            seed = [None if seed is None else int(seed) + index for index in range(self.num_envs)]
        if len(seed) != self.num_envs:
            raise TankqError(f"There are {len(seed)} seeds: give one, or a list of {self.num_envs}.")
        mask = np.asarray((options or {}).get("reset_mask", [True] * self.num_envs))
        if mask.shape != (self.num_envs,) or mask.dtype != bool:
            raise TankqError(
                f"reset_mask is {mask.dtype} of shape {mask.shape}: give {self.num_envs} booleans."
            )
        for index in np.flatnonzero(mask).tolist():
            self._start_round(index, seed[index])
        self._started = all(self._battles["round"])
        return self._observations.copy(), {}

    def _start_round(self, index: int, seed: int | None = None) -> None:
        env = self.envs[index]
        self._observations[index] = env.reset(seed=seed)[0]
        self._batched[index] = env.match.direct_step is not None and not self.render_mode

    def step(self, actions: ArrayLike) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        if not self._started:
            raise ResetNeeded("Not every battle has begun: call reset() before step().")
        chosen, count = np.asarray(actions), self.num_envs
        if chosen.shape != (count,) or chosen.dtype.kind not in "iu":
            raise self._invalid(chosen)
        chosen = chosen.astype(np.int64)
        if not _all_below(chosen, self._action_count):
            raise self._invalid(chosen)

        rewards, terminated, truncated = np.zeros(count), np.zeros(count, bool), np.zeros(count, bool)
        _step_battles(
            self._battles, self._batched, chosen, self._observations, rewards, terminated, truncated
        )
        info: dict[str, Any] = {}
        for index in (~self._batched | terminated | truncated).nonzero()[0].tolist():
            env = self.envs[index]
            if not env.playing:
                self._start_round(index)
            elif self._batched[index]:
                env.playing = self._batched[index] = False
                info = self._add_info(info, env.match.result(), index)
            else:
                _, rewards[index], terminated[index], truncated[index], result = env.step(chosen[index])
                info = self._add_info(info, result, index)
        return self._observations.copy(), rewards, terminated, truncated, info

    def _invalid(self, actions: Array) -> TankqError:
        return TankqError(
            f"Invalid actions {np.array2string(actions, threshold=8)}: "
            f"give {self.num_envs} whole numbers from 0 to {self._action_count - 1}."
        )

    def render(self) -> tuple[Any, ...]:
        return tuple(env.render() for env in self.envs)

    def close_extras(self, **_: Any) -> None:
        for env in self.envs:
            env.close()


@entry
def _all_below(actions: Array, count: int) -> bool:
    for index in range(len(actions)):
        if not 0 <= actions[index] < count:
            return False
    return True


@entry
def _step_battles(
    battles: Array,
    batched: Array,
    actions: Array,
    observations: Array,
    rewards: Array,
    terminated: Array,
    truncated: Array,
) -> None:
    for index in range(len(battles)):
        if batched[index]:
            rewards[index], terminated[index], truncated[index] = step(
                battles[index], actions[index], NO_ACTION, TICKS_PER_STEP, observations[index]
            )
