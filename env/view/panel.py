"""The panel beside the field: the score, and one seat's Q-values and choice."""

import functools
import itertools
from dataclasses import dataclass, field

import numpy as np
import pygame

from tankq.env import rules
from tankq.env.match import Match
from tankq.env.players import name_of
from tankq.env.view.colours import BLACK, FAINT, HEAT, PANEL, SEATS, TEXT, WELL, WHITE
from tankq.env.view.mind import OUTLOOK_LENGTH, Mind
from tankq.env.view.pen import bar, lettering, write

WIDTH = 320
LEFT, RIGHT = 16, WIDTH - 16
MAP = pygame.Rect(LEFT + 98, 256, 190, 154)  # of the Q-values
FOOT = pygame.Rect(LEFT, 516, RIGHT - LEFT, 72)  # for the outlook or the features
KEY_FEATURES = (
    *("distance", "energy_lead", "gun_heat", "enemy_gun_heat", "wave_urgency"),
    *("speed", "room_ahead", "room_behind", "hit_rate", "enemy_hit_rate"),
)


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


def draw_score(canvas: pygame.Surface, match: Match, title: str, standing: Standing) -> None:
    world = match.battle["world"]
    canvas.fill(PANEL)
    write(canvas, title, 17, bold=True, midleft=(LEFT, 24))
    write(canvas, f"tick {world['time']}", 12, FAINT, midright=(RIGHT, 25))
    for seat, tank in enumerate(world["tanks"]):
        top, energy = 58 + 44 * seat, float(tank["energy"])
        score = f"won {standing.wins[seat]:,} · score {standing.scores[seat]:,.0f}"
        room = write(canvas, score, 12, FAINT, midright=(RIGHT, top)).left - LEFT - 8
        write(
            canvas, name_of(match.players[seat]), 14, SEATS[seat], bold=True, room=room, midleft=(LEFT, top)
        )
        bar(
            canvas,
            pygame.Rect(LEFT, top + 13, RIGHT - LEFT - 34, 9),
            energy / rules.START_ENERGY,
            SEATS[seat],
        )
        write(canvas, f"{energy:.0f}", 13, midright=(RIGHT, top + 17))
    canvas.fill(WELL, (LEFT, 142, RIGHT - LEFT, 1))


