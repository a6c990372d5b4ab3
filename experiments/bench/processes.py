"""Commands as whole processes, timed by the wall clock from start to exit."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tankq.core.errors import TankqError
from tankq.experiments.bench.timing import Effort, Missing, Samples

# A child's peak memory starts at its parent's, so a small process stands between this one and the command.
PEAK_MEMORY = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


@dataclass(frozen=True)
class Command:
    """`prepare` writes its inputs into a folder, and each run starts in a new folder inside that one."""

    line: str
    prepare: Callable[[Path], object] = lambda folder: None
    warm_up: str = ""  # a quicker command that compiles the same code

    def first_seconds(self, _: Effort) -> Samples:
        while True:
            with tempfile.TemporaryDirectory() as folder:
                self.prepare(Path(folder))
                yield _seconds(self.line, folder, NUMBA_CACHE_DIR=folder)

    def later_seconds(self, _: Effort) -> Samples:
        with tempfile.TemporaryDirectory() as folder:
            self.prepare(Path(folder))
            _seconds(self.warm_up or self.line, folder)
            while True:
                yield _seconds(self.line, folder)

    def peak_megabytes(self, _: Effort) -> Samples:
        if sys.platform == "win32":
            raise Missing("measure it on Linux or macOS")
        with tempfile.TemporaryDirectory() as folder:
            run(self.warm_up or self.line, folder)
            while True:
                peak = int(run(self.line, folder, sys.executable, "-c", PEAK_MEMORY).split()[-1])
                yield peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def _seconds(line: str, inputs: str, **variables: str) -> float:
    folder = tempfile.mkdtemp(dir=inputs)
    started = time.perf_counter()
    run(line, folder, **variables)
    return time.perf_counter() - started


def run(line: str, folder: str | Path, *launcher: str, **variables: str) -> str:
    """What `tankq LINE` prints."""
    command = [*launcher, sys.executable, "-m", "tankq.experiments", *line.split()]
    done = subprocess.run(
        command, cwd=folder, env=os.environ | variables, capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2]
        raise TankqError(f"`tankq {line.split()[0]}` failed while it was being timed: {cause}")
    return done.stdout
