"""A piece of work, in a form that any worker can take."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from tankq.experiments.workers.inputs import Input


class Stopped(Exception):
    """The work was asked to stop, and has saved what it had."""


class Workplace(NamedTuple):
    """What a task is given on the worker that runs it."""

    folder: Path
    copies: dict[str, Path]  # where each of its inputs is, by name
    keep_going: Callable[[], bool] = lambda: True  # false once it should stop


class Failure(NamedTuple):
    """Returned in place of a result. Once the user has fixed the cause, the task is worth another try."""

    reason: str


@dataclass(frozen=True)
class Task:
    """A worker calls `work`, and `on_done` gets its result here. Only `work` has to be picklable."""

    work: Callable[[Workplace], Any]
    on_done: Callable[[Any], None]
    inputs: Mapping[str, Input]
    folder: Path | None = None  # if it keeps files


# Does all the tasks. On Ctrl-C, those under way are stopped and their folders kept.
type Workers = Callable[[Iterable[Task]], None]
