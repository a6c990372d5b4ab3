"""One pairing of a league, as a worker plays it."""

import functools
import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, cast

from tankq.core.errors import TankqError
from tankq.env.players import Player, built_in
from tankq.experiments.evaluation.estimates import estimates
from tankq.experiments.evaluation.result_cache import sources_digest
from tankq.experiments.league.entrants import Entrant
from tankq.experiments.league.standings import Result
from tankq.experiments.players import find_opponent, load_agent
from tankq.experiments.runs.names import python_file
from tankq.experiments.workers.engines import measure_anywhere, needs_robocode
from tankq.experiments.workers.tasks import Failure, Workplace
from tankq.experiments.workers.watchdog import Hung, watched


class Rules(NamedTuple):
    rounds: int
    seed: int = 0
    turn_limit: float = 30  # seconds


class Fault(NamedTuple):
    """A pairing that failed, and the entrant who is to blame. A `Failure` blames nobody."""

    name: str
    reason: str


@dataclass(frozen=True)
class Pairing:
    entrants: tuple[Entrant, Entrant]
    rules: Rules

    @property
    def engine(self) -> str:
        return "robocode" if needs_robocode(*(entrant.java for entrant in self.entrants)) else "sim"

    @property
    def key(self) -> str:
        """A digest of everything that the result depends on."""
        parts = [
            *(entrant.key for entrant in self.entrants),
            self.rules.rounds,
            self.rules.seed,
            sources_digest(),
        ]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]

    def play(self, place: Workplace) -> Result | Fault | Failure:
        owners = self._code_owners(place)
        try:
            return watched(lambda: self._play(place), place.keep_going, owners, self.rules.turn_limit)
        except Hung as hung:
            reason = f"It hangs: one call took over {self.rules.turn_limit:g} s."
            name, *others = owners[hung.file]
            return Failure(reason) if others else Fault(name, reason)

    def _play(self, place: Workplace) -> Result | Fault | Failure:
        players = []
        for entrant in self.entrants:
            try:
                players.append(_player(entrant, place.copies.get(entrant.name)))
            except TankqError as error:
                return Fault(entrant.name, str(error))
        try:
            tally = measure_anywhere(
                players[0], players[1], self.rules.rounds, self.rules.seed, place.keep_going
            )
        except TankqError as error:
            seat = getattr(error, "seat", None)
            return Failure(str(error)) if seat is None else Fault(self.entrants[seat].name, str(error))
        return Result(estimates(tally)["score_share"], tally.wins, tally.losses, tally.rounds, self.engine)

    def _code_owners(self, place: Workplace) -> dict[str, list[str]]:
        """The entrants that each file of Python code belongs to."""
        owners: dict[str, list[str]] = {}
        for name in (entrant.name for entrant in self.entrants if python_file(entrant.name)):
            owners.setdefault(str(place.copies[name]), []).append(name)
        return owners


def _player(entrant: Entrant, copy: Path | None) -> Player:
    if entrant.java:
        return entrant.java
    if copy is None:
        return built_in(entrant.name)[0]
    # A Python robot is loaded anew, so that it remembers nothing from another pairing.
    if python_file(entrant.name):
        return cast(Player, find_opponent(entrant.name, copy))
    return _saved(entrant.name, copy)


@functools.lru_cache(64)
def _saved(name: str, copy: Path) -> Player:
    """This can be cached, since a copy's path changes with its contents."""
    return load_agent(name, copy).frozen()
