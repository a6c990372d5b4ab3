"""Random inputs go through each function in Python and in its Java translation, which must agree."""

import copy
import inspect
import json
import math
import random
import subprocess
from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path
from typing import Annotated, NamedTuple

import numba
import numpy as np
import pytest
from numpy.typing import NDArray

from tankq.core.rng import Rng, below, uniform
from tankq.core.state import Record, clear, copy_into, new
from tankq.env import Orders, rules
from tankq.experiments.robocode.translator import IMPORTS, Translation
from tankq.experiments.robocode.translator.text import ascii_escaped
from tankq.experiments.robocode.translator.types import Untranslatable, type_of
from tankq.experiments.robocode.translator.values import Value

TRIALS = 40
CASES = {}


class Point(Record):
    x: float
    native: bool
    hits: np.uint8
    weights: Annotated[NDArray[np.float32], 3]


class Log(Record):
    count: int
    best: Point
    points: Annotated[Sequence[Point], 4]
    grid: Annotated[NDArray[np.float64], 3, 5]
    marks: Annotated[NDArray[np.int8], 6]


class Side(IntEnum):
    LEFT = -1
    RIGHT = 1


class Shot(NamedTuple):
    power: float
    ticks: int = 3
    target: float | None = None


POWERS, PAIRS, MIXED = (0.5, 1.9, 3.0), ((1, 2.5), (3, 4.5)), (0, 1.5, 2)
LARGE = np.random.default_rng(0).normal(size=(300, 100))  # far more than a class's 64 kB of code
LONG = tuple(LARGE.ravel()[:9000].tolist())
USUAL = Shot(1.5)
DEBUG = False


def randomised(record, generator):
    for name in record.dtype.names:
        if record.dtype[name].base.names:
            for part in np.atleast_1d(record[name]):
                randomised(part, generator)
        else:
            record[name] = generator.uniform(0, 9, record.dtype[name].shape).round(1)
    return record


# A parameter's first letter says what it is given.
MAKERS = {
    "i": lambda generator: int(generator.integers(-9, 10)),
    "d": lambda generator: int(generator.choice([-7, -2, -1, 1, 3, 5])),
    "b": lambda generator: int(generator.integers(-(2**31), 2**31)),
    "x": lambda generator: float(generator.choice([generator.normal(0, 5), generator.integers(-6, 7) / 2])),
    "y": lambda generator: float(generator.choice([-1, 1]) * generator.uniform(0.1, 4)),
    "s": lambda generator: np.float32(generator.normal()),
    "f": lambda generator: bool(generator.integers(2)),
    "a": lambda generator: generator.normal(size=8),
    "l": lambda generator: randomised(new(Log), generator),
    "r": lambda generator: np.array([(generator.integers(2**64, dtype=np.uint64),)], Rng.dtype)[0],
}


def case(function, reference=None):
    generator, names = np.random.default_rng(len(CASES)), inspect.signature(function).parameters
    trials = [tuple(MAKERS[name[0]](generator) for name in names) for _ in range(TRIALS)]
    CASES[function.__name__] = function, reference or function, trials
    return function


def as_numba_types_it(function):
    return case(function, numba.njit(function))


@case
def division(i, d, x, y):
    return i // d, i % d, i / d, x // y, x % y, i % y, divmod(i, d), divmod(x, y), -i // 2, 1 / 3 * i, 7 // 2


@case
def whole_numbers_have_64_bits(big, big2, i):
    total = 0
    for count in range(3_000_000, 3_000_003):
        total += count * count
    for count in range(2**40, 2**40 + 2):
        total += count
    return big * big2, 100_000 * 100_000, 1 << (i + 40), big >> 3, ~big & 0xFF | 1 ^ i, total, i**5


@case
def powers_and_signs(x, y, i):
    return x**2, y**-2, abs(y) ** x, y**i, -(x**2), (-x) ** 2, 2**-1, x - (y - i), x / (y * 2), -(-x), 2.0**i  # noqa: B002


