"""A round of a battle with its panel, and two such rounds side by side."""

import pygame

from tankq.env.match import Match
from tankq.env.players import name_of
from tankq.env.seat import Seat
from tankq.env.view import scoreboard
from tankq.env.view.colours import FAINT, FIRE, PANEL, SEATS, TEXT, Colour
from tankq.env.view.field import FINALE_TICKS, Field
from tankq.env.view.overlay import draw_key, draw_marks
from tankq.env.view.panel import draw_panel
from tankq.env.view.pen import banner, new_canvas, write
from tankq.env.view.scene import PANEL_WIDTH, SIZE, Scene, ValueTrace, steps_note
from tankq.env.view.seat import decision_of, has_values, values_of
from tankq.env.view.senses import marks_of

VERDICT_DELAY = 24  # ticks, so that the explosion is seen first
TRACE_TICKS, TRACE_EVERY = 600, 4
HALF_SIZE, CAPTION_HEIGHT = (636, 557), 52  # of a round that is shown beside another


class BattleScene(Scene):
    """Starts the match's next round, and adds its result to `standing` when it is decided."""

    def __init__(self, match: Match, title: str, standing: scoreboard.Standing, half: bool = False) -> None:
        match.start_round()
        self.match, self.title, self.standing = match, title, standing
        self.canvas = new_canvas(HALF_SIZE if half else SIZE)
        width, height = self.canvas.get_size()
        width -= 0 if half else PANEL_WIDTH
        self._scoreboard = self.canvas.subsurface(0, 0, width, scoreboard.HEIGHT)
        self.field = Field(
            match, self.canvas.subsurface(0, scoreboard.HEIGHT, width, height - scoreboard.HEIGHT)
        )
        self._panel = None if half else self.canvas.subsurface(width, 0, PANEL_WIDTH, height)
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
        if self._panel and self.field.now % TRACE_EVERY == 1:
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
            self._keys[seat.index] |= draw_marks(field.canvas, field.camera, marks_of(seat, field.world.tanks[seat.index]), seat.index)
            draw_key(field.canvas, self._keys[seat.index])
        if field.lingered >= VERDICT_DELAY:
            outcome = self.match.result()["outcome"]
            tanks_are_low = sum(tank.y for tank in field.world.tanks) < field.world.arena.height
            banner(field.canvas, self.verdict, SEATS[outcome < 0] if outcome else TEXT, at_top=tanks_are_low)
        scoreboard.draw_scoreboard(self._scoreboard, self.match, self.title, self.standing)
        if self._panel:
            self._draw_panel(self._panel, seat, overlay)
        return self.canvas

    def _draw_panel(self, panel: pygame.Surface, seat: Seat, overlay: bool) -> None:
        if decision := decision_of(self.match, seat, overlay):
            chart = self.chart or self._traces[seat.index].chart()
            draw_panel(panel, decision, steps_note(seat.player), SEATS[seat.index], chart, overlay)
            return
        panel.fill(PANEL)
        x, y = panel.get_rect().center
        write(
            panel, name_of(self.match.players[seat.index]), 26, SEATS[seat.index], bold=True, room=2 * x - 32, midbottom=(x, y)
        )
        write(panel, "has no Q-values to show", 22, FAINT, midtop=(x, y + 6))


class SideBySide(Scene):
    """Two players in the same round, each on its own field."""

    def __init__(self, left: BattleScene, right: BattleScene) -> None:
        self.halves = left, right
        self.canvas = new_canvas((SIZE[0], HALF_SIZE[1] + CAPTION_HEIGHT + 1))
        for half, x in zip(self.halves, (SIZE[0] // 4, 3 * SIZE[0] // 4), strict=True):
            caption = steps_note(half.match.players[0]).capitalize()
            write(self.canvas, caption, 30, FIRE, bold=True, center=(x, CAPTION_HEIGHT // 2 + 2))

    @property
    def over(self) -> bool:
        return all(half.over for half in self.halves)

    @property
    def summary(self) -> str:
        return "\n".join(half.summary for half in self.halves)

    def tick(self) -> None:
        for half in self.halves:
            half.tick()
        self.decided = all(half.decided for half in self.halves)

    def draw(self, overlay: bool = False, other_seat: bool = False) -> pygame.Surface:
        for half, left in zip(self.halves, (0, SIZE[0] - HALF_SIZE[0]), strict=True):
            self.canvas.blit(half.draw(overlay, other_seat), (left, CAPTION_HEIGHT))
        return self.canvas
