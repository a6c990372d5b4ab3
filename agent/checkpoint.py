"""An agent's whole state as named arrays."""

import dataclasses
import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.recfunctions import assign_fields_by_name

from tankq.agent.learning import Learner
from tankq.agent.migration import problem_from_format_1, replay_from_format_1, settings_from_format_1
from tankq.agent.problem import Problem
from tankq.agent.q_function import QFunction, weights_of
from tankq.agent.settings import Settings
from tankq.core.archive import damaged, pack, unpack
from tankq.core.state import Array

FILE_NAME = "agent.npz"
_NOT_IN_FORMAT_1 = "input_shift", "input_scale", "unit"  # where they are as a new Q-function has them


class Checkpoint(NamedTuple):
    """`setup` describes the battle whose state is in `arrays`. `notes` are for whoever runs the training.

    `experience` counts the steps behind the weights. A policy saves no arrays but those that it plays with.
    """

    settings: Settings
    problem: Problem
    seed: int
    experience: int
    setup: str
    notes: dict[str, Any]
    arrays: dict[str, Array]

    def to_bytes(self) -> bytes:
        header = {"seed": self.seed, "experience": self.experience, "setup": self.setup, "notes": self.notes}
        return pack("agent", describe(self.settings, self.problem) | header, self.arrays)

    @classmethod
    def read(cls, path: Path) -> Checkpoint:
        header, arrays = unpack("agent", path)
        try:
            settings, problem = described(header)
            if "replay.transitions" in arrays:
                arrays |= replay_from_format_1(arrays, math.prod(problem.branches))
            experience = header["experience"] if "experience" in header else int(arrays["progress"]["steps"])
            notes = dict(header["notes"])
            return cls(settings, problem, header["seed"], experience, header["setup"], notes, arrays)
        except (KeyError, TypeError, ValueError, IndexError) as error:
            raise damaged("agent", path) from error


def describe(settings: Settings, problem: Problem) -> dict[str, Any]:
    """All but the weights of a policy, as JSON can hold it."""
    values = {field.name: getattr(settings, field.name) for field in dataclasses.fields(Settings)}
    return {"settings": values, "problem": problem.to_json()}


def described(description: dict[str, Any]) -> tuple[Settings, Problem]:
    settings, problem = description["settings"], description["problem"]
    if "averaging" not in settings:
        settings, problem = settings_from_format_1(settings), problem_from_format_1(problem)
    return Settings(**settings), Problem.from_json(problem)


def checkpoint_file(path: str | Path) -> Path:
    """The file itself, or the one in a run folder."""
    return Path(path) / FILE_NAME if Path(path).is_dir() else Path(path)


def state_of(learner: Learner) -> dict[str, Any]:
    """The live arrays and records that training changes, by their saved names."""
    q, replay = learner.q, learner.replay
    state = {"progress": learner.progress, "observation": learner.observation, "visits": q.table.visits}
    state |= weights_of(learner.average) | _update_state(q)
    if learner.average is not q:
        state |= _named("latest", weights_of(q))
    if learner.params.normalise:
        state |= _named("spread", learner.spread._asdict())
    if learner.target:
        state |= _named("target", weights_of(learner.target))
    if replay:
        rows = {
            name: getattr(replay, name)[: replay.ring.filled] for name in ("steps", "observations", "allowed")
        }
        state |= _named("replay", {"ring": replay.ring} | rows | _update_state(replay.q))
    return state


def restore_state(learner: Learner, saved: dict[str, Array], path: Path) -> None:
    if learner.replay:  # which says how many of its rows there are
        fill({"replay.ring": learner.replay.ring}, saved, path)
        if not -1 <= learner.replay.ring.newest < learner.replay.ring.filled <= len(learner.replay.steps):
            raise damaged("agent", path)
    fill(state_of(learner), saved, path)


def _update_state(q: QFunction) -> dict[str, Any]:
    layers, scales = q.network.layers, _named("scales", q.network.scales._asdict())
    return {"hidden_change": layers.hidden_change, "output_change": layers.output_change, **scales}


def _named(owner: str, parts: dict[str, Any]) -> dict[str, Any]:
    return {f"{owner}.{name}": part for name, part in parts.items()}


def is_finite(array: Array) -> bool:
    return array.dtype.kind != "f" or bool(np.isfinite(array).all())


def fill(live: dict[str, Any], saved: dict[str, Array], path: Path) -> None:
    """Copy saved arrays into live ones. Records go field by field, so their layout is free to change."""
    try:
        for name, target in live.items():
            if name not in saved and name.endswith(_NOT_IN_FORMAT_1):
                continue
            if saved[name].shape != target.shape or not is_finite(saved[name]):
                raise ValueError(name)
            assign_fields_by_name(np.asarray(target), saved[name])
    except (KeyError, TypeError, ValueError) as error:
        raise damaged("agent", path) from error
