"""The online Q update as a jitted JAX `lax.scan`, in float32."""

import os
from collections.abc import Callable
from typing import Any, NamedTuple

from tankq.agent.learning import Learner
from tankq.experiments.bench.networks import OUTPUTS, Q_SETTINGS, Transitions, q_learner, random_transitions
from tankq.experiments.bench.timing import Effort, Samples, rates, require

# Compile the whole loop as one kernel, with the widest vectors. Together these nearly double its speed.
XLA_FLAGS = (
    "--xla_backend_extra_options=xla_cpu_small_while_loop_byte_threshold=100000000 "
    "--xla_cpu_prefer_vector_width=512"
)


class Layer(NamedTuple):
    weights: Any  # inputs × units
    biases: Any
    weight_change: Any
    bias_change: Any


class State(NamedTuple):
    hidden: Layer
    output: Layer
    observation: Any


def state_of(learner: Learner) -> State:
    """A copy of an untrained learner."""
    net = learner.q.network.layers
    hidden, output = (
        Layer(weights[:-1].copy(), weights[-1].copy(), 0 * weights[:-1], 0 * weights[-1])
        for weights in (net.hidden_weights, net.output_weights.T)
    )
    return State(hidden, output, learner.observation.copy())


def compile_updates() -> Callable[[State, Transitions], State]:
    os.environ.setdefault("XLA_FLAGS", XLA_FLAGS)
    jax, jnp = require("jax"), require("jax.numpy")

    # Products are written as sums, which XLA fuses. `@` would call a library for each.
    def forward(layer: Layer, inputs: Any) -> Any:
        return jnp.tanh(((inputs[:, None] * layer.weights).sum(0) + layer.biases) / 2)  # the bipolar sigmoid

    def move(layer: Layer, inputs: Any, delta: Any) -> Layer:
        step = Q_SETTINGS.learning_rate * delta
        weight_change = Q_SETTINGS.momentum * layer.weight_change + jnp.outer(inputs, step)
        bias_change = Q_SETTINGS.momentum * layer.bias_change + step
        return Layer(layer.weights + weight_change, layer.biases + bias_change, weight_change, bias_change)

    def update(state: State, seen: Transitions) -> tuple[State, None]:
        future = forward(state.output, forward(state.hidden, seen.observations)).max()
        target = jnp.clip(seen.rewards + Q_SETTINGS.gamma * jnp.where(seen.terminated, 0, future), -1, 1)
        hidden = forward(state.hidden, state.observation)
        values = forward(state.output, hidden)
        output_delta = (jnp.arange(OUTPUTS) == seen.actions) * (target - values) * (1 - values**2) / 2
        output = move(state.output, hidden, output_delta)
        hidden_delta = (output.weights * output_delta).sum(1) * (1 - hidden**2) / 2
        return State(move(state.hidden, state.observation, hidden_delta), output, seen.observations), None

    def updates(state: State, stream: Transitions) -> Any:
        return jax.lax.scan(update, state, stream)[0]

    compiled: Callable[[State, Transitions], State] = jax.jit(updates)
    return compiled


def q_updates(effort: Effort) -> Samples:
    updates, jax = compile_updates(), require("jax")
    state, stream = jax.device_put((state_of(q_learner()), random_transitions()), jax.devices("cpu")[0])

    def update(passes: int) -> int:
        nonlocal state
        for _ in range(passes):
            state = jax.block_until_ready(updates(state, stream))
        return passes * len(stream.actions)

    yield from rates(update, effort)
