"""Java robots, found by what a user types: a jar, a folder of jars, or a class name."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from itertools import islice
from pathlib import Path

from tankq.core.errors import TankqError
from tankq.env.robocode.installation import Installation, zipped

MAX_FOLDER_ENTRIES = 50_000
_CLASS_NAME = re.compile(r"[\w$]+(\.[\w$]+)+( [\w.+-]+)?\*?")  # and perhaps its version
_JAR_AND_CLASS = re.compile(r"(.*\.jar)(?::([\w$.]+))?", re.IGNORECASE | re.DOTALL)
_CLASS_FILE_OFFSET = 44  # a class file's version is that of its Java plus this


@dataclass(frozen=True)
class JavaRobot:
    """A robot for real Robocode. It holds its jar, so it needs no file once it has been found."""

    name: str
    class_name: str = ""
    jar: bytes = field(default=b"", repr=False)
    version: str = ""
    java_version: int = 0  # the oldest that can run it
    flaw: str = ""  # why it cannot play, as in "is not a jar"


class BattleFailed(TankqError):
    """A battle in Robocode could not be played to its end."""


class BrokenRobot(BattleFailed):
    """A robot that cannot be given a fair battle. `seat` is its place in the battle, from 0."""

    def __init__(self, name: str, flaw: str, seat: int = 0) -> None:
        super().__init__(name, flaw, seat)
        self.name, self.flaw, self.seat = name, flaw, seat

    def __str__(self) -> str:
        return f"{self.name} {self.flaw}: mend it, or choose another robot."


def is_java(name: str) -> bool:
    """Whether a name stands for Java robots. Rule out built-in players and runs before asking."""
    if Path(name).is_dir():
        return bool(_jars_in(Path(name)))
    is_class = _CLASS_NAME.fullmatch(name.strip()) and not name.lower().endswith((".npz", ".py"))
    return bool(_JAR_AND_CLASS.fullmatch(name) or (is_class and not Path(name).is_file()))


def check_robots_folder(folder: str | Path | None) -> None:
    if folder and not Path(folder).is_dir():
        raise TankqError(f"{folder} is not a folder: give --robots the folder of your jars or classes.")


def java_robots(name: str, folder: Path | None = None) -> list[JavaRobot]:
    """The robots in a jar (or just FILE.jar:CLASS), those in a folder's jars, or the one with a class name.

    A class is looked for in `folder`, and then among Robocode's own robots. A jar that cannot be read is
    refused if it was named. In a folder it is a robot with a `flaw`, so that it stops none of the others.
    """
    if Path(name).is_dir():
        return [robot for jar in _jars_in(Path(name)) for robot in robots_in(str(jar), _read(jar))]
    if not (parts := _JAR_AND_CLASS.fullmatch(name)):
        return [_by_class_name(name.strip(), folder)]
    robots = robots_in(parts[1], _read(Path(parts[1])))
    if robots[0].flaw:
        raise BrokenRobot(parts[1], robots[0].flaw)
    chosen = [robot for robot in robots if not parts[2] or robot.class_name.lower() == parts[2].lower()]
    if not chosen:
        classes = ", ".join(robot.class_name for robot in robots)
        raise TankqError(f"{parts[1]} has no robot {parts[2]}: choose from {classes}.")
    return chosen


def robots_in(name: str, jar: bytes) -> list[JavaRobot]:
    """The robots that a jar declares, or else one with a flaw."""
    try:
        with zipfile.ZipFile(io.BytesIO(jar)) as files:
            if any(file.endswith(".team") for file in files.namelist()):
                return [JavaRobot(name, jar=jar, flaw="holds a team, and tankq plays one against one")]
            robots = [
                JavaRobot(name, class_name, jar, version, _java_needed(files.read(_class_file(class_name))))
                for class_name, version in _declared(files)
            ]
    except zipfile.BadZipFile, zlib.error, EOFError, RuntimeError:
        return [JavaRobot(name, jar=jar, flaw="is not a jar, or is damaged")]
    if len(robots) > 1:
        return [replace(robot, name=f"{name}:{robot.class_name}") for robot in robots]
    flaw = "holds no robot (a class with a .properties file beside it, as Robocode's packager makes)"
    return robots or [JavaRobot(name, jar=jar, flaw=flaw)]


def _declared(files: zipfile.ZipFile) -> Iterator[tuple[str, str]]:
    """The class name and the version of each robot in a jar."""
    names = set(files.namelist())
    for file in sorted(names):
        place = file.removesuffix(".properties")
        if place != file and f"{place}.class" in names:
            text = files.read(file).decode("latin-1")
            if "robot.classname" in text:
                version = re.search(r"robot\.version\s*[=:][ \t]*(\S*)", text)
                yield place.replace("/", "."), version[1] if version else ""


def _by_class_name(name: str, folder: Path | None) -> JavaRobot:
    if name.lower().endswith((".class", ".java")):
        raise TankqError(f"{name} is a file: give the robot's class name, and with --robots its folder.")
    wanted, _, version = name.lower().removesuffix("*").partition(" ")
    classes: list[str] = []
    for place in filter(None, (folder, Installation.find().folder / "robots")):
        files = _files_under(place)
        in_jars = [robot for jar in files if _is_jar(jar) for robot in robots_in(str(jar), _read(jar))]
        loose = [".".join(f.relative_to(place).with_suffix("").parts) for f in files if f.suffix == ".class"]
        found = {
            robot.jar: robot
            for robot in in_jars
            if robot.class_name.lower() == wanted and version in ("", robot.version.lower())
        }
        if len(found) > 1:
            jars = ", ".join(robot.name for robot in found.values())
            raise TankqError(f"Several robots are called {name}: give one of {jars}.")
        matches = [*found.values()] or [_loose(c, place, files) for c in loose if c.lower() == wanted]
        if matches:
            return replace(matches[0], name=name)
        classes += [robot.class_name for robot in in_jars] + loose
    by_last_part = {each.rpartition(".")[2].lower(): each for each in reversed(classes)}
    nearest = get_close_matches(wanted.rpartition(".")[2], by_last_part, n=1)
    remedy = f"did you mean '{by_last_part[nearest[0]]}'? Otherwise give" if nearest else "give"
    raise TankqError(
        f"There is no run or Java robot {name!r}: {remedy} a jar, or a class name such as sample.Target "
        "and with --robots the folder that holds its jar or its package."
    )


def _loose(class_name: str, folder: Path, files: list[Path]) -> JavaRobot:
    """A loose class as a jar, with the other classes in its folder and the data that it has saved."""
    place = class_name.replace(".", "/")
    contents = {
        name: _read(file)
        for file in files
        if (name := file.relative_to(folder).as_posix()).endswith(".class")
        or name.startswith(f"{place}.data/")
    }
    return packed(class_name, contents)


def packed(class_name: str, files: dict[str, bytes]) -> JavaRobot:
    """A robot from its class files, with the .properties file that Robocode needs in a jar."""
    declaration = f"robot.classname={class_name}\nrobot.version=1\nrobocode.version=1.9\n"
    properties = {
        f"{class_name.replace('.', '/')}.properties": declaration.encode("latin-1", "backslashreplace")
    }
    return robots_in(class_name, zipped(files | properties))[0]


def _files_under(folder: Path) -> list[Path]:
    entries = list(islice(folder.rglob("*"), MAX_FOLDER_ENTRIES + 1))
    if len(entries) > MAX_FOLDER_ENTRIES:
        raise TankqError(f"{folder} has over {MAX_FOLDER_ENTRIES:,} entries: give a folder of robots only.")
    return sorted(filter(Path.is_file, entries))


def _jars_in(folder: Path) -> list[Path]:
    return sorted(filter(_is_jar, folder.iterdir()))


def _is_jar(file: Path) -> bool:
    return file.suffix.lower() == ".jar" and not file.name.startswith(".")  # macOS leaves ._NAME.jar files


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise TankqError(f"Cannot read {file} ({error.strerror}): check the path.") from error


def _class_file(class_name: str) -> str:
    return f"{class_name.replace('.', '/')}.class"


def _java_needed(class_file: bytes) -> int:
    return int.from_bytes(class_file[6:8]) - _CLASS_FILE_OFFSET
