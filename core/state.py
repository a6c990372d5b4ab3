"""The plain state that kernels work on: records with named fields, and arrays."""

import itertools
import operator
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, cast, get_args, get_origin, get_type_hints

import numba
import numpy as np
from numba.core import cgutils
from numba.extending import intrinsic, overload
from numpy.typing import NDArray

from tankq.core.jit import OPTIONS, kernel

type Array = NDArray[Any]


class _Record(np.void):  # type: ignore[misc]
    """Every field's name is a property of this class.

    np.record is several times slower, and would hide fields such as `round` behind numpy's own names.
    """

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


def _layout(fields: dict[str, Any]) -> np.dtype[Any]:
    """A record dtype. Each field is given as a dtype, or as (dtype, shape)."""
    for name in fields:
        setattr(_Record, name, property(operator.itemgetter(name)))
    # Whole 8-byte words for every field keep nested records aligned, which `align=True` does not.
    sizes = [-(-np.dtype(field).itemsize // 8) * 8 for field in fields.values()]
    *offsets, size = itertools.accumulate(sizes, initial=0)
    layout = {"names": list(fields), "formats": list(fields.values()), "offsets": offsets, "itemsize": size}
    return np.dtype((_Record, layout))


class Record:
    """A record's layout, declared as an annotated class. `new(Tank)` makes one, and it passes by reference.

    A field is a `float`, an `int`, a `bool`, a numpy scalar, another record, or an array of fixed shape:
    `Annotated[NDArray[np.float32], ROWS, BINS]` of numbers, or `Annotated[Sequence[Wave], 32]` of records.
    """

    dtype: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls) -> None:
        hints = get_type_hints(cls, include_extras=True)
        cls.dtype = _layout({name: _field(hint) for name, hint in hints.items() if name != "dtype"})


def _field(hint: Any) -> Any:
    if get_origin(hint) is not Annotated:
        return hint.dtype if issubclass(hint, Record) else hint
    array, *shape = get_args(hint)
    (element,) = get_args(array)
    return _field(element), tuple(shape)


def new[Kind: Record](kind: type[Kind]) -> Kind:
    """One zeroed record."""
    return cast(Kind, np.zeros(1, kind.dtype)[0])


def bytes_of(state: Record | Sequence[Record] | Array) -> Array:
    """A view of its bytes, which copy far faster than its fields."""
    return np.asarray(state).reshape(-1).view(np.uint8)


def clear(state: Any) -> None:
    """Zero every field of a record, in Python or in a kernel."""
    for name in state.dtype.names:
        state[name] = 0


@intrinsic  # type: ignore[untyped-decorator]
def _zero_bytes(typing_context: Any, state: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        cgutils.memset(builder, arguments[0], cgutils.intp_t(state.size), 0)

    return numba.void(state), generate


@overload(clear, jit_options=OPTIONS)
def _compiled_clear(state):  # type: ignore[no-untyped-def]  # numba wants the lambda's exact signature
    return lambda state: _zero_bytes(state)


@kernel
def copy_into(target: Array, source: Array) -> None:
    """`target[:] = source`, for which numba would want to allocate."""
    for index in range(source.size):
        target.flat[index] = source.flat[index]


def aligned(values: Array) -> Array:
    """A copy that starts on a cache line, where wide loads and stores are fastest."""
    room = np.empty(values.nbytes + 64, np.uint8)
    start = -room.ctypes.data % 64
    copy = room[start : start + values.nbytes].view(values.dtype).reshape(values.shape)
    copy[...] = values
    return copy
