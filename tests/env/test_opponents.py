"""The samples against real Robocode, and the rivals' ladder.

sample_matrix.csv was recorded in Robocode 1.9.3.9, headless with default settings and random starts. Each row
is one battle of 200 rounds between two sample robots, measured at the tick that decides each round.
"""

import csv
from pathlib import Path

import numpy as np
import pytest

from tankq.env import Event
from tankq.env.match import Match
from tankq.env.players import GROUPS, built_in
from tankq.env.rules import ROUNDS_PER_BATTLE

MATRIX = list(csv.DictReader(Path(__file__).with_name("sample_matrix.csv").read_text().splitlines()))


def rounds_of(player, opponent, count, one_battle=False):
    """The match after each of its rounds."""
    match = Match(built_in(player)[0], opponent)
    match.start_battle(0)
    for _ in range(count):
        match.start_round()
        match.step(ticks=match.max_ticks)
        yield match
        if one_battle:
            match.battle.progress.round = 1


def results(*pairing, **options):
    found = [match.result() for match in rounds_of(*pairing, **options)]
    return {key: np.array([result[key] for result in found]) for key in found[0]}


def score_share(found):
    return found["score"].sum() / (found["score"] + found["enemy_score"]).sum()


def standard_errors_from(row, first, second):
    """How far our wins and round lengths are from the row's."""
    rounds = int(row["rounds"])
    ours = results(first, second, rounds, one_battle=True)
    wins, real_wins = (ours["outcome"] == 1).sum(), int(row["wins_a"])
    rate = (wins + real_wins + 1) / (2 * rounds + 2)
    ticks_variance = (ours["ticks"].var() + float(row["sd_ticks"]) ** 2 + 1) / rounds
    return (
        (wins - real_wins) / np.sqrt(2 * rounds * rate * (1 - rate)),
        (ours["ticks"].mean() - float(row["mean_ticks"])) / np.sqrt(ticks_variance),
    )


def test_the_samples_play_as_in_real_robocode():
    errors = np.array([standard_errors_from(row, row["bot_a"], row["bot_b"]) for row in MATRIX])
    assert len(errors) == 66
    worst = MATRIX[abs(errors).max(axis=1).argmax()]
    assert abs(errors).max() < 3.8, (worst["bot_a"], worst["bot_b"])  # by chance, once in fifty seeds
    assert (np.mean(errors**2, axis=0) < 1.5).all()


def test_that_comparison_tells_one_sample_from_another():
    (row,) = (row for row in MATRIX if {row["bot_a"], row["bot_b"]} == {"sample.Tracker", "sample.SpinBot"})
    impostors = (row[seat].replace("Tracker", "RamFire") for seat in ("bot_a", "bot_b"))
    assert max(map(abs, standard_errors_from(row, *impostors))) > 3.8


def test_surfer_takes_nearly_all_the_score_from_the_samples():
    shares = [score_share(results("surfer", name, 3 * ROUNDS_PER_BATTLE)) for name in GROUPS["samples"]]
    assert len(shares) == 11
    assert np.mean(shares) >= 0.95


@pytest.mark.parametrize(
    ("stronger", "weaker"),
    [("surfer", "rammer"), ("surfer", "circler"), ("surfer", "guesser"), ("guesser", "circler")],
)
def test_the_ladder(stronger, weaker):
    found = results(stronger, weaker, 10 * ROUNDS_PER_BATTLE)
    assert (found["outcome"] == 1).mean() > 0.55
    assert score_share(found) > 0.5


def test_guessers_hit_rate_rises_through_a_battle():
    match, hits, shots = Match(built_in("guesser")[0], "circler"), [0, 0], [0, 0]
    for battle in range(12):
        match.start_battle(battle)
        for number in range(ROUNDS_PER_BATTLE):
            match.start_round()
            if 0 < number < ROUNDS_PER_BATTLE - 2:
                match.step(ticks=match.max_ticks)
                continue
            tank, late = match.battle["world"]["tanks"][0], number > 0
            while not match.battle["world"]["over"]:
                heat = tank["gun_heat"]
                match.step(ticks=1)
                shots[late] += tank["gun_heat"] > heat
                hits[late] += (tank["events"]["kind"][: tank["event_count"]] == Event.BULLET_HIT).sum()
    first_round, last_rounds = np.divide(hits, shots)
    assert last_rounds > 1.1 * first_round, (first_round, last_rounds, shots)
