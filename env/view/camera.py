"""From the field, where y points up, to a canvas, where it points down."""

import pygame

from tankq.env.engine.state import Arena
from tankq.env.view.drawing import Point

SMALLEST_ZOOM = 0.45  # of tanks and bullets, which on a huge field would otherwise vanish


class Camera:
    """Fits the whole field into the `box` in the middle of a canvas.

    Distances are drawn at `scale`, and things at `zoom`.
    """

    def __init__(self, arena: Arena, canvas: pygame.Surface) -> None:
        width, height = float(arena.width), float(arena.height)
        self.scale = min(canvas.get_width() / width, canvas.get_height() / height)
        self.zoom = max(self.scale, SMALLEST_ZOOM)
        self.box = pygame.Rect(0, 0, round(width * self.scale), round(height * self.scale))
        self.box.center = canvas.get_rect().center

    def place(self, x: float, y: float) -> Point:
        return self.box.left + float(x) * self.scale, self.box.bottom - float(y) * self.scale
