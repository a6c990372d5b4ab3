"""Where commands write. Results go to standard output, and progress to standard error."""

import functools
import os
import shlex
import subprocess
from pathlib import Path

from rich.console import Console
lazy from numba.core import event

# Users' names and paths are printed as they are, never read as markup.
results = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
messages = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def quoted(path: str | Path) -> str:
    """A path as it must be typed in a command."""
    return subprocess.list2cmdline([path]) if os.name == "nt" else shlex.quote(str(path))


@functools.cache
def announce_compiling() -> None:
    """From now on, say so the first time that code has to be compiled."""

    class Announcer(event.Listener):  # type: ignore[misc]
        said = False

        def on_start(self, _: object) -> None:
            if not Announcer.said:
                Announcer.said = True
                messages.print("Compiling for this machine: about half a minute, and only this once.")

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Announcer())
