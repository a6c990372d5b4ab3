"""The network's state, and the passes forward and back through it."""

from typing import NamedTuple

import numpy as np

from tankq.core.jit import vector_kernel
from tankq.core.state import Array, Record, aligned
from tankq.nets.activations import (
    Transfer,
    activate,
    back_through_normalise,
    normalise,
    scale_by_derivative,
)


class Spec(Record):
    hidden: Transfer
    output: Transfer
    layer_norm: bool
    norm_scale: float  # from the last forward pass


class Layers(NamedTuple):
    """n inputs, p hidden units and m outputs. `inputs` and `hidden` end in the 1 that the biases weigh."""

    spec: Spec
    hidden_weights: Array  # W, (n + 1) × p
    output_weights: Array  # V transposed, m × (p + 1), so that every inner loop runs along the hidden units
    hidden_change: Array  # ΔW, or W's eligibility trace
    output_change: Array
    inputs: Array
    sums: Array
    hidden: Array
    outputs: Array
    hidden_delta: Array
    output_delta: Array


def layers_around(spec: Spec, hidden_weights: Array, output_weights: Array) -> Layers:
    """Fresh working space around these very weights."""
    (inputs, hidden), outputs, dtype = hidden_weights.shape, len(output_weights), hidden_weights.dtype
    changes = (aligned(np.zeros_like(weights)) for weights in (hidden_weights, output_weights))
    vectors = (
        aligned(np.ones(size, dtype)) for size in (inputs, hidden, hidden + 1, outputs, hidden, outputs)
    )
    return Layers(spec, hidden_weights, output_weights, *changes, *vectors)


@vector_kernel
def forward(net: Layers) -> None:
    """h = f([x, 1] W) and y = f([h, 1] V), from x in `net.inputs` to y in `net.outputs`."""
    weigh_rows(net.inputs, net.hidden_weights, net.sums)
    if net.spec.layer_norm:
        net.spec.norm_scale = normalise(net.sums)
    activate(net.spec.hidden, net.sums, net.hidden)
    bias = len(net.sums)
    for output in range(len(net.outputs)):
        total = net.output_weights[output, bias]
        for unit in range(bias):
            total += net.hidden[unit] * net.output_weights[output, unit]
        net.outputs[output] = total
    activate(net.spec.output, net.outputs, net.outputs)


@vector_kernel
def back_to_outputs(net: Layers) -> None:
    """δo = e ⊙ f′(y), from the outputs' errors e in `net.output_delta`."""
    scale_by_derivative(net.spec.output, net.outputs, net.output_delta)


@vector_kernel
def back_to_hidden(net: Layers) -> None:
    """δh = V δo ⊙ f′(h), with V as it is now."""
    weigh_rows(net.output_delta, net.output_weights, net.hidden_delta)
    scale_by_derivative(net.spec.hidden, net.hidden, net.hidden_delta)
    if net.spec.layer_norm:
        back_through_normalise(net.sums, net.spec.norm_scale, net.hidden_delta)


@vector_kernel
def weigh_rows(factors: Array, rows: Array, out: Array) -> None:
    """out ← factors · rows. Four rows at a time, since storing `out` costs more than the arithmetic."""
    in_fours = len(factors) - len(factors) % 4
    for unit in range(len(out)):
        out[unit] = out.dtype.type(0) if in_fours else factors[0] * rows[0, unit]
    for row in range(0, in_fours, 4):
        a, b, c, d = factors[row], factors[row + 1], factors[row + 2], factors[row + 3]
        if a == b == c == d == 0:  # as most outputs' errors are, in Q-learning
            continue
        first, second, third, fourth = rows[row], rows[row + 1], rows[row + 2], rows[row + 3]
        for unit in range(len(out)):
            out[unit] += a * first[unit] + b * second[unit] + c * third[unit] + d * fourth[unit]
    for row in range(max(in_fours, 1), len(factors)):
        a, first = factors[row], rows[row]
        for unit in range(len(out)):
            out[unit] += a * first[unit]
