"""tankq league"""

import json
from dataclasses import dataclass
from pathlib import Path

import tyro

from tankq.agent.settings import MAX_SEED
from tankq.core.checks import check_range
from tankq.core.errors import TankqError
from tankq.experiments.cli.flags import parse
from tankq.experiments.cli.worker_flags import WorkerFlags
from tankq.experiments.runs.names import split_names
lazy from tankq.core.console import results
lazy from tankq.experiments.league.entrants import find_entrants
lazy from tankq.experiments.league.pairings import Rules
lazy from tankq.experiments.league.running import run_league
lazy from tankq.experiments.runs.csv_files import print_rows

MAX_ROUNDS = 100_000
CELLS = {
    "": "{rank:>3} {player}",
    "score": "{score_share:.1%}",
    "95% interval": "{score_share_low:.1%}-{score_share_high:.1%}",
    "wins": "{win_rate:.0%}",
    "pairings won": "{pairings_won} of {pairings}",
}


@dataclass(frozen=True)
class Flags(WorkerFlags):
    """Play everyone against everyone, and rank them by their average share of the score.

    Run it again to carry on, or after a change: only the pairings of new or changed players are played.
    """

    players: tyro.conf.Positional[tuple[str, ...]]
    """Runs, RUN@N, built-in robots, FILE.py:NAME, jars, classes, or folders of runs and jars."""
    rounds: int = 35
    """Of each pairing, in battles of 35. One with a Java robot is played in Robocode."""
    seed: int = 0
    """Picks the rounds."""
    robots: Path | None = None
    """A folder of jars or classes, in which Java class names are looked up."""
    turn_limit: float = 30
    """A Python robot is broken if it takes longer than this many seconds to load, or over one turn."""
    out: Path = Path("runs", "league")
    """The folder for the tables, the picture and the record of what has been played."""
    json: bool = False
    """Print a JSON list with an object per player, the best first."""


def main(arguments: list[str]) -> None:
    flags = parse(Flags, "league", arguments)
    check_range("--rounds", flags.rounds, 1, MAX_ROUNDS, whole=True)
    check_range("--seed", flags.seed, 0, MAX_SEED, whole=True)
    check_range("--turn-limit", flags.turn_limit, 0.1, 1e6)

    entrants = find_entrants([name for text in flags.players for name in split_names(text)], flags.robots)
    rules = Rules(flags.rounds, flags.seed, flags.turn_limit)
    rows, unplayed = run_league(entrants, rules, flags.out, flags.workers, flags.cluster)
    if flags.json:
        print(json.dumps(rows, indent=1))
    else:
        print_rows([row for row in rows if row["rank"]], CELLS)
        for row in filter(lambda row: row["broken"], rows):
            results.print(f"Broken: {row['player']}. {row['broken']}")
    if unplayed:
        raise TankqError(
            f"{len(unplayed)} of the pairings could not be played, and are left out. {unplayed[0]}"
        )
