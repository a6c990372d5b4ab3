import csv
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from tankq.agent import Agent
from tankq.env.robocode.robots import java_robots
from tankq.experiments.cli import main
from tankq.experiments.cli.commands.study import STUDIES
from tankq.experiments.course.settings import XorSettings
from tankq.experiments.plots import plot
from tankq.experiments.runs.csv_files import rows_csv
from tankq.experiments.runs.folder import Run
from tankq.experiments.sweeps.folder import plan_runs, register_runs
from tankq.experiments.sweeps.jobs import Job
from tankq.experiments.sweeps.plan import Options, Sweep
from tankq.experiments.sweeps.plots import plot_sweep
from tankq.experiments.workers.tasks import Failure, Workplace

BRIEFLY = "--opponent", "circler", "--eval-rounds", 0
QUICK = "--opponent circler --eval-rounds 0 --rounds 10"
GRID = f"sweep --gamma 0.5 0.9 --seeds 2 --steps 3000 {QUICK}"


def tankq(command, *more):
    return main([*command.split(), *map(str, more)])


def read(file):
    return list(csv.DictReader(Path(file).read_text(encoding="utf-8").splitlines()))


def same_run(first, second):
    states = [Agent.load(folder).checkpoint().arrays for folder in (first, second)]
    curves = [Run(Path(folder)).metrics() | {"seconds": []} for folder in (first, second)]
    return repr(curves[0]) == repr(curves[1]) and all(
        np.array_equal(states[0][name], states[1][name]) for name in ("hidden_weights", "output_weights")
    )


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch, in_process):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    assert tankq(GRID, "--workers", 2, "--out", folder) == 0
    return folder


def test_cases_are_ranked_by_their_seeds_mean(swept):
    ranked, runs = read(swept / "results.csv"), read(swept / "runs.csv")
    assert len(ranked) == 2
    assert float(ranked[0]["score_share"]) >= float(ranked[1]["score_share"])
    for case in ranked:
        for name in ("score_share", "win_rate"):
            rates = [float(run[name]) for run in runs if run["label"] == case["label"]]
            assert float(case[name]) == pytest.approx(sum(rates) / 2, rel=1e-5)
            assert float(case[f"{name}_low"]) <= min(rates) <= max(rates) <= float(case[f"{name}_high"])
    assert [text.get_text() for text in plot(swept).legends[0].get_texts()][:2] == ["gamma=0.5", "gamma=0.9"]


def test_a_run_has_the_same_numbers_alone(swept, capsys):
    flags = "--gamma 0.9 --seed 1 --steps 3000 --opponent circler --eval-rounds 0 --no-pictures"
    assert tankq(f"train {flags} --out alone") == 0
    assert same_run("alone", swept / "gamma=0.9" / "seed-1")
    capsys.readouterr()
    assert tankq("eval alone --rounds 10 --json") == 0
    (alone,) = json.loads(capsys.readouterr().out)
    assert float(read(swept / "runs.csv")[-1]["score_share"]) == pytest.approx(alone["score_share"], rel=1e-5)
    for baseline in ("random_score_share", "best_fixed_score_share"):
        assert float(read(swept / "results.csv")[0][baseline]) == pytest.approx(alone[baseline], rel=1e-5)


def test_finished_runs_are_skipped_and_other_settings_refused(swept, capsys):
    written = {file: file.stat().st_mtime_ns for file in swept.glob("*/*/*")}
    assert tankq(GRID, "--out", swept) == 0
    assert "4 of 4 runs are already finished" in capsys.readouterr().err
    assert tankq(GRID, "--learning-rate", 0.0123, "--out", swept) == 2
    assert "not 0.0123" in capsys.readouterr().err
    assert written == {file: file.stat().st_mtime_ns for file in swept.glob("*/*/*")}


def test_a_stopped_or_shorter_run_is_carried_on_to_the_same_end(swept):
    job = Job.of({"gamma": 0.5, "steps": 2500, "opponent": "circler", "eval_rounds": 0}, Options(rounds=10))
    run, answers = Run(Path("out", "gamma=0.5", "seed-0")), iter([True, True, False])
    assert job.run(Workplace(run.folder, {}, lambda: next(answers))) is None
    assert 0 < Agent.load(run.folder).steps < 2500
    register_runs(Path("out"), plan_runs(Path("out"), {"gamma=0.5": job}, 1))
    assert tankq(GRID, "--out", "out") == 0
    assert read("out/results.csv") == read(swept / "results.csv")
    assert same_run(run.folder, swept / "gamma=0.5" / "seed-0")


