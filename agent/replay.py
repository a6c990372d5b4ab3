"""A ring of the last steps, to learn from again."""

from typing import NamedTuple

import numpy as np

from tankq.agent.q_function import QFunction, without_traces
from tankq.core.errors import TankqError
from tankq.core.jit import kernel
from tankq.core.state import Array, Record, copy_into, new

MAX_NUMBERS = 400_000_000


class Step(Record):
    """Once it is `complete`, it has its outcome, and the state that it led to is in the next slot."""

    action: int
    explored: bool
    complete: bool
    reward: float
    terminated: bool


class Ring(Record):
    newest: int
    filled: int


class Replay(NamedTuple):
    q: QFunction  # the learner's own weights
    ring: Ring
    steps: Array
    observations: Array
    allowed: Array


def new_replay(q: QFunction, length: int, observation_size: int) -> Replay:
    if length * observation_size > MAX_NUMBERS:
        raise TankqError(f"A replay of {length:,} such observations is too large: lower replay.")
    slots, ring = length + 1, new(Ring)
    ring.newest = -1
    observations = np.zeros((slots, observation_size), np.float32)
    allowed = np.zeros((slots, len(q.values)), bool)
    return Replay(without_traces(q), ring, np.zeros(slots, Step.dtype), observations, allowed)


@kernel
def remember_choice(
    replay: Replay | None, observation: Array, allowed: Array, action: int, explored: bool
) -> None:
    if replay is not None:
        ring = replay.ring
        ring.newest = (ring.newest + 1) % len(replay.steps)
        ring.filled = max(ring.filled, ring.newest + 1)
        step = replay.steps[ring.newest]
        step.action, step.explored, step.complete = action, explored, False
        copy_into(replay.observations[ring.newest], observation)
        copy_into(replay.allowed[ring.newest], allowed)


@kernel
def remember_outcome(replay: Replay | None, reward: float, terminated: bool) -> None:
    if replay is not None:
        step = replay.steps[replay.ring.newest]
        step.reward, step.terminated, step.complete = reward, terminated, True
