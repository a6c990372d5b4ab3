"""A `Value` is a Java expression with its type. These functions build the simplest ones."""

import math
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .types import (
    BOOL,
    FLOAT,
    INDEX,
    INT,
    SINGLE,
    UINT,
    Number,
    OptionalOf,
    Type,
    Untranslatable,
    describe,
    type_of,
)

# Java's operators, from the loosest to the tightest.
_LEVELS = ("?", "||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >> >>>", "+ -", "* /", "prefix", "atom")
PRECEDENCE = {symbol: level for level, symbols in enumerate(_LEVELS) for symbol in symbols.split()}
PREFIX, ATOM = PRECEDENCE["prefix"], PRECEDENCE["atom"]
MAX_LITERAL_INDEX = 2**24  # so that a sum of several still fits in Java's int
_WIDTHS = ("byte", "short", "int", "long", "float", "double")
# An assignment, a call of a translated function, or one of the few other calls that change something.
_EFFECTS = re.compile(r" = |(?<![\w.])(?<!new )\w+\(|Math\.random|Py\.(copy|append)")


@dataclass(frozen=True)
class Value:
    code: str
    type: Type
    precedence: int = ATOM
    constant: Any = None  # its number, if that is known
    items: tuple[Value, ...] | None = None  # of a tuple that is written out, as in `(x, y)`

    def operand(self, precedence: int = ATOM) -> str:
        """Its code, in brackets if an operator of this precedence needs them."""
        return self.code if self.precedence >= precedence else f"({self.code})"

    @property
    def has_effects(self) -> bool:
        return bool(_EFFECTS.search(self.code))


def literal(number: Any) -> Value:
    kind = type_of(number)
    assert isinstance(kind, Number)
    if kind == BOOL:
        return Value(str(bool(number)).lower(), BOOL, constant=bool(number))
    if kind.is_float and math.isfinite(number):
        code = f"{number!s}f" if kind == SINGLE else str(number)
    elif kind.is_float:
        name = "NaN" if math.isnan(number) else "POSITIVE_INFINITY" if number > 0 else "NEGATIVE_INFINITY"
        code = f"{kind.java.capitalize()}.{name}"
    elif kind == INT and 0 <= number < MAX_LITERAL_INDEX:
        kind, code = INDEX, str(int(number))
    elif kind.java != "long":
        code = f"({kind.java}) {number}"
    elif -(2**63) <= number < 2**64:
        code = f"0x{int(number):X}L" if number >= 2**63 else f"{int(number)}L"
    else:
        raise Untranslatable("a whole number of more than 64 bits")
    return Value(code, kind, PREFIX if code[0] in "(-" else ATOM, number)


def infix(left: Value, symbol: str, right: Value, kind: Type) -> Value:
    precedence = PRECEDENCE[symbol]
    return Value(f"{left.operand(precedence)} {symbol} {right.operand(precedence + 1)}", kind, precedence)


def prefixed(symbol: str, value: Value, kind: Type) -> Value:
    return Value(symbol + value.operand(ATOM if symbol == "-" else PREFIX), kind, PREFIX)


def call(method: str, kind: Type, *arguments: Value) -> Value:
    return Value(f"{method}({', '.join(argument.code for argument in arguments)})", kind)


def conditional(test: Value, yes: Value, no: Value, kind: Type) -> Value:
    level = PRECEDENCE["?"]
    return Value(f"{test.operand(level + 1)} ? {yes.operand(level + 1)} : {no.code}", kind, level)


def unwrapped(value: Value) -> Value:
    """What an optional value holds, where it is used as if it could not be None."""
    if not isinstance(value.type, OptionalOf):
        return value
    kind = value.type.item
    return prefixed(f"({kind.java}) ", value, kind) if isinstance(kind, Number) else replace(value, type=kind)


def number_type(value: Value) -> Number:
    kind = unwrapped(value).type
    if not isinstance(kind, Number):
        raise Untranslatable(f"{describe(kind)} in place of a number")
    return kind


def cast(value: Value, kind: Number) -> Value:
    """A number as exactly this type."""
    value, source = unwrapped(value), number_type(value)
    if source == kind:
        return value
    if kind == BOOL:
        return (
            infix(value, "!=", literal(0), BOOL) if value.constant is None else literal(bool(value.constant))
        )
    if source == BOOL:
        return cast(conditional(value, literal(1), literal(0), INDEX), kind)
    if source == UINT and kind.is_float:
        return cast(call("Py.unsigned", FLOAT, value), kind)
    if kind.is_unsigned and kind != UINT:
        value, source = infix(cast(value, INT), "&", literal(np.iinfo(kind.name).max), INT), INT
    if source.java == kind.java:
        return Value(value.code, kind, value.precedence)
    return prefixed(f"({kind.java}) ", value, kind)


def coerced(value: Value, kind: Number) -> Value:
    """Like `cast`, but with no cast where Java widens the number by itself."""
    value, source = unwrapped(value), number_type(value)
    is_plain = not {source, kind} & {BOOL, UINT} and not kind.is_unsigned
    return value if is_plain and _WIDTHS.index(source.java) <= _WIDTHS.index(kind.java) else cast(value, kind)