def test_a_diverging_run_stops_no_other(capsys):
    flags = "--rule momentum --learning-rate 1000 0.001 --env CartPole-v1 --steps 300 --seeds 1 --rounds 3"
    assert tankq(f"sweep {flags}") == 0
    good, bad = read("runs/sweep-learning_rate/results.csv")
    assert (good["label"], bad["label"], bad["failed"]) == ("learning_rate=0.001", "learning_rate=1000", "1")
    assert float(good["mean_return"]) > 0
    assert "lower learning_rate" in capsys.readouterr().err


def test_a_robots_exception_is_a_fault_to_mend_and_not_a_result():
    Path("bot.py").write_text("def faulty(sight):\n    return 1 / 0\n")
    failure = Job.of({"opponent": "bot.py:faulty"}, Options()).run(Workplace(Path("run"), {}))
    assert isinstance(failure, Failure)
    assert "ZeroDivisionError" in failure.reason


def test_an_opponent_that_fails_in_the_baselines_stops_the_sweep_before_it_trains(cli):
    Path("bot.py").write_text("def faulty(sight):\n    return 1 / 0\n")
    assert "ZeroDivisionError" in cli.refuses(*GRID.split(), "--against", "bot.py:faulty", "--out", "out")
    assert not list(Path("out").glob("*/seed-*"))


def test_a_sweep_against_a_jar_has_the_baselines_that_eval_measures(cli, java_folder):
    Path("rival.jar").write_bytes(java_robots("mine.Wanderer", java_folder)[0].jar)
    flags = "--design simple --steps 100 --seeds 1 --rounds 2 --against rival.jar --out out --workers 1"
    cli("sweep", *BRIEFLY, *flags.split())
    (case,) = read("out/results.csv")
    assert 0 <= float(case["best_fixed_score_share"]) <= 1
    printed = cli("eval", "random", "--design", "simple", "--opponent", "rival.jar", "--rounds", 2, "--json")
    (alone,) = json.loads(printed.out)
    assert float(case["random_score_share"]) == pytest.approx(alone["score_share"], rel=1e-5)


def test_the_final_panel_draws_and_names_a_baseline_of_zero(swept):
    case = {"label": "a", "mean_return": 0.7, "return_margin": 0.1, "random_return": 0.0}
    figure = plot_sweep(Options(panels=("final",)), {"a": [Run(swept / "gamma=0.5/seed-0")]}, [case], [])
    assert [0, 0] in [list(line.get_ydata()) for line in figure.axes[0].lines]
    assert [text.get_text() for text in figure.legends[0].get_texts()] == ["a", "random actions"]


def test_results_follow_a_run_that_has_trained_on_and_agree_with_eval(cli, in_process):
    sweep = f"sweep --steps 500 {QUICK} --seeds 2 --against rival"
    cli.train(*BRIEFLY, "--steps", 300, "--out", "rival")
    cli(*sweep.split())
    before = read("runs/sweep/results.csv")
    cli.train("--resume", "rival", "--steps", 3000)
    cli(*sweep.split())
    cli(*sweep.split(), "--out", "fresh")
    assert before != read("runs/sweep/results.csv") == read("fresh/results.csv")
    assert not Path("runs/sweep/outdated").exists()

    cli.train("--resume", "fresh/agent/seed-0", "--steps", 600)
    assert "already made 600" in cli.attempt(*sweep.split(), "--out", "fresh").err


@pytest.mark.parametrize("opponent", ["variants", "./rival@0"])
def test_a_final_evaluation_is_that_of_eval(cli, opponent):
    cli.train(*BRIEFLY, "--steps", 1, "--out", "rival")
    flags = "--opponent circler --eval-rounds 0 --train-rounds 3 --field 600x500 --seeds 1 --rounds 36"
    cli("sweep", *flags.split(), "--against", opponent)
    assert Agent.load("runs/sweep/agent/seed-0").episodes == 3
    printed = cli("eval", "runs/sweep/agent/seed-0", "--opponent", opponent, "--rounds", 36, "--json").out
    (case,), (alone,) = read("runs/sweep/results.csv"), json.loads(printed)
    for name in ("score_share", "score_share_low", "win_rate_high", "random_score_share"):
        assert float(case[name]) == pytest.approx(alone[name], rel=1e-5)


