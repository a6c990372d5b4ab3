"""Calling many links side by side, thousands of times a second.

Waking a thread takes as long as a whole batch, so the threads keep watch for a moment after each. Any of them
may take any link that is still waiting, so a thread that is asleep or late holds nobody up.
"""

import os
import threading
import time
import weakref
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

from tankq.core.jit import kernel
from tankq.core.links import bind, call
from tankq.core.state import Array

PATIENCE = 500_000  # how often a thread looks at a flag before it sleeps, which takes about 0.1 ms


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Threads:
    """`count` threads, the caller's among them, for an array of links. They end when this object does."""

    def __init__(self, links: Array, count: int, owners: object = None) -> None:
        self._count = 1 if numba.config.DISABLE_JIT else min(count, len(links))
        self._links, self._owners = links, owners  # what `link` returned, to be kept
        self._waiting, self._busy = np.zeros(len(links), np.int64), np.zeros(self._count, np.int64)
        self._errors: list[BaseException] = []
        self._process = 0
        self.run_in_order = bind(_call_in_order, links)

    def _start(self) -> None:
        self._process = os.getpid()
        self._busy[:] = 0
        self._lead = bind(_lead, self._links, self._waiting, nogil=True)
        self._wait = bind(_wait, self._busy, nogil=True)
        self._alarms: list[SimpleQueue[bool]] = [SimpleQueue() for _ in range(1, self._count)]
        for number, alarm in enumerate(self._alarms, 1):
            follow = bind(_follow, self._links, self._waiting, self._busy, number, nogil=True)
            arguments = follow, alarm, self._errors, self._busy[number : number + 1]
            threading.Thread(target=_serve, args=arguments, daemon=True).start()
            weakref.finalize(self, alarm.put, False)

    def run(self) -> None:
        """Call each link once, in any order."""
        if self._count == 1:
            self.run_in_order()
            return
        if self._process != os.getpid():  # threads do not survive a fork
            self._start()
        for alarm in self._alarms:
            if alarm.empty():
                alarm.put(True)
        try:
            self._lead()
        except BaseException as error:
            self._errors.append(error)
            self._waiting[:] = 0
        while not self._wait():
            time.sleep(1e-5)  # a thread has lost its core in mid-call, and may have this one
        if self._errors:
            first, self._errors[:] = self._errors[0], []
            raise first


def _serve(
    follow: Callable[[], None], alarm: SimpleQueue[bool], errors: list[BaseException], busy: Array
) -> None:
    while alarm.get():
        try:
            follow()
        except BaseException as error:
            errors.append(error)
            busy[0] = 0


@kernel
def _call_in_order(links: Array) -> None:
    for link in links:
        call(link)


@kernel
def _lead(links: Array, waiting: Array) -> None:
    for index in range(len(links)):
        _exchange(waiting, index, 1)
    _call_waiting(links, waiting, 0)


@kernel
def _follow(links: Array, waiting: Array, busy: Array, number: int) -> None:
    """Each thread starts with a share of its own, whose memory then stays in its core's cache."""
    first, end = number * len(links) // len(busy), (number + 1) * len(links) // len(busy)
    looks = 0
    while looks < PATIENCE:
        looks += 1
        if _read(waiting, end - 1):
            _exchange(busy, number, 1)
            _call_waiting(links, waiting, first)
            _exchange(busy, number, 0)
            looks = 0


@kernel
def _call_waiting(links: Array, waiting: Array, first: int) -> None:
    for offset in range(len(links)):
        index = (first + offset) % len(links)
        if _read(waiting, index) and _exchange(waiting, index, 0):
            call(links[index])


@kernel
def _wait(busy: Array) -> bool:
    """Whether all the threads have finished, or do in a moment."""
    looks = 0
    for number in range(len(busy)):
        while looks < PATIENCE and _read(busy, number):
            looks += 1
    return looks < PATIENCE


@intrinsic  # type: ignore[untyped-decorator]
def _read(typing_context: Any, flags: Any, index: Any) -> Any:
    """`flags[index]`, as the last thread to write it left it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(flags)(context, builder, arguments[0]).data
        return builder.load_atomic(builder.gep(data, [arguments[1]]), "seq_cst", 8)

    return numba.int64(flags, numba.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def _exchange(typing_context: Any, flags: Any, index: Any, value: Any) -> Any:
    """Set `flags[index]` and return what it was, with no other thread in between."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(flags)(context, builder, arguments[0]).data
        return builder.atomic_rmw("xchg", builder.gep(data, [arguments[1]]), arguments[2], "seq_cst")

    return numba.int64(flags, numba.int64, numba.int64), generate
