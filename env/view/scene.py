"""A round played tick by tick and drawn with its panel, for a window or a recording."""

import pygame

from tankq.env.match import Match
from tankq.env.players import name_of
from tankq.env.robot.actions import TICKS_PER_STEP
from tankq.env.view import panel
from tankq.env.view.colours import PANEL, SEATS, TEXT
from tankq.env.view.field import FINALE_TICKS, Field
from tankq.env.view.mind import Mind
from tankq.env.view.overlay import draw_senses
from tankq.env.view.pen import FIELD_SIZE, lettering, stamp

SIZE = FIELD_SIZE[0] + panel.WIDTH, FIELD_SIZE[1]
VERDICT_DELAY = 24  # ticks, so that the explosion is seen first


class Scene:
    """Starts the match's next round, and adds its result to `standing` when it is decided."""

    def __init__(self, match: Match, title: str, standing: panel.Standing) -> None:
        match.start_round()
        self.match, self.title, self.standing = match, title, standing
        self.canvas = pygame.Surface(SIZE, depth=32)
        self.field = Field(match, self.canvas.subsurface((0, 0), FIELD_SIZE))
        self._panel = self.canvas.subsurface((FIELD_SIZE[0], 0, panel.WIDTH, FIELD_SIZE[1]))
        self.minds = [Mind(match, seat) for seat in range(2)]
        self.decided = False

    @property
    def over(self) -> bool:
        return self.field.lingered >= FINALE_TICKS

    @property
    def verdict(self) -> str:
        outcome = self.match.result()["outcome"]
        return f"{name_of(self.match.players[outcome < 0])} wins" if outcome else "a draw"

    def tick(self) -> None:
        if self.decided:
            self.field.linger()
            return
        if self.field.now % TICKS_PER_STEP == 0:
            for mind in self.minds:
                mind.read()
        _, *ends = self.match.step(ticks=1)
        self.field.notice()
        self.decided = any(ends)
        if self.decided:
            self.standing.add(self.match)

    def draw(self, overlay: bool = False, other_seat: bool = False) -> pygame.Surface:
        """The panel and the overlay are of the seat that has most to show, unless the other is asked for."""
        ranked = sorted(self.minds, key=lambda m: (m.has_values, m.has_actions, m.has_senses), reverse=True)
        mind = ranked[other_seat]
        self.field.draw()
        if overlay and mind.has_senses and not self.decided:
            draw_senses(self.field.canvas, mind.record["senses"], mind.seat)
        if self.field.lingered >= VERDICT_DELAY:
            self._draw_verdict()
        panel.draw_score(self._panel, self.match, self.title, self.standing)
        panel.draw_mind(self._panel, mind, with_features=overlay)
        return self.canvas

    def _draw_verdict(self) -> None:
        outcome, canvas = self.match.result()["outcome"], self.field.canvas
        colour = SEATS[outcome < 0] if outcome else TEXT
        words = lettering(self.verdict, 30, colour, True, 600)
        tanks_are_low = self.field.world["tanks"]["y"].mean() < canvas.height / 2
        box = words.get_rect(center=(canvas.width // 2, 60 if tanks_are_low else canvas.height - 60)).inflate(
            56, 26
        )
        pygame.draw.rect(canvas, PANEL, box, border_radius=10)
        pygame.draw.rect(canvas, colour, box, 2, border_radius=10)
        stamp(canvas, words, box.center)
