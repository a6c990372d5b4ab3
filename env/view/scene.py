"""What a window or a recording shows: one round or episode, played tick by tick."""

from abc import ABC, abstractmethod
from collections import deque

import pygame

from tankq.env.view.chart import Chart
from tankq.env.view.pen import number

SIZE, PANEL_WIDTH = (1280, 680), 480
TICKS_PER_SECOND = 60


class Scene(ABC):
    rate: float = TICKS_PER_SECOND
    decided = False  # it stays on show for a moment after that, until it is `over`
    chart: Chart | None = None  # for the foot of the panel, in place of the scene's own

    @property
    @abstractmethod
    def over(self) -> bool: ...

    @property
    @abstractmethod
    def summary(self) -> str:
        """The result in words, once it is decided."""

    @abstractmethod
    def tick(self) -> None: ...

    def skip(self) -> None:
        """Play to the end unseen, so that the score and the later rounds stay the same."""
        while not self.over:
            self.tick()

    @abstractmethod
    def draw(self, overlay: bool = False, other_seat: bool = False) -> pygame.Surface: ...


class ValueTrace:
    """The best Q-value through time: how well the agent thinks that things are going."""

    def __init__(self, length: int) -> None:
        self._values: deque[float] = deque(maxlen=length)
        self._length = length

    def add(self, value: float) -> None:
        self._values.append(value)

    def chart(self) -> Chart | None:
        if not self._values:
            return None
        low, high = min(0, *self._values), max(0, *self._values)
        span = high - low or 1
        points = [(age / self._length, (value - low) / span) for age, value in enumerate(self._values)]
        reading = number(self._values[-1], span)
        return Chart("Best Q: the return it expects", reading, points, [(-low / span, "")])


def steps_note(player: object) -> str:
    """How long a player has trained, if it is an agent."""
    steps = getattr(player, "experience", None)
    return "" if steps is None else f"after {steps:,} steps" if steps else "untrained"
