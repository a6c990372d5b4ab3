import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from tankq.experiments.cli import COMMANDS
from tankq.experiments.cli.flags import parse, typed_flags

HEAVY = {"numba", "pygame", "matplotlib", "gymnasium"}


def test_help_lists_the_commands(cli):
    assert all(command in cli().out for command in COMMANDS)


def test_a_file_that_a_robot_leaves_open_is_written_at_exit(python, tmp_path):
    robot, log = tmp_path / "bot.py", tmp_path / "bot.log"
    robot.write_text(
        f"log = open({str(log)!r}, 'w')\ndef bot(sight): log.write('' if sight.time else 'round')"
    )
    arguments = ["eval", f"{robot}:bot", "--opponent", "walls", "--rounds", "1"]
    python(f"from tankq.experiments import cli; cli.main({arguments})")
    assert log.read_text().startswith("round")


def test_help_and_configs_need_nothing_heavy_and_no_unicode_console(python):
    code = (
        "import contextlib, sys\n"
        "from tankq.experiments import cli; from tankq.experiments.runs import config\n"
        "config.Config().to_toml()\n"
        "for command in cli.COMMANDS:\n"
        "    with contextlib.suppress(SystemExit):\n"
        "        cli.main([command, '--help'])\n"
        "print(*sys.modules)"
    )
    *text, modules = python(code, PYTHONIOENCODING="cp1252").splitlines()
    assert sum("usage:" in line for line in text) == len(COMMANDS)
    assert not HEAVY & set(modules.split())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("trian", "did you mean 'train'"),
        ("train --stpes 5", "--stpes"),
        ("train --steps many", "many"),
        ("train --steps 1,5", "1,5"),
        ("train --steps 0", "steps is 0"),
        ("train --gamma nan", "gamma is nan"),
        ("train --hidden 99999999", "hidden is 99999999"),
        ("train --rule adam", "adam"),
        ("train --preset clasic", "did you mean 'classic'"),
        ("train --opponent traker", "did you mean 'tracker'"),
        ("train --opponent walls --opponent fire", "given twice"),
        ("train --opponent runs/none", "no run at runs/none"),
        ("train --opponent bot.py", "bot.py:MyBot"),
        ("train --opponent bot.py:Bot", "no file bot.py"),
        ("train --config none.toml", "no file none.toml"),
        ("train --robots none", "none is not a folder"),
        ("train --design simpel", "did you mean 'simple'"),
        ("train --design simple --actions raw", "its own actions"),
        ("train --field 10x10", "width is 10"),
        ("train --env-kwargs design=x.py", "only max_ticks"),
        ("train --env CartPole-v1 --env-kwargs foo", "KEY=VALUE"),
        ("train --env CartPole-v1 --env-kwargs foo=1", "foo"),
        ("eval champion --design simple", "has its own"),
        ("trust", "nothing to trust"),
        ("train --init none", "no saved agent at none"),
        ("train --resume none", "not a run folder"),
        ("train --env Nope-v0", "Cannot make the env Nope-v0"),
        ("train --env nope:Nope-v0", "Cannot make the env nope:Nope-v0"),
        ("train --env Pendulum-v1", "continuous actions"),
        ("train --env CartPole-v1 --opponent walls", "opponent is for the tank battle"),
        ("train --env CartPole-v1 --preset table", "CartPole-v1"),
        ("train --q-function table --levels 500", "fewer features"),
        ("eval", "(required)"),
        ("eval rivals", "is a group"),
        ("eval random --rounds 0", "--rounds is 0"),
        ("eval random --rounds many", "--rounds takes a whole number, but was given 'many'."),
        ("eval random --field 800", "--field takes two whole numbers, but was given '800'."),
        ("train --gamma high", "--gamma takes a number, but was given 'high'."),
        ("plot run --map", "--map takes two names, but was given nothing."),
        ("eval random --seed -1", "--seed is -1"),
        ("eval random --opponent walls traker", "did you mean 'tracker'"),
        ("eval fixed:x", "no action 'x'"),
        ("eval random --robots here", "not a folder"),
        ("eval .", "no saved agent"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(arguments, message, cli, tmp_path):
    assert message in cli.refuses(*arguments.split())
    assert not any(tmp_path.iterdir())


@dataclass(frozen=True)
class Flags:
    opponent: tuple[str, ...] = ()
    out: Path | None = None
    layer_norm: bool = True
    steps: int = 0


@pytest.mark.parametrize(
    "typed", ["--opponent a b c", "--opponent a,b,c", "--Opponent=a,b c", "--opponent a, b, c"]
)
def test_names_may_have_commas_between_them(typed):
    assert parse(Flags, "try", typed.split()).opponent == ("a", "b", "c")


def test_a_folder_may_have_a_comma_in_its_name(cli):
    Path("gamma=1,hidden=8").mkdir()
    names = ("gamma=1,hidden=8", "gamma=1,hidden=8@10,000", "run@1,000")
    assert parse(Flags, "try", ["--opponent", *names]).opponent == names


@pytest.mark.parametrize("typed", ["1100000", "1,100,000", "1_100_000", "1.1e6", "1100k", "1.1M"])
def test_a_count_is_written_in_any_usual_way(typed):
    assert parse(Flags, "try", ["--steps", typed]).steps == 1_100_000


def test_slips_of_a_new_user_are_pointed_out(cli):
    assert (
        "no effect" in cli.train("--momentum", 0.5, "--steps", 1, "--eval-rounds", 0, "--out", "runs/a").err
    )
    assert f"did you mean {Path('runs/a')}?" in cli.refuses("eval", "a")


def test_a_tilde_that_the_shell_left_is_the_home_folder():
    assert parse(Flags, "try", ["--out=~/x.png"]).out == Path.home() / "x.png"


def test_only_typed_flags_count_as_given():
    assert typed_flags(["--no-layer-norm", "--OUT=x", "--opponent", "a"]) == {"layer_norm", "out", "opponent"}


def test_xor_hears_a_flag_in_any_letter_case(cli):
    assert "momentum 0.5" in cli("xor", "--Momentum", 0.5, "--trials", 2).out


def test_a_reader_that_leaves_early_causes_no_complaint():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "tankq.experiments", "train", "--help"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.stderr == b"" or os.name == "nt"
