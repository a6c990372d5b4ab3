import os
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from PIL import Image

from tankq.agent import Agent
from tankq.env.view import window
from tankq.env.view.playback import Playback
from tankq.experiments.cli import main
from tankq.experiments.evaluation.battles import play
from tankq.experiments.players import find_player
from tankq.experiments.runs.config import Config


@pytest.fixture(autouse=True)
def unseen(monkeypatch, tmp_path):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def skipping(monkeypatch):
    """A viewer who presses N as soon as a round is on show."""
    show = window.Window.show
    monkeypatch.setattr(window.Window, "show", lambda *frame: [*show(*frame), window.pygame.K_n])


@pytest.fixture
def run(tmp_path):
    """A run folder, and the agent that is training in it."""
    (folder := tmp_path / "run").mkdir()
    (folder / "config.toml").write_text(Config(opponent=("rammer", "tracker")).to_toml(), encoding="utf-8")
    agent = Agent(gymnasium.make("tankq.env:TankBattle-v0"))
    agent.save(folder)
    return agent


def test_bare_watch_shows_the_rounds_that_eval_plays(skipping, capsys):
    assert main(["watch", "--rounds", "2", "--seed", "5"]) == 0
    results = play(find_player("champion"), find_player("surfer"), 2, 5)
    for line, result in zip(capsys.readouterr().out.splitlines(), results, strict=True):
        assert "champion against surfer" in line
        assert f"after {result['ticks']:,} ticks" in line
    assert not window.pygame.display.get_init()


def test_a_run_meets_its_own_opponents_in_turn(run, skipping, capsys):
    assert main(["watch", "run", "--rounds", "3"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [line.split("against ")[1].split(":")[0] for line in lines] == ["rammer", "tracker", "rammer"]


@pytest.mark.parametrize(("flags", "steps"), [(["--follow"], [0, 10, 20]), ([], [0, 0, 0])])
def test_follow_takes_the_newest_checkpoint_each_round(run, monkeypatch, flags, steps):
    seen = []

    def train_meanwhile(_, scene):
        player, observation = scene.match.players[0], scene.match.observe()
        seen.append((player.experience, (player.q_values(observation) == run.q_values(observation)).all()))
        run.learn(10).save("run")

    monkeypatch.setattr(Playback, "play", train_meanwhile)
    assert main(["watch", "run", "--rounds", "3", *flags]) == 0
    assert seen == [(step, step == newest) for step, newest in zip(steps, (0, 10, 20), strict=True)]


@pytest.mark.parametrize("seats", [("Human", "rammer"), ("rammer", "human")])
def test_a_human_can_take_either_seat(skipping, capsys, seats):
    assert main(["watch", seats[0], "--opponent", seats[1], "--rounds", "1"]) == 0
    assert f"{seats[0].lower()} against {seats[1]}: rammer wins" in capsys.readouterr().out


def test_closing_the_window_ends_an_endless_show(monkeypatch, capsys):
    monkeypatch.setattr(window.pygame.event, "get", lambda: [window.pygame.event.Event(window.pygame.QUIT)])
    assert main(["watch", "random"]) == 0
    assert capsys.readouterr().out == ""


def test_record_needs_no_display_and_says_when_it_replaces_a_file(monkeypatch, capsys, tmp_path):
    monkeypatch.setenv("SDL_VIDEODRIVER", "no-such-driver")
    (tmp_path / "a.gif").touch()
    assert main(["watch", "rammer", "--opponent", "sittingduck", "--record", "a.gif", "--overlay"]) == 0
    round_line, file_line = capsys.readouterr().out.splitlines()
    assert "rammer wins" in round_line
    assert file_line.startswith("Replaced a.gif")
    assert (tmp_path / "a.gif").read_bytes().startswith(b"GIF89a")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can be without a display")
def test_no_display_gives_one_line_and_nothing_else():
    hidden = (
        "DISPLAY",
        "WAYLAND_DISPLAY",
        "XDG_RUNTIME_DIR",
        "SDL_VIDEODRIVER",
        "PYGAME_HIDE_SUPPORT_PROMPT",
    )
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    command = [sys.executable, "-m", "tankq.experiments", "watch", "random"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout) == (2, "")
    (line,) = done.stderr.splitlines()
    assert "--record" in line


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--rounds 0", "--rounds is 0"),
        ("--seed -1", "--seed is -1"),
        ("--opponent surfr", "did you mean 'surfer'"),
        ("rivals", "is a group"),
        ("runs/none", "no run at"),
        ("random --follow", "needs a run folder"),
        ("human --opponent human", "only one human"),
        ("human --record a.gif", "needs the window"),
        ("--record a.avi", ".gif or .mp4"),
        ("--record none/a.gif", "no folder none"),
        ("--record a.gif --rounds 5000", "--rounds is 5000"),
        ("pole.npz --opponent surfer", "made for CartPole-v1"),
        ("pole.npz random", "beside another run"),
        ("random surfer rammer", "Only two"),
        ("human random", "only one human"),
        ("surfer --design raw", "has its own"),
        ("--opponent pole.npz --record a.gif", "made for CartPole-v1"),
    ],
)
def test_bad_input_gives_one_line(arguments, cause, capsys, tmp_path):
    Agent(gymnasium.make("CartPole-v1")).save("pole.npz")
    assert main(["watch", *arguments.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert [file.name for file in tmp_path.iterdir()] == ["pole.npz"]


def test_before_and_after_play_the_same_rounds_as_each_would_alone(cli, skipping):
    flags = "--design simple --opponent rammer --steps 1000 --eval-rounds 0 --field 400 1200 --out a"
    cli.train(*flags.split())
    alone = [cli("watch", name, "--rounds", 1).out for name in ("a@0", "a")]
    assert cli("watch", "a@0", "a", "--rounds", 1).out == "".join(alone)
    assert cli("watch", "a", "--rounds", 1, "--field", 800, 600).out != alone[1]


@pytest.mark.parametrize("players", [["a"], ["a@0", "a"]])
def test_another_env_is_drawn_by_itself(players, cli):
    cli.train("--env", "CartPole-v1", "--steps", 10, "--eval-rounds", 0, "--out", "a")
    assert "Episode 1, a: return" in cli("watch", *players, "--record", "a.gif", "--overlay").out
    with Image.open("a.gif") as gif:
        pixels = np.asarray(gif.convert("RGB")).astype(int)
    pole = 202, 152, 101
    assert (abs(pixels - pole) < 8).all(axis=2).sum() > 500 * len(players)
