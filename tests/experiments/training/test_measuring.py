"""The metrics, snapshots and verdict of a run."""

from pathlib import Path

import numpy as np
import pytest

from tankq.agent import Agent
from tankq.env import TankBattle
from tankq.experiments.players import find_player
from tankq.experiments.runs.config import Config
from tankq.experiments.runs.defaults import configure
from tankq.experiments.runs.folder import Run
from tankq.experiments.training.loop import Training
from tankq.experiments.training.probes import Probes

DESIGN = "from tankq.env import Design\nfrom aid import NAMES\ndesign = Design(features=NAMES)\n"


def same_weights(first, second):
    return all(np.array_equal(array, second.weights[name]) for name, array in first.weights.items())


def opponents_with_curves(run):
    return [name.partition("/")[2] for name in run.metrics() if name.startswith("eval_score_share/")]


def test_frozen_weights_give_level_curves_from_step_0_for_each_rival(cli):
    flags = "--opponent samples circler variants self --learning-rate 0 --steps 1200 --eval-rounds 3"
    cli.train(*flags.split(), "--out", "run")
    run = Run.open("run")
    metrics = run.metrics()
    assert metrics["step"] == [0, 200, 500, 1000, 1200]
    assert opponents_with_curves(run) == ["samples", "circler", "variants"]
    for name in ("eval_score_share", "eval_win_rate/variants", "probe_q", "probe_return"):
        assert metrics[name] == pytest.approx([metrics[name][0]] * 5)
    assert metrics["probe_change"][1:] == pytest.approx([0] * 4, abs=1e-6)
    lines = [metrics[f"eval_score_share/{name}"][0] for name in opponents_with_curves(run)]
    assert metrics["eval_score_share"][0] == pytest.approx(np.mean(lines))
    assert {"random_score_share/circler", "best_fixed_win_rate"} <= set(run.baselines())


def test_self_play_is_measured_against_fixed_opponents(cli):
    cli.train("--opponent", "self", "--steps", 10, "--eval-rounds", 1, "--out", "run")
    assert opponents_with_curves(Run.open("run")) == ["rammer", "circler", "guesser", "surfer"]


@pytest.mark.parametrize(("steps", "side"), [(10**5, 600), (10**6, 600), (10**7, 3000)])
def test_evaluation_is_a_small_part_of_a_run(steps, side):
    with Training(Config(opponent=("circler",), steps=steps, field=(side, side))) as training:
        monitor, agent = training.task.monitor, training.agent.learn(episodes=10)
        rounds = sum(step < steps for step in monitor.reports) * monitor.rounds + monitor.last_rounds
    assert 0.05 * steps < rounds * agent.steps / agent.episodes < 0.3 * steps


def test_a_bare_run_has_enough_rounds_for_each_point_and_for_its_result():
    with Training(configure({})) as training:
        assert training.task.monitor.rounds >= 100 and training.task.monitor.last_rounds >= 400


def test_scarce_rounds_go_to_every_second_row_and_most_to_the_last(cli):
    said = cli.train("--opponent", "circler", "walls", "--steps", 100_000, "--out", "run").out
    rounds = {row["step"]: row["eval_rounds"] for row in Run.open("run").rows() if "eval_rounds" in row}
    assert list(rounds) == [0, 500, 2000, 10_000, 50_000, 100_000]
    assert rounds[100_000] > 3 * rounds[50_000] == 3 * rounds[0]
    assert f"of {rounds[100_000]} greedy rounds" in said and "rough" in said


def test_probes_are_in_every_round_of_a_battle_and_are_the_same_each_time():
    env = TankBattle("guesser", max_ticks=40)
    agent, rounds = Agent(env), []
    many, few = (Probes(env, Config(eval_rounds=count), 0) for count in (160, 20))
    for probe in many.probes:
        many._reset(probe.start)
        rounds.append(int(env.match.battle.progress.round))
    assert rounds == [*range(1, 36), *range(1, 6)]
    values = many.measure(agent, None)[1]
    assert len(np.unique(values, axis=0)) == 40
    assert (
        many.measure(agent, values)[0]["probe_change"] == few.measure(agent, values)[0]["probe_change"] == 0
    )


