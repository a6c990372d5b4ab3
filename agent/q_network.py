"""Q(s, a) as a network, in one of three layouts."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from tankq.agent.settings import Settings
from tankq.core.jit import kernel
from tankq.core.state import Array, Record, new
from tankq.nets.intentional import Scales, intentional_update, new_scales
from tankq.nets.layers import Layers, forward
from tankq.nets.momentum import momentum_update
from tankq.nets.network import Network


class NetworkParams(Record):
    action_is_input: bool
    intentional: bool
    momentum: float
    trace_decay: float  # γλ
    value_boost: float
    limit: float  # the largest |Q| that the outputs can give


class QNetwork(NamedTuple):
    """Its inputs are `(observation[places] - shift) * scale`.

    Q(s, a) is the sum of the outputs that `terms[a]` lists. Or, if the action is an input, those are the
    inputs to set to 1, and Q(s, a) is the only output.
    """

    params: NetworkParams
    places: Array
    shift: Array
    scale: Array
    terms: Array
    layers: Layers
    scales: Scales


def new_q_network(settings: Settings, places: list[int], branches: tuple[int, ...], seed: int) -> QNetwork:
    actions = math.prod(branches)
    parts = np.array(list(itertools.product(*map(range, branches))))
    one_hot = parts + np.cumsum((0, *branches[:-1]))  # a position for each option of each branch
    inputs, outputs, terms = len(places), actions, np.arange(actions)[:, None]
    if settings.q_function == "branches":
        outputs, terms = 1 + sum(branches), np.column_stack([np.zeros(actions, int), 1 + one_hot])
    elif settings.q_function == "state-action":
        inputs, outputs, terms = len(places) + sum(branches), 1, len(places) + one_hot

    layers = Network(
        *((1, 1, 1) if settings.q_function == "table" else (inputs, settings.hidden, outputs)),
        activation=settings.activation,
        output_activation=settings.output_activation,
        bounds=(-1, 1),
        layer_norm=settings.layer_norm,
        init_range=settings.init_range,
        dtype=np.float32,
        seed=seed,
    ).layers
    params = new(NetworkParams)
    params.action_is_input = settings.q_function == "state-action"
    params.intentional, params.momentum = settings.rule == "intentional", settings.momentum
    params.trace_decay = settings.gamma * settings.trace_decay
    params.value_boost = settings.value_boost if settings.q_function == "branches" else 1
    summed = 1 if params.action_is_input else terms.shape[1]
    params.limit = math.inf if settings.output_activation == "linear" else summed
    shift, scale = np.zeros(len(places), np.float32), np.ones(len(places), np.float32)
    terms = np.ascontiguousarray(terms, np.uint64)  # unsigned indices need no test for wrapping round
    return QNetwork(params, np.array(places, np.uint64), shift, scale, terms, layers, new_scales(layers))


@kernel
def predict_values(net: QNetwork, observation: Array, values: Array) -> None:
    """values ← Q(s, ·)"""
    per_pass = 1 if net.params.action_is_input else len(values)  # actions valued
    for first in range(0, len(values), per_pass):
        _forward(net, observation, first)
        for action in range(first, first + per_pass):
            values[action] = _value(net.params, net.layers.outputs, net.terms, action)


@kernel
def update_network(
    net: QNetwork, observation: Array, action: int, target: float, rate: float, cut: bool
) -> float:
    """Move Q(s, a) towards a target, and return the TD error. `cut` ends the traces of earlier steps."""
    params, layers = net.params, net.layers
    _forward(net, observation, action)
    td_error = min(max(target, -params.limit), params.limit) - _value(
        params, layers.outputs, net.terms, action
    )
    errors = layers.output_delta  # only the outputs behind the action taken have one
    for index in range(len(errors)):
        errors[index] = 0
    for term in net.terms[action]:
        errors[0 if params.action_is_input else np.int64(term)] = 1.0 if params.intentional else td_error
    if params.intentional:
        intentional_update(layers, net.scales, td_error, rate, params.trace_decay, cut, params.value_boost)
    else:
        momentum_update(layers, rate, params.momentum)
    return float(td_error)


@kernel
def centre(net: QNetwork) -> None:
    """Move what a branch's outputs have in common into the value output, which leaves Q as it is.

    Only their sum is trained, so they would drift hundreds apart, and adding them would lose precision.
    """
    if net.params.action_is_input or net.params.limit < math.inf:
        return
    weights = net.layers.output_weights
    for branch in range(1, net.terms.shape[1]):
        first, end = np.int64(net.terms[0, branch]), np.int64(net.terms[-1, branch]) + 1
        for unit in range(weights.shape[1]):
            mean = 0.0
            for output in range(first, end):
                mean += weights[output, unit] / (end - first)
            weights[0, unit] += mean
            for output in range(first, end):
                weights[output, unit] -= mean


@kernel
def _forward(net: QNetwork, observation: Array, action: int) -> None:
    inputs = net.layers.inputs
    for index in range(len(net.places)):
        inputs[index] = (observation[net.places[index]] - net.shift[index]) * net.scale[index]
    if net.params.action_is_input:
        for index in range(len(net.places), len(inputs) - 1):
            inputs[index] = 0
        for term in net.terms[action]:
            inputs[term] = 1
    forward(net.layers)


@kernel
def _value(params: NetworkParams, outputs: Array, terms: Array, action: int) -> float:
    if params.action_is_input:
        return float(outputs[0])
    value = np.float32(0)
    for index in range(terms.shape[1]):
        value += outputs[terms[action, index]]
    return float(value)
