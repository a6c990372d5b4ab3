"""What a window or a recording shows: one round or episode, played tick by tick."""

from abc import ABC, abstractmethod
from collections import deque

import pygame

from tankq.env.view.chart import Chart
from tankq.env.view.colours import YELLOW
from tankq.env.view.drawing import draw_text, format_number, new_canvas

SIZE = 1280, 680
PANEL_WIDTH, HEADER_HEIGHT = 480, 80
HALF_SIZE = 636, 557  # of a scene that is shown beside another
CAPTION_HEIGHT = 53  # above such a pair
TICKS_PER_SECOND = 60


class Scene(ABC):
    """Once it is `decided`, a scene stays on show for a moment, and then it is `over`."""

    rate: float = TICKS_PER_SECOND  # at normal speed
    decided = False
    chart: Chart | None = None  # for the bottom of the panel, in place of the scene's own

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


class PlayerScene(Scene):
    """One player's canvas: a `header` above the `view` of the game, and a `panel` unless it is a `half`."""

    def __init__(self, player: object, half: bool) -> None:
        self.player = player
        self.canvas = canvas = new_canvas(HALF_SIZE if half else SIZE)
        width, height = HALF_SIZE if half else (SIZE[0] - PANEL_WIDTH, SIZE[1])
        self.header = canvas.subsurface(0, 0, width, HEADER_HEIGHT)
        self.view = canvas.subsurface(0, HEADER_HEIGHT, width, height - HEADER_HEIGHT)
        self.panel = None if half else canvas.subsurface(width, 0, PANEL_WIDTH, height)


class SideBySide(Scene):
    """Two players in the same round."""

    def __init__(self, left: PlayerScene, right: PlayerScene) -> None:
        self.halves, self.rate = (left, right), left.rate
        self.canvas = new_canvas((SIZE[0], HALF_SIZE[1] + CAPTION_HEIGHT))
        for half, x in zip(self.halves, (SIZE[0] // 4, 3 * SIZE[0] // 4), strict=True):
            caption = training_note(half.player).capitalize()
            draw_text(self.canvas, caption, 30, YELLOW, bold=True, center=(x, CAPTION_HEIGHT // 2 + 2))

    @property
    def over(self) -> bool:
        return all(half.over for half in self.halves)

    @property
    def summary(self) -> str:
        return "\n".join(half.summary for half in self.halves)

    def tick(self) -> None:
        for half in self.halves:
            half.tick()
        self.decided = all(half.decided for half in self.halves)

    def draw(self, overlay: bool = False, other_seat: bool = False) -> pygame.Surface:
        for half, left in zip(self.halves, (0, SIZE[0] - HALF_SIZE[0]), strict=True):
            self.canvas.blit(half.draw(overlay, other_seat), (left, CAPTION_HEIGHT))
        return self.canvas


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
        reading = format_number(self._values[-1], span)
        return Chart("Best Q: the return it expects", reading, points, [(-low / span, "")])


def training_note(player: object) -> str:
    """How long a player has trained, if it is an agent."""
    steps = getattr(player, "experience", None)
    if steps is None:
        return ""
    return f"after {steps:,} steps" if steps else "untrained"
