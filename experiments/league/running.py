"""Running a league: try each entrant, play the pairings that are not on record, and write the results."""

import contextlib
import itertools
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tankq.core.archive import replace_files
from tankq.core.console import messages
from tankq.core.errors import TankqError
from tankq.experiments.evaluation.estimates import Estimate
from tankq.experiments.league.entrants import Entrant
from tankq.experiments.league.figure import plot_league
from tankq.experiments.league.pairings import Fault, Pairing, Rules
from tankq.experiments.league.standings import Result, Results, pairing_rows, ranking
from tankq.experiments.plots.figures import save_figure
from tankq.experiments.runs.csv_files import Rows, rows_csv
from tankq.experiments.runs.folder import Run
from tankq.experiments.workers import open_workers
from tankq.experiments.workers.progress import counting
from tankq.experiments.workers.tasks import Failure, Task, Workers

RECORD_FILE = "played.jsonl"
SPARRING_PARTNER = Entrant("sittingduck", "sittingduck")


class League:
    """Its record holds the result of every pairing ever played in its folder, under the pairing's key."""

    def __init__(self, entrants: Sequence[Entrant], rules: Rules, folder: Path) -> None:
        # Sorted by contents, so that neither a name nor its place in the command changes a result.
        self.entrants, self.rules = sorted(entrants, key=lambda entrant: entrant.key), rules
        self.record_file = folder / RECORD_FILE
        self.record = dict(_read_record(self.record_file))
        self.broken = {entrant.name: entrant.broken for entrant in entrants if entrant.broken}
        self.failures: dict[str, str] = {}  # of pairings in which neither side is known to be at fault

    @property
    def working(self) -> list[Entrant]:
        return [entrant for entrant in self.entrants if entrant.name not in self.broken]

    def pairings(self) -> list[Pairing]:
        return [Pairing(pair, self.rules) for pair in itertools.combinations(self.working, 2)]

    def play(self, workers: Workers) -> None:
        # One round against a built-in robot first: whatever goes wrong there is the entrant's own fault.
        newcomers = (entrant for entrant in self.working if not entrant.is_built_in)
        tryouts = [Pairing((each, SPARRING_PARTNER), self.rules._replace(rounds=1)) for each in newcomers]
        self._play(self._unplayed(tryouts), workers, "tryouts")
        todo = self._unplayed(pairings := self.pairings())
        messages.print(f"League of {len(self.working)}: {len(todo):,} of {len(pairings):,} pairings to play")
        self._play(todo, workers, "pairings")

    def results(self) -> Results:
        results: dict[str, dict[str, Result]] = {entrant.name: {} for entrant in self.working}
        for pairing in self.pairings():
            if result := self.record.get(pairing.key):
                first, second = (entrant.name for entrant in pairing.entrants)
                results[first][second], results[second][first] = result, result.reversed()
        return results

    def _unplayed(self, pairings: list[Pairing]) -> list[Pairing]:
        return [pairing for pairing in pairings if pairing.key not in self.record]

    def _play(self, pairings: list[Pairing], workers: Workers, unit: str) -> None:
        def task(pairing: Pairing) -> Task:
            def on_done(outcome: Result | Fault | Failure) -> None:
                self._note(pairing, outcome)
                count()

            # The workers send files apart from the task, so that each travels only once.
            files = {entrant.name: entrant.files for entrant in pairing.entrants if entrant.files}
            first, second = (replace(entrant, files=None) for entrant in pairing.entrants)
            return Task(Pairing((first, second), pairing.rules).play, on_done, files)

        with counting(unit, len(pairings)) as count:
            # A generator, so that an entrant who breaks in one pairing is left out of the later ones.
            workers(task(pairing) for pairing in pairings if self._can_play(pairing))

    def _can_play(self, pairing: Pairing) -> bool:
        return not any(entrant.name in self.broken for entrant in pairing.entrants)

    def _note(self, pairing: Pairing, outcome: Result | Fault | Failure) -> None:
        suspects = [entrant.name for entrant in pairing.entrants if not entrant.is_built_in]
        if isinstance(outcome, Result):
            self.record[pairing.key] = outcome
            with self.record_file.open("a", encoding="utf-8") as file:
                file.write(f"\n{json.dumps([pairing.key, *outcome])}")
        elif isinstance(outcome, Fault):
            self.broken.setdefault(outcome.name, outcome.reason)
        elif len(suspects) == 1:
            self.broken.setdefault(suspects[0], outcome.reason)
        else:
            self.failures[pairing.key] = outcome.reason


def _read_record(file: Path) -> Iterator[tuple[str, Result]]:
    """A damaged line is skipped, so its pairing is played again."""
    for line in file.read_bytes().splitlines() if file.exists() else ():
        with contextlib.suppress(ValueError, TypeError):
            key, share, *counts = json.loads(line)
            yield key, Result(Estimate(*share), *counts)


def run_league(
    entrants: Sequence[Entrant], rules: Rules, folder: Path, workers: int | None = None, cluster: str = ""
) -> tuple[Rows, list[str]]:
    """Returns the ranking, and a message for each pairing that could not be played."""
    if not (folder / RECORD_FILE).is_file() and Run(folder).is_in_use:
        raise TankqError(f"{folder} is in use, and not by a league: choose another --out.")
    _require_two(League(entrants, rules, folder))
    with open_workers(workers, cluster) as pool, Run(folder).locked():
        league = League(entrants, rules, folder)
        league.record_file.touch()
        league.play(pool)
        _require_two(league)
        results = league.results()
        rows = ranking(results, league.broken)
        ranked = [row for row in rows if row["rank"]]
        pairs = pairing_rows(results, [row["player"] for row in ranked])
        replace_files({folder / "results.csv": rows_csv(rows), folder / "pairings.csv": rows_csv(pairs)})
        messages.print(f"Wrote {folder / 'results.csv'} and {folder / 'pairings.csv'}")
        if ranked:
            messages.print(save_figure(plot_league(ranked, results), folder / "league.png"))
    return rows, [
        f"{pairing.entrants[0].name} against {pairing.entrants[1].name}: {league.failures[pairing.key]}"
        for pairing in league.pairings()
        if pairing.key in league.failures
    ]


def _require_two(league: League) -> None:
    if len(league.working) < 2:
        faults = [f"{name} is broken: {reason}" for name, reason in league.broken.items()]
        raise TankqError(f"A league needs two players that work. {faults[0] if faults else 'Name more.'}")
