import ctypes.util
import json
import math
import os
import sys

import numpy as np
import pytest

from tankq.core.errors import TankqError
from tankq.experiments.bench import fann_peer, jax_peer, learning, networks, processes, report, rows, timing
from tankq.experiments.bench.comparison import Row, Side, measure
from tankq.experiments.bench.timing import Effort, Missing
from tankq.experiments.cli import main
from tankq.experiments.runs.folder import Run

EFFORT = Effort(repeats=3, seconds=0.05, cap=8)
QUICK = ["--repeats", "1", "--seconds", "0.05"]


def giving(*values):
    return lambda effort: (value for value in values)


def absent(effort):
    raise Missing("install it")
    yield


def row(unit, ours, *others, **target):
    sides = tuple(Side(f"peer{number}", other) for number, other in enumerate(others))
    return Row("made-up", "", unit, ours, sides, **target)


def printed(result, capsys):
    report.show([result])
    return " ".join(capsys.readouterr().out.split())


def test_a_rate_is_compared_by_its_median_with_the_fastest_peer(capsys):
    sides = giving(9000, 1000, 6000), giving(1, 1, 1), giving(2000, 1000, 9000)
    result = measure(row("steps/s", *sides, at_least=3), EFFORT)
    assert (result.ratio, result.met) == (3, True)
    assert "tankq 6k steps/s 1k-9k 3× >=3× met" in printed(result, capsys)


def test_a_time_is_compared_with_the_quickest_peer(capsys):
    result = measure(row("s", giving(2, 2, 2), giving(7, 7, 7), giving(3, 3, 3), at_least=20), EFFORT)
    assert (result.ratio, result.met) == (1.5, False)
    assert "MISSED" in printed(result, capsys)


@pytest.mark.parametrize(("seconds", "met"), [(0.2, True), (0.4, False)])
def test_without_peers_the_target_is_for_the_figure_itself(seconds, met):
    assert measure(row("s", giving(seconds), at_most=0.3, max_repeats=1), EFFORT).met is met


@pytest.mark.parametrize(("ours", "met"), [(0.25, True), (1, None)])
def test_a_peer_that_hits_the_cap_gives_only_a_bound(ours, met, capsys):
    result = measure(row("s", giving(*[ours] * 3), giving(5, math.inf, math.inf), at_least=20), EFFORT)
    assert (result.ratio, result.ratio_is_lower_bound, result.met) == (8 / ours, True, met)
    text = printed(result, capsys)
    assert f">{8 / ours:g}×" in text and "peer0 >8 s 5->8" in text
    assert json.loads(json.dumps(result.as_dict(), allow_nan=False))["others"][0]["samples"] == [
        5,
        None,
        None,
    ]


def test_there_is_no_ratio_if_tankq_hits_the_cap():
    result = measure(row("s", giving(*[math.inf] * 3), giving(*[math.inf] * 3), at_least=1), EFFORT)
    assert result.ratio is None and result.met is None


def test_a_missing_peer_is_reported_and_proves_nothing(capsys):
    result = measure(row("steps/s", giving(5, 5, 5), absent, at_least=1), EFFORT)
    assert result.ratio is None and result.met is None
    assert "made-up: peer0 is missing: install it" in printed(result, capsys)


def test_sides_take_turns_and_are_closed():
    events = []

    def side(name):
        def sample(effort):
            try:
                while True:
                    events.append(name)
                    yield 1.0
            finally:
                events.append("closed")

        return sample

    measure(row("s", side("a"), side("b")), EFFORT)
    assert events == [*"ababab", "closed", "closed"]


@pytest.fixture
def clock(monkeypatch):
    """CPU time that moves only when a test adds to `clock[0]`."""
    now = [0.0]
    monkeypatch.setattr(timing.time, "process_time", lambda: now[0])
    return now


def test_a_rate_leaves_out_compiling(clock):
    def work(batches):
        clock[0] += batches / 1000 + (30 if clock[0] == 0 else 0)
        return 7 * batches

    assert next(timing.rates(work, EFFORT)) == pytest.approx(7000)


