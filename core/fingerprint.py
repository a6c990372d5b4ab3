"""A digest of all that decides what a kernel compiles to: its code, and every kernel and constant it reaches.

numba's own cache notices an edit only in a function's own file, and would run stale code after an edit to
a callee. Bytecode is read, not source, so moving a function or rewording a comment changes nothing.
"""

import enum
import hashlib
from collections.abc import Iterator
from types import BuiltinFunctionType, CodeType, FunctionType, LazyImportType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.registry import cpu_target
from numba.core.typing.templates import _OverloadFunctionTemplate

LIBRARIES = {
    "builtins",
    "collections",
    "ctypes",
    "itertools",
    "llvmlite",
    "numba",
    "numpy",
    "typing",
}  # by version
_PLAIN = {bool, bytes, float, int, str, type(None)}


def fingerprint(*values: Any) -> str:
    """Raises ValueError if something reached has no description that holds from one process to the next."""
    cpu_target.typing_context.refresh()
    words: list[str] = []
    _describe(values, (), {}, words)
    return hashlib.sha256("\0".join(words).encode()).hexdigest()


def fingerprint_if_any(*values: Any) -> str:
    """Empty where `fingerprint` would raise."""
    try:
        return fingerprint(*values)
    except ValueError, RecursionError:
        return ""


def _describe(value: Any, names: tuple[str, ...], seen: dict[Any, int], words: list[str]) -> None:
    """`names` are those that the code reading `value` mentions, and so the attributes that it may read."""
    value = imported(value)
    if type(value) in _PLAIN or (type(value) is tuple and _PLAIN.issuperset(map(type, value))):
        words.append(repr(value))
        return
    if isinstance(value, FunctionType | type | ModuleType):
        visit = value if isinstance(value, FunctionType) else (value, names)
        if visit in seen:
            words.append(f"see {seen[visit]}")
            return
        seen[visit] = len(seen)
    if isinstance(value, FunctionType):
        names = tuple(names_in(value.__code__))

    parts = _parts(value, names)
    if parts is None:
        text = repr(value)
        if " at 0x" in text:
            raise ValueError(f"{text} is known only by its address")
        words.append(text)
    else:
        words.append(f"{type(value).__name__} of {len(parts)}")
        for part in parts:
            _describe(part, names, seen, words)


def _parts(value: Any, names: tuple[str, ...]) -> list[Any] | None:
    """What a value is made of, or None if its repr says it all."""
    match value:
        case np.ndarray() | np.generic():
            return [value.dtype, value.shape, hashlib.sha256(value.tobytes()).hexdigest()]
        case tuple() | list():
            return [getattr(value, "_fields", None), *value]
        case dict():
            return [*value, *value.values()]
        case set() | frozenset():
            return sorted(value, key=repr)
        case enum.Enum():
            return [type(value), value.name]
        case CodeType():
            arguments = value.co_varnames, value.co_argcount, value.co_kwonlyargcount, value.co_flags
            return [value.co_code, value.co_consts, value.co_names, value.co_exceptiontable, *arguments]
        case ModuleType():
            return [value.__name__, *_attributes(value, names)]
        case numba.types.BaseTuple() | numba.types.EnumMember():  # their names leave out fields and members
            return [value.key]
        case numba.types.Type():
            return None
        case _ if callable(value) and hasattr(value, "__qualname__"):
            body = [] if _is_library(value) else _body(value, names)
            return [_home(value), value.__qualname__, _overloads(value), body]
    return None


def _body(value: Any, names: tuple[str, ...]) -> list[Any]:
    if isinstance(value, FunctionType):
        closure = [cell.cell_contents for cell in value.__closure__ or ()]
        read = {name: value.__globals__[name] for name in names if name in value.__globals__}
        return [value.__code__, value.__defaults__, value.__kwdefaults__, closure, read]
    if isinstance(value, enum.EnumType):
        members: dict[str, enum.Enum] = dict(value.__members__)
        return [(name, member.value) for name, member in members.items()]
    if isinstance(value, type):
        return _attributes(value, ("_fields", "_field_defaults", *names))
    if hasattr(value, "__wrapped__"):  # what numba's decorators return
        options = getattr(value, "targetoptions", None), getattr(value, "locals", None)
        return [value.__wrapped__, options]
    raise ValueError(f"{value} hides its code")


def _attributes(owner: Any, names: tuple[str, ...]) -> list[Any]:
    return [(name, vars(owner)[name]) for name in names if name in vars(owner)]


def _overloads(value: Any) -> list[Any]:
    """What numba has been told to compile in place of a function, and with which options."""
    templates = getattr(cpu_target.typing_context._get_global_type(value), "templates", ())
    return [
        (template._overload_func, template._jit_options)
        for template in templates
        if issubclass(template, _OverloadFunctionTemplate)
        and not (_is_library(template._overload_func) and _is_library(value))
    ]


def _home(value: Any) -> str:
    return getattr(value, "__module__", None) or ""


def _is_library(value: Any) -> bool:
    return isinstance(value, BuiltinFunctionType | np.ufunc) or _home(value).partition(".")[0] in LIBRARIES


def imported(value: Any) -> Any:
    """A module's dictionary holds a stand-in for each lazy import that has not been used yet."""
    return value.resolve() if isinstance(value, LazyImportType) else value


def names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)
