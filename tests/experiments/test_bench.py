import ctypes.util
import itertools
import json
import math
import os
import sys
from pathlib import Path

import numpy as np
import pytest

from tankq.core.errors import TankqError
from tankq.experiments.bench import (
    commands,
    fann_peer,
    jax_peer,
    networks,
    races,
    report,
    rows,
    sb3_peer,
    sb3_recipes,
    timing,
)
from tankq.experiments.bench.comparison import Row, Side, measure
from tankq.experiments.bench.processes import Command
from tankq.experiments.bench.timing import Effort, Missing
from tankq.experiments.cli import main
from tankq.experiments.evaluation.episodes import Episode
from tankq.experiments.runs.folder import Run

EFFORT = Effort(repeats=3, seconds=0.05, cap=8)
QUICK = ["--repeats", "1", "--seconds", "0.05"]


def giving(*values):
    return lambda effort: (value for value in values)


def absent(effort):
    raise Missing("install it")
    yield


def row(unit, ours, *others, **details):
    sides = tuple(Side(f"peer{number}", other) for number, other in enumerate(others))
    return Row("made-up", "", unit, ours, sides, **details)


def printed(result, capsys):
    report.show([result])
    return " ".join(capsys.readouterr().out.split())


def test_a_rate_is_compared_by_its_median_with_the_fastest_peer(capsys):
    sides = giving(9000, 1000, 6000), giving(1, 1, 1), giving(2000, 1000, 9000)
    assert "tankq 6k steps/s 1k-9k 3×" in printed(measure(row("steps/s", *sides), EFFORT), capsys)


def test_a_time_is_compared_with_the_quickest_peer():
    assert measure(row("s", giving(2, 2, 2), giving(7, 7, 7), giving(3, 3, 3)), EFFORT).ratio == 1.5


@pytest.mark.parametrize(("ours", "cap", "ratio"), [(0.25, 6.25, 25), (1, 8, 8)])
def test_a_peer_that_is_stopped_in_a_race_gives_only_a_bound(ours, cap, ratio, capsys):
    def peer(effort):
        assert effort.cap == cap
        yield from (5, math.inf, math.inf)

    result = measure(row("s", giving(ours / 2, ours, ours * 2), peer, is_race=True), EFFORT)
    text = printed(result, capsys)
    assert f">{ratio}×" in text and f"peer0 >{cap} s 5->{cap}" in text
    found = json.loads(json.dumps(result.as_dict(), allow_nan=False))
    assert found["ratio_is_lower_bound"] and found["others"][0]["samples"] == [5, None, None]


def test_a_side_takes_no_more_samples_once_most_have_hit_the_cap():
    result = measure(row("s", giving(math.inf, math.inf), giving(math.inf, 1, 2), is_race=True), EFFORT)
    assert result.ours.capped and result.others[0].median == 2 and result.ratio is None


@pytest.mark.parametrize("sides", [(giving(5, 5, 5), absent), (absent, giving(5, 5, 5))])
@pytest.mark.parametrize("is_race", [False, True])
def test_a_missing_side_is_reported_and_gives_no_ratio(sides, is_race, capsys):
    result = measure(row("s", *sides, is_race=is_race), EFFORT)
    assert result.ratio is None and "is missing: install it" in printed(result, capsys)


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
def test_a_race_leaves_out_its_trials_and_stops_at_the_cap(needed, low, high, clock):
    trained = 0

    def trial():
        clock[0] += 100
        return trained >= needed

    race = races.Race(trial, cap=8)
    while race.goes_on():
        trained += 0.01
        clock[0] += 0.01
    assert low <= race.seconds <= high and trained < 8.02


@pytest.mark.parametrize(("last_score", "is_reached"), [(1, True), (-1, False)])
def test_the_goal_against_surfer_is_a_share_of_the_whole_score(last_score, is_reached):
    scores = [(130, 0), (0, 70)] * 104 + [(65, 35), (65 + last_score, 35)]
    played = [Episode(0, 1, True, {"score": own, "enemy_score": other}) for own, other in scores]
    assert races.SURFER.is_reached_in(played) is is_reached


@pytest.mark.parametrize(
    ("mean", "is_reached", "count"), [(-100, True, 100), (-101, False, 100), (-500, False, 2)]
)
def test_solving_takes_the_threshold_and_a_hopeless_trial_ends_early(mean, is_reached, count):
    numbers = itertools.count()
    assert races.SOLVED_ACROBOT.is_reached_in(Episode(mean, 1, True, {}) for _ in numbers) is is_reached
    assert next(numbers) == count


@pytest.mark.parametrize("recipe", sb3_recipes.ACROBOT, ids=lambda recipe: recipe.algorithm)
def test_a_peer_is_tried_with_its_own_best_actions(recipe):
    pytest.importorskip("stable_baselines3")
    model = sb3_peer.new_model(recipe, races.SOLVED_ACROBOT.make_env, seed=0)
    observations = np.random.default_rng(0).normal(size=(200, 6)).astype(np.float32)
    seen = model.env.normalize_obs(observations) if recipe.normalise else observations
    actions = list(map(sb3_peer.Greedy(model).act, observations))
    assert actions == model.predict(seen, deterministic=True)[0].tolist() and len(set(actions)) > 1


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


def test_a_group_stands_for_its_rows(capsys):
    assert main(["bench", "race-lander", "Races", "--list"]) == 0
    names = [line.split()[0] for line in capsys.readouterr().out.splitlines()]
    assert sorted(names) == sorted(row.name for row in rows.RACES)


def test_the_manual_has_every_row():
    manual = (Path(__file__).parents[2] / "docs" / "speed.md").read_text("utf-8")
    assert [name for name in rows.ROWS if f"`{name}`" not in manual] == []


def test_finished_rows_survive_an_interruption(monkeypatch, capsys):
    def interrupted(effort):
        raise KeyboardInterrupt

    monkeypatch.setitem(rows.ROWS, "first", row("s", giving(42)))
    monkeypatch.setitem(rows.ROWS, "second", Row("", "", "s", interrupted))
    assert main(["bench", "first", "second", *QUICK]) == 130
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
        next(Command("nonsense").later_seconds(EFFORT))


def test_the_made_up_runs_open_like_real_ones(tmp_path):
    commands.write_runs(tmp_path)
    runs = [Run.open(folder) for folder in tmp_path.iterdir()]
    assert len({run.config() for run in runs}) == 50
    assert runs[0].metrics()["step"][-1] == runs[0].config().steps
