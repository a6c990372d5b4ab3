"""Calls from one compiled function to another that was compiled apart from it, or to Python.

A `Link` is `functools.partial` for kernels: the address of a function, with its first arguments fixed. The
caller is compiled once, whatever it is linked to, and each callee only when it is first needed.
"""

import ctypes
import functools
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, overload

from tankq.core.bundles import Bundle
from tankq.core.fingerprint import fingerprint_if_any
from tankq.core.jit import OPTIONS, entry, kernel
from tankq.core.state import Record

_COMPILED: dict[Any, tuple[int, Any]] = {}  # the address and its owner, by function and types of arguments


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
    record.code = _compile(function, bundle.types, then) if function else 0
    record.arguments, record.fallback = bundle.address, id(fallback) if fallback else 0
    return bundle, fallback


def call(record: Link, *arguments: int) -> float:
    """What the linked function returns, or 0 for None. From Python, this reaches only a fallback."""
    if not record.fallback:
        return 0.0
    return float(ctypes.cast(int(record.fallback), ctypes.py_object).value(*arguments) or 0)


def compile_link(function: Callable[..., Any], *state: Any) -> None:
    """Compile now what `link` would for such a state, or raise numba's error."""
    _compile(function, Bundle(state).types, ())


def _compile(function: Callable[..., Any], types: tuple[Any, ...], then: tuple[int, ...]) -> int:
    """The address of `function`, compiled to take the address of a bundle, and a tuple like `then`."""
    key = function, types, len(then)
    if key not in _COMPILED:
        state_type = numba.types.Tuple(types)

        def linked(address: int, rest: tuple[int, ...]) -> float:
            return _or_zero(function(*_load(state_type, address), *rest))

        # Machine code is found by name, and these all have one signature, so the names must tell them apart.
        digest = fingerprint_if_any(function, state_type)
        linked.__name__ = function.__name__
        linked.__qualname__ = f"{function.__name__}_{digest[:24] or len(_COMPILED)}"
        compiled: Any = entry(linked, digest=digest)
        signature = numba.int64, numba.typeof(then)
        compiled.compile(signature)
        result = compiled.overloads[signature]
        _COMPILED[key] = result.library.get_pointer_to_function(result.fndesc.llvm_func_name), compiled
    return _COMPILED[key][0]


@kernel
def _or_zero(result: float | None) -> float:
    if result is None:
        return 0.0
    return float(result)


@intrinsic  # type: ignore[untyped-decorator]
def _load(typing_context: Any, kind: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        layout = context.get_value_type(signature.return_type)
        return builder.load(builder.inttoptr(arguments[1], layout.as_pointer()))

    return kind.instance_type(kind, address), generate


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
