"""The colours of everything that is drawn."""

from itertools import pairwise
from typing import TypeAlias

Colour: TypeAlias = tuple[int, int, int]

BLACK, WHITE = (0, 0, 0), (252, 252, 252)
GROUND, GRID, TRACKS = (20, 28, 40), (28, 40, 56), (32, 40, 52)
PANEL, WELL = (12, 16, 24), (32, 40, 56)
TEXT, FAINT = (244, 248, 252), (188, 200, 216)
STEEL, FIRE, THREAT, SAFE = (96, 108, 124), (252, 208, 96), (252, 80, 112), (96, 220, 140)
SEATS = ((64, 180, 252), (252, 132, 72))
BAR, CHOSEN_BAR, GAUGE = (36, 84, 140), (132, 96, 12), (28, 108, 100)  # dark enough to write on


def blend(start: Colour, end: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(start, end, strict=True))
    return red, green, blue


def _ramp(stops: tuple[Colour, ...], steps: int) -> list[Colour]:
    between = (blend(a, b, step / steps) for a, b in pairwise(stops) for step in range(steps))
    return [*between, stops[-1]]


DANGER = _ramp((SAFE, FIRE, THREAT), 4)


def palette() -> list[Colour]:
    """Under 256 colours that cover a frame: those above, and the blends that their edges and glows make."""
    colours = [PANEL, GROUND, GRID, TRACKS, WELL, TEXT, FAINT, *DANGER]
    colours += _ramp((BLACK, PANEL, STEEL, FAINT, WHITE), 4)
    for bar in (BAR, CHOSEN_BAR, GAUGE):
        colours += _ramp((bar, TEXT), 5)
    colours += _ramp((GROUND, FIRE, WHITE), 8) + _ramp((GROUND, THREAT), 8) + _ramp((SEATS[1], FIRE), 4)
    colours += _ramp((GROUND, blend(SEATS[1], FIRE, 0.4)), 16) + _ramp((GROUND, SEATS[1]), 12)  # explosions
    for seat in SEATS:
        colours += _ramp((GROUND, blend(GROUND, seat, 0.24), seat, WHITE), 4) + _ramp((BLACK, seat), 4)
    return list(dict.fromkeys(colours))