@case
def functions(x, y, i):
    return (
        (
            round(x),
            round(y, 1),
            int(x),
            math.floor(x),
            math.ceil(x),
            math.trunc(x),
            abs(i),
            float(i),
            bool(x),
        ),
        (
            min(x, i, y),
            max(i, 2),
            max((x, y)),
            min([x, y]),
            math.remainder(x, y),
            math.fmod(x, y),
            np.sign(x),
        ),
        (math.atan2(x, y), math.hypot(x, y), math.copysign(i, y), math.radians(x), math.degrees(y), math.tau),
        (math.log(abs(y)), math.log(abs(y), 3), np.tanh(x), np.floor(x), np.minimum(x, y), pow(y, 2)),
        (math.dist((x, i), (3, y)), math.isclose(x, y, abs_tol=2), math.isclose(x, math.inf)),
        (math.isnan(x), math.isinf(math.inf), math.isfinite(x), sum((x, y, x)), np.clip(x, -1.0, 1.0)),
    )


@case
def truth(x, i, flag):
    return (
        (x or 2.5, i and x, not i, flag + flag, flag * x, (x > 0) - (x < 0), flag & (i > 0), flag == (x > 0)),
        (-3 < i <= 4 != x, i in (1, 2, -3), x not in POWERS, 1 if (x and not flag) or i else 2, flag is True),
    )


@as_numba_types_it
def single_precision(s, s2, i, x):
    narrow = s * s2 + s
    widened = s * 0.1
    narrow /= s2
    total = np.float32(0)
    total += narrow
    total *= 0.1
    widened += (s if x > 0 else i) * s2
    return narrow, widened, s * i, s / 3, math.sqrt(abs(s)), float(s) * s2, min(s, x), s**2, s == 0.1, total


@case
def random_numbers(rng):
    first, second = uniform(rng), uniform(rng)
    return first, second, below(rng, 70), 0.2 < uniform(rng) < 0.8, uniform(rng) ** 2, uniform(rng) or 1.0


@case
def simultaneous_assignment(x, y, array, log):
    x, y = y, x + y
    array[0], array[1] = array[1], array[0]
    log.best.x, log.points[0].x = log.points[0].x, log.best.x
    (first, second), third = (x, y), x * y
    i = 2
    i, array[i] = 3, 9.0
    u = v = log.grid[1, 2] = x + 1
    return x, y, first, second, third, i, u, v


@case
def names_change_type(x, i, array):
    level = x / 4
    level = int(level) % 8
    picked = array[level]
    level = level / 2
    total = 0
    for step in range(4):
        if step > 0:
            total += abs(step - before)  # noqa: F821
        before = step * x  # noqa: F841
    thing = array
    thing = thing[2] > 0
    i /= 2
    return picked, level, total, thing, i


@case
def loops(i, d, array):
    total, end, count = 0.0, 5, -1
    for count in range(end):
        end -= 1
        total += count
    for index in range(i, -i, d):
        index *= 2
        total += index
    for index in range(7, -1, -2):
        total = total / 2 + array[index]
    for _ in range(2):
        for _ in range(3):
            total += 1
    for place, value in enumerate(array):
        if value > 1:
            break
        if value < 0:
            continue
        total += place
    else:
        total = -total
    for whole, part in PAIRS:
        total += whole * part
    for one, other in zip(array, POWERS):  # noqa: B905
        total += one * other
    while True:
        if (i := i + 4) > 9:
            break
    while DEBUG:
        print("never")
    return total, count, end, i


def tail_sum(values):
    total = 0.0
    for index in range(len(values)):
        total += values[index]
    values[-1] = total
    return total


@case
def indices_and_slices(i, array, log):
    row, part = log.grid[i % 3], array[2:-1]
    part[0] += row[-2]
    either = part if i > 0 else array
    sums = tail_sum(array), tail_sum(part[1:]), tail_sum(row), tail_sum(array[: abs(i) + 1]), tail_sum(either)
    log.grid[0][1:3] = 0.5
    log.grid[2, :] = array[:5]
    sizes = len(array[i:]), len(array[5:2]), log.grid.shape, log.grid.size, len(POWERS)
    return array[i % 8 - 8], POWERS[i % 3 - 1], (1.0, i, 3)[i % 3], MIXED[i % 3], sums, sizes, LARGE[i, 7 * i]


