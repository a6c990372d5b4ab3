"""The decorators that compile tankq's hot code. With NUMBA_DISABLE_JIT=1 they all leave it plain Python."""

import functools
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable

from tankq.core.cache import SharedCache, cache_folder
from tankq.core.pipelines import Inner, Outer

Function = TypeVar("Function", bound=Callable[..., Any])

# Without numba's runtime, kernels count no references and cannot allocate. The fastmath flags are always
# spelt out, because a kernel that leaves them unsaid inherits those of its first caller.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_COMPILED: dict[Any, Callable[..., Any]] = {}  # by entry and kind of arguments


def kernel(function: Function) -> Function:
    """Compiled into the kernels that call it, with exact arithmetic. Called from Python, it is Python."""
    return cast(Function, register_jitable(fastmath=False, pipeline_class=Inner, **OPTIONS)(function))


def vector_kernel(function: Function) -> Function:
    """A `kernel` whose sums may be reordered and fused, as vectorising needs. NaN keeps its meaning."""
    decorate = register_jitable(fastmath={"reassoc", "contract"}, pipeline_class=Inner, **OPTIONS)
    return cast(Function, decorate(function))


def entry(function: Function) -> Function:
    """A kernel that Python calls: compiled at first use and cached on disk."""
    compiled = numba.njit(fastmath=False, pipeline_class=Outer, **OPTIONS)(function)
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
        return value.dtype, value.ndim, value.flags.num
    if isinstance(value, tuple):
        return type(value), *map(_kind, value)
    return value.dtype if isinstance(value, np.void) else type(value)


def _bare(state: Any) -> Any:
    """numba needs only a record's `data`, for which numpy would spell out every field at every call."""
    if isinstance(state, np.void):
        return SimpleNamespace(data=np.asarray(state).reshape(1).view(np.uint8).data)
    return tuple(map(_bare, state)) if isinstance(state, tuple) else state
