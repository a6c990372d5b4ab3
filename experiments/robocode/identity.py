"""What a robot is called, who made it, and how it is painted."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from PIL import ImageColor

from tankq.core.errors import TankqError
from tankq.experiments.robocode.translator.text import KEYWORDS

FIRST_VERSION = "1.0"
MAX_NAME_LENGTH = 32  # Robocode's limit, for the package and for the class
PAINTED = ("body", "gun", "radar", "bullets", "scan")

_WORD, _VERSION = r"[A-Za-z][A-Za-z0-9_]*", r"[A-Za-z0-9][A-Za-z0-9.-]*"
_FILE_NAME = re.compile(rf"(?P<name>(?:{_WORD}\.)*{_WORD}?)(?:_(?P<version>(?=v?\d){_VERSION}))?")
_RESERVED_PACKAGES = re.compile(r"(javax?|jdk|sun|com\.sun|(?i:robocode))\.|robocode|net\.sf\.robocode")


@dataclass(frozen=True)
class Identity:
    name: str  # the package and the class
    version: str = FIRST_VERSION
    author: str = ""
    colours: tuple[int, ...] = ()  # 0xRRGGBB for the first few of PAINTED

    def __post_init__(self) -> None:
        if not re.fullmatch(rf"({_WORD}\.)+{_WORD}", self.name):
            fault = "it must be a package and a class, each of letters, digits and _, starting with a letter"
        elif max(len(self.package), len(self.class_name)) > MAX_NAME_LENGTH:
            fault = f"Robocode allows {MAX_NAME_LENGTH} characters each for the package and the class"
        elif _RESERVED_PACKAGES.match(self.name):
            fault = "that package is Java's or Robocode's own"
        elif KEYWORDS.intersection(self.name.split(".")):
            fault = "Java keeps that word for itself"
        elif not re.fullmatch(_VERSION, self.version):
            raise TankqError(
                f"{self.version!r} cannot be a version: give letters, digits and dots, as in 1.2."
            )
        else:
            return
        raise bad_name(self.name, fault)

    def __str__(self) -> str:
        return f"{self.name} {self.version}"

    @property
    def package(self) -> str:
        return self.name.rpartition(".")[0]

    @property
    def class_name(self) -> str:
        return self.name.rpartition(".")[2]


def bad_name(name: str, fault: str) -> TankqError:
    return TankqError(f"{name!r} cannot be a robot's name, as {fault}: give a name like mine.Bot.")


def name_and_version(stem: str, name: str | None) -> tuple[str, str | None]:
    """Reads them from a file's name such as me.Thunder_1.2, unless `name` gives them: "me.Thunder 1.2"."""
    in_file = _FILE_NAME.fullmatch(stem)
    if name is not None:
        name, space, version = name.partition(" ")
        return name, version if space else in_file and in_file["version"]
    if in_file and "." in stem:
        return in_file["name"] if "." in in_file["name"] else f"tankq.{in_file['name']}", in_file["version"]
    if re.search(r"\..*_\d", stem):
        raise bad_name(stem, "it is not a package, a class, _ and a version of letters, digits and dots")
    return "tankq." + re.sub(r"\W", "_", stem), None


def colours_from(names: Sequence[str]) -> tuple[int, ...]:
    """Each is a CSS name or six hexadecimal digits, with or without the # that shells take for a comment."""
    words = " ".join(names).replace(",", " ").split()
    if len(words) > len(PAINTED):
        raise TankqError(
            f"That is {len(words)} colours: give at most {len(PAINTED)}, for {', '.join(PAINTED)}."
        )
    colours = []
    for word in words:
        try:
            channels = ImageColor.getrgb(f"#{word}" if re.fullmatch("[0-9A-Fa-f]{6}", word) else word)
            colours.append(int.from_bytes(channels[:3]))
        except ValueError:
            raise TankqError(
                f"{word!r} is not a colour: give a name like navy, or digits like ff8800."
            ) from None
    return tuple(colours)