def test_a_run_of_so_many_rounds_logs_each_and_is_extended_exactly(cli):
    flags = ("--opponent", "tracker", "--eval-rounds", 0)
    assert "(12 rounds)" in cli.train(*flags, "--rounds", 12, "--out", "whole").out
    cli.train(*flags, "--rounds", 5, "--out", "pieces")
    assert "already made 5 rounds" in cli.refuses("train", "--resume", "pieces", "--rounds", 4)
    cli.train("--resume", "pieces", "--rounds", 12)
    agent, log = Agent.load("whole"), Run.open("pieces").rounds()
    assert same_weights(agent, Agent.load("pieces"))
    assert log.rounds.tolist() == list(range(13)) and log.steps[-1] == agent.steps
    cli.train("--resume", "pieces", "--steps", agent.steps + 100)
    assert Agent.load("pieces").steps == agent.steps + 100


def test_a_snapshot_is_the_agent_as_it_was(cli):
    flags = ("--opponent", "circler", "--eval-rounds", 0)
    cli.train(*flags, "--steps", 3500, "--out", "run")
    cli.train(*flags, "--steps", 1000, "--out", "short")
    assert [find_player(f"run@{step}").steps for step in (0, 999, 2999, 3499, "1e6")] == [
        0,
        0,
        1000,
        3000,
        3500,
    ]
    assert same_weights(find_player("run@1000"), find_player("short"))
    assert same_weights(find_player("run@0"), Agent(TankBattle(), settings=Run.open("run").config()))
    assert all(file.stat().st_size < 40_000 for file in Run.open("run").snapshots().values())
    cli.train("--opponent", "run@0", "--init", "run@1000", "--steps", 10, "--eval-rounds", 0)
    assert "circler" in cli("eval", "run@0", "--rounds", 1).out
    assert "not a run folder" in cli.refuses("eval", "short/agent.npz@5")


def test_a_run_that_is_no_better_than_random_says_so(cli):
    assert "no better than random" in cli.train("--env", "MountainCar-v0", "--steps", 10).out
    assert "no better than random" in cli.train("--env", "CliffWalking-v1", "--steps", 10).out
    assert "no better" not in cli.train("--opponent", "circler", "--steps", 30_000, "--eval-rounds", 6).out


def test_init_keeps_the_rule_the_rate_and_the_task_unless_told_otherwise(cli):
    flags = "--rule momentum --learning-rate 0.001 --opponent walls fire --reward-dealt 3 --field 900x700"
    cli.train(*flags.split(), "--steps", 10, "--eval-rounds", 0, "--out", "a")
    quick = ("--init", "a", "--steps", 20, "--eval-rounds", 0)
    cli.train(*quick, "--out", "b")
    assert Run.open("b").config() == Run.open("a").config().changed({"init": "a", "steps": 20})
    cli.train(*quick, "--opponent", "tracker", "--rule", "intentional", "--out", "c")
    config = Run.open("c").config()
    assert (config.opponent, config.learning_rate, config.field) == (
        ("tracker",),
        Config.learning_rate,
        (900, 700),
    )


def test_a_run_keeps_its_design_whatever_becomes_of_the_files(cli):
    Path("tank.py").write_text(DESIGN)
    Path("aid.py").write_text("NAMES = ['distance', 'energy']")
    flags = ("--design", "tank.py", "--opponent", "self", "walls", "--self-every", 100, "--eval-rounds", 0)
    cli.train(*flags, "--steps", 900, "--out", "whole")
    cli.train(*flags, "--steps", 400, "--out", "pieces")
    Path("aid.py").write_text("NAMES = ['energy']")
    assert Path("pieces/design/aid.py").read_text() == "NAMES = ['distance', 'energy']"
    cli.train("--resume", "pieces", "--steps", 900)
    cli.train("--config", "whole/config.toml", "--out", "again")
    assert all(same_weights(Agent.load("whole"), Agent.load(other)) for other in ("pieces", "again"))
    cli.train("--init", "whole", "--opponent", "whole", "--steps", 10, "--eval-rounds", 0, "--out", "next")
    assert Agent.load("next").input_names == ["distance", "energy"]
