"""The agent as users call it."""

import contextlib
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import gymnasium
import numpy as np
from gymnasium.wrappers import OrderEnforcing, PassiveEnvChecker
from numpy.typing import ArrayLike

from tankq.agent.battle_loop import BattleLoop
from tankq.agent.checkpoint import Checkpoint, checkpoint_file, fill, is_finite, state_of
from tankq.agent.learning import begin_episode, learn, scheduled
from tankq.agent.policy import Policy
from tankq.agent.problem import Problem, wrappers
from tankq.agent.q_function import weights_of
from tankq.agent.settings import MAX_SEED, MAX_STEPS, Settings, preset_settings
from tankq.core.archive import replace_files
from tankq.core.checks import check_range
from tankq.core.errors import TankqError
from tankq.core.jit import bind
from tankq.core.state import Array
from tankq.env.battle import BATTLE
from tankq.env.gym_env import TankBattle
from tankq.env.players import name_of


class Diverged(TankqError):
    """The weights are no longer finite."""


class Agent(Policy):
    """Learns a Q-function online, on any Gymnasium env with flat observations and discrete actions.

    Any field of `Settings` can be named, on top of a preset: `Agent(env, preset="classic", hidden=16)`.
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
        self.env: gymnasium.Env[Any, Any] | None = None if isinstance(env, Problem) else env
        problem = env if isinstance(env, Problem) else Problem.of(env)
        settings = (settings or Settings()).changed(preset_settings(preset) | changes)
        super().__init__(settings, problem, int(seed))
        self._battle = _plain_battle(self.env) if self.env else None
        self._seeded = False
        self._left_at = self._place()

    @property
    def steps(self) -> int:
        return int(self.learner.progress["steps"])

    @property
    def epsilon(self) -> float:
        return float(scheduled(self.learner.plan, self.steps)[0])

    def learn(self, steps: int) -> Self:
        """Train for this many more steps. Two calls give exactly the same agent as one call for their sum."""
        check_range("steps", steps, 0, MAX_STEPS, whole=True)
        if self.env is None:
            raise TankqError("This agent has no env to learn in: load it with Agent.load(path, env).")
        stop, progress, env = self.steps + int(steps), self.learner.progress, self.env
        if self._place() != self._left_at:  # the env has been used meanwhile
            progress["in_episode"] = False
        begin = bind(begin_episode, self.learner, then=(self.learner.observation,))
        run_episode = self._episode_runner(env)
        while self.steps < stop and math.isfinite(progress["tally"]["td_error"]):
            if not progress["in_episode"]:
                seed = None if self._seeded else self.seed + self.steps * (MAX_SEED + 1)
                begin(self._vector(env.reset(seed=seed)[0]))
                self._seeded = True
            run_episode(stop)
        self._left_at = self._place()
        self._require_finite(weights_of(self.learner.q))
        return self

    def _episode_runner(self, env: gymnasium.Env[Any, Any]) -> Callable[[int], None]:
        """Plays on to an episode's end or a number of steps: compiled, wherever the opponent allows it."""
        if self._battle is None:
            return self._python_loop(env)
        match = self._battle.match
        compiled = BattleLoop(match, self.learner)
        in_python = None if all(map(compiled.can_seat, match.opponents)) else self._python_loop(env)

        def run_round(stop: int) -> None:
            if in_python and not compiled.can_seat(match.players[1]):
                in_python(stop)
            elif compiled.run(stop):
                self._end_episode(match.result()["outcome"])

        return run_round

    def _python_loop(self, env: gymnasium.Env[Any, Any]) -> Callable[[int], None]:
        """The twin of the compiled `run_round`, for any env."""
        seen, first, space = self.learner.observation.copy(), self.problem.first_action, env.observation_space
        is_flat = isinstance(space, gymnasium.spaces.Box)
        learn_step = bind(learn, self.learner, then=(0.0, seen, False))

        def run_episode(stop: int) -> None:
            action = int(self.learner.progress["action"])
            for _ in range(stop - self.steps):
                observation, reward, terminated, truncated, info = env.step(action + first)
                seen[:] = observation if is_flat else gymnasium.spaces.flatten(space, observation)
                action = learn_step(float(reward), seen, bool(terminated))
                if terminated or truncated:
                    self._end_episode(info.get("outcome", 0))
                    return

        return run_episode

    def _end_episode(self, outcome: int) -> None:
        progress, tally = self.learner.progress, self.learner.progress["tally"]
        progress["in_episode"] = False
        progress["episodes"] += 1
        tally["episodes"] += 1
        tally["wins"] += outcome == 1
        tally["returns"] += progress["episode_return"]

    def _place(self) -> tuple[int, ...]:
        """How far the battle has got. Other envs do not say."""
        if not (self.env and isinstance(self.env.unwrapped, TankBattle)):
            return ()
        battle = self.env.unwrapped.match.battle
        return tuple(map(int, (battle["series"], battle["number"], battle["round"], battle["world"]["time"])))

    def _require_finite(self, state: dict[str, Any]) -> None:
        parts = (part for name, part in state.items() if "observations" not in name)
        if not (math.isfinite(self.learner.progress["tally"]["td_error"]) and all(map(is_finite, parts))):
            raise Diverged(
                f"The weights stopped being finite by step {self.steps:,}: lower learning_rate (now "
                f"{self.settings.learning_rate:g}) or reward_scale, or mend an env that gives NaN."
            )

    def _vector(self, observation: ArrayLike) -> Array:
        if self.env and not isinstance(self.env.observation_space, gymnasium.spaces.Box):
            return super()._vector(
                np.asarray(gymnasium.spaces.flatten(self.env.observation_space, observation))
            )
        return super()._vector(observation)

    def checkpoint(self) -> Checkpoint:
        arrays = state_of(self.learner)
        self._require_finite(arrays)
        if self._battle and self._seeded and self._place() == self._left_at:
            arrays["battle"] = self._battle.match.snapshot()
        return Checkpoint(self.settings, self.problem, self.seed, self._setup(), {}, arrays)

    def save(self, path: str | Path) -> None:
        """Write all that is needed to act, or to carry on learning exactly, to a file or into a folder."""
        file = checkpoint_file(path)
        if _belongs_to_a_run(file):
            raise TankqError(f"{file} belongs to a run, which could then not resume: save elsewhere.")
        replace_files({file: self.checkpoint().to_bytes()})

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
        if saved.problem != self.problem:
            raise TankqError(
                f"{file} was made for {saved.problem}, not {self.problem}: use it with that env."
            )
        fill(state_of(self.learner), saved.arrays, file)
        if self._battle and saved.setup == self._setup() and _has_todays_battle(saved):
            state = self._battle.match.snapshot()
            fill({"battle": state}, saved.arrays, file)
            self._battle.match.restore(state)
            self._battle.playing = self._seeded = True
            self._left_at = self._place()
        else:
            self.learner.progress["in_episode"] = False

    def _setup(self) -> str:
        if not self._battle:
            return ""
        match = self._battle.match
        opponents = list(map(name_of, match.opponents))
        return repr((opponents, match.shares, match.rewards, match.max_ticks, len(match.shelf)))


def _has_todays_battle(saved: Checkpoint) -> bool:
    """A battle that another version laid out differently cannot be carried on, so a new one begins."""
    return "battle" in saved.arrays and saved.arrays["battle"].dtype.descr == BATTLE.descr


def _belongs_to_a_run(file: Path) -> bool:
    with contextlib.suppress(TankqError):
        return bool(Checkpoint.read(file).notes)
    return False


def _plain_battle(env: gymnasium.Env[Any, Any]) -> TankBattle | None:
    """The battle inside an env, if nothing of the user's would be bypassed by going straight to it."""
    core = env.unwrapped
    unaltered = all(type(wrapper) in (OrderEnforcing, PassiveEnvChecker) for wrapper in wrappers(env))
    return core if unaltered and type(core) is TankBattle and core.render_mode != "human" else None
