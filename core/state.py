"""The plain state that kernels work on: records with named fields, and arrays."""

import itertools
from typing import Any, TypeAlias

import numba
import numpy as np
from numba.core import cgutils
from numba.extending import intrinsic, overload
from numpy.typing import NDArray

from tankq.core.jit import OPTIONS, kernel

Record: TypeAlias = Any  # one element of a `record` dtype: fields are attributes, and it passes by reference
Array: TypeAlias = NDArray[Any]


class _Record(np.void):  # type: ignore[misc]
    """np.record is slow to index, and would hide fields such as `round` behind numpy's own names."""

    def __getattribute__(self, name: str) -> Any:
        is_field = name in super().__getattribute__("dtype").names
        return self[name] if is_field else super().__getattribute__(name)

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


def record(**fields: Any) -> np.dtype[Any]:
    """A record dtype. Each field is given as a dtype, or as (dtype, shape)."""
    # Whole 8-byte words for every field keep nested records aligned, which `align=True` does not.
    sizes = [-(-np.dtype(field).itemsize // 8) * 8 for field in fields.values()]
    *offsets, size = itertools.accumulate(sizes, initial=0)
    layout = {"names": list(fields), "formats": list(fields.values()), "offsets": offsets, "itemsize": size}
    return np.dtype((_Record, layout))


def new(dtype: np.dtype[Any]) -> Record:
    """One zeroed record."""
    return np.zeros(1, dtype)[0]


def clear(state: Record) -> None:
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
