"""Q(s, a) as a lookup table, with a row for each combination of the features' levels."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tankq.agent.observations import Axis
from tankq.core.errors import TankqError
from tankq.core.jit import kernel
from tankq.core.state import Array

MAX_ENTRIES = 20_000_000
AXIS = np.dtype([("place", int), ("levels", int), ("low", float), ("high", float), ("one_hot", int)])


class QTable(NamedTuple):
    axes: Array  # an `Axis` for each feature
    values: Array  # states × actions
    visits: Array


@dataclass(frozen=True)
class Entries:
    """Entry i is for `actions[i]`, in the state whose features have the levels `levels[states[i]]`."""

    levels: Array
    states: Array
    actions: Array
    values: Array
    visits: Array


def new_q_table(axes: list[Axis], actions: int) -> QTable:
    """With no axes, the table is empty."""
    states = math.prod(axis.levels for axis in axes) if axes else 0
    if states * actions > MAX_ENTRIES:
        raise TankqError(
            f"The table would have over {MAX_ENTRIES:,} entries: use fewer features or levels, or a network."
        )
    shape = states, actions
    return QTable(np.array(axes, AXIS), np.zeros(shape, np.float32), np.zeros(shape, np.int64))


@kernel
def table_row(table: QTable, observation: Array) -> int:
    """A feature's range is cut into equal levels. The first feature counts slowest."""
    row = 0
    for index in range(len(table.axes)):
        axis, level = table.axes[index], 0
        if axis["one_hot"]:
            while level < axis["levels"] - 1 and not observation[axis["place"] + level]:
                level += 1
        else:
            share = (observation[axis["place"]] - axis["low"]) / (axis["high"] - axis["low"])
            if share > 0:
                level = int(min(share, 0.999999) * axis["levels"])
        row = row * axis["levels"] + level
    return row


@kernel
def look_up(table: QTable, observation: Array, values: Array) -> None:
    row = table_row(table, observation)
    for action in range(len(values)):
        values[action] = table.values[row, action]


@kernel
def update_table(table: QTable, observation: Array, action: int, target: float, rate: float) -> float:
    """Q(s, a) ← Q(s, a) + α (target − Q(s, a)). Returns the TD error."""
    row = table_row(table, observation)
    td_error = target - table.values[row, action]
    table.values[row, action] += rate * td_error
    table.visits[row, action] += 1
    return float(td_error)


@kernel
def average_entry(
    average: QTable, latest: QTable, observation: Array, action: int, share: float, head_start: int
) -> None:
    """Keep an entry's average over about the last `share` of its visits."""
    row = table_row(latest, observation)
    window = max(share * (latest.visits[row, action] + head_start), 1.0)
    average.values[row, action] += (latest.values[row, action] - average.values[row, action]) / window


def visited_entries(table: QTable, min_visits: int) -> Entries:
    rows, actions = np.nonzero(table.visits >= min_visits)
    visited, states = np.unique(rows, return_inverse=True)
    levels = np.column_stack(np.unravel_index(visited, table.axes["levels"]))
    return Entries(levels, states, actions, table.values[rows, actions], table.visits[rows, actions])
