"""What a lookup table has learned, entry by entry."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tankq.agent.agent import Agent
from tankq.core.errors import TankqError
from tankq.core.state import Array


def load_table(path: Path) -> Agent:
    agent = Agent.load(path)
    if agent.settings.q_function != "table":
        raise TankqError(f"{path} holds a network, not a table: make one with `tankq train --preset table`.")
    return agent


def level_centres(agent: Agent, levels: Array) -> Array:
    """For each row of levels, an observation with the table's features at the middle of those levels."""
    observations = np.zeros((len(levels), agent.problem.observation_size), np.float32)
    observations[:, agent.input_places] = (2 * levels + 1) / agent.table_levels - 1
    return observations


def table_lines(agent: Agent, min_visits: int = 1) -> Iterator[str]:
    """As CSV: each feature's level from 0, the action by number and by its parts, Q and the visits."""
    entries, actions = agent.table_entries(min_visits), agent.design
    features = agent.input_names
    yield (
        ",".join([*features, "action", *(f"action_{part}" for part in actions.branches), "q", "visits"])
        + "\n"
    )
    states = [",".join(map(str, levels)) for levels in entries.levels.tolist()]
    choices = [
        ",".join(option.replace(",", "").removesuffix("°") for option in options)
        for options in itertools.product(*actions.branches.values())
    ]
    for state, action, value, visits in zip(
        entries.states, entries.actions, entries.values, entries.visits, strict=True
    ):
        yield f"{states[state]},{action},{choices[action]},{value:.6g},{visits}\n"
