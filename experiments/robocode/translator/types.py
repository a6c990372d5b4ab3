"""The types that the translator infers. They follow numba's, since Java must compute what a kernel does."""

from dataclasses import dataclass
from functools import cache
from types import NoneType
from typing import Any, TypeAlias, get_args, get_type_hints

import numpy as np


class Untranslatable(Exception):
    """Code with no Java form. The message is a noun phrase, and `place` the file and line, once known."""

    place = ""


@dataclass(frozen=True)
class Number:
    name: str  # numpy's
    java: str

    @property
    def is_float(self) -> bool:
        return self.name.startswith("float")


@dataclass(frozen=True)
class ArrayOf:
    """An array of more dimensions is an array of rows."""

    item: "Type"


@dataclass(frozen=True)
class SliceOf:
    """A part of an array, or a list."""

    item: "Type"


@dataclass(frozen=True)
class RecordOf:
    dtype: np.dtype[Any]

    @property
    def fields(self) -> dict[str, "Type"]:
        return _fields_of(self.dtype)


@dataclass(frozen=True)
class TupleOf:
    items: tuple["Type", ...]
    named: Any = None  # the class of a named tuple, or a dataclass

    @property
    def is_array(self) -> bool:
        return self.named is None and len(set(self.items)) == 1

    @property
    def fields(self) -> dict[str, "Type"]:
        numbered = (f"item{index}" for index in range(len(self.items)))
        return dict(zip(self.named.__match_args__ if self.named else numbered, self.items, strict=True))


@dataclass(frozen=True)
class OptionalOf:
    item: "Type"


@dataclass(frozen=True, eq=False)
class Known:
    """What is known while translating and takes no room in Java: None, a module, a function, a string."""

    value: Any

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Known) and (self.value is other.value or self.value == other.value)

    def __hash__(self) -> int:
        return hash(type(self.value))


Type: TypeAlias = Number | ArrayOf | SliceOf | RecordOf | TupleOf | OptionalOf | Known

# Java has no unsigned numbers: the narrow ones take the next wider type, and uint64 the bits of a long.
_JAVA = {"bool": "boolean", "int8": "byte", "int16": "short", "int32": "int", "int64": "long"}
_JAVA |= {"uint8": "short", "uint16": "int", "uint32": "long", "uint64": "long"}
NUMBERS = {
    name: Number(name, java) for name, java in (_JAVA | {"float32": "float", "float64": "double"}).items()
}
BOOL, INT, UINT, SINGLE, FLOAT = (NUMBERS[name] for name in ("bool", "int64", "uint64", "float32", "float64"))
# An INT known to be small, such as a length or a loop's counter. The JVM is fastest at loops over `int`.
INDEX, SMALL = Number("int64", "int"), 2**24
NONE, EMPTY_LIST = Known(None), Known([])


def type_of_dtype(dtype: np.dtype[Any]) -> Type:
    if dtype.subdtype:
        return _array_type(dtype.base, dtype.ndim)
    if dtype.names:
        return RecordOf(dtype)
    if dtype.name not in NUMBERS:
        raise Untranslatable(f"a value of type {dtype}")
    return NUMBERS[dtype.name]


@cache
def _fields_of(dtype: np.dtype[Any]) -> dict[str, Type]:
    return {name: type_of_dtype(dtype[name]) for name in dtype.names or ()}


def _array_type(dtype: np.dtype[Any], dimensions: int) -> Type:
    return ArrayOf(_array_type(dtype, dimensions - 1)) if dimensions else type_of_dtype(dtype)


def type_of(value: Any) -> Type:
    if isinstance(value, np.ndarray | np.generic):
        return _array_type(value.dtype, value.ndim)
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
    """The type of arithmetic. Unlike in numpy, float32 with a Python number gives float64."""
    if any(number.is_float for number in numbers):
        single = np.result_type(*(number.name for number in numbers)) == np.float32
        return SINGLE if single else FLOAT
    return UINT if all(number.name.startswith("uint") for number in numbers) else INT


def unified(first: Type, second: Type) -> Type | None:
    """The type that holds both, if there is one."""
    if first == second:
        return first
    match first, second:
        case Number() as one, Number() as other:
            return promoted(one, other)
        case (Known(None), other_type) | (other_type, Known(None)):
            if isinstance(other_type, Known):
                return None
            return other_type if isinstance(other_type, OptionalOf) else OptionalOf(widened(other_type))
        case (OptionalOf(item), other_type) | (other_type, OptionalOf(item)):
            inner = unified(item, other_type.item if isinstance(other_type, OptionalOf) else other_type)
            return inner and OptionalOf(inner)
        case (Known([]), SliceOf(item)) | (SliceOf(item), Known([])):
            return SliceOf(item)
        case (ArrayOf(item), SliceOf(same)) | (SliceOf(item), ArrayOf(same)) if item == same:
            return SliceOf(item)
        case TupleOf(ones, named), TupleOf(others, alike) if len(ones) == len(others) and named == alike:
            items = [item_type for pair in zip(ones, others, strict=True) if (item_type := unified(*pair))]
            return TupleOf(tuple(items), named) if len(items) == len(ones) else None
    return None


def common(*kinds: Type) -> Type:
    result = kinds[0]
    for kind in kinds[1:]:
        both = unified(result, kind)
        if both is None:
            raise Untranslatable(
                f"a value that is sometimes {describe(result)} and sometimes {describe(kind)}"
            )
        result = both
    return result


def describe(kind: Type) -> str:
    if isinstance(kind, Known):
        return "None" if kind == NONE else f"a Python {type(kind.value).__name__}"
    if isinstance(kind, OptionalOf):
        return describe(kind.item)
    return {Number: "a number", RecordOf: "a record", TupleOf: "a tuple"}.get(type(kind), "an array")
