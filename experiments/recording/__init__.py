"""Showing play: in GIF and MP4 files, in a notebook, and in a window while training."""

from tankq.experiments.recording.recorder import record_battle, show_battle

__all__ = ["record_battle", "show_battle"]
