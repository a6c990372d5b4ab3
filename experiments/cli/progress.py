"""Showing a training run's progress, and stopping it gently on Ctrl-C."""

import contextlib
import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from tankq.core.console import messages
from tankq.experiments.training.loop import Training

LOG_SECONDS = 5.0  # between lines, where there is no terminal for a bar


def status(training: Training) -> str:
    agent, row = training.agent, training.rows[-1] if training.rows else {}
    name, style = ("win_rate", "4.0%") if training.config.is_battle else ("return", ".1f")
    scores = {name.replace("_", " "): row.get(name, math.nan), "greedy": row.get(f"eval_{name}", math.nan)}
    parts = [f"{label} {score:{style}}" for label, score in scores.items() if not math.isnan(score)]
    speed = agent.steps / training.seconds if training.seconds else 0
    return "  ".join([*parts, f"ε {agent.epsilon:.2f}", f"{speed:,.0f} steps/s"])


@contextlib.contextmanager
def progress_bar(training: Training) -> Iterator[Callable[[], None]]:
    """Gives a function that brings the display up to date."""
    columns = (
        BarColumn(20),
        TaskProgressColumn(),
        TimeRemainingColumn(compact=True),
        TextColumn("{task.description}"),
    )
    logged_at = time.monotonic()
    with Progress(*columns, console=messages, auto_refresh=False) as bar:
        task = bar.add_task("", total=training.config.steps, completed=training.agent.steps)

        def update() -> None:
            nonlocal logged_at
            bar.update(task, completed=training.agent.steps, description=status(training), refresh=True)
            if not messages.is_terminal and time.monotonic() > logged_at + LOG_SECONDS:
                messages.print(
                    f"step {training.agent.steps:,} of {training.config.steps:,}  {status(training)}"
                )
                logged_at = time.monotonic()

        yield update
        bar.update(task, completed=training.agent.steps, description=status(training))


@contextlib.contextmanager
def stop_requests(at_rest: Callable[[], bool] = lambda: False) -> Iterator[threading.Event]:
    """Ctrl-C and `kill` set the event, so that training ends between two steps.

    They raise KeyboardInterrupt instead the second time, or while the agent is at rest.
    """
    asked = threading.Event()

    def request(*_: object) -> None:
        if asked.is_set() or at_rest():
            raise KeyboardInterrupt
        asked.set()

    with _handling_signals(request):
        yield asked


def sudden_stop() -> contextlib.AbstractContextManager[None]:
    """Ctrl-C ends the process on the spot. The compiler would be slow to hear it, or might swallow it."""
    return _handling_signals(signal.SIG_DFL)


@contextlib.contextmanager
def _handling_signals(handler: Any) -> Iterator[None]:
    before = {number: signal.signal(number, handler) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, usual in before.items():
            signal.signal(number, usual)
