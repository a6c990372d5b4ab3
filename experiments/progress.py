"""Showing a training run's progress, and stopping it gently on Ctrl-C."""

import contextlib
import math
import signal
import threading
import time
from collections.abc import Callable, Iterator

from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from tankq.experiments.console import messages
from tankq.experiments.training import Training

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
        update()


@contextlib.contextmanager
def stop_requests() -> Iterator[threading.Event]:
    """Ctrl-C and `kill` set the event, so that training ends between two steps. A second one acts at once."""
    asked, signals = threading.Event(), (signal.SIGINT, signal.SIGTERM)

    def request(*_: object) -> None:
        if asked.is_set():
            raise KeyboardInterrupt
        asked.set()

    handlers = [signal.signal(number, request) for number in signals]
    try:
        yield asked
    finally:
        for number, handler in zip(signals, handlers, strict=True):
            signal.signal(number, handler)
