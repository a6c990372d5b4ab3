"""A run from someone else executes nothing until its code is named or trusted."""

import shutil
import sys
from pathlib import Path

import gymnasium
import pytest

from tankq.agent.checkpoint import Checkpoint
from tankq.env.robot import designs

QUICK = ("--steps", 20, "--eval-rounds", 0)
MARK = "open('ran', 'w').close()\n"
BOT = f"{MARK}import aid\ndef bot(sight):\n    return None\n"
DESIGN = f"{MARK}import aid\nfrom tankq.env import Design\ndesign = Design(features=['distance'])\n"
ENV = f"{MARK}import aid, gymnasium\ngymnasium.register('Mine-v0', 'gymnasium.envs.toy_text:FrozenLakeEnv')\n"
KINDS = {
    "opponent": (BOT, "--opponent", "mine.py:bot"),
    "design": (DESIGN, "--opponent", "walls", "--design", "mine.py"),
    "env": (ENV, "--env", "mine:Mine-v0"),
}
USES = (
    "eval run --rounds 1",
    "eval run@0 --rounds 1",
    "train --no-pictures --resume run",
    "train --no-pictures --init run --steps 20 --eval-rounds 0",
    "train --no-pictures --config run/config.toml",
)


@pytest.fixture
def new_process(monkeypatch):
    """Forgets what has been imported, and goes to a folder."""

    def start(folder="."):
        monkeypatch.chdir(folder)
        monkeypatch.syspath_prepend(Path.cwd())
        monkeypatch.setattr(sys, "dont_write_bytecode", True)
        monkeypatch.setattr(designs, "_LOADED", {})
        sys.modules.pop("mine", None), sys.modules.pop("aid", None), gymnasium.registry.pop("Mine-v0", None)
        Path("ran").unlink(missing_ok=True)

    yield start
    start()


@pytest.fixture(params=KINDS)
def kind(request, cli, new_process):
    """A project folder, which is the current one, with a run that needs this kind of code."""
    source, *flags = KINDS[request.param]
    Path("project").mkdir()
    Path("project/mine.py").write_text(source)
    Path("project/aid.py").write_text("")
    new_process("project")
    cli.train(*QUICK, *flags, "--out", "run")
    new_process()
    return request.param


def test_a_received_run_executes_nothing_until_it_is_trusted(kind, cli, trust_record):
    trust_record()
    others = ["train --opponent run", "train --design run", "eval walls --opponent run/agent.npz"]
    for command in [*USES, *(others if kind == "design" else [])]:
        assert "tankq trust" in cli.refuses(*command.split()), command
    cli.refuses("watch", "run", "--record", "a.gif")
    assert MARK in cli("trust", "run", "--show").out
    assert "tankq trust" in cli.refuses(*USES[0].split())
    assert not Path("ran").exists()
    cli("trust", "run")
    cli(*USES[2].split())
    assert Path("ran").exists()


def test_ones_own_run_needs_no_step_even_when_moved(kind, cli, new_process):
    new_process("..")
    shutil.move("project", "moved")
    new_process("moved")
    for command in USES[2:]:
        cli(*command.split())


def test_naming_the_code_is_enough(kind, cli, trust_record):
    trust_record()
    cli.train("--resume", "run", *KINDS[kind][1:])


@pytest.mark.parametrize("kind", ["opponent", "env"], indirect=True)
def test_ones_own_code_may_be_edited_and_received_code_may_not(kind, cli, trust_record):
    Path("aid.py").write_text("EDITS = 1")
    cli.train("--resume", "run")
    trust_record()
    cli("trust", "run")
    Path("aid.py").write_text("EDITS = 2")
    assert "tankq trust" in cli.refuses("train", "--resume", "run")


@pytest.mark.parametrize("kind", ["opponent"], indirect=True)
def test_a_checkpoint_cannot_lead_a_named_opponent_to_another_file(kind, cli):
    Path("run/other.py").write_text("raise SystemError")
    saved = Checkpoint.read(Path("run/agent.npz"))
    saved.notes["origins"]["mine.py:bot"] = str(Path("run/other.py").absolute())
    Path("run/agent.npz").write_bytes(saved.to_bytes())
    cli.train("--resume", "run", "--steps", 30)


@pytest.mark.parametrize("kind", ["opponent"], indirect=True)
def test_other_opponents_need_no_trust(kind, cli, trust_record):
    trust_record()
    cli("eval", "run", "--opponent", "walls", "--rounds", 1)
    cli.train("--init", "run", "--opponent", "walls", *QUICK)
    assert not Path("ran").exists()


@pytest.mark.parametrize("kind", ["design"], indirect=True)
def test_a_harmless_copy_cannot_stand_for_the_design_that_would_run(kind, cli, trust_record):
    trust_record()
    Path("run/design/aid.py").write_text("# nothing to see")
    assert "is not the code" in cli.refuses("trust", "run")


@pytest.mark.parametrize(
    "setting",
    [
        'design = "run/evil.py"',
        'design = "~/run/evil.py"',
        'opponent = "run/evil.py:bot,fixed:1"',
        'opponent = "run/evil.py:bot.jar"',
        'env_kwargs = "opponent=run/evil.jar"',
    ],
)
def test_no_spelling_in_a_config_slips_through(setting, cli, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(Path.cwd()))
    Path("run").mkdir()
    Path("run/evil.py").write_text(MARK)
    Path("run/config.toml").write_text(setting)
    Path("run/metrics.csv").touch()
    assert "tankq trust" in cli.refuses("train", "--config", "run/config.toml")
    assert "tankq trust" in cli.refuses("train", "--resume", "run")
    assert not Path("ran").exists()
