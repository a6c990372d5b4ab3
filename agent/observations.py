"""An env's observation space: how it is saved, and how a table divides it."""

import contextlib
import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from tankq.core.errors import TankqError
from tankq.core.state import Array

MAX_OBSERVATION_SIZE = 4000
UNBOUNDED = 1e30  # some envs write infinity as the largest float32
ROOMY_STATES, MOST_LEVELS = 50_000, 20  # for a table whose levels are left open


class Axis(NamedTuple):
    """A feature of a table: one number of the flat observation, or a `one_hot` run of `levels` numbers."""

    place: int
    levels: int
    low: float = -1.0
    high: float = 1.0
    one_hot: bool = False


def flat_size(space: spaces.Space[Any], env_id: str) -> int:
    """The length of the vector that an observation becomes."""
    try:
        describe_space(space)
    except TypeError as error:
        parts = space.spaces if isinstance(space, spaces.Dict) else {}
        usable = [name for name, part in parts.items() if isinstance(part, spaces.Box | spaces.Discrete)]
        remedy = f"FilterObservation(env, {usable})" if usable else "an ObservationWrapper that gives numbers"
        raise TankqError(
            f"{env_id} observes a {error}, and an agent takes only numbers: wrap the env in {remedy}."
        ) from error
    size = int(spaces.flatdim(space))
    if size > MAX_OBSERVATION_SIZE and not isinstance(space, spaces.Discrete):
        raise TankqError(
            f"{env_id} has image-like observations of {size:,} numbers, and an agent takes at most "
            f"{MAX_OBSERVATION_SIZE:,}: shrink them with a wrapper, such as ResizeObservation."
        )
    return size


def describe_space(space: spaces.Space[Any]) -> list[Any]:
    """As JSON can hold it. Raises TypeError for a space that is not made of a fixed count of numbers."""
    match space:
        case spaces.Discrete():
            return ["discrete", int(space.n), int(space.start)]
        case spaces.MultiDiscrete():
            return ["multi-discrete", space.nvec.tolist(), space.start.tolist()]
        case spaces.MultiBinary():
            return describe_space(spaces.Box(0, 1, space.shape, np.int8))
        case spaces.Box():
            return ["box", space.low.tolist(), space.high.tolist(), str(space.dtype)]
        case spaces.Tuple():
            return ["tuple", list(map(describe_space, space.spaces))]
        case spaces.Dict():
            return ["dict", [[name, describe_space(part)] for name, part in space.items()]]
    raise TypeError(type(space).__name__)


def described_space(description: list[Any]) -> spaces.Space[Any]:
    match description:
        case ["discrete", count, start]:
            return spaces.Discrete(count, start=start)
        case ["multi-discrete", counts, starts]:
            return spaces.MultiDiscrete(counts, start=starts)
        case ["box", low, high, dtype]:
            return spaces.Box(np.array(low, dtype), np.array(high, dtype), dtype=dtype)
        case ["tuple", parts]:
            return spaces.Tuple(map(described_space, parts))
        case ["dict", parts]:
            return spaces.Dict([(name, described_space(part)) for name, part in parts])
    raise ValueError(description)


def table_axes(space: spaces.Space[Any], levels: int, env_id: str) -> list[Axis]:
    """An axis for each part of an observation. With 0 `levels`, real numbers get what there is room for."""
    axes = list(axes_of(space))
    for axis in axes:
        if not -UNBOUNDED < axis.low < axis.high < UNBOUNDED:
            raise TankqError(
                f"Number {axis.place} of {env_id}'s observations has no bounds, so a table cannot divide it: "
                "use a network, or a wrapper that clips it to a bounded space."
            )
    room = ROOMY_STATES / math.prod(axis.levels or 1 for axis in axes)
    reals = max(sum(not axis.levels for axis in axes), 1)
    levels = levels or min(max(int(room ** (1 / reals)), 2), MOST_LEVELS)
    return [axis._replace(levels=axis.levels or levels) for axis in axes]


def axes_of(space: spaces.Space[Any]) -> Iterator[Axis]:
    """Each part of an observation, with its place. A real number has 0 levels."""
    place = 0
    for axis in _axes(space):
        yield axis._replace(place=place)
        place += axis.levels if axis.one_hot else 1


def _axes(space: spaces.Space[Any]) -> Iterator[Axis]:
    """In the order of `spaces.flatten`. A whole number with few values has a level for each."""
    match space:
        case spaces.Discrete():
            yield Axis(0, int(space.n), one_hot=True)
        case spaces.MultiDiscrete():
            yield from (Axis(0, int(count), one_hot=True) for count in space.nvec.flat)
        case spaces.Box():
            for low, high in zip(map(float, space.low.flat), map(float, space.high.flat), strict=True):
                countable = low == high or (space.low.dtype.kind != "f" and high - low < 100)
                yield (
                    Axis(0, int(high - low) + 1, low - 0.5, high + 0.5)
                    if countable
                    else Axis(0, 0, low, high)
                )
        case spaces.Tuple() | spaces.Dict():
            for part in space.values() if isinstance(space, spaces.Dict) else space.spaces:
                yield from _axes(part)


def flat_observation(space: spaces.Space[Any], observation: Any) -> Array | None:
    """One observation of the space as a vector, if it is one. One that is flat already is taken as it is."""
    with contextlib.suppress(TypeError, ValueError, KeyError):
        if _has_form(space, observation):
            if isinstance(space, spaces.Box):
                return np.array(observation, np.float32).ravel()
            return np.array(spaces.flatten(space, observation), np.float32)
        vector = np.array(observation, np.float32)
        is_batch = isinstance(space, spaces.Discrete) and vector.sum() != 1
        if vector.shape == (spaces.flatdim(space),) and not is_batch:
            return vector
    return None


def _has_form(space: spaces.Space[Any], observation: Any) -> bool:
    """Unlike `contains`, this lets real numbers have any type and size."""
    match space:
        case spaces.Box():
            return bool(np.shape(observation) == space.shape)
        case spaces.Dict():
            return isinstance(observation, Mapping) and all(
                _has_form(space[k], observation[k]) for k in space
            )
        case spaces.Tuple():
            return len(observation) == len(space) and all(map(_has_form, space, observation, strict=True))
    return space.contains(observation)
