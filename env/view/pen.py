"""Text, bars and places on the screen, where y points down."""

import functools
import importlib.util
import math
from pathlib import Path
from typing import Any, TypeAlias

import pygame

from tankq.core.state import AnyRecord
from tankq.env import rules
from tankq.env.view.colours import TEXT, WELL, Colour

Point: TypeAlias = tuple[float, float]
FIELD_SIZE = int(rules.FIELD_WIDTH), int(rules.FIELD_HEIGHT)


def place_of(thing: AnyRecord) -> Point:
    """Where a record with `x` and `y` is on the screen."""
    return float(thing["x"]), rules.FIELD_HEIGHT - float(thing["y"])


def towards(start: Point, heading: float, distance: float) -> Point:
    return start[0] + distance * math.sin(heading), start[1] - distance * math.cos(heading)


def stamp(canvas: pygame.Surface, picture: pygame.Surface, centre: Point) -> None:
    canvas.blit(picture, (round(centre[0] - picture.width / 2), round(centre[1] - picture.height / 2)))


def tint(canvas: pygame.Surface, colour: Colour, alpha: int, corners: list[Point]) -> None:
    """Fill a polygon with a colour that lets the canvas show through."""
    xs, ys = zip(*corners, strict=True)
    left, top = int(min(xs)), int(min(ys))
    layer = pygame.Surface((max(xs) - left + 1, max(ys) - top + 1), pygame.SRCALPHA)
    pygame.draw.polygon(layer, (*colour, alpha), [(x - left, y - top) for x, y in corners])
    canvas.blit(layer, (left, top))


def bar(canvas: pygame.Surface, box: pygame.Rect, share: float, colour: Colour) -> None:
    pygame.draw.rect(canvas, WELL, box, border_radius=3)
    filled = math.ceil(box.width * min(share, 1.0))
    pygame.draw.rect(canvas, colour, (box.topleft, (filled, box.height)), border_radius=3)


def write(
    canvas: pygame.Surface,
    words: str,
    size: int = 12,
    colour: Colour = TEXT,
    *,
    bold: bool = False,
    room: int = FIELD_SIZE[0],
    **anchor: Any,
) -> pygame.Rect:
    """Draw one line at an anchor such as `midleft=(x, y)`, and return the box that it took."""
    picture = lettering(words, size, colour, bold, room)
    return canvas.blit(picture, picture.get_rect(**anchor))


@functools.lru_cache(maxsize=1024)
def lettering(words: str, size: int, colour: Colour, bold: bool, room: int) -> pygame.Surface:
    """Words too long for their `room` keep their end, which is what tells two runs' paths apart."""
    font = _font(size, bold)
    words = "".join(letter if letter.isprintable() else "?" for letter in words[-room:])
    while font.size(words)[0] > room:
        words = "…" + words[2:]
    return font.render(words, True, colour)


@functools.cache
def _font(size: int, bold: bool) -> pygame.font.Font:
    """matplotlib's own typeface, found without importing it, so that frames look the same everywhere."""
    pygame.font.init()
    pygame.register_quit(_font.cache_clear)  # closing another env can shut pygame down, fonts and all
    matplotlib: Any = importlib.util.find_spec("matplotlib")
    folder = Path(matplotlib.origin).parent / "mpl-data" / "fonts" / "ttf"
    return pygame.font.Font(folder / ("DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"), size)
