"""A round of a battle with its panel."""

import pygame

from tankq.env.match import Match
from tankq.env.players import name_of
from tankq.env.seat import Seat
from tankq.env.view import scoreboard
from tankq.env.view.colours import FAINT, PANEL, SEATS, TEXT, Colour
from tankq.env.view.field import FINALE_TICKS, Field
from tankq.env.view.overlay import draw_key, draw_marks
from tankq.env.view.panel import draw_panel
from tankq.env.view.pen import banner, write
from tankq.env.view.scene import PlayerScene, ValueTrace, steps_note
from tankq.env.view.seat import decision_of, has_values, values_of
from tankq.env.view.senses import marks_of

VERDICT_DELAY = 24  # ticks, so that the explosion is seen first
TRACE_TICKS, TRACE_EVERY = 600, 4


class BattleScene(PlayerScene):
    """Starts the match's next round, and adds its result to `standing` when it is decided."""

    def __init__(self, match: Match, title: str, standing: scoreboard.Standing, half: bool = False) -> None:
        super().__init__(match.players[0], half)
        match.start_round()
        self.match, self.title, self.standing = match, title, standing
        self.field = Field(match, self.stage)
        self._traces = [ValueTrace(TRACE_TICKS // TRACE_EVERY) for _ in match.seats]
        self._keys: list[dict[str, Colour]] = [{}, {}]  # a line stays once it has been needed

    @property
    def over(self) -> bool:
        return self.field.lingered >= FINALE_TICKS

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
            self.field.linger()
            return
        _, *ends = self.match.step(ticks=1)
        self.field.notice()
        if self.panel and self.field.now % TRACE_EVERY == 1:
            for seat in filter(has_values, self.match.seats):
                self._traces[seat.index].add(float(values_of(seat).max()))
        self.decided = any(ends)
        if self.decided:
            self.standing.add(self.match)

    def draw(self, overlay: bool = False, other_seat: bool = False) -> pygame.Surface:
        """The panel and the overlay are of the seat that has most to show, unless the other is asked for."""
        seat = sorted(self.match.seats, key=lambda seat: (not has_values(seat), not seat.design))[other_seat]
        field = self.field
        field.draw()
        if overlay and not self.decided:
            self._keys[seat.index] |= draw_marks(
                field.canvas, field.camera, marks_of(seat, field.world.tanks[seat.index]), seat.index
            )
            draw_key(field.canvas, self._keys[seat.index])
        if field.lingered >= VERDICT_DELAY:
            outcome = self.match.result()["outcome"]
            tanks_are_low = sum(tank.y for tank in field.world.tanks) < field.world.arena.height
            banner(field.canvas, self.verdict, SEATS[outcome < 0] if outcome else TEXT, at_top=tanks_are_low)
        scoreboard.draw_scoreboard(self.header, self.match, self.title, self.standing)
        if self.panel:
            self._draw_panel(self.panel, seat, overlay)
        return self.canvas

    def _draw_panel(self, panel: pygame.Surface, seat: Seat, overlay: bool) -> None:
        if decision := decision_of(self.match, seat, overlay):
            chart = self.chart or self._traces[seat.index].chart()
            draw_panel(panel, decision, steps_note(seat.player), SEATS[seat.index], chart, overlay)
            return
        panel.fill(PANEL)
        x, y = panel.get_rect().center
        write(
            panel,
            name_of(self.match.players[seat.index]),
            26,
            SEATS[seat.index],
            bold=True,
            room=2 * x - 32,
            midbottom=(x, y),
        )
        write(panel, "has no Q-values to show", 22, FAINT, midtop=(x, y + 6))
