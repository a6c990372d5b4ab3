import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tankq.experiments.plots.curves import MAX_POINTS, mean_curve, running_totals, windowed


def test_a_short_run_counts_only_as_far_as_it_goes():
    short = {"step": [1, 2], "win_rate": [0.0, 0.0]}
    long = {"step": [1, 2, 3, 4], "win_rate": [1.0, math.nan, 1.0, 0.5]}
    steps, means, errors = mean_curve([short, long], "step", "win_rate")
    assert (steps.tolist(), means.tolist()) == ([1, 2, 3, 4], [0.5, 0.5, 1.0, 0.5])
    assert errors.tolist() == [0.5, 0.5, 0, 0]


def test_runs_of_one_length_end_together_on_another_axis():
    def runs(*steps):
        return [
            {"step": [0, last], "episodes": [0, rounds], "win_rate": [0, won]}
            for last, rounds, won in zip(steps, (10, 20, 40), (0.5, 0.5, 1.0), strict=True)
        ]

    rounds, means, _ = mean_curve(runs(900, 900, 900), "episodes", "win_rate")
    assert (rounds.tolist(), means[-1]) == ([0, 10, 20], 0.5)
    assert mean_curve(runs(900, 1800, 3600), "episodes", "win_rate").x[-1] == 40


def test_smoothing_keeps_a_line_straight_and_spreads_a_spike():
    run = {"step": [1, 2, 3, 4, 5], "return": [1, 2, 3, 4, 5], "win_rate": [0, 0, 3, 0, 0]}
    assert mean_curve([run], "step", "return", 2).mean.tolist() == [1, 2, 3, 4, 5]
    assert mean_curve([run], "step", "win_rate", 1).mean.tolist() == [0, 1, 1, 1, 0]


def test_a_long_curve_is_averaged_down_and_on_a_log_axis_keeps_its_start():
    run = {"step": np.arange(100 * MAX_POINTS), "return": [0, 1] * 50 * MAX_POINTS}
    linear, log = (mean_curve([run], "step", "return", log=log) for log in (False, True))
    assert len(log.x) <= len(linear.x) == MAX_POINTS
    assert linear.mean == pytest.approx(0.5, abs=0.01)
    assert log.mean[:4].tolist() == [0, 1, 0, 1]


@given(st.lists(st.booleans(), min_size=10, max_size=60), st.integers(1, 10))
def test_a_window_holds_the_wins_of_its_own_rounds(wins, size):
    rounds = np.arange(1, len(wins) + 1)
    blocks = windowed(running_totals({"step": 7 * rounds, "episodes": rounds, "win_rate": wins}), size)
    ends = range(size, len(wins) + 1, size)
    assert blocks["episodes"].tolist() == list(ends)
    assert blocks["win_rate"] == pytest.approx([np.mean(wins[end - size : end]) for end in ends])


def test_a_window_over_coarser_rows_weighs_them_by_their_rounds():
    rows = {
        "step": [0, 1, 2, 3, 4],
        "episodes": [0, 1, 1, 10, 35],
        "win_rate": [math.nan, 1, math.nan, 0, 0.4],
    }
    assert windowed(running_totals(rows), 10)["win_rate"] == pytest.approx([0.1, 0.4])
    assert windowed(running_totals(rows), 100)["win_rate"] == pytest.approx([11 / 35])
