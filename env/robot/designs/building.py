"""From a design to its robot: compiled if it can be, with each function also ready to run as Python."""

import dataclasses
import functools
import math
import multiprocessing
import sys
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np

from tankq.core.fingerprint import fingerprint_if_any
from tankq.core.links import bind
from tankq.core.rng import Rng
from tankq.core.state import Array
from tankq.env.engine.state import Tank
from tankq.env.robot.assembly import State, assemble
from tankq.env.robot.designs.compiling import NotCompiled, compile_design, scaled
from tankq.env.robot.designs.design import Design
from tankq.env.robot.interface import DesignInfo, Robot, Standing
from tankq.env.robot.python_robots import FAULTS, bad_result, commander, robot_failure, sight_reader
from tankq.env.robot.sight import Sight, settle

# By a design's fingerprint: its kernels by name, or the reason why it has none.
_KERNELS: dict[str, dict[str, Any] | str] = {}


def fingerprint_of(design: Design) -> str:
    """A digest of its functions and all that they use. It is empty if some of that cannot be digested."""
    parts = design.features, design.actions, design.reward_function
    return fingerprint_if_any(design.ticks, design.built_in_features, design.action_set, *parts)


def build(design: Design, info: DesignInfo) -> Robot:
    """The robot of the built-in parts that a design uses, with kernels that call its own functions too."""
    stand_ins: dict[str, Callable[..., Any]] = {}
    if design.features:
        stand_ins["observe"] = _python_observe
    if design.actions:
        stand_ins["give_orders"] = _python_orders
    if design.reward_function:
        stand_ins["reward"] = _python_reward
    own_reward, has_notes = "reward" in stand_ins, bool(stand_ins)
    base = assemble(design.built_in_features, design.action_set, design.ticks, own_reward, has_notes)
    in_python = {name: functools.partial(make, design, base) for name, make in stand_ins.items()}
    kernels = _compiled(design, base, info.name)
    if isinstance(kernels, str):
        kernels = dict.fromkeys(in_python) | {"python_reason": kernels}
    return dataclasses.replace(base, info=info, in_python=in_python, **kernels)


def _compiled(design: Design, base: Robot, name: str) -> dict[str, Any] | str:
    key = fingerprint_of(design)
    if not key or key not in _KERNELS:
        try:
            _KERNELS[key] = compile_design(design, base)
        except NotCompiled as reason:
            _KERNELS[key] = str(reason)
            _announce(f"The design {name} runs as Python, which is slower: {reason}")
    return _KERNELS[key]


@functools.cache
def _announce(line: str) -> None:
    """Print a line once, and not again in each worker."""
    if multiprocessing.parent_process() is None:
        print(line, file=sys.stderr)


def _lazily_bound(function: Any, *arguments: Any) -> Callable[[], Any]:
    """A kernel for Python to call. A design that compiles seldom needs it, so it is compiled at first use."""
    bound = functools.cache(lambda: bind(function, *arguments))
    return lambda: bound()()


def _python_observe(design: Design, base: Robot, state: State, tank: Tank, out: Array) -> Callable[[], None]:
    read = sight_reader(tank, state.notes, state.notes.seen.last)
    observe_built_in = _lazily_bound(base.observe, state, tank, out)
    features = list(enumerate(design.features.values(), len(design.built_in_features)))

    def observe() -> None:
        sight = read()
        for index, (function, low, high, _) in features:
            out[index] = scaled(_number(function, sight, "feature"), low, high)
        observe_built_in()

    return observe


def _python_orders(design: Design, base: Robot, state: State, tank: Tank, rng: Rng) -> Callable[[], None]:
    read, held = sight_reader(tank, state.notes, state.notes.seen.last), state.held
    commands = [commander(action, read, tank, "action") for action in design.actions.values()]
    complete_orders = _lazily_bound(base.give_orders, state, tank, rng)

    def give_orders() -> None:
        commands[held.action]()
        complete_orders()

    return give_orders


def _python_reward(
    design: Design, base: Robot, state: State, tank: Tank, standing: Standing
) -> Callable[[], float]:
    read, function = sight_reader(tank, state.notes, state.notes.true.last), design.reward_function
    end_step = _lazily_bound(settle, state.notes, tank, standing)
    built_in_terms = _lazily_bound(base.reward, state, tank, standing)
    assert function

    def reward() -> float:
        end_step()
        if math.isinf(value := _number(function, read(), "reward")):
            raise bad_result(function, "reward", f"returned {value}: return a finite number.")
        return float(state.weights.own * value + built_in_terms())

    return reward


def _number(function: Callable[[Sight], Any], sight: Sight, role: str) -> float:
    """Call a feature or a reward, and check what it returns."""
    try:
        value = function(sight)
        if isinstance(value, float | Real | np.bool_) and not math.isnan(value):
            return float(value)
    except FAULTS as error:
        raise robot_failure(function, error, role) from error
    shown = "NaN" if isinstance(value, Real) else repr(value)
    raise bad_result(function, role, f"returned {shown}: return a number.")
