"""Taking samples. Work is timed in CPU seconds, summed over threads, so that more cores help nobody."""

import contextlib
import importlib
import os
import sys
import time
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from typing import Any

INSTALL_PEERS = 'in tankq\'s folder, run pip install ".[bench]"'
INSTALL_BOX2D = 'install SWIG and a C++ compiler, then run pip install "gymnasium[box2d]"'

# Sets its work up when first asked, then takes one sample each time that it is asked.
type Samples = Generator[float]


@dataclass(frozen=True)
class Effort:
    repeats: int  # samples of each side
    seconds: float  # of each sample of a rate
    cap: float  # the seconds of training after which a learner is given up on


class Missing(Exception):
    """A side cannot run here. The message says how to get what it needs."""


def require(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise Missing(INSTALL_BOX2D if module == "Box2D" else INSTALL_PEERS) from error


def rates(work: Callable[[int], float], effort: Effort, by_wall_clock: bool = False) -> Samples:
    """Things done per second. `work` is asked for some number of batches, and returns the things done."""
    clock = time.perf_counter if by_wall_clock else time.process_time

    def timed(batches: int) -> tuple[float, float]:
        started = clock()
        return work(batches), clock() - started

    work(1)  # compiles
    batches = 1
    while (seconds := timed(batches)[1]) < effort.seconds / 4:
        batches *= 2
    batches = max(round(batches * effort.seconds / seconds), 1)
    while True:
        done, seconds = timed(batches)
        yield done / seconds


@contextlib.contextmanager
def on_cores(count: int) -> Iterator[None]:
    """Keep this thread, and the threads and processes that it starts, on this many cores. Only Linux can."""
    if sys.platform == "linux":
        cores = os.sched_getaffinity(0)
        os.sched_setaffinity(0, sorted(cores)[-count:])
    try:
        yield
    finally:
        if sys.platform == "linux":
            os.sched_setaffinity(0, cores)
