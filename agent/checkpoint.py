"""An agent's whole state as named arrays."""

import dataclasses
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.recfunctions import assign_fields_by_name

from tankq.agent.learning import Learner
from tankq.agent.problem import Problem
from tankq.agent.q_function import QFunction, weights_of
from tankq.agent.settings import Settings
from tankq.core.archive import damaged, pack, unpack
from tankq.core.state import Array

FILE_NAME = "agent.npz"


class Checkpoint(NamedTuple):
    """`setup` describes the battle whose state is in `arrays`. `notes` are for whoever runs the training."""

    settings: Settings
    problem: Problem
    seed: int
    setup: str
    notes: dict[str, Any]
    arrays: dict[str, Array]

    def to_bytes(self) -> bytes:
        header = {"seed": self.seed, "setup": self.setup, "notes": self.notes}
        return pack("agent", describe(self.settings, self.problem) | header, self.arrays)

    @classmethod
    def read(cls, path: Path) -> "Checkpoint":
        header, arrays = unpack("agent", path)
        try:
            return cls(*described(header), header["seed"], header["setup"], dict(header["notes"]), arrays)
        except (KeyError, TypeError, ValueError) as error:
            raise damaged("agent", path) from error


def describe(settings: Settings, problem: Problem) -> dict[str, Any]:
    """All but the weights of a policy, as JSON can hold it."""
    values = {field.name: getattr(settings, field.name) for field in dataclasses.fields(Settings)}
    return {"settings": values, "problem": dataclasses.asdict(problem)}


def described(description: dict[str, Any]) -> tuple[Settings, Problem]:
    problem = description["problem"]
    return Settings(**description["settings"]), Problem(**problem | {"branches": tuple(problem["branches"])})


def checkpoint_file(path: str | Path) -> Path:
    """The file itself, or the one in a run folder."""
    return Path(path) / FILE_NAME if Path(path).is_dir() else Path(path)


def state_of(learner: Learner) -> dict[str, Any]:
    """The live arrays and records that training changes, by their saved names."""
    state = {"progress": learner.progress, "observation": learner.observation, "visits": learner.q.visits}
    state |= weights_of(learner.q) | _update_state(learner.q)
    if learner.target:
        state |= {f"target.{name}": array for name, array in weights_of(learner.target).items()}
    if learner.replay:
        kept = learner.replay._asdict() | _update_state(learner.replay.q)
        state |= {f"replay.{name}": array for name, array in kept.items() if name != "q"}
    return state


def _update_state(q: QFunction) -> dict[str, Any]:
    scales = {f"scales.{name}": part for name, part in q.scales._asdict().items()}
    return {"hidden_change": q.net.hidden_change, "output_change": q.net.output_change, **scales}


def is_finite(array: Array) -> bool:
    return array.dtype.kind != "f" or bool(np.isfinite(array).all())


def fill(live: dict[str, Any], saved: dict[str, Array], path: Path) -> None:
    """Copy saved arrays into live ones. Records go field by field, so their layout is free to change."""
    try:
        for name, target in live.items():
            if saved[name].shape != target.shape or not is_finite(saved[name]):
                raise ValueError(name)
            assign_fields_by_name(np.asarray(target), saved[name])
    except (KeyError, TypeError, ValueError) as error:
        raise damaged("agent", path) from error
