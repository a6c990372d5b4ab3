"""Finding a function's source, and what its names stand for."""

import ast
import builtins
import copy
import linecache
from collections import ChainMap
from collections.abc import Collection, Mapping
from functools import cache
from types import FunctionType
from typing import Any

from tankq.experiments.robocode.translator.types import Untranslatable


def definition_of(function: FunctionType) -> ast.FunctionDef:
    code = function.__code__
    for node in ast.walk(_parsed("".join(linecache.getlines(code.co_filename, function.__globals__)))):
        if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            if code.co_firstlineno in (node.lineno, *(line.lineno for line in node.decorator_list)):
                return node
        elif (
            isinstance(node, ast.Lambda) and code.co_name == "<lambda>" and _is_compiled_from(function, node)
        ):
            body: list[ast.stmt] = [ast.copy_location(ast.Return(node.body), node)]
            return ast.FunctionDef(name="lambda", args=node.args, body=body, decorator_list=[])
    raise Untranslatable(f"{function.__name__}, whose source cannot be found")


@cache
def _parsed(source: str) -> ast.Module:
    return ast.parse(source)


def _is_compiled_from(function: FunctionType, node: ast.Lambda) -> bool:
    """A line may hold several lambdas."""
    place = node.body.lineno, node.body.end_lineno, node.body.col_offset, node.body.end_col_offset
    return place in function.__code__.co_positions()


def outer_names(function: FunctionType) -> Mapping[str, Any]:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return ChainMap({name: cell.cell_contents for name, cell in cells}, function.__globals__, vars(builtins))


def lifted(
    outer: FunctionType, node: ast.FunctionDef | ast.Lambda, variables: Collection[str]
) -> FunctionType:
    """An inner function on its own. It takes the outer `variables` that it reads as keyword arguments."""
    names = [part for part in ast.walk(node) if isinstance(part, ast.Name)]
    own = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    own |= {part.arg for part in ast.walk(node.args) if isinstance(part, ast.arg)}
    captured = sorted({name.id for name in names if name.id in variables} - own)
    node = copy.deepcopy(node)
    node.args.kwonlyargs += map(ast.arg, captured)
    node.args.kw_defaults += [None] * len(captured)
    line = ast.Assign([ast.Name("inner", ast.Store())], node) if isinstance(node, ast.Lambda) else node
    scope = dict(outer_names(outer))
    exec(
        compile(ast.fix_missing_locations(ast.Module([line], [])), outer.__code__.co_filename, "exec"), scope
    )
    function: FunctionType = scope[getattr(node, "name", "inner")]
    vars(function)["captured"] = captured
    return function
