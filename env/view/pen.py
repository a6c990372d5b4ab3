"""Text, bars and places on the screen, where y points down."""

import functools
import importlib.util
import math
from pathlib import Path
from typing import Any, TypeAlias

import pygame

from tankq.env.view.colours import PANEL, TEXT, WELL, Colour

Point: TypeAlias = tuple[float, float]
MIN_SHRINK = 0.75  # of the size of words that are too long, before they are cut


def new_canvas(size: tuple[int, int]) -> pygame.Surface:
    canvas = pygame.Surface(size, depth=32)
    canvas.fill(PANEL)
    return canvas


def towards(start: Point, heading: float, distance: float) -> Point:
    return start[0] + distance * math.sin(heading), start[1] - distance * math.cos(heading)


def stamp(canvas: pygame.Surface, picture: pygame.Surface, centre: Point) -> None:
    width, height = picture.get_size()
    canvas.blit(picture, (round(centre[0] - width / 2), round(centre[1] - height / 2)))


def paste_fitted(canvas: pygame.Surface, picture: pygame.Surface, box: pygame.Rect) -> None:
    """As large as it can be in the middle of a box, keeping its shape."""
    box = picture.get_rect().fit(box)
    if box.size != picture.get_size():
        picture = pygame.transform.smoothscale(picture, box.size)
    canvas.blit(picture, box)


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
    size: int,
    colour: Colour = TEXT,
    *,
    bold: bool = False,
    room: int = 1000,
    **anchor: Any,
) -> pygame.Rect:
    """Draw one line at an anchor such as `midleft=(x, y)`, and return the box that it took."""
    picture = lettering(words, size, colour, bold, room)
    box = picture.get_rect(**anchor)
    canvas.blit(picture, box)
    return box


def banner(canvas: pygame.Surface, words: str, colour: Colour, at_top: bool = True) -> None:
    width, height = canvas.get_size()
    picture = lettering(words, 36, colour, True, width - 100)
    box = picture.get_rect(center=(width // 2, 60 if at_top else height - 60)).inflate(56, 26)
    pygame.draw.rect(canvas, PANEL, box, border_radius=10)
    pygame.draw.rect(canvas, colour, box, 3, border_radius=10)
    stamp(canvas, picture, box.center)


def number(value: float, reach: float) -> str:
    """With the decimals that suit numbers as large as `reach`, so that a column of them lines up."""
    decimals = 0 if isinstance(value, int) else sum(reach < limit for limit in (1, 10, 100))
    return f"{value:z,.{decimals}f}".replace("-", "−")


@functools.lru_cache(maxsize=4096)
def lettering(words: str, size: int, colour: Colour, bold: bool, room: int) -> pygame.Surface:
    """Words too long for their `room` shrink, and then keep their end, which tells runs' paths apart."""
    words = "".join(letter if letter.isprintable() else "?" for letter in words[-max(room, 1) :])
    sizes = range(size, math.ceil(MIN_SHRINK * size) - 1, -1)
    font = _font(next((one for one in sizes if _font(one, bold).size(words)[0] <= room), sizes[-1]), bold)
    while len(words) > 1 and font.size(words)[0] > room:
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
