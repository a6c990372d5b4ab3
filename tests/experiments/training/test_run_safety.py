"""Never a lost or wrong run."""

import dataclasses
import errno
import itertools
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Literal, get_args, get_origin

import numpy as np
import pytest

from tankq.agent import Agent
from tankq.agent.checkpoint import Checkpoint
from tankq.core import archive
from tankq.experiments.cli import INTERRUPTED
from tankq.experiments.runs.config import Config
from tankq.experiments.runs.folder import Run
from tankq.experiments.training import loop as training
from tankq.experiments.training import monitors
from tankq.experiments.training.loop import RESUMABLE_CHANGES, Training

QUICK = ("--actions", "tactical", "--opponent", "guesser", "--eval-rounds", 2)
posix_only = pytest.mark.skipif(os.name == "nt", reason="Windows cannot send these signals to a process")


def values_of(array):
    """Its bytes, without the padding between a record's fields."""
    return [values_of(array[name]) for name in array.dtype.names] if array.dtype.names else array.tobytes()


def contents(folder):
    """All that a run holds, but for timings."""
    run = Run.open(folder)
    arrays = {name: values_of(array) for name, array in Checkpoint.read(run.agent_file).arrays.items()}
    metrics = {name: repr(values) for name, values in run.metrics().items() if name != "seconds"}
    return {"config": run.config(), "baselines": run.baselines(), **arrays, **metrics}


def files(folder):
    return {file.name: file.read_bytes() for file in Path(folder).rglob("[!.]*.*")}


def saved_steps(folder):
    """The checkpoint's step, which the metrics must end on."""
    steps = Agent.load(folder).steps
    assert [0, *Run.open(folder).metrics()["step"]][-1] == steps
    return steps


def at_call(monkeypatch, owner, name, number, mishap):
    """Have something happen just before that call of a function."""
    calls, function = itertools.count(1), getattr(owner, name)

    def eventful(*arguments):
        if next(calls) == number:
            mishap()
        return function(*arguments)

    monkeypatch.setattr(owner, name, eventful)


def press_ctrl_c():
    signal.raise_signal(signal.SIGINT)


@pytest.mark.parametrize(
    "flags",
    [
        "--opponent self surfer guesser corners variants --self-every 7000 --decay-steps 40000",
        "--opponent self rivals --self-every 7000 --preset classic --algorithm sarsa --actions raw",
        "--opponent rivals --preset table",
        "--opponent rivals --hidden 8 --replay 3000 --target-every 700",
    ],
)
def test_stopping_and_extending_change_nothing(flags, cli):
    flags = (*flags.split(), "--eval-rounds", 1, "--report-every", 10_000, "--seed", 1)
    cli.train(*flags, "--steps", 25_500, "--out", "whole")
    cli.train(*flags, "--steps", 1, "--out", "pieces")
    for steps in (2000, 7000, 15_333, 25_500, 25_500):  # on a report, on a snapshot, mid-round, and finished
        cli.train("--resume", "pieces", "--steps", steps)
    assert contents("pieces") == contents("whole")


def test_self_is_the_agent_as_it_was(tmp_path):
    trained = Training(Config(opponent=("self",), steps=3000, self_every=1500, eval_rounds=0))
    trained.train(Run(tmp_path))
    same = [
        np.array_equal(past.q.network.layers.hidden_weights, trained.agent.q.network.layers.hidden_weights)
        for past in trained.task.past_selves
    ]
    assert same.count(True) == 1


def test_a_saved_opponent_stays_as_it_was_when_the_run_began(cli, monkeypatch):
    cli.train(*QUICK, "--steps", 3000, "--hidden", 8, "--out", "teacher")
    for out, steps in (("whole", 6000), ("pieces", 1500)):
        cli.train("--opponent", "teacher", "--eval-rounds", 1, "--steps", steps, "--out", out)
    cli.train("--resume", "teacher", "--steps", 6000)
    cli.train("--resume", "pieces", "--steps", 3500)
    shutil.rmtree("teacher")
    monkeypatch.chdir("pieces")
    cli.train("--resume", ".", "--steps", 6000)
    assert contents(".") == contents("../whole")


