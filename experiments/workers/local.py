"""Workers on this machine's cores, which write straight into their tasks' folders."""

import contextlib
import multiprocessing
import os
import signal
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import Any

from tankq.core.threads import usable_cores
from tankq.experiments.workers.tasks import Failure, Task, Workers, Workplace

_stop: Any = None  # in a worker: the flag that it shares with its parent


@contextlib.contextmanager
def local_workers(count: int | None = None) -> Iterator[Workers]:
    with tempfile.TemporaryDirectory(prefix="tankq-") as temporary:
        pool = _Pool(count or usable_cores(), Path(temporary))
        try:
            yield pool.run
        finally:
            pool.close()


class _Pool:
    """Each process has an executor to itself, so that one that dies takes only its own task with it."""

    def __init__(self, size: int, scratch: Path) -> None:
        self.size, self.scratch = size, scratch
        self.context = multiprocessing.get_context("spawn")
        self.stop = self.context.RawValue("b", False)
        self.idle: list[ProcessPoolExecutor] = []
        self.busy: dict[Future[Any], tuple[Task, ProcessPoolExecutor]] = {}

    def run(self, tasks: Iterable[Task]) -> None:
        for task in tasks:
            self._start(task)
            while len(self.busy) == self.size:
                self._collect()
        while self.busy:
            self._collect()

    def close(self) -> None:
        self.stop.value = True
        for worker in (*self.idle, *(worker for _, worker in self.busy.values())):
            worker.shutdown()

    def _start(self, task: Task) -> None:
        copies = {name: each.on_this_machine(self.scratch) for name, each in task.inputs.items()}
        job = _work, task.work, task.folder or self.scratch, copies
        while self.idle:
            worker = self.idle.pop()
            with contextlib.suppress(BrokenProcessPool):  # it was killed while it waited
                self.busy[worker.submit(*job)] = task, worker
                return
        worker = ProcessPoolExecutor(1, self.context, _start_worker, (self.stop,))
        with _children_ignoring_ctrl_c():
            self.busy[worker.submit(*job)] = task, worker

    def _collect(self) -> None:
        # Without a timeout, Windows would not hear Ctrl-C.
        for future in wait(self.busy, timeout=1, return_when=FIRST_COMPLETED).done:
            task, worker = self.busy.pop(future)
            self.idle.append(worker)
            try:
                result = future.result()
            except BrokenProcessPool:
                result = Failure("Its process was ended: if for lack of memory, use fewer --workers.")
            for name, each in task.inputs.items():
                if each.was_edited():
                    result = Failure(f"{name} was edited while it was in use: run the same command again.")
            task.on_done(result)


@contextlib.contextmanager
def _children_ignoring_ctrl_c() -> Iterator[None]:
    """A process that is started in this block inherits the setting, so it is safe even as it starts."""
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _start_worker(stop: Any) -> None:
    global _stop
    _stop = stop
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows does not pass it on
    os.dup2(2, 1)  # what a user's robot prints is no part of the results
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(work: Callable[[Workplace], Any], folder: Path, copies: dict[str, Path]) -> Any:
    return work(Workplace(folder, copies, lambda: not _stop.value))
