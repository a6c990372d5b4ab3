"""Scenes in a window, with keys to pause, step, skip and look inside."""

import contextlib
from collections.abc import Callable, Iterable

import pygame

from tankq.env.view import keyboard
from tankq.env.view.colours import DIM_TEXT, GREY, PANEL, TEXT, YELLOW
from tankq.env.view.drawing import draw_text, new_canvas
from tankq.env.view.keyboard import Human
from tankq.env.view.scene import TICKS_PER_SECOND, Scene
from tankq.env.view.window import Window

MIN_SPEED, MAX_SPEED, HUMAN_SPEED = 1 / 8, 16.0, 1 / 2  # times the normal speed
LINE_HEIGHT = 40
HELP = {
    "P": "pause",
    "S": "step",
    "− +": "speed",
    "N": "next round",
    "O": "what it senses",
    "Tab": "other tank",
    "Esc": "quit",
}


class Playback:
    def __init__(self, human: Human | None = None, overlay: bool = False) -> None:
        self.window, self.human = Window(), human
        self.speed = HUMAN_SPEED if human else 1.0
        self.paused, self.overlay, self.other_seat = False, overlay, False
        self._frame = new_canvas((0, 0))

    def play_all(self, scenes: Iterable[Scene], report: Callable[[str], object]) -> None:
        """Show scenes until they end or the window is closed, and report each result."""
        with contextlib.closing(self.window):
            for scene in scenes:
                self.play(scene)
                if scene.decided:
                    report(scene.summary)
                if self.window.closed:
                    break

    def play(self, scene: Scene) -> None:
        """Show a round until it is over or the window is closed."""
        due = 0.0  # the part of a tick that is left over from the last frame
        scene.tick()  # the first may have to compile, which would freeze an open window
        while not (scene.over or self.window.closed):
            for key in self.window.show(self._with_help(self.draw(scene))):
                self.handle_key(key, scene)
            if self.human:
                self.human.held |= self.window.held
            if not self.paused:
                speed = max(self.speed, 1) if scene.decided else self.speed
                ticks, due = divmod(due + speed * scene.rate / TICKS_PER_SECOND, 1)
                self._advance(scene, int(ticks))

    def draw(self, scene: Scene) -> pygame.Surface:
        return scene.draw(self.overlay, self.other_seat)

    def step(self, scene: Scene) -> None:
        self._advance(scene, 1)

    def handle_key(self, key: int, scene: Scene) -> None:
        if key == pygame.K_p or (key == pygame.K_SPACE and not self.human):
            self.paused = not self.paused
        elif key in (pygame.K_s, pygame.K_PERIOD):
            self.paused = True
            self.step(scene)
        elif key in (pygame.K_PLUS, pygame.K_EQUALS, pygame.K_KP_PLUS):
            self.speed = min(self.speed * 2, MAX_SPEED)
        elif key in (pygame.K_MINUS, pygame.K_KP_MINUS):
            self.speed = max(self.speed / 2, MIN_SPEED)
        elif key == pygame.K_n:
            scene.skip()
        elif key == pygame.K_o:
            self.overlay = not self.overlay
        elif key == pygame.K_TAB:
            self.other_seat = not self.other_seat
        elif key == pygame.K_ESCAPE or (key == pygame.K_q and not self.human):
            self.window.close()
        elif self.human:
            self.human.held.add(key)  # a tap counts even if it is over before the next tick

    def help_lines(self) -> list[tuple[dict[str, str], str]]:
        """Each line's keys, and the state that is shown at its end."""
        lines = [(HELP, "paused" if self.paused else f"speed {self.speed:g}×")]
        return [*lines, (keyboard.HELP, f"power {self.human.power:g}")] if self.human else lines

    def _advance(self, scene: Scene, ticks: int) -> None:
        for _ in range(ticks):
            scene.tick()
        if self.human and ticks:
            self.human.held = set()

    def _with_help(self, image: pygame.Surface) -> pygame.Surface:
        (width, top), lines = image.get_size(), self.help_lines()
        if self._frame.get_size() != (size := (width, top + LINE_HEIGHT * len(lines))):
            self._frame = new_canvas(size)
        frame = self._frame
        frame.blit(image, (0, 0))
        frame.fill(PANEL, (0, top, width, size[1] - top))
        for line, (keys, state) in enumerate(lines):
            left, middle = 22, top + LINE_HEIGHT * line + LINE_HEIGHT // 2
            for key, purpose in keys.items():
                cap = draw_text(frame, key, 17, TEXT, bold=True, midleft=(left, middle)).inflate(14, 8)
                pygame.draw.rect(frame, GREY, cap, 2, border_radius=5)
                left = draw_text(frame, purpose, 17, DIM_TEXT, midleft=(cap.right + 7, middle)).right + 30
            draw_text(frame, state, 20, YELLOW, bold=True, midright=(width - 16, middle))
        return frame
