"""The head of a `for` loop, which in Java always counts: along a range, or the indices of its arrays."""

import ast

from tankq.experiments.robocode.translator import arrays
from tankq.experiments.robocode.translator.arithmetic import binary, compare, extreme
from tankq.experiments.robocode.translator.assignments import store
from tankq.experiments.robocode.translator.expressions import Expressions
from tankq.experiments.robocode.translator.types import BOOL, INDEX, INT, TupleOf, Untranslatable
from tankq.experiments.robocode.translator.values import (
    Value,
    call,
    cast,
    choice,
    literal,
    number_type,
    present,
)


def loop_head(code: Expressions, loop: ast.For, depth: int) -> tuple[str, Value]:
    """The `for (...)`, and the item of each turn."""

    def name(wanted: str) -> str:
        return code.variables.name_for(wanted, f"loop {depth}")

    if isinstance(loop.iter, ast.Call) and code.calls(loop.iter, range):
        wanted = loop.target.id if isinstance(loop.target, ast.Name) else "count"
        (start, stop, step), item = _bounds(code, loop.iter), None
    else:
        wanted, start, step = "place", literal(0), literal(1)
        item, stop = _item_and_count(code, loop.iter, Value(name(wanted), INDEX, natural=True))

    setup = [f"{number_type(start).java} {name(wanted)} = {start.code}"]
    if stop.constant is None:
        setup.append(f"{name(wanted + '_end')} = {stop.code}")
        stop = Value(name(wanted + "_end"), stop.type)
    counter = Value(name(wanted), start.type)
    rising, falling = compare("<", counter, stop), compare(">", counter, stop)
    if step.constant is None:
        setup.append(f"{name(wanted + '_step')} = {step.code}")
        step, natural = Value(name(wanted + "_step"), step.type), False
        test = choice(compare(">", step, literal(0)), rising, falling, BOOL)
    elif step.constant > 0:
        test, natural = rising, start.natural
    else:
        test, natural = falling, stop.constant is not None and stop.constant >= -1
    advance = counter.code + {1: "++", -1: "--"}.get(step.constant, f" += {step.code}")
    head = f"for ({', '.join(setup)}; {test.code}; {advance})"
    return head, item or Value(counter.code, counter.type, natural=natural)


def _bounds(code: Expressions, node: ast.Call) -> list[Value]:
    """The start, stop and step of a range. They are ints, unless one is plainly too large."""
    bounds = [code.value(argument) for argument in node.args]
    if not 1 <= len(bounds) <= 3 or any(number_type(bound).is_float for bound in bounds):
        raise Untranslatable(f"`{ast.unparse(node)}`, which needs whole numbers")
    bounds = [literal(0), *bounds, literal(1)] if len(bounds) == 1 else [*bounds, literal(1)][:3]
    if any(bound.type == INT and bound.constant is not None for bound in bounds):
        return [cast(bound, INT) for bound in bounds]
    return [bound if bound.type == INDEX else call("Py.bound", INDEX, cast(bound, INT)) for bound in bounds]


def _item_and_count(code: Expressions, node: ast.expr, index: Value) -> tuple[Value, Value]:
    if isinstance(node, ast.Call) and code.calls(node, enumerate):
        item, count = _item_and_count(code, node.args[0], index)
        for first in (*node.args[1:], *(keyword.value for keyword in node.keywords)):
            index = binary("+", index, code.variables.hold(code.value(first)))
        return code.java.tuple_of([index, item]), count
    if isinstance(node, ast.Call) and code.calls(node, zip):
        items, counts = zip(*(_item_and_count(code, part, index) for part in node.args), strict=True)
        return code.java.tuple_of(items), extreme("min", *counts)
    if isinstance(node, ast.Call) and code.calls(node, range):
        start, stop, step = (code.variables.hold(bound) for bound in _bounds(code, node))
        count = cast(binary("-", literal(0), binary("//", binary("-", start, stop), step)), INDEX)
        return binary("+", start, binary("*", index, step)), count
    whole = present(code.value(node))
    whole = code.variables.hold(
        arrays.uniform(code.java, whole) if isinstance(whole.type, TupleOf) else whole
    )
    return arrays.item(code.variables, whole, index), arrays.length(whole)


def bind(code: Expressions, target: ast.expr, item: Value) -> None:
    """Give a loop's names their values for one turn."""
    if isinstance(target, ast.Name) and item.code.isidentifier() and code.variables.only_counts(target.id):
        code.variables.counters[target.id] = item
    elif isinstance(target, ast.Tuple) and item.items and len(target.elts) == len(item.items):
        for pair in zip(target.elts, item.items, strict=True):
            bind(code, *pair)
    else:
        store(code, target, item)
