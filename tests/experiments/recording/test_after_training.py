from pathlib import Path

from tankq.env.players import mix
from tankq.experiments.recording import after_training

QUICK = "--design", "simple", "--opponent", "rammer", "--eval-rounds", 0


def test_the_recorded_opponent_is_the_one_most_improved_against_or_else_the_strongest():
    opponents = mix(["samples", "rivals"])[0]
    metrics = {"step": [0, 1, 2, 3], "eval_score_share/rammer": [0.1, 0.8, 0.8, 0.8]}
    metrics["eval_score_share/circler"] = [0.8, 0.9, 0.9, 0.9]
    assert after_training.most_improved_against(opponents, metrics).name == "rammer"
    assert after_training.most_improved_against(opponents, {}).name == "surfer"


def test_the_recording_is_of_before_and_after(cli, monkeypatch):
    shown = []
    monkeypatch.setattr(after_training, "record", lambda scenes, *_, **__: shown.extend(next(scenes).halves))
    cli("train", *QUICK, "--steps", 50, "--out", "a")
    assert [half.player.experience for half in shown] == [0, 50]


def test_only_its_own_files_are_drawn_again(cli):
    cli("train", *QUICK, "--steps", 10, "--out", "a")
    Path("a/curves.png").write_text("mine")
    cli("train", "--resume", "a", "--steps", 20)
    assert Path("a/curves.png").read_text() == "mine"
    drawn = {file.name for file in Path("a").iterdir() if file.suffix in (".png", ".gif")}
    assert drawn == {"curves.png", "curves-2.png", "battle.gif"}
