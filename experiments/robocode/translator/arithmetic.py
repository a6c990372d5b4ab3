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

from tankq.experiments.robocode.translator.types import (
    BOOL,
    FLOAT,
    INDEX,
    INT,
    NUMBERS,
    SINGLE,
    SMALL,
    UINT,
    Known,
    Number,
    Untranslatable,
    common,
    promoted,
)
from tankq.experiments.robocode.translator.values import (
    Value,
    call,
    cast,
    coerced,
    infix,
    literal,
    number_type,
    prefixed,
    present,
)

_OPERATORS: dict[type[ast.AST], str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%"},
    **{ast.Pow: "**", ast.LShift: "<<", ast.RShift: ">>", ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^"},
    **{ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="},
}
_FOLDED = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_COMPARED = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le}
_COMPARED |= {">": operator.gt, ">=": operator.ge}


def operator_symbol(node: ast.AST) -> str:
    if type(node) not in _OPERATORS:
        raise Untranslatable("the operator @")
    return _OPERATORS[type(node)]


def binary(symbol: str, left: Value, right: Value) -> Value:
    kinds = number_type(left), number_type(right)
    kind = promoted(*kinds)
    if symbol in ("&", "|", "^") and kinds == (BOOL, BOOL):
        return infix(present(left), symbol, present(right), BOOL)
    if symbol in ("&", "|", "^", "<<", ">>") and kind.is_float:
        raise Untranslatable(f"{symbol} on a float")
    if symbol == "**":
        return _power(left, right, kind)
    if symbol in ("//", "%"):
        return _whole_division(symbol, left, right, kind)
    if symbol in ("<<", ">>"):
        kind = promoted(kinds[0])
        return infix(
            cast(left, kind), ">>>" if (symbol, kind) == (">>", UINT) else symbol, coerced(right, INT), kind
        )

    constant = None
    if symbol in _FOLDED and kinds == (INDEX, INDEX):
        if left.constant is not None and right.constant is not None:
            constant = _FOLDED[symbol](int(left.constant), int(right.constant))
        kind = INDEX if (symbol != "*" if constant is None else abs(constant) < SMALL) else INT
    elif symbol == "/" and not kind.is_float:
        kind = FLOAT
    natural = left.natural and right.natural and symbol in ("+", "*") if constant is None else constant >= 0
    left, right = operands(left, right, kind)
    return replace(infix(left, symbol, right, kind), constant=constant, natural=natural)


def operands(left: Value, right: Value, kind: Number) -> tuple[Value, Value]:
    """With as few casts as make Java work in this type."""
    left, right = coerced(left, kind), coerced(right, kind)
    if kind.java in (number_type(left).java, number_type(right).java):
        return left, right
    return (left, cast(right, kind)) if right.constant is not None else (cast(left, kind), right)


def _whole_division(symbol: str, left: Value, right: Value, kind: Number) -> Value:
    if kind == UINT:
        method = "Long.divideUnsigned" if symbol == "//" else "Long.remainderUnsigned"
    else:
        method = "Py.floorDiv" if symbol == "//" else "Py.mod"
    working = FLOAT if kind.is_float else kind
    result = cast(call(method, working, *operands(left, right, working)), kind)
    return replace(result, natural=right.natural and (symbol == "%" or left.natural))


def _power(base: Value, exponent: Value, kind: Number) -> Value:
    if (
        base.code[0].isdigit()
        and base.constant
        and exponent.constant is not None
        and abs(exponent.constant) < 64
    ):
        return literal(base.constant**exponent.constant)  # Python works it out before numba sees it
    if number_type(exponent).is_float:
        return cast(call("Math.pow", FLOAT, coerced(base, FLOAT), coerced(exponent, FLOAT)), kind)
    kind = promoted(number_type(base))
    if exponent.constant == 2:
        return call("Py.square", kind, cast(base, kind))
    working = FLOAT if kind.is_float else kind
    return cast(call("Py.power", working, cast(base, working), coerced(exponent, INT)), kind)


def compare(symbol: str, left: Value, right: Value) -> Value:
    kinds = number_type(left), number_type(right)
    constant = None
    if left.constant is not None and right.constant is not None:
        constant = bool(_COMPARED[symbol](left.constant, right.constant))
    if kinds == (UINT, UINT):
        left, right = call("Long.compareUnsigned", INDEX, present(left), present(right)), literal(0)
    elif kinds == (BOOL, BOOL) and symbol in ("==", "!="):
        left, right = present(left), present(right)
    elif (kind := FLOAT if UINT in kinds else promoted(*kinds)).is_float:
        left, right = operands(left, right, kind)
    else:
        left, right = coerced(left, INT), coerced(right, INT)
    return replace(infix(left, symbol, right, BOOL), constant=constant)


def negated(value: Value) -> Value:
    kind = INDEX if value.type == INDEX else promoted(number_type(value))
    if value.constant is not None and value.code[0].isdigit():
        return literal(-value.constant)
    constant = None if value.constant is None or kind == UINT else -value.constant
    return replace(prefixed("-", cast(value, kind), kind), constant=constant)


def inverted(value: Value) -> Value:
    kind = number_type(value)
    return (
        prefixed("!", present(value), BOOL)
        if kind == BOOL
        else prefixed("~", cast(value, promoted(kind)), promoted(kind))
    )


def _real(method: str, *arguments: Value) -> Value:
    single = all(number_type(argument) == SINGLE for argument in arguments)
    result = call(
        method,
        FLOAT,
        *(cast(argument, FLOAT) if argument.type != SINGLE else argument for argument in arguments),
    )
    return cast(result, SINGLE) if single else result


def _rounded(method: str, value: Value) -> Value:
    return cast(call(method, FLOAT, present(value)) if number_type(value).is_float else value, INT)


def _extreme(name: str, first: Value, second: Value) -> Value:
    kind = common(number_type(first), number_type(second))
    assert isinstance(kind, Number)
    working = INDEX if kind == INDEX else promoted(kind)
    if kind == UINT:
        raise Untranslatable(f"{name} of uint64 numbers")
    result = cast(
        call(f"{'Math' if kind == INDEX else 'Py'}.{name}", working, *operands(first, second, working)), kind
    )
    return replace(result, natural=(any if name == "max" else all)((first.natural, second.natural)))


def extreme(name: str, *values: Value) -> Value:
    return reduce(partial(_extreme, name), values)


def _absolute(value: Value) -> Value:
    kind = INDEX if value.type == INDEX else promoted(number_type(value))
    return replace(
        cast(value, kind) if kind == UINT else call("Math.abs", kind, cast(value, kind)), natural=True
    )


def _classified(test: str, value: Value) -> Value:
    return call(f"Double.{test}", BOOL, coerced(value, FLOAT))


def _float(value: Value) -> Value:
    if isinstance(value.type, Known) and isinstance(value.type.value, str):
        return literal(float(value.type.value))
    return cast(value, SINGLE if number_type(value) == SINGLE else FLOAT)  # numba keeps a float32 as it is


def _int(value: Value) -> Value:
    return value if value.type == INDEX else cast(value, INT)


_SAME_NAME = "sin cos tan asin acos atan atan2 sinh cosh tanh exp expm1 log10 log1p sqrt hypot pow"
_JAVA_MATH: dict[Any, str] = {
    getattr(module, name): name for name in _SAME_NAME.split() for module in (math, np)
}
_JAVA_MATH |= {
    math.copysign: "copySign",
    np.copysign: "copySign",
    math.fabs: "abs",
    np.fabs: "abs",
    np.log: "log",
}
_JAVA_MATH |= {
    math.remainder: "IEEEremainder",
    np.rint: "rint",
    np.floor: "floor",
    np.ceil: "ceil",
    np.cbrt: "cbrt",
}
_UFUNCS = {
    np.add: "+",
    np.subtract: "-",
    np.multiply: "*",
    np.divide: "/",
    np.mod: "%",
    np.power: "**",
    pow: "**",
}

# Python's functions of numbers, each with the function that writes it in Java.
FUNCTIONS: dict[Any, Callable[..., Value]] = {
    **{function: partial(_real, f"Math.{name}") for function, name in _JAVA_MATH.items()},
    **{function: partial(binary, symbol) for function, symbol in _UFUNCS.items()},
    **{np.dtype(name).type: partial(cast, kind=kind) for name, kind in NUMBERS.items()},
    **{module.isnan: partial(_classified, "isNaN") for module in (math, np)},
    **{module.isinf: partial(_classified, "isInfinite") for module in (math, np)},
    **{module.isfinite: partial(_classified, "isFinite") for module in (math, np)},
    **{math.floor: partial(_rounded, "Math.floor"), math.ceil: partial(_rounded, "Math.ceil")},
    **{np.minimum: partial(extreme, "min"), np.maximum: partial(extreme, "max")},
    **dict.fromkeys((random.random, np.random.random, np.random.rand), partial(call, "Math.random", FLOAT)),
    **{abs: _absolute, np.abs: _absolute, float: _float, int: _int, math.trunc: _int},
}
