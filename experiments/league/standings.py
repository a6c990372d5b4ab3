"""From the results of pairings to a ranking."""

import statistics
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tankq.experiments.evaluation.estimates import Estimate, mean_estimate
from tankq.experiments.runs.csv_files import Rows


class Result(NamedTuple):
    """A pairing, from the first player's side."""

    score_share: Estimate
    wins: int
    losses: int
    rounds: int
    engine: str

    def reversed(self) -> Result:
        return self._replace(score_share=self.score_share.complement(), wins=self.losses, losses=self.wins)


type Results = Mapping[str, Mapping[str, Result]]  # by player, and then by opponent


def ranking(results: Results, broken: Mapping[str, str]) -> Rows:
    """A row for each entrant: the best first, and the broken last. Every opponent counts equally."""
    rows = [_row(player, list(own.values())) for player, own in results.items() if own]
    rows.sort(key=lambda row: (-row["score_share"], row["player"]))
    blank = dict.fromkeys(("score_share", "score_share_low", "score_share_high", "win_rate", "pairings_won"))
    return [
        *({"rank": rank} | row for rank, row in enumerate(rows, 1)),
        *(
            {"rank": None, "player": name, **blank, "pairings": 0, "broken": why}
            for name, why in broken.items()
        ),
    ]


def _row(player: str, results: Sequence[Result]) -> dict[str, Any]:
    return {
        "player": player,
        **mean_estimate([result.score_share for result in results]).columns("score_share"),
        "win_rate": statistics.fmean(result.wins / result.rounds for result in results),
        "pairings_won": sum(result.score_share.value > 0.5 for result in results),
        "pairings": len(results),
        "broken": None,
    }


def pairing_rows(results: Results, order: Sequence[str]) -> Rows:
    """Each pairing from both sides."""
    return [
        {"player": player, "opponent": opponent, **result.score_share.columns("score_share")}
        | {name: getattr(result, name) for name in ("wins", "losses", "rounds", "engine")}
        for player in order
        for opponent in order
        if (result := results[player].get(opponent))
    ]
