"""Indexing and slicing arrays, lists and tuples."""

from collections.abc import Sequence
from functools import partial, reduce

import numpy as np

from .arithmetic import binary
from .classes import Classes
from .types import (
    EMPTY_LIST,
    INDEX,
    INT,
    NONE,
    ArrayOf,
    SliceOf,
    TupleOf,
    Untranslatable,
    common,
    describe,
    widened,
)
from .values import Value, call, cast, coerced, literal, number_type, unwrapped
from .variables import Variables


def length(value: Value) -> Value:
    value = unwrapped(value)
    if isinstance(value.type, TupleOf):
        return literal(len(value.type.items))
    if not isinstance(value.type, ArrayOf | SliceOf):
        raise Untranslatable(f"{describe(value.type)} in place of an array or a tuple")
    return Value(f"{value.operand()}.length", INDEX)


def as_array(java: Classes, value: Value) -> Value:
    """A tuple as an array, with all its items converted to one type. Anything else stays as it is."""
    if not isinstance(value.type, TupleOf):
        return value
    kind = common(*value.type.items)
    return Value(java.convert(value, TupleOf((kind,) * len(value.type.items))).operand(), ArrayOf(kind))


def list_of(java: Classes, items: Sequence[Value]) -> Value:
    if not items:
        return Value("null", EMPTY_LIST)
    kind = widened(common(*(item.type for item in items)))
    return call("Py.whole", SliceOf(kind), as_array(java, java.tuple_of(items)))


def appended(variables: Variables, name: str, value: Value) -> Value:
    """`name.append(value)`. The first item appended to an empty list gives the list its type."""
    kind, items = variables.read(name).type, SliceOf(widened(value.type))
    kind = variables.target(name, items).type if kind == EMPTY_LIST else kind
    if not isinstance(kind, SliceOf) or common(kind.item, items.item) != kind.item:
        raise Untranslatable(f"appending {describe(value.type)} to {name}, which holds something else")
    return call("Py.append", NONE, variables.read(name), variables.java.convert(value, kind.item))


def item(variables: Variables, owner: Value, index: Value) -> Value:
    size = length(owner).constant
    if number_type(index).is_float:
        raise Untranslatable("a float as an index")
    if isinstance(owner.type, TupleOf) and index.constant is not None and -size <= index.constant < size:
        return variables.java.items(owner)[int(index.constant)]
    owner = again = as_array(variables.java, owner)
    kind = owner.type
    assert isinstance(kind, ArrayOf | SliceOf)
    may_be_negative = index.type != INDEX and not number_type(index).is_unsigned
    if may_be_negative or isinstance(kind, SliceOf):
        owner, again = variables.reusable(owner)
    index = (
        call("Py.at", INDEX, coerced(index, INT), length(again)) if may_be_negative else cast(index, INDEX)
    )
    if isinstance(kind, SliceOf):
        place = binary("+", Value(f"{again.operand()}.start", INDEX), index)
        return Value(f"{owner.operand()}.array[{place.code}]", kind.item)
    return Value(f"{owner.operand()}[{index.code}]", kind.item)


def sliced(java: Classes, owner: Value, start: Value | None, stop: Value | None) -> Value:
    if isinstance(owner.type, TupleOf) and all(
        bound.constant is not None for bound in (start, stop) if bound
    ):
        first, end = (bound.constant if bound else None for bound in (start, stop))
        return java.tuple_of(java.items(owner)[first:end])
    if not isinstance(owner.type, ArrayOf | SliceOf):
        raise Untranslatable(f"this slice of {describe(owner.type)}")
    whole = java.convert(owner, SliceOf(owner.type.item))
    bounds = (coerced(bound, INT) for bound in (start or literal(0), stop) if bound)
    return call(f"{whole.operand()}.slice", whole.type, *bounds)


def attribute(variables: Variables, array: Value, name: str) -> Value:
    shape = []
    while isinstance(array.type, ArrayOf | SliceOf):
        shape.append(length(array))
        array = item(variables, array, literal(0))
    match name:
        case "shape":
            return variables.java.tuple_of(shape)
        case "size":
            return reduce(partial(binary, "*"), shape)
        case "ndim":
            return literal(len(shape))
        case "dtype" | "itemsize":
            dtype = np.dtype(number_type(array).name)
            return variables.java.copy_of(dtype if name == "dtype" else dtype.itemsize)
    raise Untranslatable(f"the attribute {name} of an array")
