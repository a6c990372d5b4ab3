"""One step of Q-learning, laid out as a slide: the state, the action and the update."""

from collections.abc import Sequence
from typing import NamedTuple

import pygame

from tankq.env.view.colours import DIM_TEXT, GREY, RED, SEATS, TEXT, YELLOW
from tankq.env.view.decision import Decision
from tankq.env.view.drawing import blit_fitted, draw_text, new_canvas, with_minus_sign
from tankq.env.view.panel import COLUMN_LIMITS, draw_heading, draw_inputs, draw_options, option_columns
from tankq.env.view.scene import SIZE

COLUMNS = (16, 420), (460, 430), (914, 350)  # the left edge and the width of each of the three parts
FIELD_IMAGE_SIZE = 400, 300
SMALL_IMAGE_HEIGHT, LINE_HEIGHT = 210, 96


class Term(NamedTuple):
    """A line of the update's sum. A `result` is ruled off from the terms above it."""

    name: str
    meaning: str
    value: float
    result: bool = False


def draw_update(
    decision: Decision, explored: bool, terms: Sequence[Term], step: int, image: pygame.Surface | None
) -> pygame.Surface:
    """`image` shows where the action led."""
    canvas = new_canvas(SIZE)
    state, action, update = (pygame.Rect(left, 10, width, SIZE[1] - 20) for left, width in COLUMNS)
    _draw_state(canvas, state, decision, image)
    _draw_action(canvas, action, decision, explored)
    _draw_terms(canvas, update, terms, step)
    return canvas


def _draw_state(
    canvas: pygame.Surface, box: pygame.Rect, decision: Decision, image: pygame.Surface | None
) -> None:
    if image:
        height = FIELD_IMAGE_SIZE[1] if len(decision.inputs) <= COLUMN_LIMITS[0] else SMALL_IMAGE_HEIGHT
        box.height -= height + 34
        draw_text(canvas, "Where the action led", 20, DIM_TEXT, midleft=(box.left, box.bottom + 17))
        blit_fitted(canvas, image, pygame.Rect(box.left, box.bottom + 34, height * 4 // 3, height))
    draw_inputs(canvas, decision.inputs, box, "State s")


def _draw_action(canvas: pygame.Surface, box: pygame.Rect, decision: Decision, explored: bool) -> None:
    draw_heading(canvas, box, "Action a", SEATS[0], "Q-values before")
    how, colour = ("Explored: a random action", RED) if explored else ("Greedy: the best action", YELLOW)
    draw_text(canvas, how, 28, colour, bold=True, max_width=box.width, bottomleft=box.bottomleft)
    box.height -= 50
    draw_options(canvas, option_columns(decision), box)


def _draw_terms(canvas: pygame.Surface, box: pygame.Rect, terms: Sequence[Term], step: int) -> None:
    draw_heading(canvas, box, "Update", YELLOW, f"step {step:,}")
    decimals = 4 if all(abs(term.value) < 10 for term in terms) else 3
    for line, term in enumerate(terms):
        top, colour = box.top + 8 + line * LINE_HEIGHT, YELLOW if term.result else TEXT
        if term.result:
            canvas.fill(GREY, (box.left, top, box.width, 2))
        value = with_minus_sign(f"{term.value:z.{decimals}f}")
        taken = draw_text(canvas, value, 28, colour, bold=True, midright=(box.right, top + 30))
        draw_text(
            canvas, term.name, 24, colour, max_width=taken.left - box.left - 8, midleft=(box.left, top + 30)
        )
        draw_text(canvas, term.meaning, 18, DIM_TEXT, max_width=box.width, midleft=(box.left, top + 62))
