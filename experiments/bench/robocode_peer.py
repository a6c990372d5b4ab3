"""Real Robocode, headless, playing the same pairing. `Ticks.java` is the other end."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tankq.core.errors import TankqError
from tankq.env.robocode.installation import Installation
from tankq.experiments.bench.stepping import PAIRING
from tankq.experiments.bench.timing import Effort, Missing, Samples

WARM_UP_SAMPLES = 5  # played and thrown away, while Java compiles the engine
ROUNDS_PER_SECOND = 250  # of `Effort.seconds`: starting a battle must be a small part of a sample
NO_SKIPPED_TURNS = "robocode.cpu.constant=100000000\n"  # nanoseconds for a robot's tick


def require_robocode() -> tuple[Installation, list[str]]:
    """With the options that Java needs for it."""
    try:
        installation = Installation.find()
        return installation, installation.engine_options()
    except TankqError as error:
        raise Missing(str(error)) from error


def engine_ticks(effort: Effort) -> Samples:
    installation, options = require_robocode()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        home = Path(name)
        shutil.copytree(installation.folder / "robots" / "sample", home / "robots" / "sample")
        (home / "config").mkdir()
        (home / "config" / "robocode.properties").write_text(NO_SKIPPED_TURNS)
        installation.compile([Path(__file__).with_name("Ticks.java")], home / "driver")

        class_path = os.pathsep.join([installation.class_path, str(home / "driver")])
        command = [installation.java, *options, "-cp", class_path, "Ticks", name]
        command += [f"sample.{robot}" for robot in PAIRING]
        pipe, rounds = subprocess.PIPE, round(effort.seconds * ROUNDS_PER_SECOND)
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True) as java:
            try:
                if sys.platform == "linux":  # or else robots' threads pre-empt the engine's, and it stalls
                    with contextlib.suppress(OSError):
                        os.sched_setscheduler(java.pid, os.SCHED_BATCH, os.sched_param(0))
                for _ in range(WARM_UP_SAMPLES):
                    _play(java, rounds)
                while True:
                    yield _play(java, rounds)
            finally:
                java.kill()


def _play(java: subprocess.Popen[str], rounds: int) -> float:
    print(rounds, file=java.stdin, flush=True)
    reply = java.stdout.readline().strip() if java.stdout else ""
    ticks, _, seconds = reply.partition(" ")
    if not ticks.isdecimal():
        raise TankqError(f"Robocode failed ({reply or 'Java stopped'}): check that it runs with this Java.")
    return int(ticks) / float(seconds)