def other_value(field, value):
    """Flags that give a setting another valid value."""
    flag = field.name.replace("_", "-")
    if field.type is bool:
        return [f"--no-{flag}" if value else f"--{flag}"]
    if get_origin(field.type) is Literal:
        return [f"--{flag}", next(choice for choice in get_args(field.type) if choice != value)]
    if field.type == float | None:
        return [f"--{flag}", 7]
    if field.name == "field":
        return ["--field", "900x900"]
    if field.type in (int, float):
        return [f"--{flag}", value + 1 if field.type is int else value / 2 + 0.001]
    return [
        f"--{flag}",
        {"features": "distance", "env": "CartPole-v1", "env_kwargs": "a=1"}.get(field.name, "walls"),
    ]


def test_each_setting_given_with_resume_is_applied_or_refused(cli):
    cli.train("--opponent", "tracker", "--eval-rounds", 0, "--steps", 10, "--out", "run")
    for field in dataclasses.fields(Config):
        if field.name == "rounds":  # which replaces the steps
            continue
        before, value = files("run"), getattr(Run.open("run").config(), field.name)
        flags = other_value(field, value)
        if field.name in RESUMABLE_CHANGES:
            cli.train("--resume", "run", *flags)
            assert getattr(Run.open("run").config(), field.name) == flags[1] != value
        else:
            assert f"{field.name} cannot change" in cli.refuses("train", "--resume", "run", *flags)
            assert files("run") == before


def test_a_changed_schedule_takes_effect(cli):
    cli.train(*QUICK, "--steps", 500, "--averaging", 0, "--out", "run")
    before = Agent.load("run").q.network.layers.hidden_weights
    cli.train("--resume", "run", "--steps", 1000, "--learning-rate", 0, "--epsilon", 0)
    assert np.array_equal(Agent.load("run").q.network.layers.hidden_weights, before)
    assert Run.open("run").metrics()["epsilon"][-1] == 0


def test_other_ways_of_changing_a_resumed_run_are_refused_too(cli):
    cli.train(*QUICK, "--preset", "classic", "--steps", 100, "--out", "run")
    cli.train("--resume", "run", "--preset", "classic")
    Path("other.toml").write_text("seed = 5")
    assert "cannot change" in cli.refuses("train", "--resume", "run", "--preset", "default")
    assert "seed cannot change" in cli.refuses("train", "--resume", "run", "--config", "other.toml")
    assert "already made 100 steps" in cli.refuses("train", "--resume", "run", "--steps", 50)
    assert "leave out --out" in cli.refuses("train", "--resume", "run", "--out", "new")
    Path("run/config.toml").write_text(dataclasses.replace(Run.open("run").config(), gamma=0.1).to_toml())
    assert "gamma cannot change" in cli.refuses("train", "--resume", "run")


@pytest.mark.parametrize(
    ("owner", "name", "call"),
    [(Training, "advance", 3), (monitors.Probes, "measure", 3), (monitors.Probes, "measure", 6)],
    ids=["training", "evaluating", "last evaluation"],
)
def test_ctrl_c_saves_at_once_and_loses_nothing(owner, name, call, cli, monkeypatch):
    cli.train(*QUICK, "--steps", 4000, "--out", "whole")
    at_call(monkeypatch, owner, name, call, press_ctrl_c)
    outcome = cli.attempt("train", "--no-pictures", *QUICK, "--steps", 4000, "--out", "my run")
    assert outcome.code == INTERRUPTED and "tankq train --resume" in outcome.err
    assert 0 < saved_steps("my run") <= 4000
    assert np.isnan(Run.open("my run").metrics()["eval_return"][-1]) or name == "advance"
    cli.train("--resume", "my run")
    assert contents("my run") == contents("whole")
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@pytest.mark.parametrize("call", [2, 4], ids=["a report", "the last row"])
def test_ctrl_c_changes_nothing_when_the_evaluation_sizes_itself(call, cli, monkeypatch):
    flags = ("--opponent", "guesser", "--steps", 10_000)
    cli.train(*flags, "--out", "whole")
    at_call(monkeypatch, monitors.Probes, "measure", call, press_ctrl_c)
    assert cli.attempt("train", "--no-pictures", *flags, "--out", "run").code == INTERRUPTED
    cli.train("--resume", "run")
    assert contents("run") == contents("whole")


