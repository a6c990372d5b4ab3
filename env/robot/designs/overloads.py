"""What numba must be taught to compile a design as Python would run it.

A compiled check only raises. The function is then run again as Python, which says what is wrong and where.
"""

# numba wants an overload and its result to have the same signature, annotations included.
# mypy: allow-untyped-defs, allow-untyped-decorators

import dataclasses
import functools
import math
import operator
from typing import Any

import numpy as np
from numba import types
from numba.experimental import structref
from numba.extending import lower_builtin, overload

from tankq.core.jit import CHECKED_OPTIONS
from tankq.env.robot.sight import Orders

_compiled_as = functools.partial(overload, jit_options=CHECKED_OPTIONS)
_NUMBERS = (types.Integer, types.Float, types.Boolean)
_CONTAINERS = (types.Optional, types.Record, types.Array)  # such as `sight.scan` and `sight.events`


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


@_compiled_as(Orders)
def _new_orders(ahead=None, turn=None, turn_gun=None, turn_radar=None, max_velocity=None, fire=None):
    def new(ahead=None, turn=None, turn_gun=None, turn_radar=None, max_velocity=None, fire=None):
        orders = structref.new(_ORDERS)
        orders.ahead, orders.turn, orders.max_velocity = ahead, turn, max_velocity
        orders.turn_gun, orders.turn_radar, orders.fire = turn_gun, turn_radar, fire
        return orders

    return new


def _without_none(kind: Any) -> Any:
    return kind.type if isinstance(kind, types.Optional) else kind


@_compiled_as(as_number)
def _checked_number(value):
    def check(value):
        if math.isnan(value * 1.0):
            raise ValueError
        return value * 1.0

    return check if isinstance(_without_none(value), _NUMBERS) else lambda value: _refuse(0.0)


@_compiled_as(as_orders)
def _checked_orders(orders):
    def check(orders):
        if orders is not None:
            for amount in (
                orders.ahead,
                orders.turn,
                orders.turn_gun,
                orders.turn_radar,
                orders.max_velocity,
                orders.fire,
            ):
                if amount is not None and amount != amount:  # NaN
                    raise ValueError
        return orders

    return check if _without_none(orders) in (_ORDERS, types.none) else lambda orders: _refuse(None)


def _refuse(result: Any) -> Any:
    """Raise, in a place where numba expects a value like `result`."""
    raise ValueError


@_compiled_as(_refuse)
def _compiled_refusal(result):
    def refuse(result):
        if math.pi > 0:  # always, but numba needs a result to give a type to
            raise ValueError
        return result

    return refuse


# Library functions that numba lacks, or has only for arrays.


@_compiled_as(math.remainder)
def _remainder(x, y):
    def remainder(x, y):
        size, value = abs(float(y)), float(x)
        if abs(value) >= 2 * size:
            value = math.copysign(abs(value) % (2 * size), value)
        if abs(value) > size / 2:  # the nearest multiple is taken away, and of two the even one
            value -= math.copysign(size if abs(value) - size < size / 2 else 2 * size, value)
        return value

    return remainder


@_compiled_as(math.fmod)
def _fmod(x, y):
    return lambda x, y: math.copysign(abs(float(x)) % abs(y), x)


@_compiled_as(math.dist)
def _dist(p, q):
    is_plane = all(isinstance(point, types.BaseTuple) and len(point) == 2 for point in (p, q))
    return (lambda p, q: math.hypot(p[0] - q[0], p[1] - q[1])) if is_plane else None


@_compiled_as(math.isclose)
def _isclose(a, b, rel_tol=1e-9, abs_tol=0.0):
    def isclose(a, b, rel_tol=1e-9, abs_tol=0.0):
        return a == b or abs(a - b) <= max(rel_tol * max(abs(a), abs(b)), abs_tol) < math.inf

    return isclose


@_compiled_as(np.clip)
def _clip(a, a_min, a_max):
    return (lambda a, a_min, a_max: min(max(a, a_min), a_max)) if isinstance(a, _NUMBERS) else None


@_compiled_as(any)
def _any(values):
    return lambda values: len([1 for value in values if value]) > 0


@_compiled_as(all)
def _all(values):
    return lambda values: len([1 for value in values if not value]) == 0


@_compiled_as(operator.not_)
def _not(value):
    """For `not sight.scan` and `not sight.events`."""
    return (lambda value: False if value else True) if isinstance(value, _CONTAINERS) else None  # noqa: SIM211


@_compiled_as(operator.truth)
def _truth(value):
    """With `_is_true`, for `if sight.scan:`."""
    return (lambda value: value is not None) if isinstance(value, types.Record) else None


@lower_builtin(bool, types.Record)
def _is_true(context, builder, signature, arguments):
    return context.get_constant(types.boolean, True)


@lower_builtin(operator.is_, types.int64, types.IntEnumMember)
@lower_builtin(operator.is_, types.IntEnumMember, types.int64)
def _is_member(context, builder, signature, arguments):
    """For `event.kind is Event.HIT_WALL`, as the record holds only the number."""
    return builder.icmp_signed("==", *arguments)
