"""The trainer's side of `train --watch`.

The window is a process of its own, so that drawing takes no time from training and cannot touch it. It sends
requests, which are answered between stretches of training.
"""

import contextlib
import os
import subprocess
import sys
from collections.abc import Callable, Iterator

import pygame

from tankq.env.gym_env import TankBattle
from tankq.env.view.drawing import new_canvas
from tankq.env.view.field import Field
from tankq.env.view.update import FIELD_IMAGE_SIZE, draw_update
from tankq.experiments.players import player_name
from tankq.experiments.recording.channel import Channel, Progress, Request
from tankq.experiments.recording.decisions import decision_of, terms_of
from tankq.experiments.recording.live_curve import live_curve
from tankq.experiments.runs.folder import Run
from tankq.experiments.training.loop import Training

ANSWER_SECONDS = 0.1  # the longest that a request waits
CLOSING_SECONDS = 5  # given to the window's process before it is killed


class WindowServer:
    """Answers a window's requests."""

    def __init__(self, training: Training, run: Run, channel: Channel, stopping: Callable[[], bool]) -> None:
        self.training, self.run, self.channel, self.stopping = training, run, channel, stopping
        self.paused = True  # until the window is open, or the first and steepest steps would go unseen

    def answer(self) -> None:
        """Returns when training is to go on: at once, unless it is paused."""
        while not (self.channel.closed or self.stopping()):
            request = self.channel.receive(ANSWER_SECONDS if self.paused else 0)
            if request in (Request.PAUSE, Request.RESUME):
                self.paused = request is Request.PAUSE
            elif request:
                update = self._step() if request is Request.STEP and not self.training.finished else b""
                self.channel.send(self._progress(update))
            elif not self.paused:
                return

    def _progress(self, update: bytes) -> Progress:
        training = self.training
        steps, last_step = training.agent.steps, training.config.steps
        if training.config.rounds:  # the last step is not known, so the axis grows by powers of ten
            last_step = 10 ** max(len(str(steps)), 4)
        curve = live_curve(training.rows, training.baselines or {}, steps, last_step)
        return Progress(training.agent.frozen(), curve, update)

    def _step(self) -> bytes:
        """Trains for one step, and returns the image of its update."""
        agent = self.training.agent
        with agent.recording() as updates:
            self.training.advance(self.run, 1)
        (update,) = updates
        image = None
        if agent.env and isinstance(battle := agent.env.unwrapped, TankBattle):
            image = new_canvas(FIELD_IMAGE_SIZE)
            Field(battle.match, image).draw()
        decision = decision_of(agent, update.observation, update.action, update.values_before)
        slide = draw_update(decision, update.explored, terms_of(agent, update), agent.steps, image)
        return pygame.image.tobytes(slide, "RGB")


@contextlib.contextmanager
def watching(
    training: Training, run: Run, paused: bool, stopping: Callable[[], bool]
) -> Iterator[Callable[[], None]]:
    """Opens a window on a run. Yields what to call between stretches of training."""
    training.prepare(run)
    command = [sys.executable, "-P", "-m", f"{__package__}.live_window"]
    # In a session of its own it does not hear Ctrl-C, which is for the trainer.
    process = subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        start_new_session=True,
    )
    assert process.stdin and process.stdout
    channel = Channel(process.stdout, process.stdin)
    channel.send((player_name(run.folder), paused))
    training.chunk_seconds = ANSWER_SECONDS
    try:
        yield WindowServer(training, run, channel, stopping).answer
    finally:
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            process.stdin.close()  # this tells it to close its window and any JVM
            process.wait(CLOSING_SECONDS)
        process.kill()
        process.wait()
