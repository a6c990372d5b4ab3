"""tankq export"""

import re
from dataclasses import dataclass
from pathlib import Path

import tyro

from tankq.core.errors import TankqError
from tankq.experiments.cli.flags import parse


@dataclass(frozen=True)
class Flags:
    """Turn a player into a self-contained robot for real Robocode."""

    player: tyro.conf.Positional[str]
    """A run folder, champion, random or fixed:N."""
    out: Path
    """FILE.jar for Robocode's robots folder, or FILE.java for the source alone, which needs no Java."""
    name: str | None = None
    """The robot's package and class, as in mine.Bot. By default, tankq and the file's name."""


def main(arguments: list[str]) -> None:
    flags = parse(Flags, "export", arguments)
    out, source_only = flags.out, flags.out.suffix.lower() == ".java"
    if not source_only and out.suffix.lower() != ".jar":
        raise TankqError(f"--out is {out}: give a file ending in .jar or .java.")

    from tankq.core.archive import replace_files
    from tankq.core.console import results
    from tankq.env.robocode.installation import Installation
    from tankq.experiments.players import find_player
    from tankq.experiments.robocode.jar import robot_jar
    from tankq.experiments.robocode.source import SIGNATURE, robot_source

    replacing = out.exists()
    if replacing and not (out.is_file() and SIGNATURE.encode() in out.read_bytes()):
        raise TankqError(f"{out} exists, and is not an earlier export: choose another --out.")
    name = "tankq." + re.sub(r"\W", "_", out.stem) if flags.name is None else flags.name
    source = robot_source(find_player(flags.player), name)
    package, _, class_name = name.rpartition(".")
    if source_only and class_name != out.stem:
        raise TankqError(
            f"Java wants the class {class_name} in {class_name}.java: make --out and --name agree."
        )
    contents = source.encode() if source_only else robot_jar(source, name, Installation.find())
    out.parent.mkdir(parents=True, exist_ok=True)
    replace_files({out: contents})

    folder = Path("robots", *package.split(".")) if source_only else "robots"
    results.print(f"{'Replaced' if replacing else 'Wrote'} {out}: the robot {name}.")
    results.print(f"Put it in Robocode's {folder} folder{', and compile it' if source_only else ''}.")
