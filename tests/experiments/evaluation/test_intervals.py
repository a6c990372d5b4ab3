import numpy as np
import pytest

from tankq.experiments.evaluation.intervals import wilson
from tankq.experiments.evaluation.tally import Tally

TRIALS = 300


def battles(generator, count, alikeness, mean):
    """Each battle has a chance of winning of its own, and a win takes 80% of the round's score."""
    chances = generator.beta(mean * alikeness, (1 - mean) * alikeness, count)
    won = generator.random((count, 35)) < chances[:, None]
    scores = (
        {"outcome": -1, "score": 40, "enemy_score": 160},
        {"outcome": 1, "score": 160, "enemy_score": 40},
    )
    return Tally.of([scores[each] for each in won.ravel().tolist()])


@pytest.mark.parametrize(("wins", "interval"), [(0, (0, 0.2775)), (8, (0.4902, 0.9433)), (10, (0.7225, 1))])
def test_wilsons_interval(wins, interval):
    assert wilson(wins / 10, 10) == pytest.approx(interval, abs=1e-4)


@pytest.mark.parametrize("count", [2, 4, 29])
@pytest.mark.parametrize(("alikeness", "mean"), [(2, 0.5), (3, 0.8), (1000, 0.95)])
def test_intervals_hold_the_true_value_however_much_battles_differ(count, alikeness, mean):
    generator = np.random.default_rng(count)
    tallies = [battles(generator, count, alikeness, mean) for _ in range(TRIALS)]
    for name, true in (("win_interval", mean), ("score_interval", 0.2 + 0.6 * mean)):
        low, high = np.array([getattr(tally, name) for tally in tallies]).T
        assert np.mean((low <= true) & (true <= high)) >= (0.92 if count == 29 else 0.88)  # skew tells on few
        if count == 29:  # and they are no wider than the spread of the estimates calls for
            estimates = [tally.win_rate if name == "win_interval" else tally.score_share for tally in tallies]
            assert np.mean(high - low) < 1.3 * 2 * 1.96 * np.std(estimates)


def test_one_battle_says_nothing_about_an_opponent_that_varies():
    rounds = [{"outcome": 1, "score": 100, "enemy_score": 10}] * 35
    assert (
        Tally.of(rounds, varied=True).win_interval == Tally.of(rounds, varied=True).score_interval == (0, 1)
    )
    assert Tally.of(rounds).win_interval[0] > 0.85


def test_rounds_without_any_score():
    tally = Tally.of([{"outcome": 0, "score": 0, "enemy_score": 0}])
    assert (tally.score_share, tally.score_interval, tally.draws) == (0.5, (0, 1), 1)
