"""Commands as whole processes, timed by the wall clock from start to exit."""

import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tankq.core.errors import TankqError
from tankq.experiments.bench.timing import Effort, Missing, Samples
from tankq.experiments.runs.config import Config
from tankq.experiments.runs.folder import Run
from tankq.experiments.runs.metrics import COLUMNS, metrics_csv

SHORT_RUN = ("train", "--steps", "1000", "--no-pictures")
MEMORY_RUN = ("train", "--steps", "1000000", "--no-pictures")
PLOTTED_GAMMAS, PLOTTED_SEEDS, PLOTTED_ROWS = 10, 5, 500
# A child's peak memory starts at its parent's, so a small process stands between this one and the command.
PEAK_MEMORY = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def warm_seconds(arguments: Sequence[str], _: Effort) -> Samples:
    with tempfile.TemporaryDirectory() as folder:
        _run(arguments, folder)  # fills the caches
        while True:
            yield _seconds(arguments, folder)


def first_run_seconds(_: Effort) -> Samples:
    while True:
        with tempfile.TemporaryDirectory() as folder:
            yield _seconds(SHORT_RUN, folder, NUMBA_CACHE_DIR=folder)


def plot_seconds(effort: Effort) -> Samples:
    with tempfile.TemporaryDirectory() as folder:
        yield from warm_seconds(("plot", *made_up_runs(Path(folder)), "--out", "plot.png"), effort)


def peak_megabytes(_: Effort) -> Samples:
    if sys.platform == "win32":
        raise Missing("measure it on Linux or macOS")
    with tempfile.TemporaryDirectory() as folder:
        _run(SHORT_RUN, folder)  # compiles
        while True:
            peak = int(_run(MEMORY_RUN, folder, launcher=(sys.executable, "-c", PEAK_MEMORY)).split()[-1])
            yield peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def made_up_runs(folder: Path) -> list[str]:
    """Run folders with long columns of random metrics, which take as long to plot as real ones."""
    generator, folders = np.random.default_rng(0), []
    for gamma, seed in itertools.product(np.linspace(0.9, 0.99, PLOTTED_GAMMAS), range(PLOTTED_SEEDS)):
        config = Config(gamma=round(float(gamma), 2), seed=seed, steps=PLOTTED_ROWS * Config.report_every)
        rows = [
            dict(zip(COLUMNS, values, strict=True)) | {"step": number * config.report_every}
            for number, values in enumerate(generator.random((PLOTTED_ROWS, len(COLUMNS))).tolist(), 1)
        ]
        run = Run(folder / f"gamma-{config.gamma}-seed-{seed}")
        run.folder.mkdir()
        run.config_file.write_text(config.to_toml(), encoding="utf-8")
        run.metrics_file.write_bytes(metrics_csv(rows))
        run.baselines_file.write_text(json.dumps({"random_win_rate": 0.5, "random_return": 0.5}))
        folders.append(str(run.folder))
    return folders


def _seconds(arguments: Sequence[str], folder: str, **variables: str) -> float:
    started = time.perf_counter()
    _run(arguments, folder, (), **variables)
    return time.perf_counter() - started


def _run(arguments: Sequence[str], folder: str, launcher: Sequence[str] = (), **variables: str) -> str:
    command = [*launcher, sys.executable, "-m", "tankq.experiments", *arguments]
    done = subprocess.run(
        command, cwd=folder, env=os.environ | variables, capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2]
        raise TankqError(f"`tankq {arguments[0]}` failed while it was being timed: {cause}")
    return done.stdout
