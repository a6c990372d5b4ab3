"""Scenes in a window, with keys to pause, step, skip and look inside."""

import pygame

from tankq.env.view import keyboard
from tankq.env.view.colours import FAINT, FIRE, PANEL, TEXT, WELL
from tankq.env.view.keyboard import Human
from tankq.env.view.pen import write
from tankq.env.view.scene import SIZE, Scene
from tankq.env.view.window import Window

SLOWEST, FASTEST, HUMAN_SPEED = 1 / 8, 16.0, 1 / 2  # in ticks a frame
LINE_HEIGHT = 30
HELP = {
    "P": "pause",
    "S": "single step",
    "− +": "speed",
    "N": "next round",
    "O": "what it senses",
    "Tab": "other seat",
    "Esc": "quit",
}


class Theatre:
    def __init__(self, human: Human | None = None, overlay: bool = False) -> None:
        self.window, self.human = Window(), human
        self.speed = HUMAN_SPEED if human else 1.0
        self.paused, self.overlay, self.other_seat = False, overlay, False
        self._help = [HELP, keyboard.HELP] if human else [HELP]
        self._frame = pygame.Surface((SIZE[0], SIZE[1] + LINE_HEIGHT * len(self._help)), depth=32)

    def play(self, scene: Scene) -> None:
        """Show a round until it is over or the window is closed."""
        due = 0.0
        scene.tick()  # which may have to compile, and is better done before there is a window to freeze
        while not (scene.over or self.window.closed):
            for key in self.window.show(self._draw(scene)):
                self._press(key, scene)
            if self.human:
                self.human.held |= self.window.held
            if not self.paused:
                ticks, due = divmod(due + (max(self.speed, 1) if scene.decided else self.speed), 1)
                self._advance(scene, int(ticks))

    def _advance(self, scene: Scene, ticks: int) -> None:
        for _ in range(ticks):
            scene.tick()
        if self.human and ticks:
            self.human.held = set()

    def _press(self, key: int, scene: Scene) -> None:
        if key == pygame.K_p or (key == pygame.K_SPACE and not self.human):
            self.paused = not self.paused
        elif key in (pygame.K_s, pygame.K_PERIOD):
            self.paused = True
            self._advance(scene, 1)
        elif key in (pygame.K_PLUS, pygame.K_EQUALS, pygame.K_KP_PLUS):
            self.speed = min(self.speed * 2, FASTEST)
        elif key in (pygame.K_MINUS, pygame.K_KP_MINUS):
            self.speed = max(self.speed / 2, SLOWEST)
        elif key == pygame.K_n:
            while not scene.over:  # played out unseen, so the score and later rounds stay the same
                self._advance(scene, 1)
        elif key == pygame.K_o:
            self.overlay = not self.overlay
        elif key == pygame.K_TAB:
            self.other_seat = not self.other_seat
        elif key == pygame.K_ESCAPE or (key == pygame.K_q and not self.human):
            self.window.close()
        elif self.human:
            self.human.held.add(key)  # a tap counts even if it is over before the next tick

    def _draw(self, scene: Scene) -> pygame.Surface:
        frame, (width, top) = self._frame, SIZE
        frame.blit(scene.draw(self.overlay, self.other_seat), (0, 0))
        frame.fill(PANEL, (0, top, width, frame.height - top))
        states = ["paused" if self.paused else f"speed {self.speed:g}×"]
        states += [f"power {self.human.power:g}"] if self.human else []
        for line, (keys, state) in enumerate(zip(self._help, states, strict=True)):
            left, middle = 16, top + LINE_HEIGHT * line + LINE_HEIGHT // 2
            for key, purpose in keys.items():
                cap = write(frame, key, 12, TEXT, bold=True, midleft=(left, middle)).inflate(12, 6)
                pygame.draw.rect(frame, WELL, cap, 2, border_radius=5)
                left = write(frame, purpose, 12, FAINT, midleft=(cap.right + 6, middle)).right + 24
            write(frame, state, 13, FIRE, bold=True, midright=(width - 16, middle))
        return frame
