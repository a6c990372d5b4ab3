"""Giving up on work: when asked to stop, or when a Python robot never ends its turn."""

import ctypes
import sys
import threading
import time
import traceback
from collections.abc import Callable, Collection
from concurrent.futures import Future
from types import FrameType

from tankq.experiments.workers.tasks import Stopped

POLL_SECONDS = 0.1


class Hung(Exception):
    """A call into this Python file did not return in time."""

    def __init__(self, file: str) -> None:
        self.file = file


def watched[Value](
    work: Callable[[], Value], keep_going: Callable[[], bool], files: Collection[str] = (), seconds: float = 0
) -> Value:
    """Runs `work` in a thread, and returns its result.

    Raises `Stopped` once `keep_going()` is false, and `Hung` if one call into `files` takes over `seconds`.
    """
    outcome: Future[Value] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    call, since = None, time.monotonic()
    try:
        while keep_going():
            thread.join(POLL_SECONDS)
            if outcome.done():
                return outcome.result()
            if (current := _call_into(files, thread)) is not call:
                call, since = current, time.monotonic()
            elif call and time.monotonic() > since + seconds:
                raise Hung(call.f_code.co_filename)
        raise Stopped
    finally:
        if not outcome.done():  # a thread cannot be killed, but a busy one can be made to raise
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(thread.ident or 0), ctypes.py_object(KeyboardInterrupt)
            )


def _call_into(files: Collection[str], thread: threading.Thread) -> FrameType | None:
    """The outermost frame of the thread that runs code from those files."""
    top = sys._current_frames().get(thread.ident or 0)
    frames = [frame for frame, _ in traceback.walk_stack(top)] if top else []
    return next((frame for frame in reversed(frames) if frame.f_code.co_filename in files), None)
