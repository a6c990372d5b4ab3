"""Showing how much of the work is done."""

import contextlib
from collections.abc import Callable, Iterator

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from tankq.core.console import messages

LINES = 10  # printed in all, where there is no terminal to draw a bar in


@contextlib.contextmanager
def counting(unit: str, total: int) -> Iterator[Callable[[], None]]:
    """Yields what to call as each task ends."""
    columns = BarColumn(20), MofNCompleteColumn(), TextColumn(unit), TimeRemainingColumn(compact=True)
    with Progress(*columns, console=messages, transient=True, disable=not messages.is_terminal) as bar:
        task = bar.add_task("", total=total)

        def count() -> None:
            bar.advance(task)
            done = round(bar.tasks[0].completed)
            if not messages.is_terminal and done * LINES // total > (done - 1) * LINES // total:
                messages.print(f"{done:,} of {total:,} {unit}")

        try:
            yield count
        except KeyboardInterrupt:
            messages.print("Stopped, and the work so far is saved. Run the same command to carry on.")
            raise