@pytest.mark.parametrize("flag", ["--opponent bot.py:bot", "--init rival", "--opponent rival"])
def test_runs_that_were_trained_on_a_file_since_changed_are_set_aside(cli, flag):
    def write(version):
        Path("helper.py").write_text(f"POWER = {version}")
        shutil.rmtree("rival", ignore_errors=True)
        cli.train(*BRIEFLY, "--steps", 1, "--seed", version, "--out", "rival")

    Path("bot.py").write_text(
        "import helper, tankq.env\ndef bot(sight): return tankq.env.Orders(turn_gun=1, fire=helper.POWER)"
    )
    sweep = f"sweep --steps 300 --eval-rounds 0 --rounds 1 --seeds 1 --against sittingduck {flag}".split()
    write(1)
    cli(*sweep)
    old = Path("runs/sweep/agent/seed-0/agent.npz").read_bytes()
    assert "1 of 1 runs are already finished" in cli(*sweep).err
    write(3)
    assert "start again" in cli(*sweep).err
    cli(*sweep, "--out", "fresh")
    assert same_run("runs/sweep/agent/seed-0", "fresh/agent/seed-0")
    assert Path("runs/sweep/outdated/1/agent/seed-0/agent.npz").read_bytes() == old


def test_metrics_saved_by_a_spreadsheet_change_nothing(swept):
    shutil.copytree(swept, "copy")
    for file in Path("copy").glob("*/*/metrics.csv"):
        file.write_bytes(file.read_text().replace(",", ";").replace(".", ",").encode("utf-16"))
    assert tankq(GRID, "--out", "copy") == 0
    assert read("copy/results.csv") == read(swept / "results.csv")


def test_a_format_1_sweep_opens_and_carries_on_with_its_own_defaults(cli):
    shutil.copytree(Path(__file__).parents[2] / "fixtures/format-1-sweep", ".", dirs_exist_ok=True)
    before, weights = read("sweep/results.csv"), Agent.load("sweep/online/seed-0").weights
    assert plot("sweep").legends
    cli("sweep", "plan.toml", "--out", "sweep")
    for old, new in zip(before, read("sweep/results.csv"), strict=True):
        assert [old[name] for name in ("label", "score_share")] == [new["label"], new["score_share"]]
    assert repr(Agent.load("sweep/online/seed-0").weights) == repr(weights)
    cli("sweep", "plan.toml", "--out", "sweep", "--seeds", 2)
    for case in ("online", "fitted"):
        first, second = (Run(Path("sweep", case, f"seed-{seed}")).config() for seed in (0, 1))
        assert first.changed({"seed": 1}) == second
    assert "hidden = 4" in cli.refuses("sweep", "plan.toml", "--out", "sweep", "--hidden", 5)


def test_a_sweep_of_fits_has_the_errors_of_the_fit_command(cli):
    cli.train(*BRIEFLY, "--preset", "table", "--steps", 2000, "--out", "table")
    cli("fit", "table", "--hidden", 8, "--learning-rate", 0.05, "--epochs", 3, "--out", "alone")
    flags = "--task fit --table table --hidden 1 8 --learning-rate 0 0.05 --epochs 3 --seeds 1 --rounds 1"
    cli("sweep", *flags.split(), "--out", "fits")
    errors = {case["label"]: float(case["rms_error"]) for case in read("fits/results.csv")}
    assert list(errors.values()) == sorted(errors.values())
    assert errors["hidden=8, learning_rate=0.05"] == pytest.approx(Run(Path("alone")).fit_errors()[-1])