def test_a_full_disk_keeps_the_last_checkpoint(cli, monkeypatch):
    def no_space():
        raise OSError(errno.ENOSPC, "No space left on device")

    cli.train(*QUICK, "--steps", 2500, "--out", "run")
    before = files("run")
    for file_number in (1, 2):
        with monkeypatch.context() as disk:
            at_call(disk, os, "fsync", file_number, no_space)
            assert "No space left" in cli.refuses("train", "--resume", "run", "--steps", 2900)
        assert files("run") == before
        assert not list(Path("run").glob("*.draft"))


@pytest.mark.parametrize("renames", range(1, 8))
def test_dying_between_two_files_of_a_save_loses_nothing(renames, cli, monkeypatch):
    def die():
        raise SystemExit

    flags = (*QUICK, "--steps", 2500)
    cli.train(*flags, "--out", "whole")
    at_call(monkeypatch, archive, "_replace", renames, die)
    with pytest.raises(SystemExit):
        cli.train(*flags, "--out", "run")
    cli.train(*(("--resume", "run") if files("run") else (*flags, "--out", "run")))
    assert contents("run") == contents("whole")


def test_a_diverged_run_keeps_its_checkpoint_and_resumes_at_a_lower_rate(cli, monkeypatch):
    monkeypatch.setattr(training, "SAVE_SECONDS", 0)
    monkeypatch.setattr(training, "SAVE_PATIENCE", 0)
    flags = "--rule momentum --no-layer-norm --learning-rate 0.0005 --steps 1000 --out run"
    cli.train(*QUICK, *flags.split())
    complaint = cli.refuses("train", "--resume", "run", "--steps", 5000, "--learning-rate", 100)
    assert "lower learning_rate" in complaint and "--resume run --learning-rate" in complaint
    assert saved_steps("run") == 1000
    cli.train("--resume", "run", "--steps", 5000, "--learning-rate", 0.0005)
    assert saved_steps("run") == 5000


def rewritten(change):
    def damage(file):
        saved = Checkpoint.read(file)
        change(saved.arrays)
        file.write_bytes(saved.to_bytes())

    return damage


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.unlink(),
        lambda file: file.write_bytes(file.read_bytes()[:-100]),
        lambda file: np.savez(file, weights=np.zeros(3)),
        lambda file: file.write_bytes(archive.pack("agent", {}, {})),
        rewritten(lambda arrays: arrays.pop("hidden_weights")),
        rewritten(lambda arrays: arrays["hidden_weights"].fill(np.nan)),
        rewritten(lambda arrays: arrays.update(hidden_weights=arrays["hidden_weights"][:1])),
    ],
    ids=["missing", "truncated", "foreign", "empty", "incomplete", "not finite", "misshapen"],
)
def test_a_damaged_checkpoint_is_refused_by_name_and_left_alone(damage, cli):
    cli.train(*QUICK, "--steps", 10, "--out", "run")
    damage(Path("run/agent.npz"))
    before = files("run")
    for command in ("train --resume", "train --init", "train --opponent", "eval"):
        assert str(Path("run/agent.npz")) in cli.refuses(*command.split(), "run")
    assert files("run") == before


def test_resuming_writes_damaged_metrics_again(cli):
    cli.train(*QUICK, "--steps", 2500, "--out", "run")
    before = contents("run")
    Path("run/metrics.csv").write_bytes(b"\xff\xfe")
    assert contents("run") == before
    cli.train("--resume", "run")
    assert Path("run/metrics.csv").read_text().startswith("step,episodes,win_rate,")


