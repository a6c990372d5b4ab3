import json

import pytest

from tankq.experiments.cli import main
from tankq.experiments.evaluation.intervals import margin_of_mean

TRIALS = 50


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("encoding", "momentum", "mean", "spread"),
    [("binary", 0, 4037, 1097), ("binary", 0.9, 445, 157), ("bipolar", 0, 257, 46), ("bipolar", 0.9, 37, 11)],
)
def test_the_four_figures(encoding, momentum, mean, spread, capsys, tmp_path):
    assert main(f"xor --encoding {encoding} --momentum {momentum} --trials {TRIALS} --json".split()) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["trials"] == found["converged"] == TRIALS
    assert found["mean_epochs"] == pytest.approx(mean, abs=3 * spread / TRIALS**0.5)
    assert not any(tmp_path.iterdir())


def test_without_a_case_all_four_are_shown_and_drawn(capsys, tmp_path):
    assert main(["xor", "--trials", "1"]) == 0
    assert capsys.readouterr().out.count("momentum") == 4
    assert (tmp_path / "xor.png").read_bytes().startswith(b"\x89PNG")


def test_trials_that_give_up_have_no_mean(capsys):
    assert main(["xor", "--trials", "2", "--max-epochs", "5", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["converged"], found["mean_epochs"]) == (0, None)


@pytest.mark.parametrize("flags", ["--trials 0", "--momentum nan", "--momentum 1", "--out a.txt"])
def test_bad_input(flags, capsys):
    assert main(["xor", *flags.split()]) == 2
    assert capsys.readouterr().err.count("\n") == 1


@pytest.mark.parametrize(("count", "student_t"), [(2, 12.706), (10, 2.262), (30, 2.045)])
def test_the_margin_is_students(count, student_t):
    assert margin_of_mean([-1, 1] * (count // 2)) == pytest.approx(student_t / (count - 1) ** 0.5, rel=2e-3)
