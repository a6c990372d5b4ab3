"""Finding the user's JDK and Robocode, and compiling against them."""

import contextlib
import functools
import hashlib
import io
import os
import re
import shutil
import subprocess
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

import platformdirs
lazy from filelock import FileLock

from tankq.core.errors import TankqError

DEBIAN_FOLDER, DEBIAN_JAR = Path("/usr/share/games/robocode"), Path("/usr/share/java/robocode.jar")
JAVA_WITHOUT_SECURITY_MANAGER, ROBOCODE_WITHOUT_SECURITY_MANAGER = 24, (1, 10)
_SMALL_JVM = ("-XX:+UseSerialGC", "-XX:-UsePerfData")  # on few threads, and with no file left behind
_QUICK_JVM = (*_SMALL_JVM, "-XX:TieredStopAtLevel=1")  # for short jobs
_GET_A_JDK = "install JDK 17 (on Debian, `apt install default-jdk`), or point JAVA_HOME at one."


@dataclass(frozen=True)
class Installation:
    java: str
    javac: str
    java_version: int
    folder: Path
    class_path: str
    version: str

    @classmethod
    def find(cls) -> Installation:
        """The JDK in JAVA_HOME or on the PATH, and the Robocode in ROBOCODE_HOME or else Debian's."""
        javac, java = _jdk_tool("javac"), _jdk_tool("java")
        folder = Path(os.environ.get("ROBOCODE_HOME") or DEBIAN_FOLDER).expanduser().resolve()
        jar = DEBIAN_JAR if folder == DEBIAN_FOLDER else folder / "libs" / "robocode.jar"
        history = folder / "versions.md"
        version = history.is_file() and re.search(r"Version (\d+(?:\.\d+)+)", history.read_text("latin-1"))
        if not (jar.is_file() and version):
            raise TankqError(
                f"There is no Robocode in {folder}: install it (on Debian, `apt install robocode`), "
                "or point ROBOCODE_HOME at the folder that holds its libs/robocode.jar and versions.md."
            )
        class_path = jar if jar == DEBIAN_JAR else jar.with_name("*")  # Debian's jar names its companions
        return cls(java, javac, _java_version(java), folder, str(class_path), version[1])

    def engine_options(self) -> list[str]:
        """The options that this Java needs to run this Robocode."""
        needs_manager = tuple(map(int, self.version.split("."))) < ROBOCODE_WITHOUT_SECURITY_MANAGER
        if needs_manager and self.java_version >= JAVA_WITHOUT_SECURITY_MANAGER:
            raise TankqError(
                f"Java {self.java_version} is too new for Robocode {self.version}, which needs its security "
                "manager: point JAVA_HOME at JDK 17, or ROBOCODE_HOME at Robocode 1.10 or later."
            )
        options = ["-Xmx512M", "-Djava.awt.headless=true", "-XX:+DisableExplicitGC", *_SMALL_JVM]
        if self.java_version >= 9:
            packages = "sun.net.www.protocol.jar", "java.lang.reflect", "java.lang"
            options += [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in packages]
            options += ["-Xlog:disable", "-Xlog:all=warning:stderr"]  # the output is for replies alone
        if 12 <= self.java_version < JAVA_WITHOUT_SECURITY_MANAGER:
            options.append("-Djava.security.manager=allow")
        return options

    def compile(self, sources: list[Path], classes: Path) -> None:
        """To Java 8 bytecode, which every Robocode in use can load."""
        classes.mkdir(exist_ok=True)
        command = [self.javac, *(f"-J{option}" for option in _QUICK_JVM), "-source", "8", "-target", "8"]
        command += ["-nowarn", "-Xlint:-options", "-proc:none", "-encoding", "UTF-8", "-cp", self.class_path]
        done = subprocess.run([*command, "-d", classes, *sources], capture_output=True, errors="replace")
        if done.returncode:
            complaint = " ".join(done.stderr.splitlines()[:4])
            raise TankqError(f"{self.javac} failed ({complaint}): check the JDK and Robocode installations.")

    def built(self, sources: Path) -> bytes:
        """A jar of tankq's own Java files in a folder, which is compiled once and then cached."""
        files = sorted(sources.glob("*.java"))
        digest = hashlib.sha256(b"".join([self.version.encode(), *map(Path.read_bytes, files)])).hexdigest()
        cached = platformdirs.user_cache_path() / "tankq" / f"java-{digest[:16]}.jar"
        with contextlib.suppress(OSError):  # without a cache it only takes longer
            cached.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(cached.with_name("java.lock")):
                if not zipfile.is_zipfile(cached):
                    cached.write_bytes(self._build(files))
                return cached.read_bytes()
        return self._build(files)

    def _build(self, sources: list[Path]) -> bytes:
        with tempfile.TemporaryDirectory(prefix="tankq-") as folder:
            self.compile(sources, Path(folder))
            classes = sorted(Path(folder).rglob("*.class"))
            return zipped({file.relative_to(folder).as_posix(): file.read_bytes() for file in classes})


def zipped(files: dict[str, bytes]) -> bytes:
    """A jar without dates, so that the same files give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as jar:
        for name, contents in files.items():
            jar.writestr(zipfile.ZipInfo(name), contents, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _jdk_tool(name: str) -> str:
    home = os.environ.get("JAVA_HOME")
    tool = shutil.which(name, path=Path(home, "bin") if home else None)
    if not tool:
        raise TankqError(
            f"There is no {name} {f'in JAVA_HOME ({home})' if home else 'on the PATH'}: {_GET_A_JDK}"
        )
    return str(Path(tool).absolute())


@functools.cache
def _java_version(java: str) -> int:
    done = subprocess.run([java, "-version"], capture_output=True, errors="replace")
    version = re.search(r'version "(?:1\.)?(\d+)', done.stderr + done.stdout)
    if not version:
        raise TankqError(f"{java} is not a working Java: {_GET_A_JDK}")
    return int(version[1])