def test_training_goes_on_while_a_spreadsheet_holds_the_metrics(cli, monkeypatch):
    def as_on_windows(draft, target):
        if target.name == "metrics.csv":
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(draft, target)

    cli.train(*QUICK, "--steps", 100, "--out", "run")
    replace = Path.replace
    monkeypatch.setattr(Path, "replace", as_on_windows)
    assert "Could not update" in cli.train("--resume", "run", "--steps", 600).out
    assert saved_steps("run") == 600


@posix_only
@pytest.mark.parametrize("reason", ["ENOSYS", "ENOLCK", "EOPNOTSUPP"])
def test_training_goes_on_where_files_cannot_be_locked(reason, cli, monkeypatch):
    def refuse(*_):
        raise OSError(getattr(errno, reason), reason)

    monkeypatch.setattr("fcntl.flock", refuse)
    cli.train(*QUICK, "--steps", 100, "--out", "run")
    cli.train("--resume", "run", "--steps", 200)
    assert saved_steps("run") == 200


def test_slow_saves_are_spaced_out_and_counted_in_the_time(tmp_path, monkeypatch):
    now, saves = [0.0], []

    def taking(seconds, function):
        def slow(*arguments, **options):
            now[0] += seconds
            return function(*arguments, **options)

        return slow

    monkeypatch.setattr(training.time, "perf_counter", lambda: now[0])
    monkeypatch.setattr(Agent, "learn", taking(1, Agent.learn))
    monkeypatch.setattr(
        Agent, "checkpoint", taking(5, lambda agent, own=Agent.checkpoint: saves.append(1) or own(agent))
    )
    with Training(Config(opponent=("walls",), steps=400, eval_rounds=0)) as slow:
        slow.prepare(Run(tmp_path))
        while not slow.finished:
            slow.advance(Run(tmp_path), 1)
    assert len(saves) > 2 and 5 * len(saves) <= 0.1 * now[0]
    assert slow.seconds == pytest.approx(now[0], abs=6)  # all but compiling and the first save


@pytest.fixture
def start(cli):
    """Starts an endless run in another process, after some code of the test's, and waits for a file."""
    processes = []

    def start(awaited, preamble=""):
        imports = "from tankq.experiments import cli\nfrom tankq.experiments.training import loop as training"
        code = f"import sys\n{imports}\n{preamble}\nsys.exit(cli.main())"
        flags = map(str, ("train", *QUICK, "--steps", 10**10, "--out", "run"))
        processes.append(subprocess.Popen([sys.executable, "-c", code, *flags], stderr=subprocess.DEVNULL))
        while not Path(awaited).exists():
            assert processes[-1].poll() is None
            time.sleep(0.01)
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()


def test_a_running_run_is_locked_and_survives_kill_9(start, cli):
    process = start("run/baselines.json", "training.SAVE_SECONDS = training.SAVE_PATIENCE = 0")
    assert "Another process is training" in cli.refuses("train", "--resume", "run")
    while Agent.load("run").steps < 10_000:  # every load, even in the middle of a save, finds a whole file
        assert process.poll() is None
    process.kill()
    process.wait()
    steps = Agent.load("run").steps + 1000
    cli.train("--resume", "run", "--steps", steps)
    cli.train(*QUICK, "--steps", steps, "--out", "whole")
    assert contents("run") == contents("whole")


@posix_only
def test_a_polite_kill_saves(start):
    process = start("run/baselines.json", "training.SAVE_SECONDS = 1e9")
    time.sleep(0.2)
    before = Path("run/agent.npz").stat().st_mtime_ns
    process.terminate()
    assert process.wait(60) == INTERRUPTED
    assert Path("run/agent.npz").stat().st_mtime_ns > before
    saved_steps("run")


@posix_only
def test_ctrl_c_while_compiling_ends_at_once_and_leaves_nothing(start):
    deaf_compiler = (
        "import itertools\n"
        "training.Agent.learn = lambda *_: (open('compiling', 'w').close(), sum(itertools.repeat(0)))"
    )
    process = start("compiling", deaf_compiler)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == -signal.SIGINT
    assert not Path("run").exists()
