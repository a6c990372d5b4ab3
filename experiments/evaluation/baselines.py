"""What a player's results are set against: random actions and the best fixed action, on its own design."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tankq.core.state import Array
from tankq.env.players import Opponent, Player, Script, built_in, design_of, mix, name_of
from tankq.env.robocode.robots import JavaRobot
from tankq.env.robot.designs import AnyDesign, find_design
from tankq.experiments.evaluation.battles import SELECTION_SERIES, measure, measure_mix, sample
from tankq.experiments.evaluation.result_cache import cached

MAX_BASELINE_ROUNDS = 350  # ten battles give a score share to a point or two
TRIALS_PER_OPTION = 3  # at least, in each stage of the search for the best fixed action
STAND_INS = ("samples", "rivals")  # for Java robots, in that search


def compare(player: Player, opponent: Player, rounds: int, seed: int, **options: Any) -> dict[str, Any]:
    """A player's tally against one opponent, and the baselines' on the first of the same rounds."""
    row = {"opponent": name_of(opponent), **measure(player, opponent, rounds, seed, **options).as_dict()}
    row["baseline_rounds"] = min(rounds, MAX_BASELINE_ROUNDS)
    found = baselines(player, [opponent], row["baseline_rounds"], seed, **options)
    return row | {name: value for name, value in found.items() if not name.endswith("_return")}


def baselines(
    player: Player, opponents: Sequence[Opponent], rounds: int, seed: int, **options: Any
) -> dict[str, Any]:
    """What `measure_mix` gives, prefixed with `random_` and `best_fixed_`, and the `best_fixed_action`."""

    def score(baseline: Script) -> dict[str, float]:
        return measure_mix(baseline, opponents, rounds, seed, **options)

    return cached(
        lambda: score_baselines(player, opponents, 2 * rounds, score, **options),
        ["mix", design_of(player).design.to_json(), rounds, seed, options],
        opponents,
    )


def score_baselines(
    player: Player,
    opponents: Sequence[Opponent],
    search_rounds: int,
    score: Callable[[Script], dict[str, float]],
    **options: Any,
) -> dict[str, Any]:
    """What `score` gives for random actions, and for the best fixed action that the search finds."""
    fixed = best_fixed_action(opponents, design_of(player), search_rounds, **options)
    scores = {"random": score(built_in("random", design_of(player))[0]), "best_fixed": score(fixed)}
    found = {f"{label}_{name}": value for label in scores for name, value in scores[label].items()}
    return found | {"best_fixed_action": fixed.number}


def best_fixed_action(
    opponents: Sequence[Opponent], design: AnyDesign, rounds: int, **options: Any
) -> Script:
    """The action with the best score share if it is always taken, found in about so many rounds of its own.

    Each stage tries the actions that are left, and drops the worse half of each branch's choices. A choice is
    judged on all the actions that have it, so hundreds of actions need far fewer rounds than one by one.
    That is still too many for Robocode, so built-in robots stand in for those in Java.
    """
    opponents = [
        each for entry in opponents for each in (STAND_INS if isinstance(entry, JavaRobot) else [entry])
    ]
    branches = find_design(design).design.shape
    choices = [list(range(size)) for size in branches]
    stages = math.ceil(math.log2(max(branches)))
    generator = np.random.default_rng(0)

    def fixed(parts: Sequence[int]) -> Script:
        return built_in(f"fixed:{np.ravel_multi_index(tuple(parts), branches)}", design)[0]

    for stage in range(stages):
        trials = max(rounds // stages, TRIALS_PER_OPTION * max(map(len, choices)))
        actions = generator.permutation(list(itertools.product(*choices)))[:trials]
        gains = _gains(list(map(fixed, actions)), opponents, trials, stage, options)
        for branch, taken in zip(choices, actions.T, strict=True):
            merits = {choice: gains[taken == choice].mean() if choice in taken else 0 for choice in branch}
            branch.sort(key=merits.__getitem__, reverse=True)
            del branch[math.ceil(len(branch) / 2) :]
    return fixed([branch[0] for branch in choices])


def _gains(
    players: list[Script], opponents: Sequence[Opponent], rounds: int, stage: int, options: dict[str, Any]
) -> Array:
    """How far each player scores above the others against the same opponents.

    If there are too few rounds for each to meet every opponent, they take the opponents in turn.
    """
    members, weights = mix(opponents)
    meetings = min(rounds // len(players), len(members))
    length, seed = rounds // (len(players) * meetings), SELECTION_SERIES + stage * 2**32
    shares = np.ma.array(np.zeros((len(players), len(members))), mask=True)
    for turn in range(len(players) * meetings):
        player, member = turn // meetings, turn % len(members)
        shares[player, member] = sample(players[player], members[member], length, seed, **options).score_share
    return np.asarray(((shares - shares.mean(axis=0)) * weights).sum(axis=1))