@case
def reductions(array):
    return (
        array.sum(),
        array.max(),
        min(array),
        np.argmax(array),
        array[2:].argmin(),
        array.mean(),
        max(LONG[5], LONG[-2]),
    )


def next_point(log):
    log.count += 1
    return log.points[log.count % 4]


@case
def records(log, x, i):
    next_point(log).x += x
    next_point(log).weights[-1] = log.count
    log.marks[log.count % 6] = next_point(log).hits + 100
    log.best = log.points[1]
    log.points[1].native = i
    log.points[2].hits = 250 + i % 5
    clear(log.points[3])
    copy_into(log.grid[0], log.grid[1])
    log.count = x * 10
    for point in log.points[:2]:
        point.x = -point.x
    return log.best.native, log.points[2].hits / 2


def aim(x, scale=2, *, side=Side.RIGHT, how="plain"):
    """A comment cannot end here */ nor hold \\u000a, \\user or é."""
    return x * scale * side if how == "plain" else 0


def twice(function, x):
    return function(function(x))


def maybe(x):
    if x > 0:
        return Shot(x, target=x if x > 2 else None)


@case
def calls(x, i):
    shot, nearest = maybe(x), None
    for power in POWERS:
        if power < x and (nearest is None or power > nearest):
            nearest = power
    ticks = shot.ticks if shot is not None else USUAL.ticks
    results = aim(x), aim(i, side=Side.LEFT), aim(scale=x, x=i, how="other"), twice(aim, x), twice(abs, i)
    return shot, nearest, ticks, results, rules.next_velocity(x, i, rules.MAX_SPEED), aim(*(x, 3))


@case
def inner_functions(x, i):
    def shifted(value, by=1):
        return value + by * x

    halved = lambda value: value / 2 + i  # noqa: E731
    first = shifted(i)
    x *= 2
    return first, shifted(halved(x), by=3), twice(lambda value: value * value, i)


@case
def lists(x, i, array):
    large, pairs = [], [(value * x, count) for count in range(2) for value in array[:3] if value > -1]
    for value in array:
        if value > x:
            large.append(value)
    walls, counts = [x, 8 - x, i], np.zeros(3)
    walls[0] += 1
    counts[i % 3] += 2
    tests = any(wall < 0 for wall in walls), all(wall > 0 for wall in walls), i in [1, 2]
    last = pairs[-1] if pairs else (0.0, 0)
    return len(large), sum(large), last, tests, sorted(walls)[1], np.array(walls).max(), counts


@case
def changed_orders(x, flag):
    orders = Orders(turn=x, fire=2 if flag else None)
    if x > 0:
        orders.ahead = 100
        orders.turn += 1
    orders.max_velocity = orders.fire or None
    return orders.ahead, orders.turn, orders.fire, orders.max_velocity, orders.turn_gun is None


@case
def matching(i, x):
    match i:
        case 0 | 1:
            return float("inf")
        case Side.LEFT if x > 0:
            x = POWERS[1:][0]
        case _:
            assert x == x
            for place, count in enumerate(range(9, i, -2), start=1):
                x += place * count
    return x


@case
def rewritten_statements(i, x, array, log):
    size: int = 3
    total: float
    total = 0
    for index in range(size):
        total += array[index - 1] + array[-index]  # a counter's negative counts from the end
    for index in range(i, i + 2):
        array[index % 3 - 3] *= 2
    next_point(log) if x > 0 else tail_sum(array)
    log.points[log.count % 4].x, log.count = total, index
    return total, -(2**2), 2**-1 * i


@case
def random_library(i):
    draws = random.random(), random.uniform(0, 1), np.random.rand(), random.randint(1, 2) / 3  # noqa: NPY002
    return 0 <= min(draws) < max(draws) < 1, random.randrange(i, i + 1), abs(random.gauss(0, 1)) < 9


