"""Assignments, in Python's order: the values first, and then each target in turn."""

import ast
import copy
from collections.abc import Sequence

from tankq.experiments.robocode.translator import arrays
from tankq.experiments.robocode.translator.arithmetic import binary
from tankq.experiments.robocode.translator.expressions import Expressions
from tankq.experiments.robocode.translator.types import Number, OptionalOf, TupleOf, Untranslatable
from tankq.experiments.robocode.translator.values import Value, literal, present


def assign(code: Expressions, target: ast.expr, assigned: ast.expr) -> None:
    if (
        isinstance(target, ast.Tuple)
        and isinstance(assigned, ast.Tuple)
        and _can_take_turns(target, assigned)
    ):
        for pair in zip(target.elts, assigned.elts, strict=True):
            assign(code, *pair)
        return
    value = code.value(assigned)
    if not isinstance(target, ast.Tuple) and _order_matters(target, value):
        value = code.variables.hold(value)  # Java would work out the target first
    store(code, target, value)


def _order_matters(target: ast.expr, value: Value) -> bool:
    """Whether the target has effects, or has an index that the value's effects could change."""
    indices = [part.slice for part in ast.walk(target) if isinstance(part, ast.Subscript)]
    plain = all(isinstance(index, ast.Name | ast.Constant) for index in indices)
    return any(isinstance(part, ast.Call) for part in ast.walk(target)) or (value.has_effects and not plain)


def _can_take_turns(targets: ast.Tuple, values: ast.Tuple) -> bool:
    """Whether `a, b = x, y` can be `a = x; b = y`."""
    return len(targets.elts) == len(values.elts) and not any(
        _may_read(part, target)
        for index, target in enumerate(targets.elts)
        for value in values.elts[index + 1 :]
        for part in ast.walk(value)
    )


def _may_read(part: ast.AST, target: ast.expr) -> bool:
    if isinstance(target, ast.Name):
        return isinstance(part, ast.Name) and part.id == target.id
    if isinstance(target, ast.Attribute) and isinstance(part, ast.Attribute):
        return part.attr == target.attr
    return isinstance(target, ast.Tuple) or isinstance(part, ast.Call | ast.Subscript | ast.Attribute)


def store(code: Expressions, target: ast.expr, value: Value) -> None:
    if isinstance(target, ast.Name):
        code.variables.write(target, value)
    elif isinstance(target, ast.Tuple | ast.List):
        _unpack(code, target.elts, present(value))
    elif isinstance((place := code.value(target)).type, Number | OptionalOf | TupleOf):
        code.variables.lines.append(f"{place.code} = {code.java.convert(value, place.type).code};")
    else:
        code.variables.lines.append(f"{arrays.copied(code.java, place, value).code};")


def _unpack(code: Expressions, targets: Sequence[ast.expr], value: Value) -> None:
    items: Sequence[Value]
    if value.items is not None:
        items = [code.variables.hold(item) for item in value.items]
    elif isinstance(value.type, TupleOf):
        items = code.java.items(code.variables.hold(value))
    else:
        array = code.variables.hold(value)
        items = [arrays.item(code.variables, array, literal(index)) for index in range(len(targets))]
    if len(items) != len(targets):
        raise Untranslatable(f"unpacking {len(items)} values into {len(targets)}")
    for pair in zip(targets, items, strict=True):
        store(code, *pair)


def update(code: Expressions, target: ast.expr, symbol: str, amount: ast.expr) -> None:
    """`target += amount`, and the like."""
    if not isinstance(target, ast.Name) and code.value(target).has_effects:
        target = copy.copy(target)  # whose parts must be worked out once only
        for part in ("value", "slice") if isinstance(target, ast.Subscript) else ("value",):
            name = ast.Name(f"held {part}")
            store(code, name, code.value(getattr(target, part)))
            setattr(target, part, name)
    before, lines = code.value(target), code.variables.lines
    store(code, target, binary(symbol, before, code.value(amount)))
    spelt_out = f"{before.code} = {before.code} {symbol} "
    if symbol in ("+", "-", "*", "/") and lines[-1].startswith(spelt_out):
        lines[-1] = f"{before.code} {symbol}= {lines[-1].removeprefix(spelt_out)}"
