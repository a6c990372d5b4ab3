"""An ε-greedy agent that learns a Q-function online, with one update at every step."""

from typing import TYPE_CHECKING

from tankq.agent.settings import Settings
from tankq.core.lazy import lazy_exports

if TYPE_CHECKING:
    from tankq.agent.agent import Agent

__all__ = ["Agent", "Settings"]
__getattr__ = lazy_exports(__name__, Agent="agent")
