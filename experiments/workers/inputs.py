"""The files that work depends on. Results are keyed on their contents, which also travel to the workers."""

import hashlib
import importlib.util
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from tankq.core.errors import TankqError
from tankq.env.robocode.robots import java_robots
from tankq.env.robot.designs.sources import read_sources
from tankq.experiments.players import names_java, player_file


@dataclass(frozen=True)
class Input:
    """The names and contents of some files, as they were when read."""

    files: tuple[tuple[str, bytes], ...] = field(repr=False)
    main: str = ""  # the file that a task is pointed to; with none, it is pointed to their folder
    source: Path | None = None  # for Python code: where the main file was read from

    @cached_property
    def digest(self) -> str:
        parts = (hashlib.sha256(data).digest() for _, data in self.files)
        return hashlib.sha256(b"".join(parts)).hexdigest()[:32]

    def copy_in(self, scratch: Path) -> Path:
        folder = scratch / self.digest / ("file" if self.main else "folder")
        for name, data in self.files:
            if not (folder / name).exists():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(data)
        return folder / self.main

    def on_this_machine(self, scratch: Path) -> Path:
        """Code is used in place, beside any data that it opens. A run is copied, as it may be training."""
        return self.source or self.copy_in(scratch)

    def was_edited(self) -> bool:
        try:
            return self.source is not None and python_input(self.source) != self
        except TankqError:
            return True


def python_input(file: Path) -> Input:
    """A Python file, with all that it imports from its own folder."""
    files = tuple((name, text.encode()) for name, text in read_sources(file).items())
    return Input(files, file.name, file.absolute())


def module_input(name: str) -> Input | None:
    spec = importlib.util.find_spec(name.partition(".")[0])
    return python_input(Path(spec.origin)) if spec and spec.origin and spec.origin.endswith(".py") else None


def player_input(name: str, robots: Path | None = None) -> Input | None:
    """None for a built-in player. `robots` is the folder in which a Java class is looked up."""
    if file := player_file(name):
        return file_input(file)
    return Input((("robot.jar", java_robots(name, robots)[0].jar),)) if names_java(name) else None


def file_input(file: Path) -> Input:
    """Python code, a saved agent, a jar or a folder of jars."""
    if file.suffix.lower() == ".py":
        return python_input(file)
    try:
        if file.is_dir():
            return Input(tuple((jar.name, jar.read_bytes()) for jar in sorted(file.glob("*.[jJ][aA][rR]"))))
        return Input(((file.name, file.read_bytes()),), file.name)
    except OSError as error:
        raise TankqError(f"Cannot read {file} ({error.strerror}): check the path.") from error
