"""Running a few short functions side by side, many thousands of times a second."""

import os
import threading
import weakref
from collections.abc import Callable, Sequence
from queue import SimpleQueue

Task = Callable[[], object]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Threads:
    """Runs the same tasks at each call: the first in the caller, and each other on a thread of its own.

    A pool's futures would take as long as the tasks do. The threads end when this object does.
    """

    def __init__(self, tasks: Sequence[Task]) -> None:
        self.tasks, self._process = tasks, 0

    def _start(self) -> None:
        self._process = os.getpid()  # threads do not survive a fork
        self._signals: list[SimpleQueue[bool]] = [SimpleQueue() for _ in self.tasks[1:]]
        self._errors: SimpleQueue[BaseException | None] = SimpleQueue()
        for task, signals in zip(self.tasks[1:], self._signals, strict=True):
            threading.Thread(target=_serve, args=(task, signals, self._errors), daemon=True).start()
            weakref.finalize(self, signals.put, False)

    def run(self) -> None:
        if self._process != os.getpid():
            self._start()
        process, self._process = (
            self._process,
            0,
        )  # so that after Ctrl-C, no late answer is taken for a new one
        for signals in self._signals:
            signals.put(True)
        try:
            self.tasks[0]()
        finally:
            errors = [self._errors.get() for _ in self._signals]
            self._process = process
        for error in filter(None, errors):
            raise error


def _serve(task: Task, signals: SimpleQueue[bool], errors: SimpleQueue[BaseException | None]) -> None:
    while signals.get():
        try:
            task()
        except BaseException as error:
            errors.put(error)
        else:
            errors.put(None)
