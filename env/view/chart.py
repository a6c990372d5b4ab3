"""A small line chart that is quick enough to draw in every frame."""

from collections.abc import Sequence
from typing import NamedTuple

import pygame

from tankq.env.view.colours import DIM_TEXT, GREY, GRID, YELLOW
from tankq.env.view.drawing import Point, draw_text

LABEL_SIZE, TITLE_HEIGHT = 16, 32


class Chart(NamedTuple):
    """Every x and y runs from 0 to 1, from the bottom left corner."""

    title: str
    reading: str  # the latest value, shown beside the title
    points: Sequence[Point]
    levels: Sequence[tuple[float, str]] = ()  # horizontal lines, with their labels
    ticks: Sequence[tuple[float, str]] = ()  # labels along the x axis
    height: int = 140
    cursor: float | None = None  # the x that has been reached

    def draw(self, canvas: pygame.Surface, box: pygame.Rect) -> None:
        reading = draw_text(canvas, self.reading, 24, YELLOW, bold=True, midright=(box.right, box.top + 13))
        draw_text(
            canvas, self.title, 20, max_width=reading.left - box.left - 8, midleft=(box.left, box.top + 13)
        )
        frame = pygame.Rect(box.left, box.top + TITLE_HEIGHT, box.width, box.height - TITLE_HEIGHT)
        frame.height -= LABEL_SIZE + 6 if self.ticks else 0

        def place(x: float, y: float) -> Point:
            return frame.left + x * (frame.width - 1), frame.bottom - 3 - y * (frame.height - 6)

        if self.cursor is not None:
            canvas.fill(GRID, (frame.topleft, (self.cursor * frame.width, frame.height)))
        for x, label in self.ticks:
            canvas.fill(GREY, (place(x, 0)[0], frame.top, 1, frame.height))
            draw_text(canvas, label, LABEL_SIZE, DIM_TEXT, midtop=(place(x, 0)[0], frame.bottom + 3))
        pygame.draw.rect(canvas, GREY, frame, 1)
        for rank, (y, label) in enumerate(sorted(self.levels, reverse=True)):
            corner = frame.right - 6, round(place(0, y)[1])
            canvas.fill(GREY, (frame.left, corner[1], frame.width, 1))
            below = rank and corner[1] + LABEL_SIZE < frame.bottom  # so that close lines' labels keep apart
            draw_text(
                canvas, label, LABEL_SIZE, DIM_TEXT, midright=(corner[0], corner[1] + (10 if below else -10))
            )
        if points := [place(*point) for point in self.points]:
            pygame.draw.lines(canvas, YELLOW, False, [points[0], *points], 3)
            pygame.draw.circle(canvas, YELLOW, points[-1], 5)
