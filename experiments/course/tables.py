"""What a lookup table has learned, entry by entry."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tankq.agent.agent import Agent
from tankq.core.errors import TankqError
from tankq.core.state import Array
from tankq.env.robot.actions import action_set


@dataclass(frozen=True)
class Entries:
    """Entry i is for `actions[i]`, in the state whose features have the levels `levels[states[i]]`."""

    levels: Array
    states: Array
    actions: Array
    values: Array
    visits: Array


def load_table(path: Path) -> Agent:
    agent = Agent.load(path)
    if agent.settings.q_function != "table":
        raise TankqError(f"{path} holds a network, not a table: make one with `tankq train --preset table`.")
    return agent


def table_entries(agent: Agent, min_visits: int = 1) -> Entries:
    q = agent.learner.q
    rows, actions = np.nonzero(q.visits >= min_visits)
    visited, states = np.unique(rows, return_inverse=True)
    strides = agent.settings.levels ** np.arange(len(q.places))[::-1]  # as `table_row` counts
    levels = visited[:, None] // strides % agent.settings.levels
    return Entries(levels, states, actions, q.table[rows, actions], q.visits[rows, actions])


def level_centres(agent: Agent, levels: Array) -> Array:
    """For each row of levels, an observation with the table's features at the middle of those levels."""
    observations = np.zeros((len(levels), agent.problem.observation_size), np.float32)
    observations[:, agent.learner.q.places] = (2 * levels + 1) / agent.settings.levels - 1
    return observations


def table_lines(agent: Agent, min_visits: int = 1) -> Iterator[str]:
    """As CSV: each feature's level from 0, the action by number and by its parts, Q and the visits."""
    entries, actions = table_entries(agent, min_visits), action_set(agent.actions)
    features = [actions.features[place] for place in agent.learner.q.places]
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