def draw_mind(canvas: pygame.Surface, mind: Mind, with_features: bool) -> None:
    if not mind.has_actions:
        words = f"{name_of(mind.player)} has no Q-values to show."
        write(canvas, words, 13, FAINT, room=RIGHT - LEFT, center=(WIDTH // 2, 340))
        return
    write(
        canvas,
        "Q-values" if mind.has_values else "Actions",
        14,
        SEATS[mind.seat],
        bold=True,
        midleft=(LEFT, 162),
    )
    if hasattr(mind.player, "steps"):
        write(canvas, f"after {mind.player.steps:,} steps", 12, FAINT, midright=(RIGHT, 163))
    _draw_map(canvas, mind)
    _draw_choice(canvas, mind)
    if with_features:
        _draw_features(canvas, mind)
    elif mind.outlook:
        _draw_outlook(canvas, mind)


def _draw_map(canvas: pygame.Surface, mind: Mind) -> None:
    """A cell for each action: the first half of its branches pick the row, and the others the column."""
    branches = list(mind.actions.branches.values())
    rows, columns = (
        [" ".join(labels) for labels in itertools.product(*half)]
        for half in (branches[: len(branches) // 2], branches[len(branches) // 2 :])
    )
    width, height = MAP.width // len(columns), MAP.height // len(rows)
    cells = [
        pygame.Rect(MAP.left + column * width, MAP.top + row * height, width - 2, height - 2)
        for row in range(len(rows))
        for column in range(len(columns))
    ]
    colours = [WELL] * len(cells)
    if mind.values is not None:
        low, high = float(mind.values.min()), float(mind.values.max())
        levels = np.nan_to_num((mind.values - low) / (high - low or 1)) * (len(HEAT) - 1)
        colours = [HEAT[round(level)] for level in levels.tolist()]
        _draw_scale(canvas, low, high)
    for cell, colour in zip(cells, colours, strict=True):
        canvas.fill(colour, cell)

    chosen_row, chosen_column = (-1, -1) if mind.action is None else divmod(mind.action, len(columns))
    for row, label in enumerate(rows):
        place = (MAP.left - 6, cells[row * len(columns)].centery)
        write(canvas, label, 11, WHITE if row == chosen_row else FAINT, room=MAP.left - 10, midright=place)
    for column, label in enumerate(columns):
        picture = _upright_label(label, column == chosen_column)
        canvas.blit(picture, picture.get_rect(midbottom=(cells[column].centerx, MAP.top - 5)))
    if mind.action is not None:
        pygame.draw.rect(canvas, BLACK, cells[mind.action], 2)
        pygame.draw.rect(canvas, WHITE, cells[mind.action].inflate(4, 4), 2)


@functools.cache
def _upright_label(words: str, chosen: bool) -> pygame.Surface:
    return pygame.transform.rotate(lettering(words, 11, WHITE if chosen else FAINT, False, 76), 90)


def _draw_scale(canvas: pygame.Surface, low: float, high: float) -> None:
    step, middle = 7, MAP.bottom + 13
    left = MAP.centerx - step * len(HEAT) // 2
    for level, colour in enumerate(HEAT):
        canvas.fill(colour, (left + level * step, middle - 3, step, 6))
    write(canvas, f"{low:+.2f}", 11, FAINT, midright=(left - 6, middle))
    write(canvas, f"{high:+.2f}", 11, FAINT, midleft=(left + step * len(HEAT) + 6, middle))


def _draw_choice(canvas: pygame.Surface, mind: Mind) -> None:
    if mind.action is None:
        return
    options = np.unravel_index(mind.action, mind.actions.shape)
    labels = (branch[option] for branch, option in zip(mind.actions.branches.values(), options, strict=True))
    write(canvas, f"Chosen {' · '.join(mind.actions.branches)}", 12, FAINT, midleft=(LEFT, 450))
    write(canvas, " · ".join(labels), 15, TEXT, bold=True, room=RIGHT - LEFT, midleft=(LEFT, 471))


def _draw_outlook(canvas: pygame.Surface, mind: Mind) -> None:
    """The best Q-value through time: how well the network thinks that the round is going."""
    write(canvas, "Best Q-value: the reward it expects", 12, FAINT, midleft=(LEFT, FOOT.top - 14))
    write(canvas, f"{mind.outlook[-1]:+.2f}", 12, midright=(RIGHT, FOOT.top - 14))
    pygame.draw.rect(canvas, WELL, FOOT, 1)
    canvas.fill(WELL, (FOOT.midleft, (FOOT.width, 1)))
    scale = (FOOT.height / 2 - 3) / (max(map(abs, mind.outlook)) or 1)
    step = FOOT.width / OUTLOOK_LENGTH
    points = [
        (FOOT.left + age * step, FOOT.centery - value * scale) for age, value in enumerate(mind.outlook)
    ]
    pygame.draw.lines(canvas, SEATS[mind.seat], False, [points[0], *points], 2)


def _draw_features(canvas: pygame.Surface, mind: Mind) -> None:
    if mind.observation is None:
        return
    seen = dict(zip(mind.actions.features, mind.observation.tolist(), strict=True))
    write(canvas, f"Some of its {len(seen)} inputs, from −1 to 1", 12, FAINT, midleft=(LEFT, FOOT.top - 14))
    for index, name in enumerate(name for name in KEY_FEATURES if name in seen):
        column, row = divmod(index, len(KEY_FEATURES) // 2)
        gauge = pygame.Rect(FOOT.left + 104 + 144 * column, FOOT.top + 3 + 15 * row, 40, 8)
        write(canvas, name, 11, FAINT, room=104, midright=(gauge.left - 4, gauge.centery))
        canvas.fill(WELL, gauge)
        length = round(seen[name] * gauge.width / 2)
        canvas.fill(
            SEATS[mind.seat], (gauge.centerx + min(length, 0), gauge.top, max(abs(length), 1), gauge.height)
        )