@pytest.mark.parametrize(("needed", "low", "high"), [(1, 1, 1.21), (9, math.inf, math.inf)])
def test_a_race_leaves_out_its_trials_and_stops_at_the_cap(needed, low, high, clock, monkeypatch):
    trained = 0

    def trial(policy):
        clock[0] += 100
        return trained >= needed

    monkeypatch.setattr(learning, "wins_enough", trial)
    race = learning.Race(None, cap=8)
    while race.goes_on():
        trained += 0.01
        clock[0] += 0.01
    assert low <= race.seconds <= high and trained < 8.02


@pytest.mark.parametrize(("extra_draws", "passes"), [(0, True), (1, False)])
def test_a_trial_takes_nine_wins_in_ten(extra_draws, passes, monkeypatch):
    outcomes = [0] * extra_draws + ([-1] + [1] * 9) * (learning.TRIAL_ROUNDS // 10)
    monkeypatch.setattr(learning, "_outcomes", lambda policy: iter(outcomes[: learning.TRIAL_ROUNDS]))
    assert learning.wins_enough(None) is passes


def test_jax_makes_the_same_updates():
    learner, stream = networks.q_learner(), networks.random_transitions(500)
    before = jax_peer.state_of(learner)
    try:
        theirs = jax_peer.compile_updates()(before, stream)
    except Missing:
        pytest.skip("JAX is not installed")
    networks.learn_from(learner, stream)
    ours = jax_peer.state_of(learner)
    for start, layer, their_layer in zip(before[:2], ours[:2], theirs[:2], strict=True):
        assert their_layer.weights.dtype == np.float32
        assert abs(layer.weights - start.weights).max() > 1e-3
        np.testing.assert_allclose(their_layer.weights, layer.weights, atol=1e-5)
        np.testing.assert_allclose(their_layer.biases, layer.biases, atol=1e-5)


@pytest.mark.skipif(not ctypes.util.find_library("floatfann"), reason="FANN is not installed")
def test_fann_learns_the_patterns_that_it_is_given():
    task = networks.xor_task()
    with fann_peer.trainer(task._replace(targets=task.inputs[:, :1] * 0.5)) as train:  # any start solves this
        assert train(1) > 100 * train(500)


@pytest.mark.parametrize(
    ("name", "remedy"),
    [("q-update", "pip install"), ("fit-small", "apt install"), ("engine", "JDK|ROBOCODE_HOME")],
)
def test_real_rows_say_how_to_get_a_missing_peer(name, remedy, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "jax", None)
    monkeypatch.setattr(ctypes.util, "find_library", lambda name: None)
    monkeypatch.setenv("ROBOCODE_HOME", str(tmp_path))
    with pytest.raises(Missing, match=remedy):
        next(rows.ROWS[name].others[0].sample(EFFORT))


def test_named_rows_come_as_json_and_the_cores_are_given_back(capsys):
    cores = getattr(os, "sched_getaffinity", lambda _: None)
    before = cores(0)
    assert main(["bench", "ENV-STEP", "fit-small", "env-step", "--json", "--no-peers", *QUICK]) == 0
    found = json.loads(capsys.readouterr().out)
    assert [result["name"] for result in found] == ["env-step", "fit-small"]
    assert all(result["tankq"]["median"] > 0 and result["others"] == [] for result in found)
    assert cores(0) == before


def test_finished_rows_survive_an_interruption(monkeypatch, capsys):
    def interrupted(effort):
        raise KeyboardInterrupt

    monkeypatch.setattr(rows, "ROWS", {"first": row("s", giving(42)), "second": row("s", interrupted)})
    assert main(["bench", *QUICK]) == 130
    assert "42" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["env-stp"], "did you mean 'env-step'"), (["--repeats", "0"], "--repeats is 0")],
)
def test_bad_flags_are_refused(arguments, message, capsys):
    assert main(["bench", *arguments]) == 2
    assert message in capsys.readouterr().err


def test_a_command_that_fails_is_not_timed():
    with pytest.raises(TankqError, match="Unknown command"):
        next(processes.warm_seconds(["nonsense"], EFFORT))


def test_the_made_up_runs_open_like_real_ones(tmp_path):
    runs = [Run.open(folder) for folder in processes.made_up_runs(tmp_path)]
    assert len({run.config() for run in runs}) == 50
    assert runs[0].metrics()["step"][-1] == runs[0].config().steps
