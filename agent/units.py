"""Running measures of observations and rewards, which make learning independent of their units."""

import math
from typing import NamedTuple

import numpy as np

from tankq.agent.q_network import QNetwork
from tankq.core.jit import kernel
from tankq.core.state import Array

MANY = 1e300  # beyond any float32


class Spread(NamedTuple):
    """Of each input so far."""

    mean: Array
    variance: Array
    on: Array  # the one value other than 0 that it has taken, or MANY


def new_spread(inputs: int) -> Spread:
    return Spread(*np.zeros((3, inputs)))


def recall_spread(net: QNetwork, spread: Spread) -> None:
    """The spread that a network's shifts and scales came from."""
    if len(spread.mean):
        size = 1 / net.scale.astype(float)
        spread.mean[:], spread.variance[:], spread.on[:] = net.shift, size**2, np.where(net.shift, MANY, size)


@kernel
def standardise_inputs(net: QNetwork, spread: Spread, observation: Array, count: int) -> None:
    """Take in the observation with this number, counting from 1.

    An input that is only ever off or on becomes 0 or 1: divided by its spread, a rare one would be huge.
    """
    for index in range(len(spread.mean)):
        value = float(observation[net.places[index]])
        deviation = value - spread.mean[index]
        spread.mean[index] += deviation / count
        spread.variance[index] += (deviation * (value - spread.mean[index]) - spread.variance[index]) / count
        if value != 0 and value != spread.on[index]:
            spread.on[index] = value if spread.on[index] == 0 else MANY
        if spread.on[index] == MANY:
            net.shift[index], net.scale[index] = spread.mean[index], 1 / math.sqrt(spread.variance[index])
        elif value != 0:
            net.scale[index] = 1 / value
