"""Pieces of Java text: typed expressions, literals, names and comments."""

import itertools
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tankq.experiments.robocode.translator.types import (
    BOOL,
    INDEX,
    INT,
    SINGLE,
    SMALL,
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
BINDING = {symbol: level for level, symbols in enumerate(_LEVELS) for symbol in symbols.split()}
PREFIX, ATOM = BINDING["prefix"], BINDING["atom"]
KEYWORDS = frozenset(
    re.findall(
        r"\w+",
        """abstract assert boolean break byte case catch char class const continue default do double else enum
        extends false final finally float for goto if implements import instanceof int interface long native
        new null package private protected public return short static strictfp super switch synchronized this
        throw throws transient true try void volatile while var yield record sealed permits""",
    )
)
_OBJECT_METHODS = {
    "clone",
    "equals",
    "finalize",
    "getClass",
    "hashCode",
    "notify",
    "notifyAll",
    "toString",
    "wait",
}


@dataclass(frozen=True)
class Value:
    """A Java expression."""

    code: str
    type: Type
    binding: int = ATOM
    constant: Any = None  # its number, if that is known
    natural: bool = False  # known not to be negative, so as an index it cannot count from the end
    items: tuple["Value", ...] | None = None  # of a tuple that is spelt out

    def within(self, binding: int) -> str:
        return self.code if self.binding >= binding else f"({self.code})"

    @property
    def has_effects(self) -> bool:
        """It changes something, or calls a kernel, as all methods without a class's name are."""
        return bool(re.search(r"(?<![\w.])(?<!new )\w+\(|Math\.random|Py\.(copy|append)| = ", self.code))


def literal(number: Any) -> Value:
    kind = type_of(number)
    assert isinstance(kind, Number)
    if kind == BOOL:
        return Value(str(bool(number)).lower(), BOOL, constant=bool(number))
    if kind.is_float:
        box, suffix = ("Float", "f") if kind == SINGLE else ("Double", "")
        infinity = f"{box}.{'POSITIVE' if number > 0 else 'NEGATIVE'}_INFINITY"
        code = (
            f"{number!s}{suffix}"
            if math.isfinite(number)
            else f"{box}.NaN"
            if math.isnan(number)
            else infinity
        )
    elif kind == INT and abs(number) < SMALL:
        kind, code = INDEX, str(int(number))
    elif not -(2**63) <= number < 2**64:
        raise Untranslatable("a whole number of more than 64 bits")
    else:
        code = f"0x{int(number):X}L" if number >= 2**63 else f"{int(number)}{'L' * (kind.java == 'long')}"
        code = f"({kind.java}) {code}" if kind.java in ("byte", "short") else code
    return Value(code, kind, PREFIX if code[0] in "(-" else ATOM, number, natural=bool(number >= 0))


def infix(left: Value, symbol: str, right: Value, kind: Type) -> Value:
    binding = BINDING[symbol]
    return Value(f"{left.within(binding)} {symbol} {right.within(binding + 1)}", kind, binding)


def prefixed(symbol: str, value: Value, kind: Type) -> Value:
    return Value(symbol + value.within(ATOM if symbol == "-" else PREFIX), kind, PREFIX)


def call(method: str, kind: Type, *arguments: Value) -> Value:
    return Value(f"{method}({', '.join(argument.code for argument in arguments)})", kind)


def choice(test: Value, yes: Value, no: Value, kind: Type) -> Value:
    return Value(f"{test.within(1)} ? {yes.within(1)} : {no.code}", kind, 0)


def present(value: Value) -> Value:
    """What an optional value holds, where it is used as if it were not None."""
    if not isinstance(value.type, OptionalOf):
        return value
    kind = value.type.item
    return prefixed(f"({kind.java}) ", value, kind) if isinstance(kind, Number) else replace(value, type=kind)


def number_type(value: Value) -> Number:
    kind = present(value).type
    if not isinstance(kind, Number):
        raise Untranslatable(f"{describe(kind)} in place of a number")
    return kind


def cast(value: Value, kind: Number) -> Value:
    """A number as exactly this type."""
    value, source = present(value), number_type(value)
    if source == kind:
        return value
    if kind == BOOL:
        return (
            literal(bool(value.constant))
            if value.constant is not None
            else infix(value, "!=", literal(0), BOOL)
        )
    if (
        re.fullmatch(r"-?[\d.]+", value.code)
        and (kind.is_float or kind == UINT)
        and value.constant is not None
    ):
        return literal(np.array(value.constant).astype(kind.name)[()])
    if source == BOOL:
        return cast(replace(choice(value, literal(1), literal(0), INDEX), natural=True), kind)
    if source == UINT and kind.is_float:
        return cast(call("Py.unsigned", type_of(0.0), value), kind)
    if kind.name in ("uint8", "uint16", "uint32"):
        value = infix(cast(value, INT), "&", literal(np.iinfo(kind.name).max), INT)
        source = INT
    result = (
        replace(value, type=kind) if source.java == kind.java else prefixed(f"({kind.java}) ", value, kind)
    )
    keeps_value = kind == INT and not source.is_float and source != UINT
    return replace(
        result, constant=value.constant if keeps_value else None, natural=keeps_value and value.natural
    )


def coerced(value: Value, kind: Number) -> Value:
    """As `cast`, but where Java would widen the number by itself, it is left to."""
    value, source = present(value), number_type(value)
    widths = ("byte", "short", "int", "long", "float", "double")
    plain = not {source, kind} & {BOOL, UINT} and not kind.name.startswith("uint")
    return value if plain and widths.index(source.java) <= widths.index(kind.java) else cast(value, kind)


class Names:
    """Hands out Java names, none of them twice."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self.taken = {*KEYWORDS, *_OBJECT_METHODS, *taken}

    def new(self, wanted: str) -> str:
        numbered = (f"{wanted}{count}" for count in itertools.count(2))
        name = next(name for name in itertools.chain([wanted], numbered) if name not in self.taken)
        self.taken.add(name)
        return name


def camel_case(name: str) -> str:
    """It starts in lower case, and so cannot hide a class or a constant."""
    first, *rest = re.findall(r"[^\W_]+", name) or ["each"]
    name = first.lower() + "".join(word.capitalize() for word in rest)
    return name if name[0].isalpha() else f"n{name}"


def upper_case(name: str) -> str:
    name = name.strip("_").upper()
    return name if name[:1].isupper() else f"THE_{name}"


def ascii_escaped(text: str) -> str:
    """With \\uXXXX for what is not ASCII, as Java's source and properties files both read it."""
    return re.sub(
        r"[^\n -~]",
        lambda found: "\\u" + found[0].encode("utf-16-be", "surrogatepass").hex(" ", 2).replace(" ", "\\u"),
        text,
    )


def comment(text: str) -> str:
    """Text that stays inside a /* comment */ of one line. Java reads \\u escapes even there."""
    return " ".join(text.split()).replace("\\", "\\\\").replace("*/", "* /")


def indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" if line else "" for line in lines]
