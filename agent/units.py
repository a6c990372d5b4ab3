"""Running measures of observations and rewards, which make learning independent of their units."""

import math
from typing import NamedTuple

import numpy as np

from tankq.agent.q_function import QFunction
from tankq.core.jit import kernel
from tankq.core.state import Array, Record, new

MANY = 1e300  # beyond any float32
LEAST_RECALLED = 100_000  # the steps that inherited units count for, however few they were measured on


class Counts(Record):
    observations: int
    rewards: int
    reward_power: float  # the mean square


class Spread(NamedTuple):
    """The running mean and variance of each input, and the mean square of the rewards."""

    counts: Counts
    mean: Array
    variance: Array
    on: Array  # if an input only switches between 0 and one value, that value, and otherwise MANY


def new_spread(inputs: int) -> Spread:
    return Spread(new(Counts), *np.zeros((3, inputs)))


def recall_spread(q: QFunction, spread: Spread, steps: int) -> None:
    """Work back to the spread that a Q-function's units came from, if they were ever measured."""
    net, counts = q.network, spread.counts
    if q.unit[0] != 1 or (net.scale != 1).any():
        steps = max(steps, LEAST_RECALLED)
    counts.observations, counts.rewards, counts.reward_power = steps, steps, q.unit[0] ** 2
    if steps and len(spread.mean):  # which is empty without `normalise`
        size = 1 / net.scale.astype(float)
        spread.mean[:], spread.variance[:], spread.on[:] = net.shift, size**2, np.where(net.shift, MANY, size)


@kernel
def measure_observation(q: QFunction, spread: Spread, observation: Array) -> None:
    """Give each input mean 0 and variance 1.

    One that is only ever off or on becomes 0 or 1 instead: divided by its spread, a rare one would be huge.
    """
    net = q.network
    spread.counts.observations += 1
    share = 1 / spread.counts.observations
    for index in range(len(spread.mean)):
        value = float(observation[net.places[index]])
        deviation = value - spread.mean[index]
        spread.mean[index] += share * deviation
        spread.variance[index] += share * (deviation * (value - spread.mean[index]) - spread.variance[index])
        if value != 0 and value != spread.on[index]:
            spread.on[index] = value if spread.on[index] == 0 else MANY
        if spread.on[index] == MANY:
            net.shift[index], net.scale[index] = spread.mean[index], 1 / math.sqrt(spread.variance[index])
        elif value != 0:
            net.scale[index] = 1 / value


@kernel
def measure_reward(q: QFunction, counts: Counts, reward: float) -> None:
    """Values are learned in units of the rewards' root mean square."""
    counts.rewards += 1
    counts.reward_power += (reward**2 - counts.reward_power) / counts.rewards
    if counts.reward_power > 0:
        q.unit[0] = math.sqrt(counts.reward_power)
