"""The strip above the field: each tank's name, energy, wins and score."""

from dataclasses import dataclass, field

import pygame

from tankq.env import rules
from tankq.env.match import Match
from tankq.env.players import name_of
from tankq.env.view.colours import DIM_TEXT, PANEL, SEATS
from tankq.env.view.drawing import draw_bar, draw_text

MARGIN, MIDDLE_WIDTH = 14, 150


@dataclass
class Standing:
    """Each seat's rounds won and Robocode score, over the rounds that are finished."""

    wins: list[int] = field(default_factory=lambda: [0, 0])
    scores: list[float] = field(default_factory=lambda: [0.0, 0.0])

    def add(self, match: Match) -> None:
        result = match.result()
        for seat, (outcome, score) in enumerate(((1, "score"), (-1, "enemy_score"))):
            self.wins[seat] += result["outcome"] == outcome
            self.scores[seat] += result[score]


def draw_scoreboard(canvas: pygame.Surface, match: Match, title: str, standing: Standing) -> None:
    world, width = match.battle.world, canvas.get_width()
    side = (width - MIDDLE_WIDTH) // 2 - MARGIN
    canvas.fill(PANEL)
    draw_text(canvas, title, 20, bold=True, max_width=MIDDLE_WIDTH - MARGIN, center=(width // 2, 24))
    draw_text(canvas, f"tick {world.time:,}", 18, DIM_TEXT, center=(width // 2, 54))
    for seat, tank in enumerate(world.tanks):
        left, energy = (MARGIN, width - MARGIN - side)[seat], float(tank.energy)
        taken = draw_text(canvas, f"{energy:.0f}", 24, bold=True, midright=(left + side, 19))
        name = name_of(match.players[seat])
        draw_text(
            canvas, name, 24, SEATS[seat], bold=True, max_width=taken.left - left - MARGIN, midleft=(left, 19)
        )
        draw_bar(canvas, pygame.Rect(left, 38, side, 12), energy / rules.START_ENERGY, SEATS[seat])
        score = f"won {standing.wins[seat]:,} · score {standing.scores[seat]:,.0f}"
        draw_text(canvas, score, 18, DIM_TEXT, max_width=side, midleft=(left, 64))
