"""`functools.partial` for kernels: `bind` makes one for Python to call, and `link` one for another kernel.

A `Link` holds the address of a kernel that was compiled apart, or of a Python function. So its caller is
compiled once, whatever it is linked to, and each callee only when it is first needed.
"""

import ctypes
import functools
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, overload

from tankq.core.bundles import Bundle, load, type_of
from tankq.core.fingerprint import fingerprint_if_any
from tankq.core.jit import OPTIONS, entry, kernel
from tankq.core.state import Record

_COMPILED: list[Any] = []  # their machine code lives as long as they do


class Link(Record):
    """A link that is all zeros does nothing."""

    code: int
    arguments: int  # the address of the fixed ones
    fallback: int  # of a Python object, called if there is no code or the code raises


def link(
    record: Link,
    function: Callable[..., Any] | None,
    *state: Any,
    then: tuple[int, ...] = (),
    fallback: Callable[..., Any] | None = None,
) -> object:
    """Make `call(record, *then)` mean `function(*state, *then)`, for as long as the result is kept.

    `state` is made of records, arrays, numbers, None and tuples. `fallback` takes only the `then` arguments.
    """
    if function and numba.config.DISABLE_JIT:
        fallback = fallback or functools.partial(function, *state)
        function = None
    bundle = Bundle(state if function else ())
    record.code = _code(function, bundle.types, then) if function else 0
    record.arguments, record.fallback = bundle.address, id(fallback) if fallback else 0
    return bundle, fallback


def call(record: Link, *arguments: int) -> float:
    """What the linked function returns, or 0 for None. From Python, this reaches only a fallback."""
    if not record.fallback:
        return 0.0
    return float(ctypes.cast(int(record.fallback), ctypes.py_object).value(*arguments) or 0)


def compile_link(function: Callable[..., Any], *state: Any) -> None:
    """Compile now what `link` would for such a state, or raise numba's error."""
    _code(function, Bundle(state).types, ())


@functools.cache
def _code(function: Callable[..., Any], types: tuple[Any, ...], then: tuple[int, ...]) -> int:
    """The address of `function`, compiled to take the address of a bundle, and a tuple like `then`."""
    kind = numba.types.Tuple(types)

    def linked(address: int, rest: tuple[int, ...]) -> float:
        return _or_zero(function(*load(kind, address), *rest))

    result = _compile(linked, function, kind, (numba.typeof(then),))
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))


def bind(
    function: Callable[..., Any], *state: Any, then: tuple[Any, ...] = (), nogil: bool = False
) -> Callable[..., Any]:
    """A kernel with its first arguments fixed, for Python to call at every step.

    The others, three at most, must have exactly the types of those in `then`, since nothing checks them.
    """
    if numba.config.DISABLE_JIT:
        return functools.partial(function, *state)
    bundle = Bundle(state)
    compiled = _callable(function, bundle.types, tuple(map(type_of, then)), nogil)
    bound = functools.partial(compiled, bundle.address)
    vars(bound)["bundle"] = bundle  # which must live as long
    return bound


@functools.cache
def _callable(
    function: Callable[..., Any], types: tuple[Any, ...], then: tuple[Any, ...], nogil: bool
) -> Any:
    kind = numba.types.Tuple(types)
    wrappers: list[Callable[..., Any]] = [  # numba would want `*rest` packed into a tuple
        lambda address: function(*load(kind, address)),
        lambda address, a: function(*load(kind, address), a),
        lambda address, a, b: function(*load(kind, address), a, b),
        lambda address, a, b, c: function(*load(kind, address), a, b, c),
    ]
    return _compile(wrappers[len(then)], function, kind, then, nogil).entry_point


def _compile(
    wrapper: Callable[..., Any], function: Callable[..., Any], kind: Any, then: Any, nogil: bool = False
) -> Any:
    # Machine code is found by name, and many wrappers have one signature, so the names must tell them apart.
    digest = fingerprint_if_any(function, kind, nogil)
    wrapper.__name__ = function.__name__
    wrapper.__qualname__ = f"{function.__name__}_{digest[:24] or len(_COMPILED)}"
    compiled: Any = entry(wrapper, nogil=nogil, digest=digest)
    compiled.compile((numba.int64, *then))
    _COMPILED.append(compiled)
    return compiled.overloads[numba.int64, *then]


@kernel
def _or_zero(result: float | None) -> float:
    if result is None:
        return 0.0
    return float(result)


@intrinsic  # type: ignore[untyped-decorator]
def _call(typing_context: Any, code: Any, address: Any, fallback: Any, rest: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        code, address, fallback, values = arguments
        convention, types = context.call_conv, (numba.int64, rest)
        result = cgutils.alloca_once_value(builder, ir.DoubleType()(0))
        has_fallback = cgutils.is_not_null(builder, fallback)
        falls_back = cgutils.alloca_once_value(builder, has_fallback)
        with cgutils.if_likely(builder, cgutils.is_not_null(builder, code)):
            function = builder.inttoptr(code, convention.get_function_type(numba.float64, types).as_pointer())
            status, value = convention.call_function(
                builder, function, numba.float64, types, (address, values)
            )
            with cgutils.if_unlikely(builder, builder.and_(status.is_error, builder.not_(has_fallback))):
                convention.return_status_propagate(builder, status)
            builder.store(value, result)
            builder.store(status.is_error, falls_back)
        with cgutils.if_unlikely(builder, builder.load(falls_back)):
            _call_python(context, builder, fallback, cgutils.unpack_tuple(builder, values), result)
        return builder.load(result)

    return numba.float64(code, address, fallback, rest), generate


def _call_python(context: Any, builder: Any, address: Any, numbers: list[Any], result: Any) -> None:
    """An exception that it raises stays set, and ends each compiled caller in turn."""
    python = context.get_python_api(builder)
    lock = python.gil_ensure()
    arguments = [python.long_from_longlong(number) for number in numbers]
    returned = python.call_function_objargs(builder.inttoptr(address, python.pyobj), arguments)
    for argument in arguments:
        python.decref(argument)
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, returned)):
        python.gil_release(lock)
        context.call_conv.return_exc(builder)
    with builder.if_then(builder.icmp_unsigned("!=", returned, python.borrow_none())):
        builder.store(python.float_as_double(returned), result)
    python.decref(returned)
    python.gil_release(lock)


@overload(call, jit_options=OPTIONS)
def _compiled_call(record, *arguments):  # type: ignore[no-untyped-def]  # numba wants the exact signature
    return lambda record, *arguments: _call(record.code, record.arguments, record.fallback, arguments)
