"""`train --watch`: the trainer's side against a scripted window, the window's against a scripted trainer."""

import os
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from tankq.agent import Agent
from tankq.env.players import built_in
from tankq.env.view import window
from tankq.experiments.recording import live
from tankq.experiments.recording.channel import Channel, Progress, Request
from tankq.experiments.recording.decisions import terms_of
from tankq.experiments.recording.live_curve import live_curve
from tankq.experiments.recording.live_window import LivePlayback
from tankq.experiments.recording.scenes import battle_scenes
from tankq.experiments.runs.defaults import configure
from tankq.experiments.runs.folder import Run
from tankq.experiments.training.loop import Training

SHORT = {"opponent": "rammer", "design": "simple", "steps": 1500, "eval_rounds": 1}
FLAGS = [word for name, value in SHORT.items() for word in (f"--{name}", value)]
pygame = window.pygame


class Scripted:
    """A channel that receives these messages, where None is a silence, and is then closed."""

    def __init__(self, script):
        self.script, self.sent, self.closed = list(script), [], False
        self.send = self.sent.append

    def receive(self, seconds=0):
        self.closed = not self.script
        return self.script.pop(0) if self.script else None


def outcome(folder):
    rows = [row | {"seconds": 0} for row in Run(Path(folder)).rows()]
    return rows, {name: array.tobytes() for name, array in Agent.load(folder).checkpoint().arrays.items()}


@pytest.mark.parametrize("settings", [SHORT, {"env": "CartPole-v1", "steps": 1500, "eval_rounds": 1}])
def test_pausing_and_stepping_change_nothing(settings, cli):
    step, pause, resume = Request.STEP, Request.PAUSE, Request.RESUME
    channel = Scripted([Request.PROGRESS, None, step, step, resume, None, pause, None, step, resume, None])
    for name, window_channel in (("plain", Scripted([])), ("watched", channel)):
        with Training(configure(settings)) as training, (run := Run(Path(name))).locked():
            server = live.WindowServer(training, run, window_channel, stopping=lambda: False)
            training.train(run, lambda server=server: server.answer() or True)
    assert [progress.policy.experience for progress in channel.sent] == [0, 1, 2, 103]
    assert [bool(progress.update) for progress in channel.sent] == [False, True, True, True]
    assert outcome("watched") == outcome("plain")


def test_a_real_window_changes_nothing_and_ends_with_the_run(cli, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    heard, receive = [], Channel.receive
    monkeypatch.setattr(Channel, "receive", lambda *how: heard.append(receive(*how)) or heard[-1])
    cli.train(*FLAGS, "--out", "watched", "--watch")
    cli.train(*FLAGS, "--out", "plain")
    assert Request.RESUME in heard
    assert outcome("watched") == outcome("plain")


def test_with_no_display_nothing_is_written(cli, monkeypatch):
    pygame.display.quit()
    monkeypatch.setenv("SDL_VIDEODRIVER", "no-such-driver")
    assert "no display" in cli.refuses("train", "--watch")
    assert not list(Path().iterdir())


def test_a_channel_notices_that_the_other_side_has_gone():
    reading, writing = (os.fdopen(end, mode) for end, mode in zip(os.pipe(), ("rb", "wb"), strict=True))
    channel = Channel(reading, writing)
    channel.send(Request.STEP)
    writing.close()
    assert (channel.receive(5), channel.closed) == (Request.STEP, False)
    assert (channel.receive(5), channel.closed) == (None, True)


def test_the_window_takes_new_weights_and_its_keys_drive_the_trainer(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    agent = Agent(gymnasium.make("tankq.env:TankBattle-v0", design="simple"))
    policy = agent.frozen()
    channel = Scripted([None, Progress(agent.learn(50), live_curve([], {}, 50, 100), b""), *[None] * 5])
    playback, keys = LivePlayback(policy, channel, paused=False), iter([[], [], [pygame.K_s], [pygame.K_p]])
    playback.window.show = lambda _: next(keys, [])
    playback.play_all(battle_scenes([policy], built_in("rammer"), None, 0), print)
    orders = [request for request in channel.sent if request is not Request.PROGRESS]
    assert orders == [Request.RESUME, Request.PAUSE, Request.STEP, Request.RESUME]
    assert all(np.array_equal(policy.weights[name], array) for name, array in agent.weights.items())


@pytest.mark.parametrize("algorithm", ["q-learning", "sarsa"])
def test_the_update_on_show_adds_up(algorithm):
    settings = {"q_function": "table", "algorithm": algorithm, "reward_scale": 0.5, "gamma": 0.8}
    agent = Agent(gymnasium.make("CliffWalking-v1"), **settings).learn(300)
    for _ in range(20):
        rate, table = agent.learning_rate, agent.learner.q.table.values.copy()
        with agent.recording() as updates:
            agent.learn(1)
        reward, ahead, target, before, error, after = (term.value for term in terms_of(agent, *updates))
        assert reward in (-0.5, -50)
        assert np.isclose(0.8 * table[updates[0].next_observation.argmax()], ahead, atol=1e-4).any()
        assert (target, error, after) == pytest.approx(
            (reward + ahead, target - before, before + rate * error), abs=1e-3
        )


def first_terms(**settings):
    agent = Agent(gymnasium.make("CartPole-v1"), **settings)
    with agent.recording() as updates:
        agent.learn(3)
    return [terms_of(agent, update) for update in updates]


def test_the_first_updates_add_up_although_the_scales_still_change():
    for _, _, target, before, error, _ in first_terms(normalise=True):
        assert error.value == pytest.approx(target.value - before.value, abs=1e-4)
        assert "scales" in before.meaning


def test_a_target_beyond_bounded_outputs_is_said_to_be_cut():
    for _, _, _, before, error, _ in first_terms(preset="classic", normalise=False, reward_scale=5):
        assert error.value == pytest.approx(1 - before.value, abs=1e-4)
        assert (before.meaning, "cut" in error.meaning) == ("its value before the update", True)


def test_the_curve_is_of_greedy_play_if_that_was_measured():
    rows = [{"step": 0, "eval_score_share": 0.25}, {"step": 1000, "eval_score_share": 0.75, "return": 3}]
    curve = live_curve(rows, {"random_score_share": 0.3, "random_return": -2}, 1000, 1000)
    assert (curve.points, curve.levels, curve.reading) == (
        [(0, 0.25), (1, 0.75)],
        [(0.3, "random actions")],
        "75%",
    )
    assert live_curve([{"step": 1000, "return": 3}], {"random_return": -2}, 1000, 1000).points == [(1, 1)]
