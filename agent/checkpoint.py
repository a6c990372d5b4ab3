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
from tankq.core.jit import Array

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
        settings = {field.name: getattr(self.settings, field.name) for field in dataclasses.fields(Settings)}
        header = {"settings": settings, "problem": dataclasses.asdict(self.problem), "seed": self.seed}
        return pack("agent", header | {"setup": self.setup, "notes": self.notes}, self.arrays)

    @classmethod
    def read(cls, path: Path) -> "Checkpoint":
        header, arrays = unpack("agent", path)
        try:
            problem = Problem(**header["problem"] | {"branches": tuple(header["problem"]["branches"])})
            return cls(
                Settings(**header["settings"]),
                problem,
                header["seed"],
                header["setup"],
                header["notes"],
                arrays,
            )
        except (KeyError, TypeError, ValueError) as error:
            raise damaged("agent", path) from error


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


def fill(live: dict[str, Any], saved: dict[str, Array], path: Path) -> None:
    """Copy saved arrays into live ones. Records go field by field, so their layout is free to change."""
    try:
        for name, target in live.items():
            if saved[name].shape != target.shape or (
                target.dtype.kind == "f" and not np.isfinite(saved[name]).all()
            ):
                raise ValueError(name)
            assign_fields_by_name(np.asarray(target), saved[name])
    except (KeyError, TypeError, ValueError) as error:
        raise damaged("agent", path) from error
