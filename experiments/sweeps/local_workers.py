"""Running a sweep's jobs on this machine's cores, each straight into its run folder."""

import contextlib
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeAlias

from tankq.core.errors import TankqError
from tankq.experiments.runs.folder import Run
from tankq.experiments.sweeps.jobs import Job, attempt_job

# Called as each job ends, with what went wrong, if anything.
OnDone: TypeAlias = Callable[[Run, str], None]

_stop: Any = None  # in a worker: the flag that it shares with the sweep


def run_locally(jobs: dict[Run, Job], workers: int, on_done: OnDone) -> None:
    """On Ctrl-C, the running jobs save and stop."""
    context = multiprocessing.get_context("spawn")
    stop = context.RawValue("b", False)
    pool = ProcessPoolExecutor(min(workers, len(jobs)), context, _start_worker, (stop,))
    try:
        with _deaf_children():
            futures = {pool.submit(_work, job, run): run for run, job in jobs.items()}
        for future in as_completed(futures):
            on_done(futures[future], future.result())
    except BrokenProcessPool as error:
        raise TankqError(
            "A worker was killed, perhaps for lack of memory: run the sweep again, with fewer --workers."
        ) from error
    finally:
        stop.value = True
        pool.shutdown(cancel_futures=True)


@contextlib.contextmanager
def _deaf_children() -> Iterator[None]:
    """Processes started here ignore Ctrl-C from their first instruction, since that is inherited."""
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _start_worker(stop: Any) -> None:
    global _stop
    _stop = stop
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows does not pass it on
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(job: Job, run: Run) -> str:
    return "" if _stop.value else attempt_job(job, run, {}, lambda: not _stop.value)
