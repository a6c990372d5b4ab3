"""Copies of a user's functions, in the form that numba can compile."""

import ast
import contextlib
import linecache
import sys
from collections.abc import Iterator
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from tankq.core.fingerprint import imported, names_in
from tankq.core.jit import checked_kernel

_LIBRARIES = {*sys.stdlib_module_names, "numba", "numpy", "tankq"}


class Copier:
    """Copies a user's functions, with the helpers and constants that they reach, as they are now.

    numba remembers a function as it first saw it, so only a new copy is sure to see a changed constant.
    """

    def __init__(self) -> None:
        self.functions: dict[FunctionType, FunctionType] = {}

    def copy(self, value: Any, names: tuple[str, ...] = (), inside: tuple[ModuleType, ...] = ()) -> Any:
        """`names` are those mentioned by the code that reads `value`: all that it can need of a module.

        `inside` are the modules being copied, which may import each other.
        """
        value = imported(value)
        if type(value) in (list, tuple):  # numba reads a tuple as a constant, but not a list
            return _of_one_type([self.copy(part, names) for part in value])
        if isinstance(value, ModuleType) and _is_users(value.__name__) and value not in inside:
            module, members = ModuleType(value.__name__), vars(value)
            for name in members.keys() & names:
                setattr(module, name, self.copy(members[name], names, (*inside, value)))
            return module
        if isinstance(value, FunctionType) and _is_users(value.__globals__.get("__name__", "")):
            return self.functions.get(value) or self._copy_function(value)
        return value

    def _copy_function(self, function: FunctionType) -> FunctionType:
        names, cells = tuple(names_in(function.__code__)), function.__closure__ or ()
        scope, closure = {"__name__": __name__}, tuple(CellType() for _ in cells)
        copy = FunctionType(
            _without_generators(function.__code__), scope, function.__name__, function.__defaults__, closure
        )
        copy.__kwdefaults__ = function.__kwdefaults__
        # For the translator to Java, since the file may be edited and loaded again before an export.
        vars(copy)["source"] = "".join(linecache.getlines(function.__code__.co_filename))
        self.functions[function] = copy
        for name in function.__globals__.keys() & names:
            scope[name] = self.copy(function.__globals__[name], names)
        for cell, original in zip(closure, cells, strict=True):
            cell.cell_contents = self.copy(original.cell_contents, names)
        return checked_kernel(copy)


def _of_one_type(parts: list[Any]) -> tuple[Any, ...]:
    """Only a tuple of one type can be indexed by a variable, so (0.5, 1, 3) becomes all floats."""
    return tuple(map(float, parts) if set(map(type, parts)) == {int, float} else parts)


def _is_users(module: str) -> bool:
    return module.partition(".")[0] not in _LIBRARIES


class _GeneratorsToLists(ast.NodeTransformer):
    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> ast.ListComp:
        self.generic_visit(node)
        return ast.copy_location(ast.ListComp(node.elt, node.generators), node)


def _without_generators(code: CodeType) -> CodeType:
    """The same code with lists, which numba can compile, in place of generator expressions."""
    if any(inner.co_name == "<genexpr>" for inner in _nested(code)):
        source = "".join(linecache.getlines(code.co_filename))
        with contextlib.suppress(SyntaxError, ValueError):  # the file may have changed since it was run
            old = _namesakes(code, ast.parse(source))
            new = _namesakes(code, _GeneratorsToLists().visit(ast.parse(source)))
            return new[old.index(code)]
    return code


def _namesakes(code: CodeType, tree: ast.Module) -> list[CodeType]:
    """The code of every function in a module that has the same name as this one."""
    return [each for each in _nested(compile(tree, code.co_filename, "exec")) if each.co_name == code.co_name]


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)