@pytest.mark.skipif(os.name == "nt", reason="Windows has no process groups to signal")
def test_ctrl_c_saves_and_leaves_no_worker(swept):
    command = [sys.executable, "-m", "tankq.experiments", *f"sweep --steps 1e9 {QUICK} --workers 1".split()]
    run = Run(Path("runs/sweep/agent/seed-0"))
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as sweep:
        try:
            wait_until(lambda: run.agent_file.exists() or sweep.poll() is not None)
            time.sleep(0.5)
            os.killpg(sweep.pid, signal.SIGINT)
            said = sweep.communicate(timeout=60)[1]  # the pipe stays open while any worker lives
        finally:
            sweep.kill()
    assert sweep.returncode == 130
    assert "Run the same command" in said
    assert "Traceback" not in said
    assert Agent.load(run.folder).steps == max(run.metrics()["step"], default=0)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("", "nothing to sweep"),
        ("--gama 0.5", "did you mean 'gamma'"),
        ("--gamma", "has no value"),
        ("--gamma 0.5 7", "gamma is 7"),
        ("--gamma 0.5,0.9", "give a number"),
        ("--opponent circler circlr", "did you mean 'circler'"),
        ("--features distance distnace", "did you mean 'distance'"),
        ("--env CartPole-v1 Pendulum-v1", "continuous"),
        ("--seed 1 2", "seeds"),
        ("--rounds 100 200", "--train-rounds"),
        ("--hidden 1 2 --seeds 1500", "3,000 runs"),
        ("--hidden 1 --workers 0", "--workers is 0"),
        ("--hidden 1 --against nobody", "nobody"),
        ("missing.toml", "no file"),
    ],
)
def test_the_whole_grid_is_checked_before_anything_is_written(flags, cause, capsys, tmp_path):
    assert tankq(f"sweep {flags}") == 2
    assert cause in capsys.readouterr().err
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("gamma = 0.5", "under [settings]"),
        ("[gird]\ngamma = [0.5]", "did you mean 'grid'"),
        ("[grid]\ngamma = 0.5", "a list"),
        ("[variants]\ngamma = 0.5", "a TOML table"),
        ("[variants.a]\ngamma = 0.5\n[grid]\ngamma = [1]", "both"),
        ("[variants.a]\ntable = {}\nfit = {epoch = 3}", "did you mean 'epochs'"),
        ('panels = ["winrate"]', "did you mean 'win_rate'"),
    ],
)
def test_a_bad_file_is_refused(text, cause, capsys):
    Path("bad.toml").write_text(text)
    assert tankq("sweep bad.toml") == 2
    assert cause in capsys.readouterr().err


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    Path("results.csv").write_text("mine")
    assert tankq("sweep --gamma 0.5 --out .") == 2
    assert [file.name for file in tmp_path.iterdir()] == ["results.csv"]


def test_flags_override_a_file_saved_by_notepad():
    lines = (
        "\ufeffSeeds = 2",
        "[Settings]",
        "Hidden = 3",
        "[GRID]",
        "gamma = [0, 1]",
        "[variants.A]",
        "replay = 5",
    )
    Path("a.toml").write_bytes("\r\n".join(lines).encode())
    sweep = Sweep.read(Path("a.toml"))
    assert sweep.cases()["A, gamma=1"] == {"hidden": 3, "replay": 5, "gamma": 1}
    assert sweep.overridden({}, {"gamma": [0.5], "replay": [1, 2]}).cases() == {
        f"A, replay={replay}": {"hidden": 3, "gamma": 0.5, "replay": replay} for replay in (1, 2)
    }


def test_any_label_gets_a_folder_of_its_own_and_stays_text():
    labels = ["../up", "a b", "a-b", "A-b", "nul", "γ", "x" * 300, "=1+1"]
    cases = plan_runs(Path("out"), dict.fromkeys(labels, Job.of({}, Options())), 1)
    folders = [entry.run.folder.parent for entries in cases.values() for entry in entries]
    assert {folder.parent for folder in folders} == {Path("out")}
    assert len({folder.name.lower() for folder in folders} - {"nul"}) == len(labels)
    assert rows_csv([{"label": "=1+1", "return": -2.0}]) == b"label,return\n'=1+1,-2\n"


@pytest.mark.parametrize("name", STUDIES)
def test_each_study_is_a_valid_comparison(name):
    sweep = Sweep.read(STUDIES[name])
    if sweep.options.task == "xor":
        cases = {XorSettings().changed(values) for values in sweep.cases().values()}
    else:
        cases = {Job.of(values, sweep.options) for values in sweep.cases().values()}
        assert sweep.options.seeds >= 3
    assert len(cases) == len(sweep.cases()) > 1


@pytest.mark.parametrize("flags", ["table --preset classic", "policy --algorithm sarsa"])
def test_a_flag_that_would_make_two_variants_the_same_is_refused(cli, flags):
    assert "which is what tells" in cli.refuses("study", *flags.split())


def test_a_study_on_another_env_leaves_out_its_battle_settings():
    sweep = Sweep.read(STUDIES["gamma"]).overridden({}, {"env": ["CartPole-v1"]})
    assert sweep.settings.keys() == {"env", "steps", "eval_rounds"}


def test_a_copy_of_a_study_runs(capsys):
    assert tankq("study XOR --show") == 0
    Path("mine.toml").write_text(capsys.readouterr().out.replace("0.9", "0.5"), encoding="utf-8")
    assert tankq("study mine.toml --trials 2") == 0
    assert [row["momentum"] for row in read("runs/study-mine/results.csv")] == ["0", "0.5"] * 2
    assert Path("runs/study-mine/curves.png").exists()
    assert tankq("study gama") == 2
