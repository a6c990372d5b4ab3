"""Measuring a player in real Robocode."""

import re
from collections import ChainMap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tankq.core.console import messages
from tankq.core.errors import TankqError
from tankq.env.battle import Driver
from tankq.env.opponents.samples import Sample
from tankq.env.players import Player, Script, is_built_in, name_of, plain_name
from tankq.env.robocode.arena import open_arena
from tankq.env.robocode.installation import Installation
from tankq.env.rules import ROUNDS_PER_BATTLE
from tankq.experiments.evaluation.tally import Tally
from tankq.experiments.players import find_players
from tankq.experiments.robocode.jar import robot_jar
from tankq.experiments.robocode.source import robot_source

_ROBOT_NAME = re.compile(r"[\w$]+(\.[\w$]+)*( [\w.+-]+)?\*?")  # a class, and perhaps its version


def judge(
    player: Player, opponents: tuple[str, ...], rounds: int, seed: int, robots: Path | None, time_limit: float
) -> Iterator[dict[str, Any]]:
    """A tally for each opponent, over battles of 35 rounds that may each take `time_limit` seconds."""
    if robots and not robots.is_dir():
        raise TankqError(
            f"{robots} is not a folder: give --robots the folder that holds your jars or classes."
        )
    sources: dict[str, str] = {}
    _, own = _entrant(player, sources)
    entrants = [_entrant(opponent, sources) for name in opponents for opponent in _find(name.strip())]
    installation = Installation.find()
    installation.engine_options()  # a Java that is too new is refused before anything is compiled
    jars = [robot_jar(source, name, installation) for name, source in sources.items()]

    with open_arena(installation, jars, robots) as arena:
        for label, enemy in [(label, arena.find(name)) for label, name in entrants]:
            reports = [
                arena.fight([own, enemy], length, battle_seed, time_limit)
                for length, battle_seed in _battles(rounds, seed)
            ]
            for name, trouble in ChainMap(*(report.troubles for report in reports)).items():
                who = name_of(player) if name == own else label
                messages.print(f"{who} had trouble in Robocode: {trouble}")
            tally = Tally.of([result for report in reports for result in report.rounds])
            skipped_turns = sum(report.skipped_turns for report in reports)
            yield {"opponent": label, **tally.as_dict(), "skipped_turns": skipped_turns}


def _find(name: str) -> Sequence[Player | str]:
    """The players that tankq knows by a name, or else the name, for Robocode to look up."""
    if name.lower().endswith((".jar", ".class", ".java")):
        raise TankqError(f"{name} is a file: give the robot's class name, and with --robots its folder.")
    ours = is_built_in(name) or plain_name(name) == "champion" or Path(name).exists()
    if ours or "/" in name or "\\" in name or ".py:" in name.lower():
        return find_players([name])
    if not _ROBOT_NAME.fullmatch(name):
        raise TankqError(f"{name!r} is not a robot's name: give a Java class name, as in sample.Tracker.")
    return [name]


def _entrant(player: Player | str, sources: dict[str, str]) -> tuple[str, str]:
    """A player's label, and its name in Robocode. One that must be exported joins the `sources`."""
    if isinstance(player, str):
        return player, player
    if isinstance(player, Script) and player.driver == Driver.SAMPLE:
        return player.name, f"sample.{Sample(player.number).name}"
    name = f"tankq.judged.Player{len(sources)}"
    sources[name] = robot_source(player, name)
    return name_of(player), name


def _battles(rounds: int, seed: int) -> Iterator[tuple[int, int]]:
    """Each battle's length and seed."""
    generator = np.random.default_rng(seed)
    for played in range(0, rounds, ROUNDS_PER_BATTLE):
        yield min(ROUNDS_PER_BATTLE, rounds - played), int(generator.integers(2**48))
