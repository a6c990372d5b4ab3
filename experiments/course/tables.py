"""What a lookup table has learned, entry by entry."""

import csv
import io
import itertools
from pathlib import Path

import numpy as np

from tankq.agent.agent import Agent
from tankq.agent.policy import Policy
from tankq.core.errors import TankqError
from tankq.core.state import Array
from tankq.experiments.runs.saved import agent_file


def load_table(name: str, copy: Path | None = None) -> Agent:
    """The agent of a run that holds a table. `copy` is read in place of the run's own file."""
    agent = Agent.load(copy or agent_file(name))
    agent.name = name
    if agent.settings.q_function != "table":
        raise TankqError(f"{name} holds a network, not a table: make one with `tankq train --preset table`.")
    if agent.q.table.values.any() and not agent.q.table.visits.any():
        raise TankqError(f"{name} is a snapshot, which keeps no counts of visits: give the run itself.")
    return agent


def observations_at(table: Policy, levels: Array, offsets: Array | float = 0.0) -> Array:
    """For each row of levels, an observation at their middles, or `offsets` of a level away from there."""
    axes, rows = table.q.table.axes, np.arange(len(levels))[:, None]
    values = axes["low"] + (levels + 0.5 + offsets) / axes["levels"] * (axes["high"] - axes["low"])
    observations = np.zeros((len(levels), table.problem.observation_size), np.float32)
    observations[rows, axes["place"] + axes["one_hot"] * levels] = np.where(axes["one_hot"], 1, values)
    return observations


def table_csv(table: Policy, min_visits: int = 1) -> str:
    """A row for each entry: its features' levels from 0, its action's number and names, Q and the visits."""
    entries, problem = table.table_entries(min_visits), table.problem
    features = table.input_names if problem.features else [f"x{at}" for at in range(len(table.table_levels))]
    branches = problem.design.branches if problem.design else {}
    choices = [
        [option.replace(",", "").removesuffix("°") for option in options]
        for options in itertools.product(*branches.values())
    ]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    parts = ["action_name" if branch == "action" else f"action_{branch}" for branch in branches]
    writer.writerow([*features, "action", *parts, "q", "visits"])
    states = entries.levels.tolist()
    for state, action, value, visits in zip(
        entries.states, entries.actions, entries.values, entries.visits, strict=True
    ):
        names = choices[action] if branches else []
        writer.writerow([*states[state], action + problem.first_action, *names, f"{value:.6g}", visits])
    return text.getvalue()
