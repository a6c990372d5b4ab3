"""Measuring players, and the baselines that give a win rate its meaning."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tankq.agent.battle_loop import play_rounds
from tankq.env.match import Match
from tankq.env.players import Opponent, Player, Script, built_in, mix, name_of
from tankq.env.robot.actions import action_set
from tankq.env.robot.reward import DEFAULT_WEIGHTS
from tankq.env.rules import ROUNDS_PER_BATTLE
from tankq.experiments.evaluation.tally import Tally

# Training draws its series of battles from 2**63, and users' seeds are below 2**32. These two are neither.
SELECTION_SERIES, MONITOR_SERIES = 2**63 + 1, 2**63 + 2
SELECTION_STAGES = ((2, 24), (8, 6), (35, 1))  # rounds for each fixed action, and how many go on
TIE_BREAK = 0.1  # the weight of the score share beside the win rate


def play(player: Player, opponent: Player, rounds: int, seed: int, **options: Any) -> list[dict[str, Any]]:
    """The results of rounds played in battles of 35."""
    match = Match(player, opponent, **options)
    match.start_battle(seed)
    return play_rounds(match, rounds)


def measure(player: Player, opponent: Player, rounds: int, seed: int) -> Tally:
    return Tally.of(play(player, opponent, rounds, seed))


def measure_mix(
    player: Player,
    opponents: Sequence[Opponent],
    rounds: int,
    seed: int,
    rewards: dict[str, float] = DEFAULT_WEIGHTS,
) -> dict[str, float]:
    """The win rate, score share and return against a mix, whose members share the rounds but all get one."""
    means = np.zeros(3)
    for opponent, share in zip(*mix(opponents), strict=True):
        count = max(round(rounds * share), 1)
        # A member that differs from battle to battle is sampled over many short ones.
        varied = getattr(opponent, "name", "") == "variants"
        length = min(count, max(math.isqrt(count), 3)) if varied else count
        results = [
            result
            for start in range(0, count, length)
            for result in play(player, opponent, min(length, count - start), seed + start, rewards=rewards)
        ]
        tally = Tally.of(results)
        means += share * np.array(
            [tally.win_rate, tally.score_share, np.mean([r["return"] for r in results])]
        )
    return dict(zip(("win_rate", "score_share", "return"), means.tolist(), strict=True))


def best_fixed_action(opponents: Sequence[Opponent], actions: str, rounds: int) -> Script:
    """The action that does best if it is always taken, chosen by knockout on seeds of its own.

    The more `rounds` it is to be measured on, the longer the knockout, so that luck flatters nobody.
    """
    candidates = [built_in(f"fixed:{action}", actions)[0] for action in range(action_set(actions).size)]
    compiled = all(isinstance(opponent, Script) for opponent in mix(opponents)[0])
    care = min(max(rounds // 100, 1), 10) if compiled else 1  # against the others, it would take minutes
    for stage, (each, survivors) in enumerate(SELECTION_STAGES):
        series = SELECTION_SERIES + ROUNDS_PER_BATTLE * 1000 * (stage + 1)
        found = {player: measure_mix(player, opponents, care * each, series) for player in candidates}
        candidates.sort(
            key=lambda player: -found[player]["win_rate"] - TIE_BREAK * found[player]["score_share"]
        )
        del candidates[survivors:]
    return candidates[0]


def compare(player: Player, opponent: Player, rounds: int, seed: int) -> dict[str, Any]:
    """A player's tally against one opponent, and the baselines' on the same seed."""
    actions = getattr(player, "actions", "tactical")
    row = {"opponent": name_of(opponent), **measure(player, opponent, rounds, seed).as_dict()}
    fixed = best_fixed_action([opponent], actions, rounds)
    for label, baseline in (("random", built_in("random", actions)[0]), ("best_fixed", fixed)):
        tally = measure(baseline, opponent, rounds, seed)
        row |= {f"{label}_win_rate": tally.win_rate, f"{label}_score_share": tally.score_share}
    return row | {"best_fixed_action": fixed.number}
