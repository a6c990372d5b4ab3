"""tankq eval"""

import contextlib
import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import tyro

from tankq.agent.settings import MAX_SEED
from tankq.core.checks import check_range
from tankq.core.errors import TankqError
from tankq.experiments.cli.flags import parse
lazy from tankq.agent.agent import Agent
lazy from tankq.core.console import announce_compiling
lazy from tankq.env.players import is_built_in, mix
lazy from tankq.env.robocode.robots import check_robots_folder
lazy from tankq.experiments import players
lazy from tankq.experiments.cli import scoreboard
lazy from tankq.experiments.evaluation.baselines import compare
lazy from tankq.experiments.evaluation.episodes import compare_returns
lazy from tankq.experiments.players.envs import open_env
lazy from tankq.experiments.robocode.judge import judged_rows

MAX_ROUNDS, MAX_WORKERS = 1_000_000, 256
DEFAULT_ROUNDS = {"sim": 1000, "robocode": 35, "other env": 100}


@dataclass(frozen=True)
class Flags:
    """Play greedy rounds on seeds that training never uses.

    In the simulator, random actions and the best fixed action play them too.
    """

    player: tyro.conf.Positional[str]
    """A run, RUN@N, champion, random, fixed:N, a robot's name, FILE.py:NAME, a jar or a Java class."""
    opponent: tuple[str, ...] = ()
    """Players, folders of jars, or the groups samples, rivals and holdouts. By default a run's own."""
    rounds: int | None = None
    """Per opponent, in battles of 35. By default 1,000, or 35 in Robocode, or 100 episodes of another env."""
    seed: int = 0
    """Picks the rounds."""
    design: str = ""
    """For the players random and fixed:N: FILE.py, a built-in design, or a run whose design to use."""
    field: tuple[int, int] | None = None
    """The field's width and height. By default a run's own, or else 800 600."""
    cooling_rate: float | None = None
    """The heat that a gun loses in each tick. By default a run's own, or else 0.1."""
    engine: Literal["sim", "robocode"] = "sim"
    """The simulator, or headless Robocode. Java robots always play in Robocode."""
    robots: Path | None = None
    """A folder of jars or classes, in which Java class names are looked up."""
    time_limit: float = 600
    """For Robocode: the most seconds that one battle may take."""
    workers: int | None = None
    """For Robocode: how many battles are played at once. By default one for each core."""
    json: bool = False
    """Print a JSON list with an object per opponent."""


def main(arguments: list[str]) -> None:
    flags = parse(Flags, "eval", arguments)
    check_range("--rounds", 1 if flags.rounds is None else flags.rounds, 1, MAX_ROUNDS, whole=True)
    check_range("--seed", flags.seed, 0, MAX_SEED, whole=True)
    check_range("--time-limit", flags.time_limit, 0.1, 1e6)
    check_range("--workers", 1 if flags.workers is None else flags.workers, 1, MAX_WORKERS, whole=True)

    check_robots_folder(flags.robots)
    announce_compiling()
    with contextlib.redirect_stdout(sys.stderr):  # what a user's robot prints is no part of the results
        rows = list(scoreboard.with_progress(_rows(flags)))
    if flags.json:
        print(json.dumps(rows, indent=1))
    else:
        scoreboard.show(rows)


def _rows(flags: Flags) -> Iterable[dict[str, Any]]:
    run = players.run_of(flags.player)
    player = players.player_with_design(flags.player, flags.design, flags.robots)
    if isinstance(player, Agent) and _needs_own_env(player, flags):
        return _on_own_env(player, flags)

    in_robocode = flags.engine == "robocode" or players.names_java(flags.player)
    names = flags.opponent or (("samples",) if in_robocode else players.usual_opponents(flags.player))
    own_robots = Path(run.config().robots) if run and run.config().robots and not flags.opponent else None
    opponents = players.find_players(names, robots=flags.robots or own_robots)
    given = {"field": flags.field, "cooling_rate": flags.cooling_rate}
    arena = players.usual_arena(flags.player) | {
        name: value for name, value in given.items() if value is not None
    }
    if in_robocode or any(map(players.names_java, names)):
        options = {name: arena[name] for name in given if name in arena}
        options |= {"workers": flags.workers, "time_limit": flags.time_limit}
        return judged_rows(
            player, opponents, flags.rounds or DEFAULT_ROUNDS["robocode"], flags.seed, **options
        )
    rounds = flags.rounds or DEFAULT_ROUNDS["sim"]
    return (compare(player, opponent, rounds, flags.seed, **arena) for opponent in mix(opponents)[0])


def _needs_own_env(agent: Agent, flags: Flags) -> bool:
    """Whether it must play in the env that it was trained on.

    If a wrapper changed only the battle's reward, and the opponents are built in, the plain battle will do.
    """
    if agent.problem.design is None or agent.problem.altered_by:
        return True
    run = None if flags.opponent else players.run_of(flags.player)
    return bool(run and not run.config().is_battle and not all(map(is_built_in, run.config().opponent)))


def _on_own_env(agent: Agent, flags: Flags) -> Iterator[dict[str, Any]]:
    if flags.opponent or flags.field or flags.cooling_rate or flags.engine == "robocode":
        raise TankqError(
            f"{flags.player} was made for {agent.problem}, not the plain battle: give another player."
        )
    with open_env(flags.player) as env:
        yield compare_returns(env, agent, flags.rounds or DEFAULT_ROUNDS["other env"], flags.seed)
