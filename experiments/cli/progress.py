"""Showing a training run's progress, and stopping it gently on Ctrl-C."""

import contextlib
import math
import signal
import threading
import time
from collections.abc import Callable, Iterator

from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from tankq.agent.settings import BATTLE_ID
from tankq.core.console import messages
from tankq.experiments.cli.scoreboard import format_number
from tankq.experiments.training.loop import Training

LOG_SECONDS = 5.0  # between lines, where there is no terminal for a bar


def status(training: Training) -> str:
    """The result of the last evaluation, and how the latest rounds of training have gone."""
    agent = training.agent
    row = next((row for row in reversed(training.rows) if "eval_return" in row), None)
    win_rate, mean_return = training.round_log.recent()
    is_battle = agent.problem.env_id == BATTLE_ID
    parts = []
    if row:
        parts += [
            f"score {row['eval_score_share']:.0%}"
            if is_battle
            else f"greedy {format_number(row['eval_return'])}"
        ]
    if not math.isnan(win_rate):
        parts += [f"wins {win_rate:.0%}" if is_battle else f"return {format_number(mean_return)}"]
    speed = agent.steps / training.seconds if training.seconds else 0
    return "  ".join([*parts, f"ε {agent.epsilon:.2f}", f"{speed:,.0f} steps/s"])


@contextlib.contextmanager
def progress_bar(training: Training) -> Iterator[Callable[[], None]]:
    """Gives a function that brings the display up to date."""
    columns = (
        BarColumn(20),
        TaskProgressColumn(),
        TimeRemainingColumn(compact=True),
        TextColumn("{task.description}", markup=False),
    )
    logged_at = time.monotonic()
    with Progress(*columns, console=messages, auto_refresh=False) as bar:
        task = bar.add_task("", total=1)

        def update() -> None:
            nonlocal logged_at
            bar.update(task, completed=training.share_done, description=status(training), refresh=True)
            if not messages.is_terminal and time.monotonic() > logged_at + LOG_SECONDS:
                messages.print(
                    f"step {training.agent.steps:,} ({training.share_done:.0%})  {status(training)}"
                )
                logged_at = time.monotonic()

        yield update
        bar.update(task, completed=training.share_done, description=status(training))


@contextlib.contextmanager
def stop_requests(may_interrupt: Callable[[], bool]) -> Iterator[threading.Event]:
    """Ctrl-C and `kill` set the event, so that training ends between two steps.

    They raise KeyboardInterrupt instead the second time, or whenever `may_interrupt` says so.
    """
    asked = threading.Event()

    def request(*_: object) -> None:
        if asked.is_set() or may_interrupt():
            raise KeyboardInterrupt
        asked.set()

    with _handling_signals(request):
        yield asked


def sudden_stop() -> contextlib.AbstractContextManager[None]:
    """Let Ctrl-C end the process at once. While numba compiles, KeyboardInterrupt is late or gets lost."""
    return _handling_signals(signal.SIG_DFL)


@contextlib.contextmanager
def _handling_signals(handler: Callable[..., None] | signal.Handlers) -> Iterator[None]:
    before = {kind: signal.signal(kind, handler) for kind in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for kind, usual in before.items():
            signal.signal(kind, usual)