@case
def words_that_java_keeps(x, i):
    double, new, Math, θ, a_b, aB, _ = x, i, 2, 3, 4, 5, 6
    return double + new, math.sin(Math), θ, a_b - aB, _


def plain(value):
    if isinstance(value, np.void):
        return [plain(value[name]) for name in value.dtype.names]
    if isinstance(value, tuple | list | np.ndarray):
        return [plain(item) for item in value]
    return value.astype(np.int64).item() if isinstance(value, np.uint64) else np.asarray(value).item()


def flat(value):
    return [leaf for item in value for leaf in flat(item)] if isinstance(value, list) else [value]


@pytest.fixture(scope="module")
def java_results(installation, tmp_path_factory):
    """For each case, a line for each trial: the result, and then the arguments as the call left them."""
    java, methods = Translation(["Show", "Cases"]), []
    for name, (function, _, trials) in CASES.items():
        columns = [
            np.array(list(column), getattr(column[0], "dtype", None)) for column in zip(*trials, strict=True)
        ]
        fields = [java.constant(f"{name}_inputs", column).code for column in columns]
        arguments = [
            Value(f"{field}[trial]", type_of(given)) for field, given in zip(fields, trials[0], strict=True)
        ]
        shown = ", ".join(value.code for value in (java.call(function, *arguments), *arguments))
        methods.append(f"for (int trial = 0; trial < {TRIALS}; trial++) Show.line({shown});")
    main = "\n".join(["public static void main(String[] arguments) {", *methods, "}"])
    folder = tmp_path_factory.mktemp("translator")
    source = "\n".join([IMPORTS, "class Cases {", main, *java.members_for(main), "}"])
    (folder / "Cases.java").write_text(ascii_escaped(source))
    installation.compile([folder / "Cases.java", Path(__file__).with_name("Show.java")], folder)
    done = subprocess.run([installation.java, "-cp", folder, "Cases"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    lines = iter(done.stdout.splitlines())
    return {name: [json.loads(next(lines)) for _ in range(TRIALS)] for name in CASES}


@pytest.mark.parametrize("name", CASES)
def test_java_computes_what_python_does(name, java_results):
    _, reference, trials = CASES[name]
    for trial, java in zip(trials, java_results[name], strict=True):
        arguments = [
            np.array([given])[0] if isinstance(given, np.void) else copy.copy(given) for given in trial
        ]
        python = flat(plain([reference(*arguments), *arguments]))
        close = [
            pytest.approx(leaf, rel=1e-13, abs=1e-15) if isinstance(leaf, float) else leaf for leaf in python
        ]
        assert flat(java) == close, trial


def dictionary(x):
    return sum([{1: x}[1] * power for power in POWERS])


def calls_a_dictionary(x):
    return 1 + dictionary(x)


def recursion(x):
    return recursion(x - 1) if x > 0 else 0


def two_kinds(x):
    thing = LARGE if x > 0 else x
    return thing


def library_call(x):
    return np.linalg.norm(x)


def column(x):
    return LARGE[:, 0][1]


def in_an_assertion(x):
    assert {x}


def wrong_argument(x):
    return sum(x)


@pytest.mark.parametrize(
    ("function", "culprit", "fault"),
    [
        (calls_a_dictionary, dictionary, "1: x"),
        (recursion, recursion, "calling itself"),
        (two_kinds, two_kinds, "sometimes an array and sometimes a number"),
        (library_call, library_call, "np.linalg.norm"),
        (column, column, "the column"),
        (in_an_assertion, in_an_assertion, "`{x}`"),
        (wrong_argument, wrong_argument, "a number in place of an array"),
    ],
)
def test_what_has_no_java_form_is_refused_with_its_line(function, culprit, fault):
    with pytest.raises(Untranslatable, match=fault) as refusal:
        Translation().call(function, Value("x", type_of(1.0)))
    assert refusal.value.place == f"{__file__}, line {culprit.__code__.co_firstlineno + 1}"
