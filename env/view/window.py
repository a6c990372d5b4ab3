"""A window that shows one frame for each tick of real time."""

import os

import pygame

from tankq.core.errors import TankqError
from tankq.env.view.colours import PANEL
from tankq.env.view.field import TICKS_PER_SECOND
from tankq.env.view.sprites import part

UNSEEN_DRIVERS = ("offscreen", "dummy", "evdev")  # what SDL quietly falls back on when there is no display


def require_display(remedy: str) -> None:
    """A driver that shows nothing is accepted only if SDL_VIDEODRIVER asks for it."""
    no_display = TankqError(f"There is no display to open a window on: {remedy}.")
    try:
        pygame.display.init()
    except pygame.error as error:
        raise no_display from error
    if pygame.display.get_driver() in UNSEEN_DRIVERS and not os.environ.get("SDL_VIDEODRIVER"):
        pygame.display.quit()
        raise no_display


class Window:
    """Opens with the first frame. It can be resized, and frames are scaled to fit."""

    def __init__(self) -> None:
        self._clock = pygame.time.Clock()
        self.closed = False

    def show(self, frame: pygame.Surface) -> list[int]:
        """Wait for the frame's turn and show it. Returns the keys pressed since the last one."""
        screen = pygame.display.get_surface() or self._open(frame.size)
        box = frame.get_rect().fit(screen.get_rect())
        if screen.size != frame.size:
            screen.fill(PANEL)
            frame = pygame.transform.smoothscale(frame, box.size)
        screen.blit(frame, box)
        self._clock.tick(TICKS_PER_SECOND)
        pygame.display.flip()
        events = pygame.event.get()
        if any(event.type == pygame.QUIT for event in events):
            self.close()
        return [event.key for event in events if event.type == pygame.KEYDOWN]

    def _open(self, size: tuple[int, int]) -> pygame.Surface:
        pygame.display.init()
        pygame.display.set_caption("tankq")
        pygame.display.set_icon(part("hull", 0, 0.0))
        return pygame.display.set_mode(size, pygame.RESIZABLE)

    def close(self) -> None:
        self.closed = True
        pygame.display.quit()
