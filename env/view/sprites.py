"""A tank's parts and the glows. Parts are drawn large, turned and then shrunk, which smooths their edges."""

import functools
import math

import numpy as np
import pygame

from tankq.env.view.colours import BLACK, GREY, SEATS, WHITE, Colour, blend

OVERSIZE = 3
HEADINGS = 120  # a part is drawn at the nearest of this many
TREAD_PITCH = 6  # pixels from one link of a tread to the next
TREAD_PHASES = 3

# A part is rounded boxes (left, top, width, height, corner radius, colour) about its pivot, facing up.
Box = tuple[float, float, float, float, float, Colour]


def _body(colour: Colour, phase: int) -> list[Box]:
    rubber, dark = blend(BLACK, GREY, 0.4), blend(BLACK, colour, 0.4)
    boxes: list[Box] = []
    for left in (-19, 10):
        first = -19 + phase * TREAD_PITCH // TREAD_PHASES
        boxes += [(left, -20, 9, 40, 3, rubber)]
        boxes += [(left + 1, top, 7, 2, 0, GREY) for top in range(first, 18, TREAD_PITCH)]
    return [
        *boxes,
        (-13, -18, 26, 36, 5, dark),
        (-12, -17, 24, 34, 4, blend(BLACK, colour, 0.75)),
        (-9, -17, 18, 3, 1, blend(colour, WHITE, 0.4)),
        (-8, 12, 16, 3, 1, dark),
    ]


def _gun(colour: Colour, _: int) -> list[Box]:
    dark, light = blend(BLACK, colour, 0.3), blend(GREY, WHITE, 0.7)
    return [
        (-3, -29, 6, 24, 1, dark),
        (-2, -28, 4, 23, 0, light),
        (-3, -30, 6, 5, 1, light),
        (-10, -10, 20, 21, 8, dark),
        (-9, -9, 18, 19, 7, colour),
    ]


def _radar(colour: Colour, _: int) -> list[Box]:
    dark = blend(BLACK, colour, 0.3)
    return [(-3, -3, 6, 6, 3, dark), (-8, -6, 16, 5, 2, dark), (-7, -5, 14, 3, 1, WHITE)]


PARTS = {"body": (_body, 28), "gun": (_gun, 31), "radar": (_radar, 11)}  # each with its radius


def part(name: str, seat: int, heading: float, zoom: float = 1.0, travelled: float = 0.0) -> pygame.Surface:
    """A part with its pivot in the middle. The body's treads roll as it travels."""
    phase = int(-travelled / TREAD_PITCH) % TREAD_PHASES
    return _turned(name, seat, phase, round(heading / math.tau * HEADINGS) % HEADINGS, zoom)


@functools.cache
def _turned(name: str, seat: int, phase: int, step: int, zoom: float) -> pygame.Surface:
    upright = _upright(name, seat, phase)
    turned = pygame.transform.rotate(upright, -360 * step / HEADINGS)
    middle = turned.subsurface(upright.get_rect(center=turned.get_rect().center).clip(turned.get_rect()))
    side = round(upright.get_width() * zoom / OVERSIZE)
    return pygame.transform.smoothscale(middle, (side, side))


@functools.cache
def _upright(name: str, seat: int, phase: int) -> pygame.Surface:
    boxes, reach = PARTS[name]
    image = pygame.Surface((2 * reach * OVERSIZE, 2 * reach * OVERSIZE), pygame.SRCALPHA)
    for left, top, width, height, radius, colour in boxes(SEATS[seat], phase):
        box = [OVERSIZE * length for length in (left + reach, top + reach, width, height)]
        pygame.draw.rect(image, colour, box, border_radius=int(OVERSIZE * radius))
    return image


@functools.cache
def disc(colour: Colour, diameter: int) -> pygame.Surface:
    image = pygame.Surface((OVERSIZE * diameter,) * 2, pygame.SRCALPHA)
    image.fill((*colour, 0))
    pygame.draw.ellipse(image, colour, image.get_rect())
    return pygame.transform.smoothscale(image, (diameter, diameter))


@functools.lru_cache(maxsize=512)
def glow(colour: Colour, radius: int, strength: int = 255) -> pygame.Surface:
    """A disc of light that fades towards its rim."""
    image = pygame.Surface((2 * radius, 2 * radius), pygame.SRCALPHA)
    image.fill(colour)
    across = np.linspace(-1, 1, 2 * radius)
    inward = np.clip(1.4 * (1 - np.hypot(across, across[:, None])), 0, 1)
    pygame.surfarray.pixels_alpha(image)[:] = strength * inward**2
    return image
