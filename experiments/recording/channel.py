"""What a trainer and its window say to each other, down the window's standard input and output."""

import contextlib
import pickle
import queue
import threading
from enum import Enum, auto
from typing import IO, Any, NamedTuple

from tankq.agent.policy import Policy
from tankq.env.view.chart import Chart


class Request(Enum):
    """From the window to the trainer."""

    PROGRESS = auto()
    PAUSE = auto()
    RESUME = auto()
    STEP = auto()


class Progress(NamedTuple):
    """The trainer's answer to PROGRESS and to STEP."""

    policy: Policy
    curve: Chart
    update: bytes  # the answer to STEP also has an image of that update, as RGB


class Channel:
    """Pickled messages over two pipes. A thread reads them, since Windows cannot poll a pipe."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self.closed = False  # the other side has gone, and all that it sent has been received
        self._outgoing = outgoing
        self._arrived: queue.SimpleQueue[Any] = queue.SimpleQueue()
        threading.Thread(target=self._read, args=(incoming,), daemon=True).start()

    def _read(self, incoming: IO[bytes]) -> None:
        try:
            with incoming, contextlib.suppress(EOFError, pickle.UnpicklingError):
                while True:
                    self._arrived.put(pickle.load(incoming))
        finally:
            self._arrived.put(None)

    def send(self, message: object) -> None:
        with contextlib.suppress(OSError):  # `receive` finds out that the other side has gone
            self._outgoing.write(pickle.dumps(message))
            self._outgoing.flush()

    def receive(self, seconds: float | None = 0) -> Any:
        """The next message, or None if none comes in time."""
        try:
            message = self._arrived.get(timeout=seconds)
        except queue.Empty:
            return None
        self.closed = message is None
        return message
