"""Real Robocode, headless, in a Java process with a temporary home. `java/Driver.java` is the other end."""

import contextlib
import hashlib
import os
import shutil
import struct
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Sequence
from pathlib import Path

from tankq.env.robocode.installation import Installation
from tankq.env.robocode.robots import BattleFailed, BrokenRobot, JavaRobot

# The engine waits an hour for a robot's tick, so that no robot skips a turn, however busy the machine is.
_SETTINGS = f"robocode.cpu.constant={3600 * 10**9}\n"
NO_FRAMES = -1
_SOURCES = Path(__file__).with_name("java")


class Driver:
    """Plays battles, one at a time. Java starts with the first, and again after one that failed."""

    def __init__(self, installation: Installation) -> None:
        self.installation = installation
        self.process: subprocess.Popen[bytes] | None = None
        self._robots: Sequence[JavaRobot] = ()
        self._cancelled = ""

    def begin(
        self,
        robots: Sequence[JavaRobot],
        rounds: int,
        seed: int,
        field: Sequence[float],
        cooling_rate: float,
        puppet_seat: int = NO_FRAMES,
    ) -> None:
        """Start a battle. Every robot enters it with a fresh memory, and only the data files in its jar.

        With a `puppet_seat`, Java sends each tick as a frame and waits for an answer. To watch two Java
        robots in that way, give a seat that neither has.
        """
        for seat, robot in enumerate(robots):
            self.check(robot, seat)
        if not self.process:
            self._start()
        if self._cancelled:  # before there was a process to kill
            self.cancel(self._cancelled)
        self._robots = robots
        shutil.rmtree(self._home / "robots" / ".data", ignore_errors=True)
        entrants = [f"{self._install(robot.jar)} {robot.class_name}" for robot in robots]
        fields = puppet_seat, *map(int, field), cooling_rate, rounds, seed, *entrants
        request = " ".join(map(str, fields)).encode()
        self.send(struct.pack(">H", len(request)) + request)  # as Java's readUTF expects

    def check(self, robot: JavaRobot, seat: int = 0) -> None:
        """Raises BrokenRobot if it is plain, without a battle, that the robot cannot play."""
        needed, present = robot.java_version, self.installation.java_version
        if robot.flaw or needed > present:
            raise BrokenRobot(
                robot.name, robot.flaw or f"needs Java {needed}, and this is Java {present}", seat
            )

    def _install(self, jar: bytes) -> str:
        file = self._home / "robots" / f"{hashlib.sha256(jar).hexdigest()[:16]}.jar"
        if not file.exists():
            file.write_bytes(jar)
        return file.name

    def _start(self) -> None:
        options, driver = self.installation.engine_options(), self.installation.built(_SOURCES)
        self._home = home = Path(tempfile.mkdtemp(prefix="tankq-"))
        for part in ("robots", "config"):
            (home / part).mkdir()
        (home / "config" / "robocode.properties").write_text(_SETTINGS)
        (home / "driver.jar").write_bytes(driver)
        class_path = os.pathsep.join([self.installation.class_path, str(home / "driver.jar")])
        java = self.installation.java, *options, f"-Djava.io.tmpdir={home}"
        self.process = subprocess.Popen(
            [*java, "-cp", class_path, "Driver", home],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=home,
            # Ctrl-C is for tankq alone, which may want to finish its step.
            process_group=0,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert self.process.stdin and self.process.stdout
        self._requests, self._replies = self.process.stdin, self.process.stdout
        self._stop = weakref.finalize(self, _stop, self.process, home)
        # Robocode's threads take turns, which is faster if none pre-empts the one that woke it.
        if sys.platform == "linux":
            with contextlib.suppress(OSError):
                os.sched_setscheduler(self.process.pid, os.SCHED_BATCH, os.sched_param(0))

    def send(self, message: bytes | memoryview) -> None:
        try:
            self._requests.write(message)
            self._requests.flush()
        except OSError:
            pass  # Java has stopped, and the next reply says why

    def receive(self) -> list[str]:
        """The fields of the next reply. Raises BattleFailed if the battle has ended early."""
        line = self._replies.readline()
        kind, *fields = line.decode().removesuffix("\n").split("\t") if line.endswith(b"\n") else [""]
        if kind not in ("", "failed", "broken"):
            return [kind, *fields]
        self.close()
        if reason := self._cancelled:
            self._cancelled = ""
            raise BattleFailed(reason)
        if kind == "broken":
            seat = int(fields[0])
            raise BrokenRobot(self._robots[seat].name, fields[1], seat)
        names = " against ".join(robot.name for robot in self._robots)
        raise BattleFailed(
            f"Robocode failed in the battle of {names} ({fields[0] if fields else 'Java stopped'}): "
            "try again, and check that Robocode runs with this Java."
        )

    def receive_into(self, buffer: memoryview) -> int:
        """Fill the buffer with the bytes that follow the reply `frame`."""
        size: int = self._replies.readinto(buffer)  # type: ignore[attr-defined]
        if size < len(buffer):
            self.receive()  # raises, with the reason why Java stopped
        return size

    def cancel(self, reason: str = "The battle was cancelled.") -> None:
        """Make the present battle, or else the next, fail for this reason. Any thread may call it."""
        self._cancelled = reason
        if process := self.process:
            process.kill()

    def close(self) -> None:
        if self.process:
            self.process = None
            self._stop()


def _stop(process: subprocess.Popen[bytes], home: Path) -> None:
    with contextlib.suppress(OSError), process:
        process.kill()
    shutil.rmtree(home, ignore_errors=True)
