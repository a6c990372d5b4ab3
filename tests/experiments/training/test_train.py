import io
import math
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from tankq.agent import Agent
from tankq.agent.defaults import PRESETS
from tankq.experiments.cli import BAD_INPUT, main
from tankq.experiments.players import find_player
from tankq.experiments.runs.defaults import configure
from tankq.experiments.runs.folder import Run

QUICK = ("--opponent", "walls", "--eval-rounds", 2)
BOT = "from tankq.env import Orders\nfrom aid import SPEED\ndef bot(sight):\n    return Orders(ahead=SPEED)\n"


def weights(folder):
    return Agent.load(folder).q.network.layers.hidden_weights


@pytest.mark.parametrize("name", ["champion", "Tracker"])
def test_a_run_named_like_a_built_in_player_is_offered_by_its_path(cli, name):
    offered = cli.train(*QUICK, "--steps", 100, "--out", name).out.partition("tankq watch ")[2].split()[0]
    assert find_player(offered).steps == 100


def test_a_run_folder_has_everything_and_train_says_what_next(cli):
    outcome = cli.train("--opponent", "circler", "--steps", 30_500, "--eval-rounds", 5)
    run = Run.open("runs/circler-1")
    assert f"tankq watch {run.folder}" in outcome.out
    chosen = {"opponent": "circler", "steps": 30_500, "eval_rounds": 5}
    weights = {f"reward_{term}": weight for term, weight in find_player(run.name).robot.rewards.items()}
    assert run.config() == configure(chosen).changed(weights)
    metrics = run.metrics()
    assert metrics["step"] == sorted(set(metrics["step"]))
    assert metrics["step"][-1] == Agent.load(run.folder).steps == 30_500
    assert metrics["epsilon"][0] > metrics["epsilon"][-1]
    assert all(math.isfinite(values[-1]) for name, values in metrics.items() if name.startswith("eval"))
    assert 0 <= run.baselines()["random_win_rate"] <= 1


def test_a_runs_config_repeats_it(cli):
    cli.train(*QUICK, "--steps", 3000, "--seed", 7, "--hidden", 9)
    cli.train("--config", "runs/walls-1/config.toml")
    assert np.array_equal(weights("runs/walls-1"), weights("runs/walls-2"))


def test_evaluating_does_not_disturb_training(cli):
    cli.train("--opponent", "surfer", "self", "--steps", 5000, "--out", "a", "--eval-rounds", 0)
    cli.train("--opponent", "surfer", "self", "--steps", 5000, "--out", "b", "--eval-rounds", 3)
    assert np.array_equal(weights("a"), weights("b"))


def test_flags_beat_the_file_which_beats_the_preset(cli):
    Path("my.toml").write_text("hidden = 5\ngamma = 0.5")
    cli.train(
        *QUICK, "--steps", 10, "--gamma", 0.6, "--config", "my.toml", "--preset", "classic", "--out", "a"
    )
    config = Run.open("a").config()
    assert (config.gamma, config.hidden, config.rule) == (0.6, 5, PRESETS["classic"]["rule"])


def test_letter_case_does_not_matter(cli):
    flags = "--Rule Momentum --activation=Leaky-ReLU --PRESET Classic --opponent Sample.Walls --steps 1e2"
    cli("Train", "--no-pictures", *flags.split(), "--out", "Mine")
    config = Run.open("Mine").config()
    assert (config.rule, config.activation, config.steps) == ("momentum", "leaky_relu", 100)


def test_nothing_is_ever_overwritten(cli):
    cli.train(*QUICK, "--steps", 10, "--out", "run")
    Path("notes").mkdir()
    Path("notes/metrics.csv").write_text("mine")
    before = {file: file.read_bytes() for file in Path().rglob("*.*")}
    for out in ("run", "notes", "notes/metrics.csv", "."):
        assert "already in use" in cli.refuses("train", "--out", out)
    with pytest.raises(ValueError, match="belongs to a run"):
        Agent.load("run").save("run")
    assert {file: file.read_bytes() for file in Path().rglob("*.*")} == before


def test_init_takes_over_the_weights_and_their_shape(cli):
    cli.train(*QUICK, "--steps", 1000, "--hidden", 7, "--actions", "raw", "--out", "a")
    cli.train(*QUICK, "--steps", 10, "--init", "a", "--learning-rate", 0, "--seed", 1, "--out", "b")
    assert np.array_equal(weights("a"), weights("b"))
    assert "hidden = 7" in cli.refuses("train", "--init", "a", "--hidden", 8)
    assert "was made for" in cli.refuses("train", "--init", "a", "--actions", "tactical")
    shutil.rmtree("a")
    cli.train("--resume", "b", "--steps", 20)


@pytest.mark.parametrize("env", ["cartpole-v1", "FrozenLake-v1"])
def test_another_env_trains_resumes_and_is_evaluated(env, cli):
    cli.train("--env", env, "--steps", 2500, "--out", "a")
    cli.train("--resume", "a", "--steps", 3000)
    assert Run.open("a").metrics()["step"] == [0, 200, 500, 1000, 2000, 3000]
    assert "mean return" in cli("eval", "a", "--rounds", 3).out
    assert "not the plain battle" in cli.refuses("train", "--opponent", "a")
    assert "not the plain battle" in cli.refuses("eval", "a", "--opponent", "walls")


def test_a_python_opponent_is_found_again_from_another_folder(cli, monkeypatch):
    for folder in ("bots", "elsewhere"):
        Path(folder).mkdir()
    Path("bots/mine.py").write_text(BOT)
    Path("bots/aid.py").write_text("SPEED = 100")
    for out, steps in (("whole", 600), ("broken", 250)):
        cli.train("--opponent", "bots/mine.py:bot", "--eval-rounds", 0, "--steps", steps, "--out", out)
    monkeypatch.chdir("elsewhere")
    cli.train("--resume", "../broken", "--steps", 600)
    assert np.array_equal(weights("../whole"), weights("../broken"))


def test_an_opponent_that_fails_at_once_leaves_no_run(cli):
    Path("bad.py").write_text("def bot(sight):\n    return 1 / 0")
    assert "bad.py, line 2" in cli.refuses("train", "--opponent", "bad.py:bot", "--out", "a")
    assert not Path("a").exists()


def test_training_imports_nothing_that_draws(python):
    code = (
        "import sys; from tankq.experiments.cli import main\n"
        "assert main('train --no-pictures --opponent tracker --steps 100'.split()) == 0; print(*sys.modules)"
    )
    assert not {"pygame", "matplotlib"} & set(python(code, PYTHONIOENCODING="ascii").split())


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, file names are always Unicode")
def test_a_folder_whose_name_is_not_utf_8(cli, monkeypatch):
    name = os.fsdecode("élève".encode("latin-1"))
    monkeypatch.setattr(sys, "stdout", out := io.TextIOWrapper(io.BytesIO(), "utf-8"))
    monkeypatch.setattr(sys, "stderr", out)
    assert main(["train", "--no-pictures", "--steps", "10", "--eval-rounds", "0", "--out", name]) == 0
    assert "élève".encode("latin-1") in out.buffer.getvalue()
    assert main(["train", "--opponent", name]) == BAD_INPUT
    out.flush()
    assert out.buffer.getvalue().endswith(b"rename it.\n")
