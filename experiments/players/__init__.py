"""From what a user types to players: a built-in name, `champion`, a run, RUN@N, FILE.py:NAME or a jar."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from tankq.agent.agent import Agent
from tankq.agent.problem import Problem
from tankq.core.errors import TankqError, unknown_name
from tankq.env.players import NAMES, Opponent, Player, built_in, is_built_in, plain_name
from tankq.env.robocode.robots import is_java, java_robots
from tankq.env.robot.designs import AnyDesign, find_design, is_built_in_design, trust_design
from tankq.env.robot.designs.sources import read_sources, run_sources
from tankq.env.robot.interface import Robot
from tankq.env.robot.python_robots import FAULTS, robot_failure
from tankq.experiments.runs import saved
from tankq.experiments.runs.folder import Run
from tankq.experiments.runs.names import code_file, is_champion, is_self, python_file, split_step, with_file
from tankq.experiments.runs.trust import code_in, design_code, require_trust

DEFAULT_OPPONENTS = ("samples", "rivals")


def find_opponent(name: str, copy: Path | None = None) -> Opponent:
    """An entry of the env's `opponent` list. A built-in name wins over a folder, which is then ./NAME.

    `copy` is read in place of the file that the name stands for.
    """
    if is_built_in(name):
        built_in(name)  # which refuses a bad fixed:N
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
    if Path("runs", path).is_dir():
        raise TankqError(f"There is no run at {path}: did you mean {Path('runs', name)}?")
    raise unknown_name("player or run", name, (*NAMES, "champion"))


def load_agent(name: str, copy: Path | None = None) -> Agent:
    """A saved agent, ready to play. If its design is a user's, that code must be trusted."""
    agent = Agent.load(copy or saved.agent_file(name))
    agent.name = "champion" if is_champion(name) else name
    load_saved_design(agent.problem, name)
    return agent


def load_saved_design(problem: Problem, source: str) -> None:
    if problem.design and problem.design.sources:
        require_trust(design_code(problem.to_json()), source)
        run = saved.run_of(source)
        trust_design(problem.design, run.design_folder if run else None)


def named_design(name: str, copy: Path | None = None) -> Robot:
    """A built-in design, a file, or that of a saved agent. `copy` is read in place of the file."""
    file = copy or design_file(name)
    if file and file.suffix == ".npz":
        return load_agent(name, copy).robot
    return find_design(copy or name)


def design_file(name: str) -> Path | None:
    """The file that a design is read from, unless it is built in."""
    return None if not name or is_built_in_design(name) else saved.agent_file(name)


def find_entries(name: str, copy: Path | None = None, robots: Path | None = None) -> Sequence[Any]:
    """As `find_opponent`, but also for Java: a jar, a folder of jars, or a class in the folder `robots`."""
    if not names_java(with_file(name, copy) if copy else name):
        return [find_opponent(name, copy)]
    if not (copy and code_file(name)):  # the copy of a class is a folder with its jar
        return java_robots(name, copy or robots)
    found = java_robots(with_file(name, copy), robots)
    return [replace(each, name=each.name.replace(str(copy), str(code_file(name)), 1)) for each in found]


def names_java(name: str) -> bool:
    """Whether a name stands for a jar, a folder of jars or a Java class."""
    return not is_reserved(name) and is_java(name) and not saved.run_of(name)


def find_players(
    names: Sequence[str], design: AnyDesign = "tactical", robots: Path | None = None
) -> list[Player]:
    """Every player named, with groups spelt out. `random` and `fixed:N` use the given design."""
    found = (
        built_in(name, design) if is_built_in(name) else find_entries(name, None, robots) for name in names
    )
    return [player for players in found for player in players]


def find_player(name: str, design: AnyDesign = "tactical", robots: Path | None = None) -> Player:
    player, *others = find_players([name], design, robots)
    if others:
        raise TankqError(f"'{name}' is a group, and one player is needed here: name one of its members.")
    return player


def player_with_design(name: str, design_name: str, robots: Path | None = None) -> Player:
    """A command's player, given its --design."""
    design = named_design(design_name or "tactical")
    player = find_player(name, design, robots)
    if design_name and getattr(player, "robot", None) is not design:
        raise TankqError(f"--design is for random and fixed:N, and {name} has its own: leave it out.")
    return player


def run_of(name: str) -> Run | None:
    """The run behind RUN or RUN@N."""
    return None if is_reserved(name) else saved.run_of(name)


def player_file(name: str) -> Path | None:
    """The file that a player is read from, unless it is built in."""
    if is_built_in(name) or is_self(name):
        return None
    return code_file(name) or (None if names_java(name) else saved.agent_file(name))


def is_reserved(name: str) -> bool:
    """Whether a name has a meaning of its own, whatever files there are."""
    return is_built_in(name) or is_champion(name) or is_self(name)


def player_name(folder: Path) -> str:
    """What to type for a run, which must not be taken for the built-in player of the same name."""
    return f"./{folder}" if is_reserved(str(folder)) else str(folder)


def usual_opponents(player: str) -> tuple[str, ...]:
    """Those that a run was trained against, if their code is trusted, or else the default ones."""
    settings = saved.saved_settings(player) if run_of(player) else {}
    names, robots = dict.fromkeys(settings.get("opponent", ())), settings.get("robots")
    steady = tuple(name for name in names if plain_name(name) not in ("self", "variants"))
    require_trust(code_in({"opponent": steady, "robots": robots}), player)
    return steady or DEFAULT_OPPONENTS


def usual_arena(player: str) -> dict[str, Any]:
    """The field and the cooling rate that a run was trained with, as a `Match` takes them."""
    run = run_of(player)
    return run.config().arena if run else {}


def _load_python(file: Path, name: str) -> Player:
    """A robot, which is a function or a class with `__call__`, or else an object or a class with `act`."""
    if not file.is_file():
        raise TankqError(f"There is no file {file}: check the path.")
    sources = read_sources(file)
    sys.path.append(str(file.parent.absolute()))  # for the imports inside its functions
    try:
        module = run_sources(sources, file.parent)
    except FAULTS as error:
        raise robot_failure(str(file), error) from error
    players = {key: value for key, value in vars(module).items() if callable(value) or hasattr(value, "act")}
    if name not in players:
        own = [key for key, value in players.items() if getattr(value, "__module__", "") == module.__name__]
        raise TankqError(
            f"{file} has no function or class {name}: choose from {', '.join(own) or 'those you add'}."
        )
    player: Player = players[name]
    return player
