"""A window that shows one frame for each tick of real time."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

import pygame

from tankq.core.errors import TankqError
from tankq.env.view.colours import PANEL
from tankq.env.view.drawing import blit_fitted
from tankq.env.view.scene import TICKS_PER_SECOND
from tankq.env.view.sprites import part

STANDARD_ERROR = 2
INVISIBLE_DRIVERS = ("offscreen", "dummy", "evdev")  # what SDL quietly falls back on when there is no display


def require_display(remedy: str) -> None:
    """Raises an error with this remedy if no window could be seen, unless SDL_VIDEODRIVER asks for that."""
    no_display = TankqError(f"There is no display to open a window on: {remedy}.")
    try:
        with silenced_stderr():
            pygame.display.init()
    except pygame.error as error:
        raise no_display from error
    if pygame.display.get_driver() in INVISIBLE_DRIVERS and not os.environ.get("SDL_VIDEODRIVER"):
        pygame.display.quit()
        raise no_display


@contextlib.contextmanager
def silenced_stderr() -> Iterator[None]:
    """The C libraries that SDL tries in turn complain on standard error, out of Python's reach."""
    saved = os.dup(STANDARD_ERROR)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), STANDARD_ERROR)
        yield
    finally:
        os.dup2(saved, STANDARD_ERROR)
        os.close(saved)


class Window:
    """Opens with the first frame. It can be resized, and frames are scaled to fit."""

    def __init__(self) -> None:
        self._clock = pygame.time.Clock()
        self.closed = False
        self.held: set[int] = set()  # the keys that are down

    def show(self, frame: pygame.Surface) -> list[int]:
        """Wait for the frame's turn and show it. Returns the keys pressed since the last one."""
        screen = pygame.display.get_surface() or self._open(frame.get_rect())
        if screen.get_size() != frame.get_size():
            screen.fill(PANEL)
        blit_fitted(screen, frame, screen.get_rect())
        self._clock.tick(TICKS_PER_SECOND)
        pygame.display.flip()
        pressed = []
        for event in pygame.event.get():
            if event.type == pygame.KEYDOWN:
                pressed.append(event.key)
                self.held.add(event.key)
            elif event.type == pygame.KEYUP:
                self.held.discard(event.key)
            elif event.type == pygame.QUIT:
                self.close()
        return pressed

    def _open(self, box: pygame.Rect) -> pygame.Surface:
        pygame.display.init()
        pygame.display.set_caption("tankq")
        pygame.display.set_icon(part("body", 0, 0.0))
        desktop = pygame.Rect((0, 0), pygame.display.get_desktop_sizes()[0])
        fits = desktop.contains(box) or pygame.display.get_driver() in INVISIBLE_DRIVERS
        return pygame.display.set_mode(box.size if fits else box.fit(desktop).size, pygame.RESIZABLE)

    def close(self) -> None:
        self.closed = True
        pygame.display.quit()
