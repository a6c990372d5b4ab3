"""The decorators that compile tankq's hot code. With NUMBA_DISABLE_JIT=1 they all leave it plain Python."""

import functools
import itertools
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba.core import cgutils
from numba.extending import intrinsic, overload, register_jitable
from numpy.typing import NDArray

from tankq.core.cache import SharedCache, cache_folder
from tankq.core.pipelines import Inner, Outer

Record: TypeAlias = (
    Any  # one element of a `record` dtype: fields are attributes, and it is passed by reference
)
Array: TypeAlias = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

# Without numba's runtime, kernels count no references and cannot allocate. The fastmath flags are always
# spelt out, because a kernel that leaves them unsaid inherits those of its first caller.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_COMPILED: dict[Any, Callable[..., Any]] = {}  # by entry and kind of arguments


def kernel(function: Function) -> Function:
    """Compiled into the kernels that call it, with exact arithmetic. Called from Python, it is Python."""
    return cast(Function, register_jitable(fastmath=False, pipeline_class=Inner, **_OPTIONS)(function))


def vector_kernel(function: Function) -> Function:
    """A `kernel` whose sums may be reordered and fused, as vectorising needs. NaN keeps its meaning."""
    return cast(
        Function,
        register_jitable(fastmath={"reassoc", "contract"}, pipeline_class=Inner, **_OPTIONS)(function),
    )


def entry(function: Function) -> Function:
    """A kernel that Python calls: compiled at first use and cached on disk."""
    compiled = numba.njit(fastmath=False, pipeline_class=Outer, **_OPTIONS)(function)
    if not numba.config.DISABLE_JIT and (folder := cache_folder()):
        compiled._cache = SharedCache(function, folder)
    return cast(Function, compiled)


def bind(function: Callable[..., Any], *state: Any, then: tuple[Any, ...] = ()) -> Callable[..., Any]:
    """An `entry` with its first arguments fixed, for calling at every step.

    The other arguments must have exactly the types of those in `then`, since nothing checks them.
    """
    if numba.config.DISABLE_JIT:
        return functools.partial(function, *state)
    key = function, _kind((*state, *then))
    if key not in _COMPILED:
        _COMPILED[key] = cast(Any, function).compile(tuple(map(numba.typeof, (*state, *then))))
    return functools.partial(_COMPILED[key], *map(_bare, state))


def _kind(value: Any) -> Any:
    """Tells apart what `numba.typeof` does, which takes milliseconds over a battle's record."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, *(value.flags[flag] for flag in ("C", "F", "W"))
    if isinstance(value, tuple):
        return type(value), *map(_kind, value)
    return value.dtype if isinstance(value, np.void) else type(value)


def _bare(state: Any) -> Any:
    """numba needs only a record's `data`, for which numpy would spell out every field at every call."""
    if isinstance(state, np.void):
        return SimpleNamespace(data=np.asarray(state).reshape(1).view(np.uint8).data)
    return tuple(map(_bare, state)) if isinstance(state, tuple) else state


def aligned(values: Array) -> Array:
    """A copy that starts on a cache line, where wide loads and stores are fastest."""
    room = np.empty(values.nbytes + 64, np.uint8)
    start = -room.ctypes.data % 64
    copy = room[start : start + values.nbytes].view(values.dtype).reshape(values.shape)
    copy[...] = values
    return copy


class _PlainRecord(np.void):  # type: ignore[misc]
    """With the JIT off: np.record would hide fields such as `round` and `real` behind numpy's own names."""

    def __getattribute__(self, name: str) -> Any:
        return (
            self[name] if name in super().__getattribute__("dtype").names else super().__getattribute__(name)
        )

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


def record(**fields: Any) -> np.dtype[Any]:
    """A record dtype. Each field is given as a dtype, or as (dtype, shape)."""
    # Whole 8-byte words for every field keep nested records aligned, which `align=True` does not.
    sizes = [-(-np.dtype(field).itemsize // 8) * 8 for field in fields.values()]
    *offsets, size = itertools.accumulate(sizes, initial=0)
    layout = {"names": list(fields), "formats": list(fields.values()), "offsets": offsets, "itemsize": size}
    return np.dtype((_PlainRecord if numba.config.DISABLE_JIT else np.record, layout))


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


@overload(clear, jit_options=_OPTIONS)
def _compiled_clear(state):  # type: ignore[no-untyped-def]  # numba wants the lambda's exact signature
    return lambda state: _zero_bytes(state)
