"""Real Robocode, headless, in one Java process with a temporary home. `Arena.java` is the other end."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import Any

from tankq.core.errors import TankqError
from tankq.env.robocode.installation import Installation
from tankq.env.rules import FIELD_HEIGHT, FIELD_WIDTH

START_LIMIT = 300.0  # seconds for Robocode to list the robots, or to measure its CPU constant
MAX_FOLDER_ENTRIES = 50_000
_ROBOT_FILES = (".jar", ".class", ".properties", ".team")


@dataclass(frozen=True)
class Report:
    """A battle from the first robot's side. `troubles` has the first crash of each robot that had one."""

    rounds: list[dict[str, Any]]
    skipped_turns: int
    troubles: dict[str, str]


class Arena:
    def __init__(self, process: "subprocess.Popen[str]", log: Path) -> None:
        self._process, self._log = process, log
        self.robots = [" ".join(fields).strip() for _, *fields in self._replies("ready", START_LIMIT)]

    def find(self, name: str) -> str:
        """A robot's class name and version, from its class name in any letter case, with or without them."""
        wanted = " ".join(name.lower().removesuffix("*").split())
        found = [robot for robot in self.robots if robot.lower() == wanted]
        found = found or [robot for robot in self.robots if robot.lower().split()[0] == wanted]
        if len(set(found)) > 1:
            raise TankqError(f"Several robots are called {name}: name one of {', '.join(map(repr, found))}.")
        if not found:
            classes = {_short(robot): robot.split()[0] for robot in self.robots}
            nearest = get_close_matches(_short(name), classes, n=1)
            remedy = f"did you mean '{classes[nearest[0]]}'? Otherwise give" if nearest else "give"
            raise TankqError(
                f"Robocode has no robot {name!r}: {remedy} its full class name, as in sample.Tracker, "
                "and with --robots the folder that holds its jar or its package."
            )
        return found[0]

    def fight(
        self,
        names: Sequence[str],
        rounds: int,
        seed: int,
        time_limit: float,
        field: tuple[int, int] = (int(FIELD_WIDTH), int(FIELD_HEIGHT)),
    ) -> Report:
        """One battle, which every robot enters with a fresh memory."""
        places = [self.robots.index(self.find(name)) for name in names]
        print(*field, rounds, seed, *places, file=self._process.stdin, flush=True)
        self._replies("started", START_LIMIT)
        results, skipped_turns, troubles = [], 0, dict[str, str]()
        for kind, *fields in self._replies("finished", time_limit):
            if kind == "round":
                results.append(
                    dict(zip(("outcome", "score", "enemy_score"), map(float, fields), strict=True))
                )
            elif kind == "skipped":
                skipped_turns += fields == ["0"]
            elif kind == "trouble":
                troubles.setdefault(names[int(fields[0])], fields[1])
        if len(results) != rounds:
            raise self._failure(f"it played {len(results)} of {rounds} rounds")
        return Report(results, skipped_turns, troubles)

    def _replies(self, last: str, time_limit: float) -> list[list[str]]:
        """The fields of each reply before the `last` one."""
        replies: list[list[str]] = []
        late = threading.Event()

        def give_up() -> None:
            late.set()
            self._process.kill()

        timer = threading.Timer(time_limit, give_up)
        timer.daemon = True
        timer.start()
        try:
            for line in self._process.stdout or ():
                kind, *fields = line.rstrip("\n").split("\t")
                if kind == last:
                    return replies
                if kind == "failed":
                    raise self._failure(fields[0])
                if kind == "finished":
                    raise self._failure("the battle did not start")
                if fields:
                    replies.append([kind, *fields])
        finally:
            timer.cancel()
        if late.is_set():
            remedy = (
                "raise --time-limit" if last == "finished" else "give a --robots folder with fewer robots"
            )
            raise TankqError(f"Robocode was stopped at the time limit of {time_limit:g} s: {remedy}.")
        raise self._failure("Java stopped")

    def _failure(self, cause: str) -> TankqError:
        lines = self._log.read_text(errors="replace").splitlines() if self._log.exists() else []
        said = [line for line in lines if line[:1].strip() and not line.startswith("WARNING")][-1:]
        return TankqError(
            f"Robocode failed ({'; '.join([cause, *said])}): check that it runs these robots with this Java."
        )


@contextlib.contextmanager
def open_arena(
    installation: Installation,
    jars: Sequence[bytes],
    folder: Path | None = None,
    cpu_constant: int | None = None,
) -> Iterator[Arena]:
    """An arena with the installation's robots, those in these jars, and those in a folder.

    `cpu_constant` is the nanoseconds that a robot may take for a tick. By default Robocode measures its own.
    """
    options = installation.engine_options()
    with tempfile.TemporaryDirectory(prefix="tankq-", ignore_cleanup_errors=True) as name:
        home = Path(name)
        for part in ("robots", "config"):
            (home / part).mkdir()
        for source in filter(None, (installation.folder / "robots", folder)):
            _copy_robots(source, home / "robots")
        for number, jar in enumerate(jars):
            (home / "robots" / f"{home.name}-{number}.jar").write_bytes(jar)
        if cpu_constant:
            (home / "config" / "robocode.properties").write_text(f"robocode.cpu.constant={cpu_constant}\n")
        installation.compile([Path(__file__).with_name("Arena.java")], home / "driver")

        class_path = os.pathsep.join([installation.class_path, str(home / "driver")])
        command = [installation.java, *options, f"-Djava.io.tmpdir={home}", "-cp", class_path, "Arena", name]
        log, pipe = home / "java.log", subprocess.PIPE
        with (
            log.open("wb") as errors,
            subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=errors, cwd=home, encoding="utf-8"
            ) as java,
        ):
            try:
                _schedule_as_batch(java.pid)
                yield Arena(java, log)
            finally:
                java.kill()
                java.wait()


def _short(name: str) -> str:
    """A robot's class without its package, its version or its capitals."""
    return name.partition(" ")[0].rpartition(".")[2].lower()


def _schedule_as_batch(process: int) -> None:
    """If a robot's new thread pre-empts the engine's, the engine misses its signal and stalls."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):  # some sandboxes forbid it, which only costs time
            os.sched_setscheduler(process, os.SCHED_BATCH, os.sched_param(0))


def _copy_robots(source: Path, target: Path) -> None:
    """Robocode writes into its robots folder, so it gets a copy: the robots and the data they have saved."""
    entries = list(islice(source.rglob("*"), MAX_FOLDER_ENTRIES + 1))
    if len(entries) > MAX_FOLDER_ENTRIES:
        raise TankqError(f"{source} has over {MAX_FOLDER_ENTRIES:,} entries: give a folder of robots only.")
    for file in filter(Path.is_file, entries):
        place = file.relative_to(source)
        if file.suffix.lower() in _ROBOT_FILES or any(part.endswith(".data") for part in place.parent.parts):
            (target / place).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target / place)
