"""The activation functions f, each beside its derivative f′ in terms of y = f(x)."""

import math
from enum import IntEnum
from typing import Any

import numpy as np

from tankq.core.jit import vector_kernel
from tankq.core.state import Array, Record

LEAK = 0.1


class Activation(IntEnum):
    SIGMOID = 0
    TANH = 1
    RELU = 2
    LEAKY_RELU = 3
    LINEAR = 4


class Transfer(Record):
    """A layer's activation. The bounds are the sigmoid's."""

    kind: int
    low: float
    high: float


@vector_kernel
def activate(activation: Transfer, sums: Array, out: Array) -> None:
    """out ← f(sums)"""
    real = sums.dtype.type  # constants of the arrays' own precision keep float32 fast
    if activation.kind == Activation.SIGMOID:
        low, span = real(activation.low), real(activation.high - activation.low)
        if sums.itemsize == 4 and len(sums) >= 16:
            for unit in range(len(sums)):
                out[unit] = span / _one_plus_exp(-sums[unit], real) + low
        else:
            for unit in range(len(sums)):
                out[unit] = span / (real(1) + np.exp(min(-sums[unit], real(80)))) + low
    elif activation.kind == Activation.TANH:
        for unit in range(len(sums)):
            out[unit] = math.tanh(sums[unit])
    else:
        slope = real(_negative_slope(activation))
        for unit in range(len(sums)):
            out[unit] = sums[unit] if sums[unit] > 0 else slope * sums[unit]


@vector_kernel
def scale_by_derivative(activation: Transfer, values: Array, deltas: Array) -> None:
    """deltas ← deltas ⊙ f′, where the units have these values"""
    real = values.dtype.type
    if activation.kind == Activation.SIGMOID:
        low, high = real(activation.low), real(activation.high)
        per_span = real(1) / (high - low)
        for unit in range(len(deltas)):
            deltas[unit] *= (values[unit] - low) * (high - values[unit]) * per_span
    elif activation.kind == Activation.TANH:
        for unit in range(len(deltas)):
            deltas[unit] *= real(1) - values[unit] * values[unit]
    else:
        slope = real(_negative_slope(activation))
        for unit in range(len(deltas)):
            deltas[unit] *= real(1) if values[unit] > 0 else slope


@vector_kernel
def _one_plus_exp(x: Any, real: Any) -> Any:
    """1 + eˣ to single precision, by squaring a short series. Unlike the library's exp, this vectorises."""
    x = max(min(x, real(20)), real(-20)) * real(1 / 64)
    series = real(1)
    for order in range(6, 1, -1):
        series = real(1) + series * x * real(1 / order)
    growth = series * x  # e^(x/64) − 1
    for _ in range(6):
        growth *= growth + real(2)
    return growth + real(2)


@vector_kernel
def _negative_slope(activation: Transfer) -> float:
    if activation.kind == Activation.LINEAR:
        return 1.0
    return LEAK if activation.kind == Activation.LEAKY_RELU else 0.0


@vector_kernel
def normalise(sums: Array) -> float:
    """Layer norm: shift and scale the sums to mean 0 and variance 1. Returns the scale."""
    real = sums.dtype.type
    mean = variance = real(0)
    for unit in range(len(sums)):
        mean += sums[unit]
    mean /= real(len(sums))
    for unit in range(len(sums)):
        sums[unit] -= mean
        variance += sums[unit] * sums[unit]
    scale = real(1 / math.sqrt(variance / len(sums) + 1e-5))
    for unit in range(len(sums)):
        sums[unit] *= scale
    return float(scale)


@vector_kernel
def back_through_normalise(normalised: Array, scale: float, deltas: Array) -> None:
    real = deltas.dtype.type
    mean = along = real(0)
    for unit in range(len(deltas)):
        mean += deltas[unit]
        along += deltas[unit] * normalised[unit]
    mean, along = mean / real(len(deltas)), along / real(len(deltas))
    for unit in range(len(deltas)):
        deltas[unit] = real(scale) * (deltas[unit] - mean - along * normalised[unit])
