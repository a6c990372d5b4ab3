"""Tuples that kernels take by reference.

numba passes a tuple by value, with seven or more words for each array in it. For a learner's hundred arrays,
that copying takes most of the time of a call, and of compiling one.
"""

import hashlib
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, lower_getattr_generic, models, register_model

_TYPES: dict[Any, Any] = {}


class Bundle:
    """Stands in for a tuple of records, arrays, numbers, None and more tuples.

    A kernel reads the fields of a named one as usual. The arrays' contents may change, but not the tuple.
    """

    def __init__(self, parts: tuple[Any, ...]) -> None:
        self.parts = tuple(Bundle(part) if hasattr(part, "_fields") else part for part in parts)
        self._words = np.array(_words(self.parts), np.int64)
        self.address = self._words.ctypes.data
        self.types = tuple(map(type_of, self.parts))
        if names := getattr(parts, "_fields", None):
            self._numba_type_ = BundleType(dict(zip(names, self.types, strict=True)))

    def __reduce__(self) -> str:
        raise TypeError("A copy of a bundle would point to the original's memory")


def type_of(value: Any) -> Any:
    """`numba.typeof`, which takes milliseconds over a battle's record, remembered."""
    if not isinstance(value, np.ndarray | np.void):
        return numba.typeof(value)
    kind = value.dtype, type(value), value.ndim, value.flags.num
    if kind not in _TYPES:
        _TYPES[kind] = numba.typeof(value)
    return _TYPES[kind]


def _words(value: Any) -> list[int]:
    """A value as numba lays it out."""
    if isinstance(value, tuple):
        return [word for part in value for word in _words(part)]
    if isinstance(value, Bundle):
        return [value.address]
    if isinstance(value, np.void):
        return [np.asarray(value).ctypes.data]
    if isinstance(value, np.ndarray):
        return [0, 0, value.size, value.itemsize, value.ctypes.data, *value.shape, *value.strides]
    if type(value) is float:
        return [int(np.float64(value).view(np.int64))]
    if type(value) is int or value is None:
        return [value or 0]
    raise TypeError(f"A bundle cannot hold {value!r}")


class BundleType(numba.types.Type):  # type: ignore[misc]
    def __init__(self, fields: dict[str, Any]) -> None:
        self.fields = fields
        # numba tells types apart by name, and puts the name into every function that takes one.
        super().__init__(f"Bundle_{hashlib.sha256(repr(fields).encode()).hexdigest()[:24]}")


register_model(BundleType)(models.OpaqueModel)


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = BundleType

    def generic_resolve(self, bundle: BundleType, name: str) -> Any:
        return bundle.fields.get(name)


@lower_getattr_generic(BundleType)  # type: ignore[untyped-decorator]
def _read_field(context: Any, builder: Any, bundle: BundleType, address: Any, name: str) -> Any:
    layout = ir.LiteralStructType([context.get_value_type(kind) for kind in bundle.fields.values()])
    place = [ir.IntType(32)(index) for index in (0, list(bundle.fields).index(name))]
    field = builder.load(builder.gep(builder.bitcast(address, layout.as_pointer()), place, inbounds=True))
    # Otherwise any store to an array could have changed the field, and no loop would vectorise.
    field.set_metadata("invariant.load", builder.module.add_metadata([]))
    return field


@intrinsic  # type: ignore[untyped-decorator]
def load(typing_context: Any, kind: Any, address: Any) -> Any:
    """In a kernel, the parts of the bundle at an address. `kind` is the tuple of their types."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        layout = context.get_value_type(signature.return_type)
        return builder.load(builder.inttoptr(arguments[1], layout.as_pointer()))

    return kind.instance_type(kind, address), generate
