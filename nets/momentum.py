"""Backpropagation with momentum, as in Fausett's *Fundamentals of Neural Networks*."""

import math

from tankq.core.jit import entry, kernel, vector_kernel
from tankq.core.state import Array
from tankq.nets.layers import Layers, back_to_hidden, back_to_outputs, forward

TINY = 1e-30  # keeps an idle weight's change from decaying into the slow denormal numbers


@kernel
def momentum_update(net: Layers, rate: float, momentum: float) -> None:
    """One update after a forward pass, from the errors t − y in `net.output_delta`.

    The hidden error is taken with the V just updated. That is not the exact gradient, but with the old V
    bipolar XOR converges in only about a third of trials.
    """
    back_to_outputs(net)
    _move(net.output_weights, net.output_change, net.output_delta, net.hidden, rate, momentum)
    back_to_hidden(net)
    _move(net.hidden_weights, net.hidden_change, net.inputs, net.hidden_delta, rate, momentum)


@vector_kernel
def _move(weights: Array, change: Array, left: Array, right: Array, rate: float, momentum: float) -> None:
    """Δ ← ρ Δ + α leftᵀ right, then weights ← weights + Δ"""
    real = weights.dtype.type
    for row in range(len(left)):
        gain = real(rate) * left[row]
        for column in range(len(right)):
            step = real(momentum) * change[row, column] + (gain * right[column] + real(TINY))
            change[row, column] = step
            weights[row, column] += step


@entry
def train_epochs(
    net: Layers,
    inputs: Array,
    targets: Array,
    orders: Array,
    rate: float,
    momentum: float,
    target_error: float,
    errors: Array,
) -> int:
    """Train pattern by pattern, noting each epoch's summed E in `errors`. Returns the epochs run.

    The epochs take the rows of `orders` in turn. A network can follow sorted patterns with its biases alone,
    and so have a small E without having learned them: it stops only once it also meets the target at rest.
    """
    for epoch in range(len(errors)):
        error = 0.0
        for pattern in orders[epoch % len(orders)]:
            error += _pattern_error(net, inputs[pattern], targets[pattern])
            momentum_update(net, rate, momentum)
        errors[epoch] = error
        if not math.isfinite(error):
            return epoch + 1
        if error < target_error and summed_error(net, inputs, targets) < target_error:
            return epoch + 1
    return len(errors)


@entry
def summed_error(net: Layers, inputs: Array, targets: Array) -> float:
    error = 0.0
    for pattern in range(len(inputs)):
        error += _pattern_error(net, inputs[pattern], targets[pattern])
    return error


@kernel
def _pattern_error(net: Layers, inputs: Array, targets: Array) -> float:
    """E = ½ Σ (t − y)², which leaves t − y in `net.output_delta`."""
    for index in range(len(inputs)):
        net.inputs[index] = inputs[index]
    forward(net)
    error = 0.0
    for output in range(len(targets)):
        net.output_delta[output] = targets[output] - net.outputs[output]
        error += 0.5 * net.output_delta[output] ** 2
    return error
