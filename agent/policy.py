"""A Q-function that acts greedily."""

import contextlib
import threading
from collections.abc import Callable, Iterable
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from numpy.typing import ArrayLike

from tankq.agent.checkpoint import Checkpoint, checkpoint_file
from tankq.agent.observations import flat_observation
from tankq.agent.problem import Problem
from tankq.agent.q_function import QFunction, best_action, evaluate_rows, new_q_function, weights_of
from tankq.agent.q_table import Entries, visited_entries
from tankq.agent.settings import Settings
from tankq.core.archive import replace_files
from tankq.core.errors import TankqError
from tankq.core.links import bind
from tankq.core.state import Array
from tankq.env.robot.designs import find_design
from tankq.env.robot.interface import DesignInfo, Robot

_EVALUATING = threading.Lock()  # a Q-function has one working space


class Policy:
    """Plays by `q`. It takes observations as its env gives them, or flattened."""

    def __init__(self, settings: Settings, problem: Problem, seed: int = 0, name: str = "agent") -> None:
        self.settings, self.problem, self.seed, self.name = settings, problem, seed, name
        self._experience = 0
        self.q = self._new_q()
        # For each state of a Discrete space: the actions that a mask has ever allowed, and so have values.
        states = problem.observation_size if isinstance(problem.observation_space, Discrete) else 0
        self.open_actions = np.zeros((states, len(self.q.values)), bool)

    def _new_q(self) -> QFunction:
        return new_q_function(self.settings, self.problem, self.seed)

    def __getstate__(self) -> dict[str, Any]:
        """Kernels write through views of records, which copying would cut."""
        rest = {name: value for name, value in vars(self).items() if name not in ("q", "_evaluate")}
        return rest | {"arrays": {name: np.array(part) for name, part in self._state().items()}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.q = self._new_q()
        self._restore(vars(self).pop("arrays"))

    def _state(self) -> dict[str, Any]:
        return self.weights

    def _restore(self, arrays: dict[str, Array]) -> None:
        for name, part in self._state().items():
            np.asarray(part)[...] = arrays[name]

    @property
    def design(self) -> DesignInfo:
        """What it sees and does in the battle."""
        if self.problem.design is None or self.problem.altered_by:
            raise TankqError(
                f"{self.name} was made for {self.problem}, not the plain battle: give another player."
            )
        return self.problem.design

    @property
    def robot(self) -> Robot:
        return find_design(self.design)

    @property
    def compiled_act(self) -> tuple[Callable[[QFunction, Array], int], QFunction] | None:
        """A kernel that a battle can call in place of `act`, and its weights."""
        is_plain = type(self).act is Policy.act and "act" not in vars(self)
        return (best_action, self.q) if is_plain else None

    @property
    def experience(self) -> int:
        """The steps of training behind its weights, with those of any agent that it started from."""
        return self._experience

    @property
    def weights(self) -> dict[str, Array]:
        """The very arrays that it plays with."""
        return weights_of(self.q)

    @property
    def input_places(self) -> list[int]:
        """Where in a flat observation the features are that it uses."""
        return self.problem.places(self.settings.features)

    @property
    def input_names(self) -> list[str]:
        return [self.problem.features[at] if self.problem.features else f"x{at}" for at in self.input_places]

    def act(self, observation: Any, mask: ArrayLike | None = None) -> int:
        """The best action, with no exploration, among those that a mask like `info["action_mask"]` allows."""
        vector = self._vector(observation)
        if vector is None:
            raise self._misfit(observation)
        values = self._values(vector[None])[0]
        if mask is None and len(self.open_actions):
            mask = self.open_actions[vector.argmax()]
        if mask is not None and (allowed := self._allowed(mask)).any():
            values[~allowed] = -np.inf
        return int(values.argmax()) + self.problem.first_action

    def q_values(self, observation: Any) -> Array:
        """The value of each action, in rewards times `reward_scale`. A batch gets a row per observation."""
        if (vector := self._vector(observation)) is not None:
            return self._values(vector[None])[0]  # type: ignore[no-any-return]
        size = self.problem.observation_size
        if isinstance(observation, np.ndarray) and observation.shape[1:] == (size,):
            return self._values(observation)
        rows = list(map(self._vector, observation)) if isinstance(observation, Iterable) else [None]
        if any(row is None for row in rows):
            raise self._misfit(observation)
        return self._values(np.reshape(rows, (-1, size)))  # type: ignore[arg-type]

    @property
    def table_levels(self) -> Array:
        """The number of levels of each of a table's features."""
        return self.q.table.axes["levels"]

    def table_entries(self, min_visits: int = 1) -> Entries:
        if self.settings.q_function != "table":
            raise TankqError(f"{self.name} holds a network, not a table: train one with --preset table.")
        return visited_entries(self.q.table, min_visits)

    def frozen(self, name: str | None = None) -> Policy:
        """A small copy that plays as this does now."""
        copy = Policy(self.settings, self.problem, self.seed, name or self.name)
        copy.copy_weights_from(self)
        return copy

    def copy_weights_from(self, source: Policy) -> None:
        for name, array in self.weights.items():
            array[...] = source.weights[name]
        self._experience = source.experience
        if source.open_actions.shape == self.open_actions.shape:
            self.open_actions[:] = source.open_actions

    def checkpoint(self) -> Checkpoint:
        arrays = self._state() | ({"open_actions": self.open_actions} if self.open_actions.any() else {})
        return Checkpoint(self.settings, self.problem, self.seed, self.experience, "", {}, arrays)

    def to_bytes(self) -> bytes:
        return self.checkpoint().to_bytes()

    def save(self, path: str | Path) -> None:
        """Write it to a file, or into a folder, for `Agent.load`. An `Agent` can then learn on exactly."""
        file = checkpoint_file(path)
        if _belongs_to_a_run(file):
            raise TankqError(f"{file} belongs to a run, which could then not resume: save elsewhere.")
        replace_files({file: self.to_bytes()})

    @cached_property
    def _evaluate(self) -> Callable[[Array, Array], None]:
        return bind(evaluate_rows, self.q, then=(np.zeros((2, 2), np.float32),) * 2)

    def _values(self, vectors: Array) -> Array:
        vectors = np.array(vectors, np.float32, order="C")
        if not np.isfinite(vectors).all():
            raise TankqError("The observation holds NaN or infinity: give finite numbers.")
        values = np.empty((len(vectors), len(self.q.values)), np.float32)
        with _EVALUATING:
            self._evaluate(vectors, values)
        values *= self.q.unit[0]
        return values

    def _vector(self, observation: Any) -> Array | None:
        problem = self.problem
        if problem.space is None and not problem.features and isinstance(observation, Integral):
            # Format 1 did not save the space. A lone whole number can only be of a Discrete one.
            one_hot: Array = np.arange(problem.observation_size) == observation
            return one_hot if one_hot.any() else None
        return flat_observation(problem.observation_space, observation)

    def _allowed(self, mask: ArrayLike) -> Array:
        if np.shape(mask) != self.q.values.shape:
            raise TankqError(f"The action mask has shape {np.shape(mask)}: give {self.q.values.shape}.")
        return np.asarray(mask, bool)

    def _misfit(self, observation: Any) -> TankqError:
        found = f"is {observation!r:.60}"
        with contextlib.suppress(ValueError):
            found = f"has shape {shape}" if (shape := np.shape(observation)) else found
        space, design = f"{self.problem.observation_space!s:.200}", self.problem.design
        source = f", as from a battle with design={design.name!r}" if design else ""
        return TankqError(f"The observation {found}: give one of {space}{source}.")


def _belongs_to_a_run(file: Path) -> bool:
    with contextlib.suppress(TankqError):
        return bool(Checkpoint.read(file).notes)
    return False
