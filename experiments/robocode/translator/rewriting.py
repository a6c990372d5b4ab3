"""Python as simpler Python, so that fewer kinds of code need a translation."""

import ast
import copy
from typing import cast

from .types import Untranslatable

type InnerFunction = ast.FunctionDef | ast.Lambda | ast.ListComp | ast.GeneratorExp


def simplified(node: ast.stmt) -> list[ast.stmt] | None:
    """Simpler statements that do the same, if there are any."""
    temp = ast.Name(
        f"value {getattr(node, 'lineno', 0)}"
    )  # no variable of the user's has a space in its name
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.AnnAssign(value=None):
            return []
        case ast.Expr(ast.IfExp(test, yes, no)):
            return [ast.If(test, [ast.Expr(yes)], [ast.Expr(no)])]
        case ast.Assert(test):
            return [ast.If(ast.UnaryOp(ast.Not(), test), [ast.Raise()], [])]
        case ast.AnnAssign(target, _, ast.expr() as value):
            return [_assign(target, value)]
        case ast.Assign([_, _, *_] as targets, value):
            return [_assign(temp, value), *(_assign(target, temp) for target in targets)]
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if _are_independent(targets, values):
            return list(map(_assign, targets, values, strict=True))
        case ast.AugAssign(target, operator, amount):
            steps, target = [], copy.copy(target)
            for part in ("value", "slice"):  # a call in the target must be made only once
                if any(isinstance(each, ast.Call) for each in ast.walk(getattr(target, part, temp))):
                    steps.append(_assign(name := ast.Name(f"{temp.id} {part}"), getattr(target, part)))
                    setattr(target, part, name)
            return [*steps, _assign(target, ast.BinOp(target, operator, amount))]
        case ast.Match(subject, cases):
            ifs: list[ast.stmt] = []
            for case in reversed(cases):
                test = ast.BoolOp(ast.And(), [_matches(temp, case.pattern), case.guard or ast.Constant(True)])
                ifs = [ast.copy_location(ast.If(test, case.body, ifs), case.pattern)]
            return [_assign(temp, subject), *ifs]
    return None


def _assign(target: ast.expr, value: ast.expr) -> ast.stmt:
    return ast.Assign([target], value)


def _are_independent(targets: list[ast.expr], values: list[ast.expr]) -> bool:
    """Whether `a, b = x, y` is sure to mean `a = x; b = y`."""
    read = {part.id for value in values for part in ast.walk(value) if isinstance(part, ast.Name)}
    are_unread = all(isinstance(target, ast.Name) and target.id not in read for target in targets)
    return are_unread and len(targets) == len(values)


def _matches(subject: ast.expr, pattern: ast.pattern) -> ast.expr:
    match pattern:
        case ast.MatchValue(value):
            return ast.Compare(subject, [ast.Eq()], [value])
        case ast.MatchSingleton(constant):
            return ast.Compare(subject, [ast.Is()], [ast.Constant(constant)])
        case ast.MatchOr(patterns):
            return ast.BoolOp(ast.Or(), [_matches(subject, each) for each in patterns])
        case ast.MatchAs(None, None):
            return ast.Constant(True)
    raise Untranslatable(f"the pattern `{ast.unparse(pattern)}`")


def as_def(node: InnerFunction) -> ast.FunctionDef:
    """A lambda or a comprehension as an ordinary function."""
    if isinstance(node, ast.FunctionDef):
        return node
    if isinstance(node, ast.Lambda):
        source = f"def unnamed({ast.unparse(node.args)}): return {ast.unparse(node.body)}"
    else:
        lines = []
        for loop in node.generators:
            lines.append(f"for {ast.unparse(loop.target)} in {ast.unparse(loop.iter)}:")
            lines += [f"if {ast.unparse(test)}:" for test in loop.ifs]
        lines.append(f"_items.append({ast.unparse(node.elt)})")
        nested = [" " * depth + line for depth, line in enumerate(lines)]
        source = "\n ".join(["def listed():", "_items = []", *nested, "return _items"])
    definition = ast.parse(source).body[0]
    for part in ast.walk(definition):
        ast.copy_location(part, node)
    return cast(ast.FunctionDef, definition)
