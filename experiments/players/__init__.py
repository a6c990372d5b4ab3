"""From what a user types to players: a built-in name, `champion`, a run, FILE.py:NAME or a Java robot."""

import runpy
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tankq.agent.agent import Agent
from tankq.core.errors import TankqError, unknown_name
from tankq.env.players import NAMES, Opponent, Player, built_in, is_built_in, plain_name
from tankq.env.robocode.robots import is_java, java_robots
from tankq.env.robot.python_robots import robot_failure
from tankq.experiments.runs.folder import Run

CHAMPION_FILE = Path(__file__).with_name("champion.npz")


def find_opponent(name: str, copy: Path | None = None) -> Opponent:
    """An entry of the env's `opponent` list. A built-in name wins over a folder, which is then ./NAME.

    `copy` is read in place of the file that the name stands for.
    """
    if is_built_in(name):
        built_in(name)
        return name
    if file := robot_file(name):
        return _load_robot(copy or file, name.rpartition(":")[2])
    if name.lower().endswith(".py"):
        raise TankqError(f"Say which robot in {name} is meant, as in {name}:MyBot.")
    if plain_name(name) == "champion" or copy or Path(name).exists():
        agent = Agent.load(CHAMPION_FILE if plain_name(name) == "champion" else copy or name)
        agent.name = "champion" if plain_name(name) == "champion" else name
        return agent
    if Path(name).name != name or name.endswith(".npz"):
        raise TankqError(f"There is no run at {name}: check the path.")
    raise unknown_name("player or run", name, (*NAMES, "champion"))


def robot_file(name: str) -> Path | None:
    """The FILE of a name of the form FILE.py:NAME."""
    file = name.rpartition(":")[0]
    return Path(file) if file.lower().endswith(".py") else None


def find_players(names: Sequence[str], actions: str = "tactical", robots: Path | None = None) -> list[Player]:
    """Every player named, with groups and folders of jars spelt out.

    `random` and `fixed:N` use the given action set, and Java classes are looked for in the folder `robots`.
    """

    def members(name: str) -> Sequence[Any]:
        if is_built_in(name):
            return built_in(name, actions)
        return java_robots(name, robots) if names_java(name) else [find_opponent(name)]

    return [player for name in names for player in members(name)]


def names_java(name: str) -> bool:
    """Whether a name stands for a jar, a folder of jars or a Java class."""
    return not _is_reserved(name) and is_java(name) and not Run(Path(name)).config_file.is_file()


def find_player(name: str, actions: str = "tactical", robots: Path | None = None) -> Player:
    player, *others = find_players([name], actions, robots)
    if others:
        raise TankqError(f"'{name}' is a group, and one player is needed here: name one of its members.")
    return player


def _is_reserved(name: str) -> bool:
    return is_built_in(name) or plain_name(name) in ("champion", "self")


def player_name(folder: Path) -> str:
    """What to type for a run, which must not be taken for the built-in player of the same name."""
    return f"./{folder}" if _is_reserved(str(folder)) else str(folder)


def usual_opponents(player: str) -> tuple[str, ...]:
    """Those that a run was trained against, or else the whole ladder."""
    is_run = not _is_reserved(player) and Run(Path(player)).config_file.is_file()
    names = dict.fromkeys(Run(Path(player)).config().opponent if is_run else ())
    steady = tuple(name for name in names if plain_name(name) not in ("self", "variants"))
    return steady or ("samples", "rivals")


def _load_robot(file: Path, name: str) -> Player:
    if not file.is_file():
        raise TankqError(f"There is no file {file}: check the path.")
    sys.path.append(str(file.parent.absolute()))  # so that it can import the files beside it
    try:
        names = runpy.run_path(str(file), run_name=file.stem)
    except Exception as error:
        raise robot_failure(str(file), error) from error
    robots: dict[str, Player] = {key: value for key, value in names.items() if callable(value)}
    if name not in robots:
        own = [key for key, value in robots.items() if getattr(value, "__module__", "") == file.stem]
        raise TankqError(
            f"{file} has no function or class {name}: choose from {', '.join(own) or 'those you add'}."
        )
    return robots[name]
