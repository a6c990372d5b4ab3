"""Library functions that Java lacks, written in the Python that translates."""

import math
import random
from collections.abc import Callable
from typing import Any

import numpy as np


def _divmod(number: Any, divisor: Any) -> Any:
    return number // divisor, number % divisor


def _radians(angle: Any) -> Any:
    return angle * (math.pi / 180)


def _degrees(angle: Any) -> Any:
    return angle * (180 / math.pi)


def _log(number: Any, base: Any = None) -> Any:
    return np.log(number) if base is None else np.log(number) / np.log(base)


def _log2(number: Any) -> Any:
    return np.log(number) / np.log(2)


def _fmod(number: Any, divisor: Any) -> Any:
    return math.copysign(abs(number) % abs(divisor), number)


def _round(number: Any, digits: Any = None) -> Any:
    return int(np.rint(number)) if digits is None else np.rint(number * 10.0**digits) / 10.0**digits


def _dist(one: Any, other: Any) -> Any:
    return math.sqrt(_sum([(a - b) ** 2 for a, b in zip(one, other)]))  # noqa: B905


def _isclose(a: Any, b: Any, rel_tol: Any = 1e-9, abs_tol: Any = 0.0) -> Any:
    return a == b or (math.isfinite(a - b) and abs(a - b) <= max(rel_tol * abs(a), rel_tol * abs(b), abs_tol))


def _sign(number: Any) -> Any:
    return 1 if number > 0 else -1 if number < 0 else number


def _clip(number: Any, low: Any, high: Any) -> Any:
    return min(max(number, low), high)


def _uniform(low: Any = 0.0, high: Any = 1.0) -> Any:
    return low + (high - low) * random.random()


def _randrange(low: Any, high: Any = None) -> Any:
    return int(random.random() * low) if high is None else low + int(random.random() * (high - low))


def _randint(low: Any, high: Any) -> Any:
    return _randrange(low, high + 1)


def _normal(mean: Any = 0.0, spread: Any = 1.0) -> Any:
    """The Box-Muller transform."""
    return mean + spread * math.sqrt(-2 * np.log(1 - random.random())) * math.cos(math.tau * random.random())


def _sum(numbers: Any, start: Any = 0) -> Any:
    for number in numbers:
        start += number
    return start


def _mean(numbers: Any) -> Any:
    return _sum(numbers) / len(numbers)


def _argmax(numbers: Any) -> Any:
    best = 0
    for index in range(len(numbers)):
        if numbers[index] > numbers[best]:
            best = index
    return best


def _argmin(numbers: Any) -> Any:
    best = 0
    for index in range(len(numbers)):
        if numbers[index] < numbers[best]:
            best = index
    return best


def greatest(numbers: Any) -> Any:
    return numbers[_argmax(numbers)]


def least(numbers: Any) -> Any:
    return numbers[_argmin(numbers)]


def _copy(items: Any) -> Any:
    return [item for item in items]  # noqa: C416


def _sorted(items: Any) -> Any:
    result = _copy(items)
    for end in range(len(result)):
        for index in range(end, 0, -1):
            if result[index] < result[index - 1]:
                result[index - 1], result[index] = result[index], result[index - 1]
    return result


def _any(items: Any) -> bool:
    return len([item for item in items if item]) > 0


def _all(items: Any) -> bool:
    return len([item for item in items if not item]) == 0


def contains(items: Any, wanted: Any) -> bool:
    for item in items:
        if item == wanted:
            return True
    return False


def fill(array: Any, value: Any) -> None:
    for index in range(len(array)):
        array[index] = value


def copy_items(target: Any, source: Any) -> None:
    for index in range(len(source)):
        target[index] = source[index]


_STANDS_FOR: dict[Callable[..., Any], list[Any]] = {
    _radians: [math.radians, np.radians, np.deg2rad],
    _degrees: [math.degrees, np.degrees, np.rad2deg],
    _log: [math.log],
    _log2: [math.log2, np.log2],
    _fmod: [math.fmod, np.fmod],
    _divmod: [divmod],
    _round: [round],
    _dist: [math.dist],
    _isclose: [math.isclose],
    _sign: [np.sign],
    _clip: [np.clip],
    _uniform: [random.uniform, np.random.uniform],
    _randrange: [random.randrange, np.random.randint],
    _randint: [random.randint],
    _normal: [random.gauss, random.normalvariate, np.random.normal, np.random.randn],
    _copy: [list, np.array],
    _sorted: [sorted, np.sort],
    _any: [any, np.any],
    _all: [all, np.all],
    _sum: [sum, np.sum],
    _mean: [np.mean],
    _argmax: [np.argmax],
    _argmin: [np.argmin],
    greatest: [np.max],
    least: [np.min],
}
STAND_INS = {function: stand_in for stand_in, functions in _STANDS_FOR.items() for function in functions}
ARRAY_METHODS = {
    name: STAND_INS[getattr(np, name)] for name in ("sum", "mean", "argmax", "argmin", "max", "min")
}
ARRAY_METHODS["fill"] = fill
