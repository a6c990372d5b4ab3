"""An ε-greedy agent that learns a Q-function online, with one update at every step."""

from tankq.agent.settings import Settings
lazy from tankq.agent.agent import Agent  # so that reading a config does not load numba

__all__ = ["Agent", "Settings"]
