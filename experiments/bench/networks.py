"""The network alone: online Q updates and `Network.fit`, on data that the peers are given too."""

from typing import NamedTuple

import numpy as np

from tankq.agent.learning import Learner, learn, new_learner
from tankq.agent.problem import Problem
from tankq.agent.settings import Settings
from tankq.core.jit import kernel
from tankq.core.links import bind
from tankq.core.state import Array
from tankq.experiments.bench.timing import Effort, Samples, rates
from tankq.nets import Network

INPUTS, HIDDEN, OUTPUTS = 24, 128, 15
# The article's network and rule, at a constant rate.
Q_SETTINGS = Settings(
    q_function="flat",
    hidden=HIDDEN,
    activation="sigmoid",
    output_activation="sigmoid",
    layer_norm=False,
    init_range=0.1,
    rule="momentum",
    momentum=0.9,
    learning_rate=0.01,
    final_rate_share=1.0,
    averaging=0.0,
    gamma=0.9,
    reward_scale=1.0,
)


class Transitions(NamedTuple):
    """A stream: each action is taken in the observation that the one before it led to."""

    actions: Array
    rewards: Array
    observations: Array
    terminated: Array


class Patterns(NamedTuple):
    """A task for `fit`, with bipolar sigmoids in both layers."""

    inputs: Array
    targets: Array
    hidden: int
    learning_rate: float
    momentum: float = 0.9


def random_transitions(count: int = 4096) -> Transitions:
    generator = np.random.default_rng(0)
    return Transitions(
        generator.integers(OUTPUTS, size=count, dtype=np.int32),
        generator.uniform(-0.1, 0.1, count).astype(np.float32),
        generator.uniform(-1, 1, (count, INPUTS)).astype(np.float32),
        generator.random(count) < 0.05,
    )


def q_learner() -> Learner:
    return new_learner(Q_SETTINGS, Problem("bench", INPUTS, (OUTPUTS,)), seed=0)


@kernel
def learn_from(learner: Learner, stream: Transitions) -> None:
    """The very step that training takes, but the stream overrules the actions that it chooses."""
    for index in range(len(stream.actions)):
        learner.progress.action = stream.actions[index]
        learn(
            learner, np.float64(stream.rewards[index]), stream.observations[index], stream.terminated[index]
        )


def q_updates(effort: Effort) -> Samples:
    stream = random_transitions()
    learn_from_stream = bind(learn_from, q_learner(), stream)

    def update(passes: int) -> int:
        for _ in range(passes):
            learn_from_stream()
        return passes * len(stream.actions)

    yield from rates(update, effort)


def large_task() -> Patterns:
    generator = np.random.default_rng(0)
    inputs, targets = (generator.uniform(-0.8, 0.8, (1000, n)).astype(np.float32) for n in (INPUTS, OUTPUTS))
    return Patterns(inputs, targets, HIDDEN, learning_rate=0.01)


def xor_task() -> Patterns:
    inputs = np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]], np.float32)
    return Patterns(inputs, -inputs.prod(axis=1, keepdims=True), hidden=4, learning_rate=0.2)


def fitted_patterns(task: Patterns, effort: Effort) -> Samples:
    network = Network(
        task.inputs.shape[1],
        task.hidden,
        task.targets.shape[1],
        learning_rate=task.learning_rate,
        momentum=task.momentum,
        bounds=(-1, 1),
        dtype=np.float32,
        seed=0,
    )

    def fit(epochs: int) -> int:
        return network.fit(task.inputs, task.targets, target_error=0, max_epochs=epochs).epochs * len(
            task.inputs
        )

    yield from rates(fit, effort)
