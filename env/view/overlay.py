"""What a robot has worked out for itself, drawn over the field."""

import math
from collections.abc import Iterable

import numpy as np
import pygame

from tankq.env.view.camera import Camera
from tankq.env.view.colours import DANGER, GREEN, GROUND, RED, SEATS, TEXT, Colour, blend
from tankq.env.view.drawing import Point, blit_centred, draw_text, fill_translucent, towards
from tankq.env.view.marks import Arc, Mark, Path, Target
from tankq.env.view.sprites import disc

PROFILE_HEIGHT = 44  # pixels, where a wave is thickest
BRACKETS_HALF_SIDE = 27  # pixels
SHADOW_LABEL = "shadows on a wave: a bullet there would be shot down"
ARC_POINTS = 17
KEY_TEXT_SIZE = 16


def draw_marks(canvas: pygame.Surface, camera: Camera, marks: Iterable[Mark], seat: int) -> dict[str, Colour]:
    """Returns each label with its colour, for the key."""
    key = {}
    canvas.set_clip(camera.box)
    for mark in marks:
        if isinstance(mark, Arc):
            key[mark.label] = _draw_arc(canvas, camera, mark, SEATS[seat] if mark.own else RED)
            key |= {SHADOW_LABEL: GREEN} if len(mark.shadows) else {}
        elif isinstance(mark, Path):
            key[mark.label] = _draw_path(canvas, camera, mark)
        else:
            key[mark.label] = _draw_brackets(canvas, camera, mark, SEATS[seat])
    canvas.set_clip(None)
    key.pop("", None)
    return key


def draw_key(canvas: pygame.Surface, key: dict[str, Colour]) -> None:
    width, bottom = canvas.get_width() - 24, canvas.get_height() - 8
    for label, colour in key.items():
        lighter = blend(colour, TEXT, 0.3)
        bottom = draw_text(
            canvas, label, KEY_TEXT_SIZE, lighter, max_width=width, bottomleft=(12, bottom)
        ).top


def _draw_arc(canvas: pygame.Surface, camera: Camera, arc: Arc, colour: Colour) -> Colour:
    origin, radius = camera.place(arc.x, arc.y), float(arc.radius) * camera.scale

    def line(start: float, end: float, setbacks: list[float]) -> list[Point]:
        """Points at even steps from one heading to another, each so many pixels behind the front."""
        headings = np.linspace(start, end, len(setbacks)).tolist()
        return [
            towards(origin, at, max(radius - back, 0)) for at, back in zip(headings, setbacks, strict=True)
        ]

    front = line(arc.start, arc.end, [0.0] * ARC_POINTS)
    if len(arc.heights) > 1:
        heights = PROFILE_HEIGHT * camera.zoom * np.nan_to_num(np.clip(arc.heights, 0, 1))
        fill_translucent(canvas, colour, 120, front + line(arc.start, arc.end, heights.tolist())[::-1])
    if arc.faint:
        pygame.draw.aalines(canvas, blend(GROUND, colour, 0.25), False, front)
    else:
        pygame.draw.lines(canvas, colour, False, front, 2)
    for start, end in arc.shadows:
        pygame.draw.lines(canvas, GREEN, False, line(start, end, [0.0] * 4), 6)
    return colour


def _draw_path(canvas: pygame.Surface, camera: Camera, path: Path) -> Colour:
    colour = DANGER[round(float(np.nan_to_num(np.clip(path.danger, 0, 1))) * (len(DANGER) - 1))]
    if places := [camera.place(x, y) for x, y in path.places]:
        pygame.draw.lines(canvas, colour, False, [places[0], *places], 2)
        blit_centred(canvas, disc(colour, 10), places[-1])
    return GREEN


def _draw_brackets(canvas: pygame.Surface, camera: Camera, target: Target, colour: Colour) -> Colour:
    for quarter in range(4):
        reach = BRACKETS_HALF_SIDE * camera.zoom * math.sqrt(2)
        corner = towards(camera.place(target.x, target.y), (quarter + 0.5) * math.pi / 2, reach)
        arms = [towards(corner, (quarter + turn) * math.pi / 2, reach / 4) for turn in (2, 3)]
        pygame.draw.lines(canvas, colour, False, [arms[0], corner, arms[1]], 2)
    return colour
