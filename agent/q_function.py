"""Q(s, a), whether a network or a table holds it."""

import copy
import math
from typing import NamedTuple

import numpy as np

from tankq.agent.problem import Problem
from tankq.agent.q_network import QNetwork, new_q_network, predict_values, update_network
from tankq.agent.q_table import QTable, look_up, new_q_table, update_table
from tankq.agent.settings import Settings
from tankq.core.jit import kernel
from tankq.core.state import Array, copy_into
from tankq.nets.intentional import new_scales
from tankq.nets.layers import layers_around


class QFunction(NamedTuple):
    """A table has a token network, and a network an empty table, so that one compiled loop serves both."""

    network: QNetwork
    table: QTable
    values: Array  # Q(s, ·) for the state evaluated last
    unit: Array  # its one number is the reward that a value of 1 stands for


def new_q_function(settings: Settings, problem: Problem, seed: int) -> QFunction:
    is_table, actions = settings.q_function == "table", math.prod(problem.branches)
    return QFunction(
        new_q_network(
            settings, [] if is_table else problem.places(settings.features), problem.branches, seed
        ),
        new_q_table(problem.axes(settings.features, settings.levels) if is_table else [], actions),
        np.zeros(actions, np.float32),
        np.ones(1),
    )


def without_traces(q: QFunction) -> QFunction:
    """The same weights with working space of their own, for updates that come out of order."""
    old = q.network
    params = copy.copy(old.params)
    params.trace_decay = 0
    layers = layers_around(old.layers.spec, old.layers.hidden_weights, old.layers.output_weights)
    network = old._replace(params=params, layers=layers, scales=new_scales(layers))
    table = q.table._replace(visits=np.zeros_like(q.table.visits))
    return q._replace(network=network, table=table, values=q.values.copy())


def in_units_of(leader: QFunction, q: QFunction) -> QFunction:
    """`q`, but with the leader's very units, which it then follows."""
    network = q.network._replace(shift=leader.network.shift, scale=leader.network.scale)
    return q._replace(network=network, unit=leader.unit)


def weights_of(q: QFunction) -> dict[str, Array]:
    """All that acting and valuing depend on."""
    return {
        "hidden_weights": q.network.layers.hidden_weights,
        "output_weights": q.network.layers.output_weights,
        "input_shift": q.network.shift,
        "input_scale": q.network.scale,
        "table": q.table.values,
        "unit": q.unit,
    }


@kernel
def blend_weights(target: QFunction, source: QFunction, share: float) -> None:
    """Move the target's weights this share of the way to the source's."""
    _blend(target.network.layers.hidden_weights, source.network.layers.hidden_weights, share)
    _blend(target.network.layers.output_weights, source.network.layers.output_weights, share)
    _blend(target.network.shift, source.network.shift, share)
    _blend(target.network.scale, source.network.scale, share)
    _blend(target.table.values, source.table.values, share)
    _blend(target.unit, source.unit, share)


@kernel
def _blend(target: Array, source: Array, share: float) -> None:
    for index in range(source.size):
        target.flat[index] = (1 - share) * target.flat[index] + share * source.flat[index]


@kernel
def fill_values(q: QFunction, observation: Array) -> None:
    """q.values ← Q(s, ·)"""
    if len(q.table.values):
        look_up(q.table, observation, q.values)
    else:
        predict_values(q.network, observation, q.values)


@kernel
def best_action(q: QFunction, observation: Array) -> int:
    """Leaves Q(s, ·) in `q.values`."""
    fill_values(q, observation)
    best = 0
    for action in range(len(q.values)):
        if q.values[action] > q.values[best]:
            best = action
    return best


@kernel
def best_allowed(q: QFunction, observation: Array, allowed: Array) -> int:
    """`best_action`, among the actions allowed. If none is, all are."""
    best = best_action(q, observation)
    if not allowed[best]:
        for action in range(len(q.values)):
            if allowed[action] and (not allowed[best] or q.values[action] > q.values[best]):
                best = action
    return best


@kernel
def evaluate_rows(q: QFunction, observations: Array, values: Array) -> None:
    for row in range(len(observations)):
        fill_values(q, observations[row])
        copy_into(values[row], q.values)


@kernel
def improve(q: QFunction, observation: Array, action: int, target: float, rate: float, cut: bool) -> float:
    """Move Q(s, a) towards a target, and return the TD error. `cut` ends the traces of earlier steps."""
    if len(q.table.values):
        return update_table(q.table, observation, action, target, rate)
    return update_network(q.network, observation, action, target, rate, cut)


@kernel
def improve_rows(q: QFunction, observations: Array, actions: Array, targets: Array, rate: float) -> None:
    for row in range(len(targets)):
        improve(q, observations[row], actions[row], targets[row], rate, True)
