"""Compiling a design.

numba cannot loop over a list of functions, so the kernels that call a design's functions are written as text.
For a design with one feature, `observe` is:

    def observe(state, tank, out):
        sight = Sight(tank.time, tank.x, ...)
        out[0] = scaled(as_number(feature_0(sight)), 0.0, 600.0)
        base_observe(state, tank, out)
"""

import linecache
import math
from collections.abc import Callable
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
from tankq.env.robot.designs.diagnosis import why_not_compiled
from tankq.env.robot.designs.overloads import as_number, as_orders
from tankq.env.robot.interface import Robot, Standing
from tankq.env.robot.sight import Orders, Sight, settle


class NotCompiled(Exception):
    """Its text names the line that stopped the compiler."""


def compile_design(design: Design, base: Robot) -> dict[str, Callable[..., Any]]:
    """By name, the kernels that call a design's own functions and then those of its built-in `base`."""
    copier, state, tank = Copier(), new(base.state), new(Tank)
    scope: dict[str, Any] = {
        "__name__": __name__,
        "base_observe": base.observe,
        "base_orders": base.give_orders,
        "base_reward": base.reward,
        **{used.__name__: used for used in (as_number, as_orders, finite, obey, scaled, settle, Sight)},
    }
    lines: list[str] = []
    last_arguments: dict[str, Any] = {}  # by kernel: an example of what it takes after the state and the tank
    if design.features:
        first = len(design.built_in_features)
        last_arguments["observe"] = np.zeros(first + len(design.features), np.float32)
        lines += ["def observe(state, tank, out):", _sight_line("seen")]
        for index, (function, low, high, _) in enumerate(design.features.values(), first):
            scope[f"feature_{index}"] = copier.copy(function)
            lines += [f"    out[{index}] = scaled(as_number(feature_{index}(sight)), {low}, {high})"]
        lines += ["    base_observe(state, tank, out)"]
    if design.actions:
        last_arguments["give_orders"] = new(Rng)
        lines += [
            "def give_orders(state, tank, rng):",
            _sight_line("seen"),
            "    action = state.held.action",
        ]
        for index, action in enumerate(design.actions.values()):
            scope[f"action_{index}"] = copier.copy(action)
            lines += [f"    if action == {index}:", f"        obey(tank, as_orders(action_{index}(sight)))"]
        lines += ["    base_orders(state, tank, rng)"]
    if design.reward_function:
        last_arguments["reward"], scope["own_reward"] = new(Standing), copier.copy(design.reward_function)
        lines += [
            "def reward(state, tank, standing):",
            "    settle(state.notes, tank, standing)",
            _sight_line("true"),
            "    own = finite(as_number(own_reward(sight)))",
            "    return state.weights.own * own + base_reward(state, tank, standing)",
        ]

    file = f"<design {id(scope)}>"
    linecache.cache[file] = 0, None, [f"{line}\n" for line in lines], file  # for the translator to Java
    exec(compile("\n".join(lines), file, "exec"), scope)
    for name, argument in last_arguments.items():
        try:
            compile_link(checked_kernel(scope[name]), state, tank, argument)
        except Exception as error:  # numba raises many kinds
            raise NotCompiled(why_not_compiled(error, copier.functions, file, scope)) from error
    return {name: scope[name] for name in last_arguments}


def _sight_line(steps: str) -> str:
    """The line that makes a `Sight` of the records themselves. numba could not return one from a function.

    `steps` is the field of `Notes` that its step comes from.
    """
    numbers = ", ".join(f"tank.{name}" for name in Sight._fields[: Sight._fields.index("scan")])
    scan, events = "tank.scan if tank.scanned else None", "tank.events[: tank.event_count]"
    return f"    sight = Sight({numbers}, {scan}, {events}, state.notes.enemy, state.notes.{steps}.last)"


@checked_kernel
def scaled(value: float, low: float, high: float) -> float:
    return clip(2 * (value - low) / (high - low) - 1, 1.0)


@checked_kernel
def finite(value: float) -> float:
    """The value, unless it is infinite: infinity less itself is NaN, which `as_number` refuses."""
    return as_number(value - value) + value


@checked_kernel
def obey(tank: Tank, orders: Orders | None) -> None:
    if orders is not None:
        given = tank.orders
        given.ahead, given.turn = _amount(orders.ahead), _amount(orders.turn)
        given.turn_gun, given.turn_radar = _amount(orders.turn_gun), _amount(orders.turn_radar)
        given.max_velocity, given.fire = _amount(orders.max_velocity), _amount(orders.fire)


@checked_kernel
def _amount(order: float | None) -> float:
    """To the engine, NaN is no order. Adding 0 tells numba that the other case is a plain float."""
    return math.nan if order is None else order + 0.0
