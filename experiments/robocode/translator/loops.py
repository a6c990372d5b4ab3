"""The head of a `for` loop. In Java it always counts: along a range, or along the indices of its arrays."""

import ast

from . import arrays
from .arithmetic import binary, extreme
from .expressions import Expressions
from .types import INDEX, INT, Untranslatable
from .values import Value, call, cast, literal, number_type, unwrapped


def loop_head(expressions: Expressions, source: ast.expr) -> tuple[str, Value]:
    """The `for (...)` that goes through `source`, and the item of each turn."""
    name, end, item = expressions.variables.new_name("count"), expressions.variables.new_name("end"), None
    if isinstance(source, ast.Call) and expressions.is_call_of(source, range):
        start, stop, step = _bounds(expressions, source)
        step = expressions.variables.evaluated(step)
    else:
        item, stop = _item_and_count(expressions, source, Value(name, INDEX))
        start, step = literal(0), literal(1)

    is_index = start.type == step.type == INDEX and not (stop.type == INT and stop.constant)
    kind = INDEX if is_index else INT
    if is_index and stop.type != INDEX:
        stop = call("Py.bound", INDEX, stop)
    if step.constant is None:
        test = f"{step.code} > 0 ? {name} < {end} : {name} > {end}"
    else:
        test = f"{name} {'<' if step.constant > 0 else '>'} {end}"
    advance = "++" if step.constant == 1 else f" += {step.code}"
    head = f"for ({kind.java} {name} = {start.code}, {end} = {stop.code}; {test}; {name}{advance})"
    return head, item or Value(name, kind)


def _bounds(expressions: Expressions, node: ast.Call) -> list[Value]:
    """The start, stop and step of a range."""
    bounds = [expressions.value(argument) for argument in node.args]
    if not 1 <= len(bounds) <= 3 or any(number_type(bound).is_float for bound in bounds):
        raise Untranslatable(f"`{ast.unparse(node)}`, which needs whole numbers")
    bounds = [bound if bound.type == INDEX else cast(bound, INT) for bound in bounds]
    return [literal(0), *bounds, literal(1)] if len(bounds) == 1 else [*bounds, literal(1)][:3]


def _item_and_count(expressions: Expressions, node: ast.expr, index: Value) -> tuple[Value, Value]:
    """The item at an index of something that a loop goes through, and the number of its items."""
    java, evaluated = expressions.java, expressions.variables.evaluated
    match node:
        case ast.Call(_, [inner, *start], keywords) if expressions.is_call_of(node, enumerate):
            item, count = _item_and_count(expressions, inner, index)
            for first in (*start, *(keyword.value for keyword in keywords)):
                index = binary("+", index, evaluated(expressions.value(first)))
            return java.tuple_of([index, item]), count
        case ast.Call(_, parts) if expressions.is_call_of(node, zip):
            items, counts = zip(*(_item_and_count(expressions, part, index) for part in parts), strict=True)
            return java.tuple_of(items), extreme("min", *counts)
        case ast.Call() if expressions.is_call_of(node, range):
            first_item, stop, step = map(evaluated, _bounds(expressions, node))
            count = binary("-", literal(0), binary("//", binary("-", first_item, stop), step))  # rounded up
            return binary("+", first_item, binary("*", index, step)), count
    whole = evaluated(arrays.as_array(java, unwrapped(expressions.value(node))))
    return arrays.item(expressions.variables, whole, index), arrays.length(whole)
