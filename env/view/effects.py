"""Flashes, sparks and explosions, which outlast the tick that caused them."""

import math
from typing import NamedTuple

import pygame

from tankq.env.view.colours import GROUND, WHITE, YELLOW, Colour, blend
from tankq.env.view.drawing import Point, blit_centred, towards
from tankq.env.view.sprites import glow

GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))  # scatters sparks evenly, with no use of a random generator


class Burst(NamedTuple):
    """A glow that grows and fades over `ticks` from the tick `start`, and throws out sparks."""

    place: Point
    radius: float
    start: int
    ticks: int
    sparks: int = 0
    colour: Colour = YELLOW

    def draw(self, canvas: pygame.Surface, now: int) -> None:
        age = (now - self.start + 1) / (self.ticks + 1)
        if not 0 < age < 1:
            return
        reach, fade = self.radius * (1 - 0.7 * (1 - age) ** 3), 1 - age
        blit_centred(canvas, glow(self.colour, math.ceil(reach), 32 * int(8 * fade)), self.place)
        blit_centred(canvas, glow(WHITE, math.ceil(0.7 * reach * fade**2)), self.place)
        for spark in range(self.sparks):
            heading, flown = self.start + spark * GOLDEN_ANGLE, self.radius * age**0.5 * (1 + spark % 4 / 4)
            tail, tip = (towards(self.place, heading, flown * share) for share in (1 - 0.3 * fade, 1))
            pygame.draw.aaline(canvas, blend(GROUND, YELLOW, fade**0.5), tail, tip)
