"""Rendering for the Gymnasium env."""

import numpy as np
import pygame

from tankq.core.state import Array
from tankq.env.battle import NO_ACTION
from tankq.env.match import Match
from tankq.env.players import name_of
from tankq.env.view.colours import DIM_TEXT, SEATS
from tankq.env.view.drawing import draw_text
from tankq.env.view.field import END_TICKS, Field
from tankq.env.view.window import Window, require_display

FRAME_SIZE = 800, 600


class Viewer:
    """Plays a step tick by tick, so that nothing goes unseen. If its window is closed, the battle goes on."""

    def __init__(self, match: Match, window: bool) -> None:
        if window:
            require_display('use render_mode="rgb_array"')
        self.match, self._window = match, Window() if window else None
        # The canvas draws straight into the array, so a frame needs no converting.
        self._pixels = np.zeros((*FRAME_SIZE[::-1], 3), np.uint8)
        self._field = Field(match, pygame.image.frombuffer(self._pixels.data, FRAME_SIZE, "RGB"))
        self._round: tuple[int, ...] = ()

    def step(self, action: int) -> tuple[float, bool, bool]:
        self._clear_if_new_round()
        for tick in range(self.match.seats[0].ticks):
            reward, terminated, truncated = self.match.step(NO_ACTION if tick else action, ticks=1)
            self._field.update()
            self._show()
            if terminated or truncated:
                break
        for _ in range(END_TICKS // 2 if terminated and self._window else 0):
            self._field.tick_after_end()
            self._show()
        return reward, terminated, truncated

    def render(self) -> Array | None:
        self._clear_if_new_round()
        if self._window:
            self._show()
            return None
        self._draw()
        return self._pixels.copy()

    def close(self) -> None:
        if self._window:
            self._window.close()

    def _clear_if_new_round(self) -> None:
        """A round may also have begun during steps that nobody asked to see."""
        battle = self.match.battle
        this_round = int(battle.progress.series), battle.progress.number, battle.progress.round
        if battle.world.time == 0 or this_round != self._round:
            self._field.clear()
        self._round = this_round

    def _draw(self) -> None:
        self._field.draw()
        canvas, world, width = self._field.canvas, self._field.world, FRAME_SIZE[0]
        for seat, corner in enumerate(({"topleft": (12, 8)}, {"topright": (width - 12, 8)})):
            player = self.match.players[seat]
            text = f"{'agent' if player is None else name_of(player)}  {world.tanks[seat].energy:.0f}"
            draw_text(canvas, text, 20, SEATS[seat], bold=True, max_width=280, **corner)
        clock = f"round {self.match.battle.progress.round} · tick {world.time}"
        draw_text(canvas, clock, 16, DIM_TEXT, midtop=(width // 2, 10))

    def _show(self) -> None:
        if self._window and not self._window.closed:
            self._draw()
            self._window.show(self._field.canvas)
