"""Q(s, a): the network in one of three layouts, or a lookup table."""

import itertools
import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from tankq.agent.problem import Problem
from tankq.agent.settings import Settings
from tankq.core.errors import TankqError
from tankq.core.jit import entry, kernel
from tankq.core.state import AnyRecord, Array, copy_into, new_untyped, record
from tankq.env.geometry import clamp, clip
from tankq.nets.intentional import Scales, intentional_update, new_scales
from tankq.nets.layers import Layers, forward, layers_around
from tankq.nets.momentum import momentum_update
from tankq.nets.network import Network

MAX_TABLE_ENTRIES = 20_000_000


class Layout(IntEnum):
    OUTPUTS = 0  # state in, and Q(s, a) is the sum of the outputs that `terms[a]` lists
    STATE_ACTION = 1  # the inputs that `terms[a]` lists are set to 1, and Q(s, a) is the only output
    TABLE = 2


FORM = record(layout=int, levels=int, intentional=bool, momentum=float, trace_decay=float, limit=float)


class QFunction(NamedTuple):
    """A table has a token network, and a network an empty table, so that one compiled loop serves both."""

    form: AnyRecord
    places: Array  # of its features in an observation
    terms: Array
    values: Array  # Q(s, ·) for the state evaluated last
    net: Layers
    scales: Scales
    table: Array  # states × actions
    visits: Array


def new_q_function(settings: Settings, problem: Problem, seed: int) -> QFunction:
    places, actions = np.array(problem.places(settings.features), np.uint64), math.prod(problem.branches)
    parts = np.array(list(itertools.product(*map(range, problem.branches))))
    one_hot = parts + np.cumsum((0, *problem.branches[:-1]))  # a position for each option of each branch
    layout, states, terms = Layout.OUTPUTS, 0, np.arange(actions)[:, None]
    shape = len(places), settings.hidden, actions
    if settings.q_function == "branches":
        terms = np.column_stack([np.zeros(actions, int), 1 + one_hot])
        shape = len(places), settings.hidden, 1 + sum(problem.branches)
    elif settings.q_function == "state-action":
        layout, terms = Layout.STATE_ACTION, len(places) + one_hot
        shape = len(places) + sum(problem.branches), settings.hidden, 1
    elif settings.q_function == "table":
        layout, states, shape = Layout.TABLE, settings.levels ** len(places), (1, 1, 1)
        if states * actions > MAX_TABLE_ENTRIES:
            raise TankqError(
                f"The table would have over {MAX_TABLE_ENTRIES:,} entries: use fewer features or levels."
            )
        if problem.actions is None:
            raise TankqError(
                f"A table needs the plain battle's features: for this {problem.env_id}, use a network."
            )

    net = Network(
        *shape,
        activation=settings.activation,
        output_activation=settings.output_activation,
        bounds=(-1, 1),
        layer_norm=settings.layer_norm,
        init_range=settings.init_range,
        dtype=np.float32,
        seed=seed,
    ).layers
    form = new_untyped(FORM)
    form.layout, form.levels, form.intentional = layout, settings.levels, settings.rule == "intentional"
    form.momentum, form.trace_decay = settings.momentum, settings.gamma * settings.trace_decay
    form.limit = math.inf if settings.output_activation == "linear" else terms.shape[1]  # the largest |Q|
    table, visits = np.zeros((states, actions), np.float32), np.zeros((states, actions), np.int64)
    terms = np.ascontiguousarray(terms, np.uint64)  # unsigned indices need no test for wrapping round
    return QFunction(form, places, terms, np.zeros(actions, np.float32), net, new_scales(net), table, visits)


def without_traces(q: QFunction) -> QFunction:
    """The same weights with working space of their own, for updates that come out of order."""
    form = q.form.copy()
    form["trace_decay"] = 0
    net = layers_around(q.net.spec, q.net.hidden_weights, q.net.output_weights)
    return q._replace(
        form=form, values=q.values.copy(), net=net, scales=new_scales(net), visits=q.visits.copy()
    )


def weights_of(q: QFunction) -> dict[str, Array]:
    """All that acting depends on."""
    return {"hidden_weights": q.net.hidden_weights, "output_weights": q.net.output_weights, "table": q.table}


@entry
def copy_weights(source: QFunction, target: QFunction) -> None:
    copy_into(target.net.hidden_weights, source.net.hidden_weights)
    copy_into(target.net.output_weights, source.net.output_weights)
    copy_into(target.table, source.table)


@entry
def evaluate(q: QFunction, observation: Array) -> int:
    """Fill `q.values` with Q(s, ·), and return the best action."""
    if q.form.layout == Layout.TABLE:
        row = table_row(q, observation)
        for action in range(len(q.values)):
            q.values[action] = q.table[row, action]
    else:
        per_pass = 1 if q.form.layout == Layout.STATE_ACTION else len(q.values)  # actions valued
        for first in range(0, len(q.values), per_pass):
            _run_network(q, observation, first)
            for action in range(first, first + per_pass):
                q.values[action] = _network_value(q.form, q.net.outputs, q.terms, action)
    best, highest = 0, q.values[0]
    for action in range(len(q.values)):
        if q.values[action] > highest:
            best, highest = action, q.values[action]
    return best


@kernel
def improve(q: QFunction, observation: Array, action: int, target: float, rate: float, cut: bool) -> float:
    """Move Q(s, a) towards a target, and return the TD error. `cut` ends the traces of earlier steps."""
    if q.form.layout == Layout.TABLE:
        row = table_row(q, observation)
        td_error = target - q.table[row, action]
        q.table[row, action] += rate * td_error
        q.visits[row, action] += 1
        return float(td_error)
    _run_network(q, observation, action)
    td_error = clip(target, q.form.limit) - _network_value(q.form, q.net.outputs, q.terms, action)
    marks = q.net.output_delta  # only the outputs behind the action taken have an error
    for index in range(len(marks)):
        marks[index] = 0
    for term in q.terms[action]:
        output = np.int64(term) if q.form.layout == Layout.OUTPUTS else 0
        marks[output] = 1.0 if q.form.intentional else td_error
    if q.form.intentional:
        intentional_update(q.net, q.scales, td_error, rate, q.form.trace_decay, cut)
    else:
        momentum_update(q.net, rate, q.form.momentum)
    return float(td_error)


@kernel
def table_row(q: QFunction, observation: Array) -> int:
    """Each feature's range of ±1 is cut into equal levels. The first feature counts slowest."""
    row = 0
    for place in q.places:
        row = row * q.form.levels + int(clamp((observation[place] + 1.0) / 2, 0.0, 0.999999) * q.form.levels)
    return row


@kernel
def _run_network(q: QFunction, observation: Array, action: int) -> None:
    inputs = q.net.inputs
    for index in range(len(q.places)):
        inputs[index] = observation[q.places[index]]
    if q.form.layout == Layout.STATE_ACTION:
        for index in range(len(q.places), len(inputs) - 1):
            inputs[index] = 0
        for term in q.terms[action]:
            inputs[term] = 1
    forward(q.net)


@kernel
def _network_value(form: AnyRecord, outputs: Array, terms: Array, action: int) -> float:
    if form.layout == Layout.STATE_ACTION:
        return float(outputs[0])
    value = np.float32(0)
    for index in range(terms.shape[1]):
        value += outputs[terms[action, index]]
    return float(value)
