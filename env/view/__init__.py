"""Drawing battles with pygame. Nothing here changes a battle, and only `window` needs a display."""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")  # or an open window would swallow `kill`
