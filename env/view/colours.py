"""The colours of everything that is drawn."""

from itertools import pairwise

type Colour = tuple[int, int, int]

BLACK, GREY, WHITE = (0, 0, 0), (96, 108, 124), (252, 252, 252)
GREEN, YELLOW, RED = (96, 220, 140), (252, 208, 96), (252, 80, 112)
GROUND, GRID, TRACKS = (20, 28, 40), (28, 40, 56), (32, 40, 52)  # of the field
PANEL, EMPTY_BAR = (12, 16, 24), (32, 40, 56)
TEXT, DIM_TEXT = (244, 248, 252), (188, 200, 216)
SEATS = ((64, 180, 252), (252, 132, 72))  # blue for the first tank, orange for the second
BAR, CHOSEN_BAR, INPUT_BAR = (36, 84, 140), (132, 96, 12), (28, 108, 100)  # dark enough to write on


def blend(start: Colour, end: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(start, end, strict=True))
    return red, green, blue


def _ramp(stops: tuple[Colour, ...], steps: int) -> list[Colour]:
    between = (blend(a, b, step / steps) for a, b in pairwise(stops) for step in range(steps))
    return [*between, stops[-1]]


DANGER = _ramp((GREEN, YELLOW, RED), 4)


def palette() -> list[Colour]:
    """Under 256 colours that cover a frame: those above, and the blends that their edges and glows make."""
    colours = [PANEL, GROUND, GRID, TRACKS, EMPTY_BAR, TEXT, DIM_TEXT, *DANGER]
    colours += _ramp((BLACK, PANEL, GREY, DIM_TEXT, WHITE), 4)
    for bar in (BAR, CHOSEN_BAR, INPUT_BAR):
        colours += _ramp((bar, TEXT), 5)
    colours += _ramp((GROUND, YELLOW, WHITE), 8) + _ramp((GROUND, RED), 8) + _ramp((SEATS[1], YELLOW), 4)
    colours += _ramp((GROUND, blend(SEATS[1], YELLOW, 0.4)), 16) + _ramp((GROUND, SEATS[1]), 12)  # explosions
    for seat in SEATS:
        colours += _ramp((GROUND, blend(GROUND, seat, 0.24), seat, WHITE), 4) + _ramp((BLACK, seat), 4)
    return list(dict.fromkeys(colours))
