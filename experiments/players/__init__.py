"""From what a user types to players: a built-in name, `champion`, a run, RUN@N, FILE.py:NAME or a jar."""

import runpy
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from tankq.agent.agent import Agent
from tankq.core.errors import TankqError, unknown_name
from tankq.env.players import NAMES, Opponent, Player, built_in, is_built_in, plain_name
from tankq.env.robocode.robots import is_java, java_robots
from tankq.env.robot.python_robots import robot_failure
from tankq.experiments.runs import saved
from tankq.experiments.runs.defaults import saved_settings
from tankq.experiments.runs.folder import Run
from tankq.experiments.runs.names import code_file, is_champion, is_self, python_file, split_step, with_file
from tankq.experiments.runs.trust import require_trust

LADDER = ("samples", "rivals")


def find_opponent(name: str, copy: Path | None = None) -> Opponent:
    """An entry of the env's `opponent` list. A built-in name wins over a folder, which is then ./NAME.

    `copy` is read in place of the file that the name stands for.
    """
    if is_built_in(name):
        built_in(name)
        return name
    if file := python_file(name):
        return _load_python(copy or file, name.rpartition(":")[2])
    if name.lower().endswith(".py"):
        raise TankqError(f"Say which robot in {name} is meant, as in {name}:MyBot.")
    path = Path(split_step(name)[0])
    if is_champion(name) or copy or path.exists():
        return load_agent(name, copy)
    if path.name != name or name.endswith(".npz"):
        raise TankqError(f"There is no run at {path}: check the path.")
    raise unknown_name("player or run", name, (*NAMES, "champion"))


def load_agent(name: str, copy: Path | None = None) -> Agent:
    agent = Agent.load(copy or saved.agent_file(name))
    agent.name = "champion" if is_champion(name) else name
    return agent


def find_entries(name: str, copy: Path | None = None, robots: Path | None = None) -> Sequence[Any]:
    """As `find_opponent`, or else the robots in a jar or a folder of jars, or the class in `robots`."""
    if not names_java(with_file(name, copy) if copy else name):
        return [find_opponent(name, copy)]
    if not copy:
        return java_robots(name, robots)
    found = java_robots(with_file(name, copy), robots)
    return [replace(each, name=each.name.replace(str(copy), str(code_file(name)), 1)) for each in found]


def names_java(name: str) -> bool:
    """Whether a name stands for a jar, a folder of jars or a Java class."""
    return not _is_reserved(name) and is_java(name) and not saved.run_of(name)


def find_players(names: Sequence[str], actions: str = "tactical", robots: Path | None = None) -> list[Player]:
    """Every player named, with groups spelt out. `random` and `fixed:N` use the given action set."""
    found = (
        built_in(name, actions) if is_built_in(name) else find_entries(name, None, robots) for name in names
    )
    return [player for players in found for player in players]


def find_player(name: str, actions: str = "tactical", robots: Path | None = None) -> Player:
    player, *others = find_players([name], actions, robots)
    if others:
        raise TankqError(f"'{name}' is a group, and one player is needed here: name one of its members.")
    return player


def run_of(name: str) -> Run | None:
    """The run behind RUN or RUN@N."""
    return None if _is_reserved(name) else saved.run_of(name)


def player_file(name: str) -> Path | None:
    """The file that a player is read from, unless it is built in."""
    if is_built_in(name) or is_self(name):
        return None
    return code_file(name) or (None if names_java(name) else saved.agent_file(name))


def _is_reserved(name: str) -> bool:
    return is_built_in(name) or is_champion(name) or is_self(name)


def player_name(folder: Path) -> str:
    """What to type for a run, which must not be taken for the built-in player of the same name."""
    return f"./{folder}" if _is_reserved(str(folder)) else str(folder)


def usual_opponents(player: str) -> tuple[str, ...]:
    """Those that a run was trained against, if their code is trusted, or else the whole ladder."""
    names = dict.fromkeys(saved_settings(player)["opponent"] if run_of(player) else ())
    steady = tuple(name for name in names if plain_name(name) not in ("self", "variants"))
    require_trust({"opponent": steady}, player)
    return steady or LADDER


def _load_python(file: Path, name: str) -> Player:
    """A robot, which is a function or a class with `__call__`, or else an object or a class with `act`."""
    if not file.is_file():
        raise TankqError(f"There is no file {file}: check the path.")
    sys.path.append(str(file.parent.absolute()))  # so that it can import the files beside it
    try:
        names = runpy.run_path(str(file), run_name=file.stem)
        found: Any = names.get(name)
        if isinstance(found, type) and hasattr(found, "act") and "__call__" not in dir(found):
            found = found()
    except Exception as error:
        raise robot_failure(str(file), error) from error
    if not _can_play(found):
        own = [key for key, value in names.items() if _can_play(value) and _home(value) == file.stem]
        raise TankqError(
            f"{file} has no function or class {name}: choose from {', '.join(own) or 'those you add'}."
        )
    return found  # type: ignore[no-any-return]


def _can_play(value: object) -> bool:
    return callable(value) or callable(getattr(value, "act", None))


def _home(value: object) -> str:
    return getattr(value, "__module__", "")
