"""The types that the translator infers. They follow numba's, since Java must compute what a kernel does."""

from dataclasses import dataclass
from functools import cache
from types import NoneType
from typing import Any, get_args, get_type_hints

import numpy as np


class Untranslatable(Exception):
    """Code with no Java form. The message completes "there is no Java for ...", and `place` says where."""

    place = ""


@dataclass(frozen=True)
class Number:
    name: str  # numpy's
    java: str

    @property
    def is_float(self) -> bool:
        return self.name.startswith("float")

    @property
    def is_unsigned(self) -> bool:
        return self.name.startswith("uint")


@dataclass(frozen=True)
class ArrayOf:
    item: Type  # a row, in an array of several dimensions


@dataclass(frozen=True)
class SliceOf:
    """A part of an array, or a list."""

    item: Type


@dataclass(frozen=True)
class OptionalOf:
    item: Type


@dataclass(frozen=True)
class RecordOf:
    dtype: np.dtype[Any]

    @property
    def fields(self) -> dict[str, Type]:
        return {name: type_of_dtype(self.dtype[name]) for name in self.dtype.names or ()}


@dataclass(frozen=True)
class TupleOf:
    items: tuple[Type, ...]
    named: Any = None  # the class of a named tuple, or a dataclass

    @property
    def is_array(self) -> bool:
        """A plain tuple of one type becomes a Java array. Any other gets a class."""
        return self.named is None and len(set(self.items)) == 1

    @property
    def fields(self) -> dict[str, Type]:
        numbered = (f"item{index}" for index in range(len(self.items)))
        return dict(zip(self.named.__match_args__ if self.named else numbered, self.items, strict=True))


@dataclass(frozen=True, eq=False)
class Known:
    """An object that is known while translating and needs no Java: None, a module, a function, a string."""

    value: Any

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Known) and (self.value is other.value or self.value == other.value)

    def __hash__(self) -> int:
        return hash(type(self.value))


type Type = Number | ArrayOf | SliceOf | OptionalOf | RecordOf | TupleOf | Known

_JAVA = {"bool": "boolean", "int8": "byte", "int16": "short", "int32": "int", "int64": "long"}
# Java has no unsigned numbers: the narrow ones take the next wider type, and uint64 the bits of a long.
_JAVA |= {"uint8": "short", "uint16": "int", "uint32": "long", "uint64": "long"}
_JAVA |= {"float32": "float", "float64": "double"}
NUMBERS = {name: Number(name, java) for name, java in _JAVA.items()}
BOOL, INT, UINT, SINGLE, FLOAT = (NUMBERS[name] for name in ("bool", "int64", "uint64", "float32", "float64"))
# An INT that is known to be small and not negative, such as a length. Java indexes and loops fastest with it.
INDEX = Number("int64", "int")
NONE, EMPTY_LIST = Known(None), Known([])


@cache
def type_of_dtype(dtype: np.dtype[Any], dimensions: int = 0) -> Type:
    if dimensions:
        return ArrayOf(type_of_dtype(dtype, dimensions - 1))
    if dtype.subdtype:
        return type_of_dtype(dtype.base, dtype.ndim)
    if dtype.names:
        return RecordOf(dtype)
    if dtype.name not in NUMBERS:
        raise Untranslatable(f"a value of type {dtype}")
    return NUMBERS[dtype.name]


def type_of(value: object) -> Type:
    if isinstance(value, np.ndarray | np.generic):
        return type_of_dtype(value.dtype, value.ndim)
    if isinstance(value, tuple):
        return TupleOf(tuple(map(type_of, value)), type(value) if hasattr(value, "_fields") else None)
    if isinstance(value, bool | float):
        return BOOL if isinstance(value, bool) else FLOAT
    if isinstance(value, int):
        return UINT if value >= 2**63 else INT
    return Known(value)


def type_of_dataclass(kind: type) -> TupleOf:
    """Its fields can be assigned to, so they have the types declared: numbers, each perhaps `| None`."""
    fields = [
        [NONE if part is NoneType else type_of_dtype(np.dtype(part)) for part in get_args(hint) or [hint]]
        for hint in get_type_hints(kind).values()
    ]
    return TupleOf(tuple(common(*parts) for parts in fields), kind)


def widened(kind: Type) -> Type:
    """The type in which a value is stored or passed."""
    return INT if kind == INDEX else kind


def promoted(*numbers: Number) -> Number:
    """The type of arithmetic on these numbers. Unlike in numpy, float32 with a Python number is float64."""
    if any(number.is_float for number in numbers):
        return SINGLE if np.result_type(*(number.name for number in numbers)) == np.float32 else FLOAT
    return UINT if all(number.is_unsigned for number in numbers) else INT


def unified(first: Type, second: Type) -> Type | None:
    """The type that holds both, if there is one."""
    if first == second:
        return first
    match first, second:
        case Number() as one, Number() as other:
            return promoted(one, other)
        case (Known(None), other_type) | (other_type, Known(None)) if not isinstance(other_type, Known):
            return other_type if isinstance(other_type, OptionalOf) else OptionalOf(widened(other_type))
        case (OptionalOf(item), other_type) | (other_type, OptionalOf(item)):
            inner = unified(item, other_type.item if isinstance(other_type, OptionalOf) else other_type)
            return inner and OptionalOf(inner)
        case (Known([]), SliceOf(item)) | (SliceOf(item), Known([])):
            return SliceOf(item)
        case (ArrayOf(item), SliceOf(same)) | (SliceOf(item), ArrayOf(same)) if item == same:
            return SliceOf(item)
        case TupleOf(ones, named), TupleOf(others, alike) if len(ones) == len(others) and named == alike:
            items = tuple(filter(None, map(unified, ones, others, strict=True)))
            return TupleOf(items, named) if len(items) == len(ones) else None
    return None


def common(result: Type, *others: Type) -> Type:
    """The type that holds them all."""
    for other in others:
        both = unified(result, other)
        if both is None:
            raise Untranslatable(
                f"a value that is sometimes {describe(result)} and sometimes {describe(other)}"
            )
        result = both
    return result


def describe(kind: Type) -> str:
    if isinstance(kind, Known):
        return "None" if kind == NONE else f"a Python {type(kind.value).__name__}"
    if isinstance(kind, OptionalOf):
        return describe(kind.item)
    return {Number: "a number", RecordOf: "a record", TupleOf: "a tuple"}.get(type(kind), "an array")
