"""The decorators that compile tankq's hot code. With NUMBA_DISABLE_JIT=1 they all leave it plain Python.

For speed they reach into numba. If a later numba differs there, they keep to its public interface.
"""

import warnings
from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from numba.extending import register_jitable

TESTED_NUMBA = "0.68."
PUBLIC_OPTIONS: dict[str, Any] = {"error_model": "numpy"}
# Without numba's runtime, kernels count no references and cannot allocate.
PRIVATE_OPTIONS = PUBLIC_OPTIONS | {"_nrt": False, "no_cfunc_wrapper": True}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compiled into the kernels that call it, with exact arithmetic. Called from Python, it is Python."""
    # The fastmath flags are always spelt out: a kernel that leaves them unsaid inherits its first caller's.
    return cast(Function, register_jitable(fastmath=False, **_INNER)(function))


def vector_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A `kernel` whose sums may be reordered and fused, as vectorising needs. NaN keeps its meaning."""
    return cast(Function, register_jitable(fastmath={"reassoc", "contract"}, **_INNER)(function))


def checked_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A `kernel` for users' code: it may allocate, and it raises on a bad index or a division by zero."""
    return cast(Function, register_jitable(**CHECKED_OPTIONS)(function))


def entry[Function: Callable[..., Any]](
    function: Function, *, nogil: bool = False, digest: str = ""
) -> Function:
    """A kernel that runs compiled when Python calls it too. It is compiled at first use, and cached on disk.

    A caller that has the fingerprint of all that it reaches can save time by giving that `digest`.
    """
    compiled = numba.njit(fastmath=False, nogil=nogil, **_OUTER)(function)
    if USES_INTERNALS:
        compiled.__class__, compiled._cache = Entry, KernelCache(kernel(function), digest)
    return cast(Function, compiled)


def _try_internals() -> None:
    """Compiles and calls a small kernel by every shortcut, and raises if this numba has closed one."""

    @register_jitable(pipeline_class=Inner, **PRIVATE_OPTIONS)  # type: ignore[untyped-decorator]
    def doubled(number: float) -> float:
        return 2 * number

    state = np.ones(1, [("number", float)])[0]
    outer = numba.njit(pipeline_class=Outer, **PRIVATE_OPTIONS)(lambda state: doubled(state.number))
    if outer(state) != 2:
        raise RuntimeError("numba's internals have changed")


try:
    from tankq.core.cache import KernelCache
    from tankq.core.pipelines import Entry, Inner, Outer

    USES_INTERNALS = not numba.config.DISABLE_JIT
    if USES_INTERNALS and not numba.__version__.startswith(TESTED_NUMBA):
        _try_internals()
except Exception:
    USES_INTERNALS = False
    warnings.warn(
        f"tankq does not know numba {numba.__version__}, so it compiles at every start and runs more slowly. "
        f"Install numba {TESTED_NUMBA}* or a newer tankq.",
        stacklevel=1,
    )

OPTIONS = PRIVATE_OPTIONS if USES_INTERNALS else PUBLIC_OPTIONS
_INNER = OPTIONS | {"pipeline_class": Inner} if USES_INTERNALS else OPTIONS
CHECKED_OPTIONS = _INNER | {"fastmath": False, "boundscheck": True, "error_model": "python"}
CHECKED_OPTIONS |= {"_nrt": True} if USES_INTERNALS else {}
_OUTER = OPTIONS | {"pipeline_class": Outer} if USES_INTERNALS else OPTIONS
