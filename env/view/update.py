"""One step of Q-learning, laid out as a slide: the state, the action and the update."""

from collections.abc import Sequence
from typing import NamedTuple

import pygame

from tankq.env.view.colours import FAINT, FIRE, SEATS, STEEL, TEXT, THREAT
from tankq.env.view.decision import Decision
from tankq.env.view.panel import FEW_INPUTS, draw_heading, draw_inputs, draw_options, option_columns
from tankq.env.view.pen import new_canvas, paste_fitted, write
from tankq.env.view.scene import SIZE

STATE, ACTION, UPDATE = (
    pygame.Rect(left, 10, width, SIZE[1] - 20) for left, width in ((16, 420), (460, 430), (914, 350))
)
PICTURE_SIZE = 400, 300
SMALL_PICTURE_HEIGHT, LINE_HEIGHT = 210, 96


class Term(NamedTuple):
    """A line of the update's sum. A `result` is ruled off from the terms above it."""

    name: str
    meaning: str
    value: float
    result: bool = False


def draw_update(
    decision: Decision, explored: bool, terms: Sequence[Term], step: int, picture: pygame.Surface | None
) -> pygame.Surface:
    canvas = new_canvas(SIZE)
    state, action, update = STATE.copy(), ACTION.copy(), UPDATE.copy()
    if picture:
        height = PICTURE_SIZE[1] if len(decision.inputs) <= FEW_INPUTS else SMALL_PICTURE_HEIGHT
        state.height -= height + 34
        write(canvas, "Where the action led", 20, FAINT, midleft=(state.left, state.bottom + 17))
        paste_fitted(canvas, picture, pygame.Rect(state.left, state.bottom + 34, height * 4 // 3, height))
    draw_inputs(canvas, decision.inputs, state, "State s")

    draw_heading(canvas, action, "Action a", SEATS[0], "Q-values before")
    action.height -= 50
    draw_options(canvas, option_columns(decision), action)
    how = "Explored: a random action" if explored else "Greedy: the best action"
    write(
        canvas,
        how,
        28,
        THREAT if explored else FIRE,
        bold=True,
        room=action.width,
        bottomleft=ACTION.bottomleft,
    )

    draw_heading(canvas, update, "Update", FIRE, f"step {step:,}")
    decimals = 4 if all(abs(term.value) < 10 for term in terms) else 3
    for line, term in enumerate(terms):
        top, colour = update.top + 8 + line * LINE_HEIGHT, FIRE if term.result else TEXT
        if term.result:
            canvas.fill(STEEL, (update.left, top, update.width, 2))
        value = f"{term.value:z.{decimals}f}".replace("-", "−")
        taken = write(canvas, value, 28, colour, bold=True, midright=(update.right, top + 30))
        write(
            canvas, term.name, 24, colour, room=taken.left - update.left - 8, midleft=(update.left, top + 30)
        )
        write(canvas, term.meaning, 18, FAINT, room=update.width, midleft=(update.left, top + 62))
    return canvas
