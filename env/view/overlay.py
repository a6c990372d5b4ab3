"""What a seat has worked out for itself, drawn over the field."""

import math

import numpy as np
import pygame

from tankq.core.state import AnyRecord
from tankq.env.robot.senses.state import HISTORY
from tankq.env.view.colours import GROUND, SEATS, TEXT, THREAT, Colour, blend
from tankq.env.view.pen import FIELD_SIZE, Point, place_of, tint, towards, write

PROFILE_HEIGHT = 44  # pixels, for the greatest threat
SIGHT = 27  # half the side of the brackets round the enemy


def draw_senses(canvas: pygame.Surface, senses: AnyRecord, seat: int) -> None:
    now = int(senses["time"])
    for wave in _live(senses["outgoing"]):
        colour = blend(GROUND, SEATS[seat], 0.9 if wave["real"] else 0.2)
        pygame.draw.aalines(canvas, colour, False, _front(wave, now, [0.0] * 17))
    for wave in _live(senses["incoming"]):
        heights = PROFILE_HEIGHT * wave["threat"] / (wave["threat"] + 0.5)
        front, crest = _front(wave, now, [0.0] * len(heights)), _front(wave, now, heights.tolist())
        tint(canvas, THREAT, 110, front + crest[::-1])
        pygame.draw.aalines(canvas, THREAT, False, front)
    if senses["found"]:
        _draw_brackets(canvas, place_of(senses["enemy"][now % HISTORY]), SEATS[seat])
    left = 12
    for words, colour in (
        ("◠ enemy shots, inferred from its energy: taller is more dangerous", THREAT),
        ("◠ own waves: bright ones carry a bullet", SEATS[seat]),
    ):
        left = (
            write(canvas, words, 12, blend(colour, TEXT, 0.3), bottomleft=(left, FIELD_SIZE[1] - 8)).right
            + 24
        )


def _live(waves: AnyRecord) -> list[AnyRecord]:
    ring = waves["ring"]
    recent = (ring[number % len(ring)] for number in range(waves["oldest"], waves["launched"]))
    return [wave for wave in recent if wave["live"]]


def _front(wave: AnyRecord, now: int, setbacks: list[float]) -> list[Point]:
    """Points from guess factor −1 to 1, each set back from where the wave has got to."""
    origin, radius = place_of(wave), float((now - wave["time"]) * wave["speed"])
    headings = wave["bearing"] + wave["escape"] * np.linspace(-1, 1, len(setbacks))
    return [
        towards(origin, heading, max(radius - setback, 0.0))
        for heading, setback in zip(headings.tolist(), setbacks, strict=True)
    ]


def _draw_brackets(canvas: pygame.Surface, centre: Point, colour: Colour) -> None:
    for quarter in range(4):
        corner = towards(centre, (quarter + 0.5) * math.pi / 2, SIGHT * math.sqrt(2))
        arms = [towards(corner, (quarter + turn) * math.pi / 2, 9) for turn in (2, 3)]
        pygame.draw.lines(canvas, colour, False, [arms[0], corner, arms[1]], 2)
