"""Finding a function's source, and what its names stand for."""

import ast
import builtins
import copy
import linecache
from collections import ChainMap
from collections.abc import Callable, Mapping
from functools import cache
from types import FunctionType
from typing import Any, TypeAlias, cast

from tankq.experiments.robocode.translator.types import Untranslatable

Inner: TypeAlias = ast.FunctionDef | ast.Lambda | ast.ListComp | ast.GeneratorExp


def definition_of(function: FunctionType) -> ast.FunctionDef:
    code = function.__code__
    if "definition" in vars(function):
        return cast(ast.FunctionDef, vars(function)["definition"])
    source = vars(function).get("source") or "".join(
        linecache.getlines(code.co_filename, function.__globals__)
    )
    for node in ast.walk(_parsed(source)):
        if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            if code.co_firstlineno in (node.lineno, *(line.lineno for line in node.decorator_list)):
                return node
        elif isinstance(node, ast.Lambda) and _is_compiled_from(function, node):
            return _as_def(node)
    raise Untranslatable(f"{function.__name__}, whose source cannot be found")


@cache
def _parsed(source: str) -> ast.Module:
    return ast.parse(source)


def _is_compiled_from(function: FunctionType, node: ast.Lambda) -> bool:
    """A line may hold several lambdas."""
    place = node.body.lineno, node.body.end_lineno, node.body.col_offset, node.body.end_col_offset
    return function.__name__ == "<lambda>" and place in function.__code__.co_positions()


def outer_names(function: FunctionType) -> Mapping[str, Any]:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return ChainMap({name: cell.cell_contents for name, cell in cells}, function.__globals__, vars(builtins))


def lifted(outer: FunctionType, inner: Inner, is_variable: Callable[[str], bool]) -> FunctionType:
    """An inner function on its own. The outer variables that it has `captured` become keyword arguments."""
    node = _as_def(copy.deepcopy(inner))
    names = [part for part in ast.walk(node) if isinstance(part, ast.Name)]
    own = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    own |= {part.arg for part in ast.walk(node.args) if isinstance(part, ast.arg)}
    captured = sorted(filter(is_variable, {name.id for name in names} - own))
    node.args.kwonlyargs += map(ast.arg, captured)
    node.args.kw_defaults += [None] * len(captured)
    module, scope = ast.fix_missing_locations(ast.Module([node], [])), dict(outer_names(outer))
    exec(compile(module, outer.__code__.co_filename, "exec"), scope)
    function: FunctionType = scope[node.name]
    vars(function).update(captured=captured, definition=node)
    return function


def _as_def(node: Inner) -> ast.FunctionDef:
    if isinstance(node, ast.FunctionDef):
        return node
    if isinstance(node, ast.Lambda):
        name, body = "unnamed", [f"return {ast.unparse(node.body)}"]
    else:
        heads = [
            head
            for loop in node.generators
            for head in (
                f"for {ast.unparse(loop.target)} in {ast.unparse(loop.iter)}:",
                *(f"if {ast.unparse(test)}:" for test in loop.ifs),
            )
        ]
        nested = [
            " " * depth + line
            for depth, line in enumerate([*heads, f"_items.append({ast.unparse(node.elt)})"])
        ]
        name, body = "listed", ["_items = []", *nested, "return _items"]
    parameters = ast.unparse(node.args) if isinstance(node, ast.Lambda) else ""
    definition = ast.parse("\n ".join([f"def {name}({parameters}):", *body])).body[0]
    for part in ast.walk(definition):
        ast.copy_location(part, node)
    return cast(ast.FunctionDef, definition)
