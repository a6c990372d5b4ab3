"""The intentional step size (after arXiv 2604.19033), with or without eligibility traces.

The step is sized so that an update corrects about the share `rate` of the error, whatever the scale of the
weights. With gradient g, and r the reciprocal of each weight's typical |g|:

    w ← w + rate · error · r g / Σ r g²

and with a trace z:

    z ← decay · z + g        w ← w + rate · error · r z / √(mean(Σ r g²) · Σ r z²)

A layer's g is an outer product of two vectors, so r is kept as one too. That saves a square root per weight.
"""

import math
from typing import NamedTuple

import numpy as np

from tankq.core.jit import kernel, vector_kernel
from tankq.core.state import Array, Record, aligned, new
from tankq.nets.layers import Layers, back_to_hidden

POWER_MEMORY = 1000  # updates
POWER_FLOOR = 1e-8
TINY = 1e-15  # keeps an idle trace, and its square, from decaying into the slow denormal numbers


class Totals(Record):
    updates: int
    gradient_size: float


class Scales(NamedTuple):
    """Three rows for each of the vectors behind g: its running mean square, 1/√ of that, and scratch."""

    totals: Totals
    inputs: Array
    hidden_delta: Array
    hidden: Array
    output_delta: Array


POWER, SCALE, SCRATCH = 0, 1, 2


def new_scales(net: Layers) -> Scales:
    vectors = net.inputs, net.hidden_delta, net.hidden, net.output_delta
    return Scales(new(Totals), *(aligned(np.zeros((3, len(vector)), vector.dtype)) for vector in vectors))


@kernel
def intentional_update(
    net: Layers, scales: Scales, error: float, rate: float, decay: float, cut: bool, boost: float = 1.0
) -> None:
    """One update after a forward pass, for the sum of the outputs marked 1 in `net.output_delta`.

    g is taken before the outputs' activation, where a saturated output cannot make the step huge.
    `cut` forgets the earlier traces. `boost` multiplies the r of the first output's weights.
    """
    back_to_hidden(net)
    totals = scales.totals
    totals.updates += 1
    share = 1 / min(totals.updates, POWER_MEMORY)
    output_size = _rescale(scales.output_delta, net.output_delta, share)
    output_size += (boost - 1) * scales.output_delta[SCALE, 0] * net.output_delta[0] ** 2
    scales.output_delta[SCALE, 0] *= boost
    size = _rescale(scales.inputs, net.inputs, share) * _rescale(scales.hidden_delta, net.hidden_delta, share)
    size += _rescale(scales.hidden, net.hidden, share) * output_size
    if decay == 0:  # then z is g, and there is no need to write it down
        step = rate * error / (size + 1e-12)
        _step(net.hidden_weights, step, net.inputs, net.hidden_delta, scales.inputs, scales.hidden_delta)
        _step(net.output_weights, step, net.output_delta, net.hidden, scales.output_delta, scales.hidden)
        return

    totals.gradient_size += (size - totals.gradient_size) * max(1 / totals.updates, 1 - decay)
    keep = 0.0 if cut else decay
    trace_size = _trace(
        net.hidden_change, keep, net.inputs, net.hidden_delta, scales.inputs, scales.hidden_delta
    )
    trace_size += _trace(
        net.output_change, keep, net.output_delta, net.hidden, scales.output_delta, scales.hidden
    )
    step = rate * error / (math.sqrt(totals.gradient_size * trace_size) + 1e-12)
    _follow(net.hidden_weights, net.hidden_change, step, scales.inputs[SCALE], scales.hidden_delta[SCALE])
    _follow(net.output_weights, net.output_change, step, scales.output_delta[SCALE], scales.hidden[SCALE])


@vector_kernel
def _rescale(statistics: Array, vector: Array, share: float) -> float:
    """Take in a vector, and return its Σ r v²."""
    real = vector.dtype.type
    powers, scales, size = statistics[POWER], statistics[SCALE], real(0)
    for index in range(len(vector)):
        square = vector[index] * vector[index]
        powers[index] += real(share) * (square + real(POWER_FLOOR) - powers[index])
        scales[index] = real(1) / np.sqrt(powers[index])
        size += scales[index] * square
    return float(size)


@vector_kernel
def _step(
    weights: Array, step: float, left: Array, right: Array, left_stats: Array, right_stats: Array
) -> None:
    """w ← w + step · r leftᵀ right"""
    scaled = right_stats[SCRATCH]
    for column in range(len(right)):
        scaled[column] = right_stats[SCALE, column] * right[column]
    for row in range(len(left)):
        if left[row] != 0:
            gain = weights.dtype.type(step) * left_stats[SCALE, row] * left[row]
            for column in range(len(right)):
                weights[row, column] += gain * scaled[column]


@vector_kernel
def _trace(
    trace: Array, keep: float, left: Array, right: Array, left_stats: Array, right_stats: Array
) -> float:
    """z ← keep · z + leftᵀ right, and return Σ r z²."""
    real = trace.dtype.type
    column_sizes, size = right_stats[SCRATCH], real(0)  # summing along each row would be slower
    for column in range(len(right)):
        column_sizes[column] = 0
    for row in range(len(left)):
        factor, scale, values = left[row], left_stats[SCALE, row], trace[row]
        for column in range(len(right)):
            value = real(keep) * values[column] + (factor * right[column] + real(TINY))
            values[column] = value
            column_sizes[column] += scale * value * value
    for column in range(len(right)):
        size += right_stats[SCALE, column] * column_sizes[column]
    return float(size)


@vector_kernel
def _follow(weights: Array, trace: Array, step: float, left_scales: Array, right_scales: Array) -> None:
    for row in range(len(left_scales)):
        gain = weights.dtype.type(step) * left_scales[row]
        for column in range(len(right_scales)):
            weights[row, column] += gain * right_scales[column] * trace[row, column]
