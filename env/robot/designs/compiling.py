"""A design's functions as kernels."""

import linecache
import math
import re
import traceback
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np

from tankq.core.jit import checked_kernel
from tankq.core.links import compile_link
from tankq.core.rng import Rng
from tankq.core.state import new
from tankq.env.engine.state import Tank
from tankq.env.geometry import clip
from tankq.env.robot.designs.copying import Copier
from tankq.env.robot.designs.design import Design
from tankq.env.robot.designs.overloads import as_number, as_orders
from tankq.env.robot.interface import Robot, Standing
from tankq.env.robot.sight import Orders, Sight, settle

# Its members are the records themselves. It is spelt out in each kernel, since numba cannot return it.
_SIGHT = (
    f"    sight = Sight({', '.join(f'tank.{name}' for name in Sight._fields[:-4])}, "
    "tank.scan if tank.scanned else None, tank.events[: tank.event_count], "
    "state.notes.enemy, state.notes.seen.last)"
)


class NotCompiled(Exception):
    """Its text names the line that stopped the compiler."""


def compile_design(design: Design, base: Robot) -> dict[str, Callable[..., Any]]:
    """By name, the kernels that call a design's own functions and then those of its built-in `base`."""
    copier, state, tank = Copier(), new(base.state), new(Tank)
    names: dict[str, Any] = {"base_observe": base.observe, "base_orders": base.give_orders}
    names["base_reward"] = base.reward
    names |= {used.__name__: used for used in (as_number, as_orders, finite, obey, scaled, settle, Sight)}
    lines, arguments = [], dict[str, Any]()
    if design.features:
        first = len(design.built_in_features)
        arguments["observe"] = np.zeros(first + len(design.features), np.float32)
        lines += ["def observe(state, tank, out):", _SIGHT]
        for place, (function, low, high, _) in enumerate(design.features.values(), first):
            names[f"feature_{place}"] = copier.copy(function)
            lines += [f"    out[{place}] = scaled(as_number(feature_{place}(sight)), {low}, {high})"]
        lines += ["    base_observe(state, tank, out)"]
    if design.actions:
        arguments["give_orders"] = new(Rng)
        lines += ["def give_orders(state, tank, rng):", _SIGHT, "    action = state.pilot.action"]
        for number, action in enumerate(design.actions.values()):
            names[f"action_{number}"] = copier.copy(action)
            lines += [f"    if action == {number}:"]
            lines += [f"        obey(tank, as_orders(action_{number}(sight)))"]
        lines += ["    base_orders(state, tank, rng)"]
    if design.reward_function:
        arguments["reward"], names["own_reward"] = new(Standing), copier.copy(design.reward_function)
        lines += ["def reward(state, tank, standing):", "    settle(state.notes, tank, standing)"]
        lines += [_SIGHT.replace("seen", "true"), "    own = finite(as_number(own_reward(sight)))"]
        lines += ["    return state.weights.own * own + base_reward(state, tank, standing)"]

    file, names["__name__"] = f"<design {id(names)}>", __name__
    # The Java translator reads the source from there.
    linecache.cache[file] = 0, None, [f"{line}\n" for line in lines], file
    exec(compile("\n".join(lines), file, "exec"), names)
    for name, argument in arguments.items():
        try:
            compile_link(checked_kernel(names[name]), state, tank, argument)
        except Exception as error:  # numba raises many kinds
            raise NotCompiled(_culprit(error, copier.functions, lines, names)) from error
    return {name: names[name] for name in arguments}


@checked_kernel
def scaled(value: float, low: float, high: float) -> float:
    return clip(2 * (value - low) / (high - low) - 1, 1.0)


@checked_kernel
def finite(value: float) -> float:
    return as_number(value - value) + value  # infinity less itself is not a number


@checked_kernel
def obey(tank: Tank, orders: Orders | None) -> None:
    if orders is not None:
        given = tank.orders
        given.ahead, given.turn = _amount(orders.ahead), _amount(orders.turn)
        given.turn_gun, given.turn_radar = _amount(orders.turn_gun), _amount(orders.turn_radar)
        given.max_velocity, given.fire = _amount(orders.max_velocity), _amount(orders.fire)


@checked_kernel
def _amount(order: float | None) -> float:
    return math.nan if order is None else order + 0.0


def _culprit(error: Exception, functions: dict[FunctionType, Any], lines: list[str], names: Any) -> str:
    """The first line of the user's that numba's report mentions, or else the function that it was calling."""
    files = {
        Path(function.__code__.co_filename).name: function.__code__.co_filename for function in functions
    }
    # Where the report names no place, the part of numba that raised it knows one.
    places = [
        getattr(frame.f_locals.get("self"), "loc", "") for frame, _ in traceback.walk_tb(error.__traceback__)
    ]
    report = "\n".join([str(error), *(f" at {place}" for place in reversed(places))])
    for match in re.finditer(r'File "(.+?)", line (\d+)| at (\S.*?) \((\d+)[:)]', report):
        file, line = match[1] or match[3], int(match[2] or match[4])
        if Path(file).name in files:
            return _quote(files[Path(file).name], line)
        if file.startswith("<design") and (called := re.search(r"(\w+)\(sight\)", lines[line - 1])):
            function = names[called[1]]
            if code := getattr(function, "__code__", None):
                return _quote(code.co_filename, code.co_firstlineno)
            return f"{function!r} is not a plain function"
    return "numba cannot compile it"


def _quote(file: str, line: int) -> str:
    text = linecache.getline(file, line).strip()
    return f"{file}, line {line}, cannot be compiled" + (f": {text}" if text else "")
