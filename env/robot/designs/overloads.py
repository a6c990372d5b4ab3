"""What numba must be taught to compile a design as Python would run it.

A compiled check only raises. The function is then run again as Python, which says what is wrong and where.
"""

import dataclasses
import math
import operator
from typing import Any

from numba import types
from numba.experimental import structref
from numba.extending import lower_builtin, overload

from tankq.core.jit import CHECKED_OPTIONS
from tankq.env.robot.sight import Orders

_NUMBERS = (types.Integer, types.Float, types.Boolean)


def as_number(value: Any) -> float:
    """What a feature or a reward returned. Compiled, it raises unless that is a number."""
    return float(value)


def as_orders(orders: Any) -> Any:
    """What an action returned. Compiled, it raises unless that is None, or `Orders` of numbers."""
    return orders


@structref.register
class _OrdersType(types.StructRef):  # type: ignore[misc]
    pass


_ORDERS = _OrdersType([(field.name, types.Optional(types.float64)) for field in dataclasses.fields(Orders)])


@overload(Orders, jit_options=CHECKED_OPTIONS)
def _new_orders(ahead=None, turn=None, turn_gun=None, turn_radar=None, max_velocity=None, fire=None):  # type: ignore[no-untyped-def]
    def new(ahead=None, turn=None, turn_gun=None, turn_radar=None, max_velocity=None, fire=None):  # type: ignore[no-untyped-def]
        orders = structref.new(_ORDERS)
        orders.ahead, orders.turn, orders.max_velocity = ahead, turn, max_velocity
        orders.turn_gun, orders.turn_radar, orders.fire = turn_gun, turn_radar, fire
        return orders

    return new


def _present(kind: Any) -> Any:
    return kind.type if isinstance(kind, types.Optional) else kind


@overload(as_number, jit_options=CHECKED_OPTIONS)
def _checked_number(value):  # type: ignore[no-untyped-def]

    def check(value):  # type: ignore[no-untyped-def]
        if math.isnan(value * 1.0):
            raise ValueError
        return value * 1.0

    return check if isinstance(_present(value), _NUMBERS) else lambda value: _refuse(0.0)


@overload(as_orders, jit_options=CHECKED_OPTIONS)
def _checked_orders(orders):  # type: ignore[no-untyped-def]
    def check(orders):  # type: ignore[no-untyped-def]
        if orders is not None:
            for amount in (
                orders.ahead,
                orders.turn,
                orders.turn_gun,
                orders.turn_radar,
                orders.max_velocity,
                orders.fire,
            ):
                if amount is not None and amount != amount:
                    raise ValueError
        return orders

    return check if _present(orders) in (_ORDERS, types.none) else lambda orders: _refuse(None)


def _refuse(result: Any) -> Any:
    raise ValueError


@overload(_refuse, jit_options=CHECKED_OPTIONS)
def _compiled_refusal(result):  # type: ignore[no-untyped-def]
    def refuse(result):  # type: ignore[no-untyped-def]
        if math.pi > 0:  # always, but numba needs a result to give a type to
            raise ValueError
        return result

    return refuse


@overload(math.remainder, jit_options=CHECKED_OPTIONS)
def _remainder(x, y):  # type: ignore[no-untyped-def]
    def remainder(x, y):  # type: ignore[no-untyped-def]
        size, value = abs(float(y)), float(x)
        if abs(value) >= 2 * size:
            value = math.copysign(abs(value) % (2 * size), value)
        if abs(value) > size / 2:  # the nearest multiple is taken away, and of two the even one
            value -= math.copysign(size if abs(value) - size < size / 2 else 2 * size, value)
        return value

    return remainder


@overload(operator.truth, jit_options=CHECKED_OPTIONS)
def _truth(value):  # type: ignore[no-untyped-def]
    """With `_record_is_true`, for `if sight.scan:`."""
    return (lambda value: value is not None) if isinstance(value, types.Record) else None


@lower_builtin(bool, types.Record)  # type: ignore[untyped-decorator]
def _record_is_true(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return context.get_constant(types.boolean, True)
