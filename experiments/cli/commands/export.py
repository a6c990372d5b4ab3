"""tankq export"""

import itertools
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import tyro

from tankq.core.errors import TankqError
from tankq.experiments.cli.flags import parse
lazy from tankq.core.archive import replace_files
lazy from tankq.core.console import results
lazy from tankq.env.robocode.robots import java_robots
lazy from tankq.experiments.players import player_with_design
lazy from tankq.experiments.robocode.identity import FIRST_VERSION, Identity, colours_from, name_and_version
lazy from tankq.experiments.robocode.jar import robot_jar
lazy from tankq.experiments.robocode.source import SIGNATURE, robot_source


@dataclass(frozen=True)
class Flags:
    """Turn a player into a self-contained robot for real Robocode."""

    player: tyro.conf.Positional[str]
    """A run folder, RUN@N, champion, master, a rival, random or fixed:N."""
    out: Path
    """A jar for Robocode's robots folder: me.Thunder_1.2.jar holds version 1.2 of the robot me.Thunder.
    FILE.java is the source alone, which needs no Java."""
    name: str | None = None
    """The robot's package and class, as in mine.Bot or "mine.Bot 1.2", if they are not the file's name."""
    design: str = ""
    """For the players random and fixed:N: FILE.py, a built-in design, or a run whose design to use."""
    author: str = ""
    """Your name, for Robocode to show."""
    colours: Annotated[tuple[str, ...], tyro.conf.arg(aliases=["--colors"])] = ()
    """For the body, the gun, the radar, the bullets and the scan: names like navy, or digits like ff8800."""


def main(arguments: list[str]) -> None:
    flags = parse(Flags, "export", arguments)
    out, source_only = flags.out, flags.out.suffix.lower() == ".java"
    if not source_only and out.suffix.lower() != ".jar":
        raise TankqError(f"--out is {out}: give a file ending in .jar or .java.")

    replacing = out.exists()
    if replacing and not (out.is_file() and SIGNATURE.encode() in out.read_bytes()):
        raise TankqError(f"{out} exists, and is not an earlier export: choose another --out.")
    name, version = name_and_version(out.stem, flags.name)
    version = (version or FIRST_VERSION) if source_only else _own_version(out, name, version)
    identity = Identity(name, version, flags.author, colours_from(flags.colours))
    if source_only and identity.class_name != out.stem:
        file = f"{identity.class_name}.java"
        raise TankqError(
            f"Java wants the class {identity.class_name} in {file}: give --out {file} --name {name}."
        )
    player = player_with_design(flags.player, flags.design)
    contents = robot_source(player, identity).encode() if source_only else robot_jar(player, identity)
    out.parent.mkdir(parents=True, exist_ok=True)
    replace_files({out: contents})

    folder = Path("robots", *identity.package.split(".")) if source_only else "robots"
    results.print(
        f"{'Replaced' if replacing else 'Wrote'} {out}: the robot {name if source_only else identity}."
    )
    results.print(f"Put it in Robocode's {folder} folder{', and compile it' if source_only else ''}.")


def _own_version(out: Path, name: str, version: str | None) -> str:
    """One that no other jar in the folder has for this robot, since Robocode would play only one of two."""
    neighbours = java_robots(str(out.parent)) if out.parent.is_dir() else []
    jars = {robot.version: Path(robot.name) for robot in neighbours if robot.class_name == name}
    taken = {number: jar for number, jar in jars.items() if jar.resolve() != out.resolve()}
    if version in taken:
        raise TankqError(f"{taken[version]} already holds {name} {version}: give another version.")
    free = (f"1.{minor}" for minor in itertools.count() if f"1.{minor}" not in taken)
    return next(free) if version is None else version
