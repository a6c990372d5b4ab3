"""From the names on a command line to a league's entrants. No code of theirs is run here."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tankq.core.errors import TankqError
from tankq.env.players import built_in, is_built_in
from tankq.env.robocode.robots import BrokenRobot, JavaRobot, check_robots_folder, java_robots
from tankq.experiments.players import find_opponent, is_reserved, names_java, player_name
from tankq.experiments.runs.folder import Run
from tankq.experiments.runs.names import python_file
from tankq.experiments.workers.inputs import Input, player_input

MAX_ENTRANTS = 300
MAX_FOLDER_DEPTH = 2  # as in a sweep


@dataclass(frozen=True)
class Entrant:
    name: str
    key: str = ""  # a digest of its contents, which stays the same if it is renamed
    files: Input | None = None  # of a run or a Python robot
    java: JavaRobot | None = None
    broken: str = ""  # why it cannot play

    @property
    def is_built_in(self) -> bool:
        return not (self.files or self.java)


def find_entrants(names: Sequence[str], robots: Path | None = None) -> list[Entrant]:
    """A group or a folder gives all its players. A name that leads to no player is a broken entrant."""
    check_robots_folder(robots)
    entrants: dict[str, Entrant] = {}
    for name in (each for given in names for each in _names_in(given)):
        try:
            found = _entrants(name, robots)
        except (TankqError, OSError) as error:
            found = [Entrant(name, broken=str(error))]
        entrants |= {entrant.name: entrant for entrant in found}
        if len(entrants) > MAX_ENTRANTS:
            raise TankqError(f"That is over {MAX_ENTRANTS} players: split them into smaller leagues.")
    return list(entrants.values())


def _names_in(name: str) -> list[str]:
    """The players in a folder, or else the name itself."""
    if is_reserved(name) or not os.path.isdir(name):  # noqa: PTH112  (Path.is_dir raises for too long a name)
        return [name]
    return list(map(player_name, _players_in(Path(name), MAX_FOLDER_DEPTH))) or [name]


def _players_in(folder: Path, depth: int) -> Iterator[Path]:
    if Run(folder).config_file.is_file() or Run(folder).agent_file.is_file():
        yield folder
    elif depth:
        for path in sorted(folder.glob("[!.]*")):
            if path.is_dir():
                yield from _players_in(path, depth - 1)
            elif path.suffix.lower() in (".jar", ".npz"):
                yield path


def _entrants(name: str, robots: Path | None) -> list[Entrant]:
    if is_built_in(name):
        return [Entrant(script.name, script.name) for script in built_in(name)]
    if names_java(name):
        return [_java_entrant(robot) for robot in java_robots(name, robots)]
    if not python_file(name):
        find_opponent(name)  # raises for a bad name, and for a run that is damaged or not trusted
    files = player_input(name)
    assert files
    robot = name.rpartition(":")[2] if python_file(name) else ""
    return [Entrant(name, f"{files.digest} {robot}", files)]


def _java_entrant(robot: JavaRobot) -> Entrant:
    if robot.flaw:
        raise BrokenRobot(robot.name, robot.flaw)
    return Entrant(robot.name, f"{Input((('', robot.jar),)).digest} {robot.class_name}", java=robot)
