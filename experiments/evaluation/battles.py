"""Measuring a player in battles. `options` are those of a `Match`, such as its rewards or its field."""

import contextlib
import math
from collections.abc import Mapping, Sequence
from typing import Any

from tankq.env.match import Match
from tankq.env.players import Opponent, Player, Script, mix
from tankq.experiments.evaluation.tally import Tally

# A series is the seed of a sequence of battles. Training draws its own from below 2**63, and users' seeds are
# below 2**32. So the search for the best fixed action and the evaluation during training meet neither.
SELECTION_SERIES, MONITOR_SERIES = 2**63 + 2**40, 2**63 + 2**41
MIN_SAMPLE_BATTLE = 3  # rounds


def play(player: Player, opponent: Player, rounds: int, seed: int, **options: Any) -> list[dict[str, Any]]:
    """The results of rounds played in battles of 35."""
    with contextlib.closing(Match(player, opponent, **options)) as match:
        match.start_battle(seed)
        return match.play_rounds(rounds)


def is_varied(opponent: Player) -> bool:
    """Whether it is another robot in each battle."""
    return isinstance(opponent, Script) and opponent.varied


def measure(player: Player, opponent: Player, rounds: int, seed: int, **options: Any) -> Tally:
    return Tally.of(play(player, opponent, rounds, seed, **options), is_varied(opponent))


def sample(player: Player, opponent: Player, rounds: int, seed: int, **options: Any) -> Tally:
    """As `measure`, for a few rounds: a varied opponent is met in many short battles, not in one or two."""
    length = max(math.isqrt(rounds), MIN_SAMPLE_BATTLE) if is_varied(opponent) else rounds
    lengths = [min(length, rounds - start) for start in range(0, rounds, length)]
    return Tally.of_battles(
        play(player, opponent, each, seed + number, **options) for number, each in enumerate(lengths)
    )


def measure_mix(
    player: Player, opponents: Sequence[Opponent], rounds: int, seed: int, **options: Any
) -> dict[str, float]:
    """The `score_share`, `win_rate` and `return` against a mix, whose members share the rounds."""
    parts = [
        (share, measure(player, opponent, max(round(rounds * share), 1), seed, **options).means())
        for opponent, share in zip(*mix(opponents), strict=True)
    ]
    return weighted_means(parts)


def weighted_means(parts: Sequence[tuple[float, Mapping[str, float]]]) -> dict[str, float]:
    total = math.fsum(weight for weight, _ in parts)
    return {name: math.fsum(weight * means[name] for weight, means in parts) / total for name in parts[0][1]}
