"""A Q-function that acts greedily."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tankq.agent.checkpoint import state_of
from tankq.agent.learning import new_learner
from tankq.agent.problem import Problem
from tankq.agent.q_function import evaluate
from tankq.agent.settings import Settings
from tankq.core.errors import TankqError
from tankq.core.state import Array


class Policy:
    def __init__(self, settings: Settings, problem: Problem, seed: int = 0, name: str = "agent") -> None:
        self.settings, self.problem, self.seed, self.name = settings, problem, seed, name
        self.learner = new_learner(settings, problem, seed)

    def __getstate__(self) -> dict[str, Any]:
        """Kernels write through views of the learner's records, which copying would cut."""
        arrays = {name: np.array(part) for name, part in state_of(self.learner).items()}
        return {**vars(self), "learner": arrays}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, learner=new_learner(state["settings"], state["problem"], state["seed"]))
        for name, part in state_of(self.learner).items():
            np.asarray(part)[...] = state["learner"][name]

    @property
    def actions(self) -> str:
        """The battle's action set that it plays with."""
        if self.problem.actions is None or self.problem != Problem.battle(self.problem.actions):
            raise TankqError(
                f"{self.name} was made for {self.problem}, not the plain battle: give another player."
            )
        return self.problem.actions

    def act(self, observation: ArrayLike) -> int:
        """The best action, with no exploration."""
        return evaluate(self.learner.q, self._vector(observation)) + self.problem.first_action

    def q_values(self, observation: ArrayLike) -> Array:
        """The value of each action."""
        evaluate(self.learner.q, self._vector(observation))
        return self.learner.q.values.copy()

    def _vector(self, observation: ArrayLike) -> Array:
        vector = np.array(observation, np.float32)
        if vector.shape != self.learner.observation.shape:
            raise TankqError(
                f"The observation has shape {vector.shape}: give {self.learner.observation.shape}."
            )
        if not np.isfinite(vector).all():
            raise TankqError("The observation holds NaN or infinity: give finite numbers.")
        return vector
