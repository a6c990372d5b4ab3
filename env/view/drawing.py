"""Drawing text, bars and images on a canvas, where y points down."""

import functools
import importlib.util
import math
from pathlib import Path
from typing import Any

import pygame

from tankq.env.view.colours import EMPTY_BAR, PANEL, TEXT, Colour

type Point = tuple[float, float]
MIN_SHRINK = 0.75  # text that is too wide shrinks to this share of its size, and after that it is cut


def new_canvas(size: tuple[int, int]) -> pygame.Surface:
    canvas = pygame.Surface(size, depth=32)
    canvas.fill(PANEL)
    return canvas


def towards(start: Point, heading: float, distance: float) -> Point:
    """The point at a distance in a Robocode heading, where 0 is up and angles run clockwise."""
    return start[0] + distance * math.sin(heading), start[1] - distance * math.cos(heading)


def blit_centred(canvas: pygame.Surface, image: pygame.Surface, centre: Point) -> None:
    width, height = image.get_size()
    canvas.blit(image, (round(centre[0] - width / 2), round(centre[1] - height / 2)))


def blit_fitted(canvas: pygame.Surface, image: pygame.Surface, box: pygame.Rect) -> None:
    """Draw an image as large as it fits in the middle of a box, keeping its shape."""
    box = image.get_rect().fit(box)
    if box.size != image.get_size():
        image = pygame.transform.smoothscale(image, box.size)
    canvas.blit(image, box)


def fill_translucent(canvas: pygame.Surface, colour: Colour, alpha: int, corners: list[Point]) -> None:
    """Fill a polygon with a colour that lets the canvas show through."""
    xs, ys = zip(*corners, strict=True)
    left, top = int(min(xs)), int(min(ys))
    layer = pygame.Surface((max(xs) - left + 1, max(ys) - top + 1), pygame.SRCALPHA)
    pygame.draw.polygon(layer, (*colour, alpha), [(x - left, y - top) for x, y in corners])
    canvas.blit(layer, (left, top))


def draw_bar(canvas: pygame.Surface, box: pygame.Rect, share: float, colour: Colour) -> None:
    pygame.draw.rect(canvas, EMPTY_BAR, box, border_radius=3)
    filled = math.ceil(box.width * min(share, 1.0))
    pygame.draw.rect(canvas, colour, (box.topleft, (filled, box.height)), border_radius=3)


def draw_text(
    canvas: pygame.Surface,
    text: str,
    size: int,
    colour: Colour = TEXT,
    *,
    bold: bool = False,
    max_width: int = 1000,
    **anchor: Any,
) -> pygame.Rect:
    """Draw one line at an anchor such as `midleft=(x, y)`, and return the box that it took."""
    image = render_text(text, size, colour, bold, max_width)
    box = image.get_rect(**anchor)
    canvas.blit(image, box)
    return box


def draw_banner(canvas: pygame.Surface, text: str, colour: Colour, at_top: bool = True) -> None:
    width, height = canvas.get_size()
    image = render_text(text, 36, colour, True, width - 100)
    box = image.get_rect(center=(width // 2, 60 if at_top else height - 60)).inflate(56, 26)
    pygame.draw.rect(canvas, PANEL, box, border_radius=10)
    pygame.draw.rect(canvas, colour, box, 3, border_radius=10)
    blit_centred(canvas, image, box.center)


def format_number(value: float, magnitude: float) -> str:
    """With the decimals that suit numbers as large as `magnitude`, so that a column of them lines up."""
    decimals = 0 if isinstance(value, int) else sum(magnitude < limit for limit in (1, 10, 100))
    return with_minus_sign(f"{value:z,.{decimals}f}")


def with_minus_sign(text: str) -> str:
    """A hyphen is too short to see from the back of a room."""
    return text.replace("-", "−")


@functools.lru_cache(maxsize=4096)
def render_text(text: str, size: int, colour: Colour, bold: bool, max_width: int) -> pygame.Surface:
    """Text that is too wide shrinks, and then loses its start, since the end tells runs' paths apart."""
    text = "".join(letter if letter.isprintable() else "?" for letter in text[-max(max_width, 1) :])
    sizes = range(size, math.ceil(MIN_SHRINK * size) - 1, -1)
    fitting = (one for one in sizes if _font(one, bold).size(text)[0] <= max_width)
    font = _font(next(fitting, sizes[-1]), bold)
    while len(text) > 1 and font.size(text)[0] > max_width:
        text = "…" + text[2:]
    return font.render(text, True, colour)


@functools.cache
def _font(size: int, bold: bool) -> pygame.font.Font:
    """matplotlib's own typeface, found without importing it, so that frames look the same everywhere."""
    pygame.font.init()
    pygame.register_quit(_font.cache_clear)  # closing another env can shut pygame down, fonts and all
    matplotlib: Any = importlib.util.find_spec("matplotlib")
    folder = Path(matplotlib.origin).parent / "mpl-data" / "fonts" / "ttf"
    return pygame.font.Font(folder / ("DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"), size)
