"""Operators and mathematical functions on numbers, with the results that numba gives."""

import ast
import math
import operator
import random
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np

from .types import BOOL, FLOAT, INDEX, INT, NUMBERS, SINGLE, UINT, Known, Number, Untranslatable, promoted
from .values import Value, call, cast, coerced, infix, literal, number_type, prefixed, unwrapped

SYMBOLS: dict[type[ast.AST], str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%"},
    **{ast.Pow: "**", ast.LShift: "<<", ast.RShift: ">>", ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^"},
    **{ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="},
    **{ast.Is: "==", ast.IsNot: "!=", ast.USub: "-", ast.UAdd: "+", ast.Invert: "~"},
}
_COMPARISONS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le}
_COMPARISONS |= {">": operator.gt, ">=": operator.ge}


def unary(symbol: str, value: Value) -> Value:
    if symbol == "~" and number_type(value) == BOOL:
        return prefixed("!", unwrapped(value), BOOL)
    kind = promoted(number_type(value))
    return cast(value, kind) if symbol == "+" else prefixed(symbol, cast(value, kind), kind)


def binary(symbol: str, left: Value, right: Value) -> Value:
    kinds = number_type(left), number_type(right)
    kind = promoted(*kinds)
    match symbol:
        case "&" | "|" | "^" if kinds == (BOOL, BOOL):
            return infix(unwrapped(left), symbol, unwrapped(right), BOOL)
        case "&" | "|" | "^" | "<<" | ">>" if kind.is_float:
            raise Untranslatable(f"{symbol} on a float")
        case "<<" | ">>":
            kind = promoted(kinds[0])
            symbol = ">>>" if symbol == ">>" and kind == UINT else symbol
            return infix(cast(left, kind), symbol, coerced(right, INT), kind)
        case "//" | "%" if kind == UINT:
            return call(
                "Long.divideUnsigned" if symbol == "//" else "Long.remainderUnsigned", kind, left, right
            )
        case "//" | "%":
            wide = FLOAT if kind.is_float else INT
            return cast(
                call("Py.floorDiv" if symbol == "//" else "Py.mod", wide, *operands(left, right, wide)), kind
            )
        case "**":
            return _power(left, right, kind)
        case "/" if not kind.is_float:
            kind = FLOAT
        case "+" if kinds == (INDEX, INDEX):
            kind = INDEX
    left, right = operands(left, right, kind)
    return infix(left, symbol, right, kind)


def operands(left: Value, right: Value, kind: Number) -> tuple[Value, Value]:
    """The two numbers, with as few casts as make Java work in this type."""
    left, right = coerced(left, kind), coerced(right, kind)
    is_wide_enough = kind.java in (number_type(left).java, number_type(right).java)
    return left if is_wide_enough else cast(left, kind), right


def _power(base: Value, exponent: Value, kind: Number) -> Value:
    if number_type(exponent).is_float:
        return cast(call("Math.pow", FLOAT, coerced(base, FLOAT), coerced(exponent, FLOAT)), kind)
    kind = promoted(number_type(base))
    wide = FLOAT if kind.is_float else kind
    if exponent.constant == 2:
        return call("Py.square", kind, cast(base, kind))
    return cast(call("Py.power", wide, cast(base, wide), coerced(exponent, INT)), kind)


def compare(symbol: str, left: Value, right: Value) -> Value:
    kinds = number_type(left), number_type(right)
    is_known = left.constant is not None and right.constant is not None
    constant = bool(_COMPARISONS[symbol](left.constant, right.constant)) if is_known else None
    if kinds == (UINT, UINT):
        left, right = call("Long.compareUnsigned", INT, left, right), literal(0)
    elif (kind := FLOAT if UINT in kinds else promoted(*kinds)).is_float:
        left, right = operands(left, right, kind)
    else:
        left, right = coerced(left, INT), coerced(right, INT)
    return replace(infix(left, symbol, right, BOOL), constant=constant)


def extreme(name: str, *values: Value) -> Value:
    """The `min` or the `max`."""
    kinds = list(map(number_type, values))
    if (kind := promoted(*kinds)) == UINT:
        raise Untranslatable(f"{name} of uint64 numbers")
    result = reduce(lambda one, other: call(f"Py.{name}", kind, *operands(one, other, kind)), values)
    return cast(result, kinds[0]) if len(set(kinds)) == 1 else result


def _real_function(method: str, *arguments: Value) -> Value:
    """Java's functions work in double precision, but numba's give float32 for float32."""
    result = call(method, FLOAT, *(cast(argument, FLOAT) for argument in arguments))
    return cast(result, SINGLE) if all(number_type(each) == SINGLE for each in arguments) else result


def _rounded(method: str, value: Value) -> Value:
    return cast(call(method, FLOAT, unwrapped(value)) if number_type(value).is_float else value, INT)


def _absolute(value: Value) -> Value:
    kind = promoted(number_type(value))
    return cast(value, kind) if kind == UINT else call("Math.abs", kind, cast(value, kind))


def _float_test(method: str, value: Value) -> Value:
    return call(method, BOOL, coerced(value, FLOAT))


def _float(value: Value) -> Value:
    if isinstance(value.type, Known) and isinstance(value.type.value, str):  # as in float("inf")
        return literal(float(value.type.value))
    return cast(value, SINGLE if number_type(value) == SINGLE else FLOAT)  # numba keeps a float32 as it is


_SAME_NAME = "sin cos tan asin acos atan atan2 sinh cosh tanh exp expm1 log10 log1p sqrt hypot pow"
_JAVA_MATH: dict[Any, str] = {
    **{getattr(module, name): name for name in _SAME_NAME.split() for module in (math, np)},
    **{getattr(np, name): name for name in ("log", "rint", "floor", "ceil", "cbrt")},
    **{math.copysign: "copySign", np.copysign: "copySign", math.fabs: "abs", np.fabs: "abs"},
    math.remainder: "IEEEremainder",
}
_OPERATORS = {np.add: "+", np.subtract: "-", np.multiply: "*", np.divide: "/", np.mod: "%", np.power: "**"}

# Python's functions of numbers, each with the function that writes its call in Java.
FUNCTIONS: dict[Any, Callable[..., Value]] = {
    **{function: partial(_real_function, f"Math.{name}") for function, name in _JAVA_MATH.items()},
    **{function: partial(binary, symbol) for function, symbol in _OPERATORS.items()},
    **{np.dtype(name).type: partial(cast, kind=kind) for name, kind in NUMBERS.items()},
    **{module.isnan: partial(_float_test, "Double.isNaN") for module in (math, np)},
    **{module.isinf: partial(_float_test, "Double.isInfinite") for module in (math, np)},
    **{module.isfinite: partial(_float_test, "Double.isFinite") for module in (math, np)},
    **{math.floor: partial(_rounded, "Math.floor"), math.ceil: partial(_rounded, "Math.ceil")},
    **{np.minimum: partial(extreme, "min"), np.maximum: partial(extreme, "max")},
    **dict.fromkeys((random.random, np.random.random, np.random.rand), partial(call, "Math.random", FLOAT)),
    **dict.fromkeys((int, math.trunc), partial(cast, kind=INT)),
    **{abs: _absolute, np.abs: _absolute, float: _float, pow: partial(binary, "**")},
}
