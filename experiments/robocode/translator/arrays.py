"""Indexing, slicing and copying arrays, and tuples that are used as arrays."""

from collections.abc import Sequence
from functools import partial, reduce
from typing import TYPE_CHECKING

import numpy as np

from tankq.experiments.robocode.translator import library
from tankq.experiments.robocode.translator.arithmetic import binary
from tankq.experiments.robocode.translator.declarations import Declarations
from tankq.experiments.robocode.translator.types import (
    EMPTY_LIST,
    FLOAT,
    INDEX,
    INT,
    NONE,
    ArrayOf,
    Number,
    RecordOf,
    SliceOf,
    TupleOf,
    Untranslatable,
    common,
    describe,
    widened,
)
from tankq.experiments.robocode.translator.values import (
    ATOM,
    Value,
    call,
    cast,
    coerced,
    literal,
    number_type,
    present,
)
from tankq.experiments.robocode.translator.variables import Variables

if TYPE_CHECKING:
    from tankq.experiments.robocode.translator import Translation


def length(value: Value) -> Value:
    value = present(value)
    if isinstance(value.type, TupleOf):
        return literal(len(value.type.items))
    if not isinstance(value.type, ArrayOf | SliceOf):
        raise Untranslatable(f"{describe(value.type)} in place of an array or a tuple")
    return Value(f"{value.within(ATOM)}.length", INDEX, natural=True)


def uniform(java: Declarations, value: Value) -> Value:
    """A tuple with all its items of one type, which makes it a Java array."""
    assert isinstance(value.type, TupleOf)
    return java.convert(value, TupleOf((common(*value.type.items),) * len(value.type.items)))


def list_of(java: Declarations, items: Sequence[Value]) -> Value:
    if not items:
        return Value("null", EMPTY_LIST)
    array = uniform(java, java.tuple_of(items))
    return call("Py.whole", SliceOf(widened(common(*(item.type for item in items)))), array)


def appended(variables: Variables, name: str, value: Value) -> Value:
    """The first item appended to an empty list gives it its type, as of the next pass."""
    kind, items = variables.read(name).type, SliceOf(widened(value.type))
    kind = variables.target(name, items).type if kind == EMPTY_LIST else kind
    if not isinstance(kind, SliceOf) or common(kind.item, items.item) != kind.item:
        raise Untranslatable(f"appending {describe(value.type)} to {name}, which holds something else")
    return call("Py.append", NONE, variables.read(name), variables.java.convert(value, kind.item))


def zeros(size: Value) -> Value:
    return Value(f"(new double[{cast(size, INDEX).code}])", ArrayOf(FLOAT))


def item(variables: Variables, owner: Value, index: Value) -> Value:
    size = length(owner).constant
    if number_type(index).is_float:
        raise Untranslatable("a float as an index")
    if isinstance(owner.type, TupleOf):
        if index.constant is not None and -size <= index.constant < size:
            return variables.java.items(owner)[int(index.constant)]
        array = uniform(variables.java, owner)
        owner = Value(
            f"({array.code})" if array.items else array.within(ATOM), ArrayOf(common(*owner.type.items))
        )
    kind, again = owner.type, owner
    assert isinstance(kind, ArrayOf | SliceOf)
    natural = index.natural or number_type(index).name.startswith("uint")
    if not natural or isinstance(kind, SliceOf):
        owner, again = variables.reusable(owner)
    if natural:
        index = cast(index, INDEX)
    else:
        index = call("Py.at", INDEX, coerced(index, INT), literal(size) if size else length(again))
    if isinstance(kind, SliceOf):
        place = binary("+", Value(f"{again.within(ATOM)}.start", INDEX), index)
        return Value(f"{owner.within(ATOM)}.array[{place.code}]", kind.item)
    return Value(f"{owner.within(ATOM)}[{index.code}]", kind.item)


def sliced(java: Declarations, owner: Value, start: Value | None, stop: Value | None) -> Value:
    bounds = start or literal(0), stop or literal(2**31 - 1)
    if isinstance(owner.type, TupleOf) and all(bound.constant is not None for bound in bounds):
        return java.tuple_of(java.items(owner)[bounds[0].constant : bounds[1].constant])
    if not isinstance(owner.type, ArrayOf | SliceOf):
        raise Untranslatable(f"this slice of {describe(owner.type)}")
    whole = java.convert(owner, SliceOf(owner.type.item))
    given = bounds if stop else bounds[:1]
    return call(f"{whole.within(ATOM)}.slice", whole.type, *(coerced(bound, INT) for bound in given))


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
            return variables.java.built(dtype if name == "dtype" else dtype.itemsize)
    raise Untranslatable(f"the attribute {name} of an array")


def copied(java: "Translation", target: Value, source: Value) -> Value:
    """Records and arrays are assigned by their contents."""
    source = present(source)
    if target.type == source.type and isinstance(target.type, ArrayOf | RecordOf):
        return call("Py.copy", NONE, target, source)
    if not isinstance(target.type, ArrayOf | SliceOf):
        raise Untranslatable(f"assigning {describe(source.type)} to {describe(target.type)}")
    return java.call(library.fill if isinstance(source.type, Number) else library.copy_items, target, source)
