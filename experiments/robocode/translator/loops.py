"""The head of a `for` loop. In Java it always counts: along a range, or along the indices of its arrays."""

import ast

from . import arrays
from .arithmetic import binary, compare, extreme
from .expressions import Expressions
from .types import BOOL, INDEX, INT, Untranslatable
from .values import Value, call, cast, conditional, literal, number_type, unwrapped


def loop_head(expressions: Expressions, source: ast.expr) -> tuple[str, Value]:
    """The `for (...)` that goes through `source`, and the item of each turn."""
    name, item = expressions.variables.new_name("count"), None
    if isinstance(source, ast.Call) and expressions.is_call_of(source, range):
        start, stop, step = _bounds(expressions, source)
    else:
        item, stop = _item_and_count(expressions, source, Value(name, INDEX))
        start, step = literal(0), literal(1)

    is_index = start.type == step.type == INDEX and not (stop.type == INT and stop.constant)
    counter = Value(name, INDEX if is_index else INT)
    if is_index and stop.type != INDEX:
        stop = expressions.variables.evaluated(call("Py.bound", INDEX, stop))
    rising, falling = compare("<", counter, stop), compare(">", counter, stop)
    if step.constant is None:
        test = conditional(compare(">", step, literal(0)), rising, falling, BOOL)
    else:
        test = rising if step.constant > 0 else falling
    head = f"for ({number_type(counter).java} {name} = {start.code}; {test.code}; {name} += {step.code})"
    return head, item or counter


def _bounds(expressions: Expressions, node: ast.Call) -> list[Value]:
    """The start, stop and step of a range, worked out before the loop."""
    bounds = [expressions.value(argument) for argument in node.args]
    if not 1 <= len(bounds) <= 3 or any(number_type(bound).is_float for bound in bounds):
        raise Untranslatable(f"`{ast.unparse(node)}`, which needs whole numbers")
    bounds = [
        expressions.variables.evaluated(each if each.type == INDEX else cast(each, INT)) for each in bounds
    ]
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
            return java.tuple_of(items), evaluated(extreme("min", *counts))
        case ast.Call() if expressions.is_call_of(node, range):
            first_item, stop, step = _bounds(expressions, node)
            count = binary("-", literal(0), binary("//", binary("-", first_item, stop), step))  # rounded up
            return binary("+", first_item, binary("*", index, step)), evaluated(count)
    whole = evaluated(arrays.as_array(java, unwrapped(expressions.value(node))))
    return arrays.item(expressions.variables, whole, index), evaluated(arrays.length(whole))
