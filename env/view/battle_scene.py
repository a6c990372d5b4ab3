"""A round of a battle with its panel."""

import pygame

from tankq.env.match import Match
from tankq.env.players import name_of
from tankq.env.seat import Seat
from tankq.env.view import scoreboard
from tankq.env.view.colours import DIM_TEXT, PANEL, SEATS, TEXT, Colour
from tankq.env.view.decision import decision_of, has_values, values_of
from tankq.env.view.drawing import draw_banner, draw_text
from tankq.env.view.field import END_TICKS, Field
from tankq.env.view.overlay import draw_key, draw_marks
from tankq.env.view.panel import draw_panel
from tankq.env.view.scene import PlayerScene, ValueTrace, training_note
from tankq.env.view.senses import marks_of

VERDICT_DELAY = 24  # ticks, so that the explosion is seen first
TRACE_TICKS, TRACE_EVERY = 600, 4  # the chart of the best Q-value: its length, and the ticks between points


class BattleScene(PlayerScene):
    """Starts the match's next round, and adds its result to `standing` when it is decided."""

    def __init__(self, match: Match, title: str, standing: scoreboard.Standing, half: bool = False) -> None:
        super().__init__(match.players[0], half)
        match.start_round()
        self.match, self.title, self.standing = match, title, standing
        self.field = Field(match, self.view)
        self._traces = [ValueTrace(TRACE_TICKS // TRACE_EVERY) for _ in match.seats]
        self._keys: list[dict[str, Colour]] = [{}, {}]  # each seat's overlay key: a line stays once shown

    @property
    def over(self) -> bool:
        return self.field.ticks_since_end >= END_TICKS

    @property
    def verdict(self) -> str:
        outcome = self.match.result()["outcome"]
        return f"{name_of(self.match.players[outcome < 0])} wins" if outcome else "a draw"

    @property
    def summary(self) -> str:
        names = " against ".join(map(name_of, self.match.players))
        return f"{self.title}, {names}: {self.verdict} after {self.match.result()['ticks']:,} ticks"

    def tick(self) -> None:
        if self.decided:
            self.field.tick_after_end()
            return
        _, terminated, truncated = self.match.step(ticks=1)
        self.field.update()
        if self.panel and self.field.now % TRACE_EVERY == 1:
            for seat in filter(has_values, self.match.seats):
                self._traces[seat.index].add(float(values_of(seat).max()))
        self.decided = terminated or truncated
        if self.decided:
            self.standing.add(self.match)

    def draw(self, overlay: bool = False, other_seat: bool = False) -> pygame.Surface:
        """The panel and the overlay are of the seat that has most to show, unless the other is asked for."""
        by_interest = sorted(self.match.seats, key=lambda seat: (not has_values(seat), not seat.design))
        seat = by_interest[other_seat]
        field = self.field
        field.draw()
        if overlay and not self.decided:
            marks = marks_of(seat, field.world.tanks[seat.index])
            self._keys[seat.index] |= draw_marks(field.canvas, field.camera, marks, seat.index)
            draw_key(field.canvas, self._keys[seat.index])
        if field.ticks_since_end >= VERDICT_DELAY:
            outcome = self.match.result()["outcome"]
            tanks_are_low = sum(tank.y for tank in field.world.tanks) < field.world.arena.height
            draw_banner(
                field.canvas, self.verdict, SEATS[outcome < 0] if outcome else TEXT, at_top=tanks_are_low
            )
        scoreboard.draw_scoreboard(self.header, self.match, self.title, self.standing)
        if self.panel:
            self._draw_panel(self.panel, seat, overlay)
        return self.canvas

    def _draw_panel(self, panel: pygame.Surface, seat: Seat, overlay: bool) -> None:
        if decision := decision_of(self.match, seat, overlay):
            chart = self.chart or self._traces[seat.index].chart()
            draw_panel(panel, decision, training_note(seat.player), SEATS[seat.index], chart)
            return
        panel.fill(PANEL)
        x, y = panel.get_rect().center
        name = name_of(self.match.players[seat.index])
        draw_text(panel, name, 26, SEATS[seat.index], bold=True, max_width=2 * x - 32, midbottom=(x, y))
        draw_text(panel, "has no Q-values to show", 22, DIM_TEXT, midtop=(x, y + 6))
