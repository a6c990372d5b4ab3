"""The window of `train --watch`: the newest weights play greedily while the trainer goes on."""

import contextlib
import os
import time

import pygame

from tankq.agent.policy import Policy
from tankq.core.console import messages
from tankq.core.errors import TankqError
from tankq.env.view.chart import Chart
from tankq.env.view.playback import HELP, Playback
from tankq.env.view.scene import SIZE, Scene
from tankq.experiments.recording.channel import Channel, Request
from tankq.experiments.recording.lineup import line_up

REFRESH_SECONDS = 0.25  # between requests for the newest weights
MAX_BYTES_A_SECOND = 20e6  # so that a huge table is asked for less often
KEYS = HELP | {"S": "one update", "Esc": "close"}


class LivePlayback(Playback):
    """Pausing pauses the training too, and a step is one of its updates."""

    def __init__(self, policy: Policy, channel: Channel, paused: bool) -> None:
        super().__init__()
        self.policy, self.channel, self.paused = policy, channel, paused
        self._curve: Chart | None = None
        self._update: pygame.Surface | None = None
        self._trainer_paused = True
        self._next_request = 0.0

    def draw(self, scene: Scene) -> pygame.Surface:
        self._listen()
        if self._curve:  # training starts only once the window has shown the agent as it begins
            self._tell_trainer()
        if time.monotonic() > self._next_request:
            self.channel.send(Request.PROGRESS)
            self._next_request = float("inf")  # until the answer comes
        scene.chart = self._curve
        return self._update or super().draw(scene)

    def step(self, scene: Scene) -> None:
        self._tell_trainer()
        self.channel.send(Request.STEP)

    def help_lines(self) -> list[tuple[dict[str, str], str]]:
        return [(KEYS, "paused" if self.paused else "training")]

    def _listen(self) -> None:
        while progress := self.channel.receive():
            self.policy.copy_weights_from(progress.policy)
            self._curve = progress.curve
            if progress.update:
                self._update = pygame.image.frombytes(progress.update, SIZE, "RGB")
            size = sum(array.nbytes for array in self.policy.weights.values())
            self._next_request = time.monotonic() + max(REFRESH_SECONDS, size / MAX_BYTES_A_SECOND)
        if not self.paused:
            self._update = None
        self.window.closed |= self.channel.closed

    def _tell_trainer(self) -> None:
        if self.paused != self._trainer_paused:
            self.channel.send(Request.PAUSE if self.paused else Request.RESUME)
            self._trainer_paused = self.paused


def main() -> None:
    # The channel takes the standard streams for itself, so that what a robot prints cannot get into it.
    channel = Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)
    if not (first_message := channel.receive(None)):
        return
    name, paused = first_message
    try:
        lineup = line_up([name])
        lineup.players[0] = lineup.players[0].frozen()
        with contextlib.closing(lineup.scenes(None, 0)) as scenes:
            LivePlayback(lineup.players[0], channel, paused).play_all(scenes, lambda _: None)
    except TankqError as error:
        messages.print(f"The window has closed, and training goes on. {error}")


if __name__ == "__main__":
    main()
