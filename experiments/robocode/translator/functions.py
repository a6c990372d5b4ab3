"""Finding a function's syntax tree, and what the names from outside it stand for."""

import ast
import builtins
import copy
import linecache
from collections import ChainMap
from collections.abc import Callable, Mapping
from functools import cache
from types import FunctionType
from typing import Any, cast

from .rewriting import InnerFunction, as_def
from .types import Untranslatable

_parse = cache(ast.parse)


def definition_of(function: FunctionType) -> ast.FunctionDef:
    """A design's functions carry their `source`, and those made by `lifted` their `definition`."""
    code, carried = function.__code__, vars(function)
    if "definition" in carried:
        return cast(ast.FunctionDef, carried["definition"])
    source = carried.get("source") or "".join(linecache.getlines(code.co_filename, function.__globals__))
    for node in ast.walk(_parse(source)):
        if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            if code.co_firstlineno in (node.lineno, *(line.lineno for line in node.decorator_list)):
                return node
        elif isinstance(node, ast.Lambda) and code.co_name == "<lambda>":  # one line may hold several
            body = node.body
            if (body.lineno, body.end_lineno, body.col_offset, body.end_col_offset) in code.co_positions():
                return as_def(node)
    raise Untranslatable(f"{function.__name__}, whose source cannot be found")


def outer_names(function: FunctionType) -> Mapping[str, Any]:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return ChainMap({name: cell.cell_contents for name, cell in cells}, function.__globals__, vars(builtins))


def lifted(outer: FunctionType, inner: InnerFunction, is_variable: Callable[[str], bool]) -> FunctionType:
    """An inner function on its own. The outer variables that it has `captured` become keyword arguments."""
    node = as_def(copy.deepcopy(inner))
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
