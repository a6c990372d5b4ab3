"""A function as a Java method."""

import ast
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import FunctionType
from typing import TYPE_CHECKING

from tankq.experiments.robocode.translator import library
from tankq.experiments.robocode.translator.arithmetic import operator_symbol
from tankq.experiments.robocode.translator.assignments import assign, store, update
from tankq.experiments.robocode.translator.expressions import Expressions
from tankq.experiments.robocode.translator.loops import bind, loop_head
from tankq.experiments.robocode.translator.types import NONE, Known, Type, Untranslatable, common, widened
from tankq.experiments.robocode.translator.values import Value, comment, indented
from tankq.experiments.robocode.translator.variables import Flow, Variables, merged

if TYPE_CHECKING:
    from tankq.experiments.robocode.translator import Translation


@dataclass
class _Loop:
    label: str  # of the block that a `break` leaves, if the loop has an `else`
    breaks: list[Flow] = field(default_factory=list)
    continues: list[Flow] = field(default_factory=list)


class Method:
    """Types flow round loops and out of `return`s, so the function is translated until they settle."""

    def __init__(
        self, java: "Translation", function: FunctionType, node: ast.FunctionDef, parameters: dict[str, Type]
    ) -> None:
        self.java, self.node, self.file = java, node, function.__code__.co_filename
        self.variables = Variables(java, node)
        self.code = Expressions(java, function, self.variables)
        self.result: Type | None = None
        self._repeats: dict[ast.stmt, Flow | None] = {}  # the flow with which each loop goes round again
        self._loops: list[_Loop] = []
        earlier = None
        while earlier != self._types():
            earlier = self._types()
            self._translate(parameters)
        if self._errors:
            raise self._errors[0]

    def lines(self, name: str) -> list[str]:
        result = "void" if self.result in (None, NONE) else self.java.java_type(self.result or NONE)
        summary = (ast.get_docstring(self.node) or "").partition("\n\n")[0]
        body = [*self.variables.declarations(), *self.variables.lines]
        return [
            *([f"/** {comment(summary)} */"] if summary else []),
            f"static {result} {name}({', '.join(filter(None, self._parameters))}) {{",
            *indented(body[:-1] if body[-1:] == ["return;"] else body),
            "}",
        ]

    def _types(self) -> object:
        return self.result, dict(self._repeats), [tuple(kinds) for kinds in self.variables.storage.values()]

    def _translate(self, parameters: dict[str, Type]) -> None:
        self.variables.start_pass()
        self._errors: list[Untranslatable] = []
        self._reachable = True  # Java refuses code that is not
        self._parameters = [self.variables.parameter(name, kind) for name, kind in parameters.items()]
        self._block(self.node.body)
        if not self._errors:
            self._block([ast.copy_location(ast.Return(), self.node.body[-1])])

    def _write(self, line: str) -> None:
        self.variables.lines.append(line)

    @contextmanager
    def _braces(self, head: str) -> Iterator[None]:
        lines, start = self.variables.lines, len(self.variables.lines)
        yield
        lines[start:] = [f"{head} {{", *indented(lines[start:]), "}"] if head else lines[start:]

    def _flow(self) -> Flow | None:
        return dict(self.variables.flow) if self._reachable else None

    def _go_on_from(self, *flows: Flow | None) -> None:
        flow = merged(*flows)
        self.variables.flow, self._reachable = flow or {}, flow is not None

    def _block(self, statements: Sequence[ast.stmt]) -> None:
        for index, statement in enumerate(statements):
            self.variables.scope = statements[index:]
            try:
                if self._reachable:
                    self._statement(statement)
            except Untranslatable as error:  # it may pass once the types have settled
                if not error.place and self.file != library.__file__:  # where the caller is at fault
                    error.place = f"{self.file}, line {statement.lineno}"
                self._errors.append(error)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Pass() | ast.Expr(ast.Constant()) | ast.AnnAssign(value=None):
                pass
            case ast.Expr(expression):
                self._evaluate(expression)
            case ast.Assign([target], assigned) | ast.AnnAssign(target, _, ast.expr() as assigned):
                assign(self.code, target, assigned)
            case ast.Assign(targets, assigned):
                value = self.variables.hold(self.code.value(assigned))
                for target in targets:
                    store(self.code, target, value)
            case ast.AugAssign(target, operator, amount):
                update(self.code, target, operator_symbol(operator), amount)
            case ast.FunctionDef(name):
                store(self.code, ast.Name(name), self.code.inner_function(node))
            case ast.Return(returned):
                self._return(self.code.value(returned) if returned else Value("null", NONE))
            case ast.If(test, yes, no):
                self._if(test, yes, no)
            case ast.Match(subject, cases):
                store(self.code, ast.Name("matched value"), self.code.value(subject))
                self._block(_as_ifs(ast.Name("matched value"), cases))
            case ast.While() | ast.For():
                self._loop(node)
            case ast.Break():
                self._loops[-1].breaks.append(dict(self.variables.flow))
                self._leave(f"break {self._loops[-1].label}".strip())
            case ast.Continue():
                self._loops[-1].continues.append(dict(self.variables.flow))
                self._leave("continue")
            case ast.Raise():
                self._leave(f'throw new IllegalStateException("in {self.node.name}, line {node.lineno}")')
            case ast.Assert(test):
                self._if(ast.UnaryOp(ast.Not(), test), [ast.copy_location(ast.Raise(), node)], [])
            case _:
                raise Untranslatable(f"`{ast.unparse(node).splitlines()[0]}`")

    def _leave(self, statement: str) -> None:
        self._write(f"{statement};")
        self._reachable = False

    def _evaluate(self, node: ast.expr) -> None:
        """For its effects alone."""
        if isinstance(node, ast.IfExp):
            yes, no = (ast.copy_location(ast.Expr(branch), node) for branch in (node.body, node.orelse))
            self._if(node.test, [yes], [no])
        elif not self.code.calls(node, print):
            value = self.code.value(node)
            if isinstance(node, ast.Call) and value.code.partition("(")[0] in self.java.members:
                self._write(f"{value.code};")
            elif value.has_effects:
                self.variables.hold(value)

    def _return(self, value: Value) -> None:
        self.result = widened(common(self.result or value.type, value.type))
        value = self.variables.hold(value) if isinstance(value.type, Known) else value
        self._leave(
            "return" if self.result == NONE else f"return {self.java.convert(value, self.result).code}"
        )

    def _if(self, condition: ast.expr, yes: Sequence[ast.stmt], no: Sequence[ast.stmt]) -> None:
        test, before, lines = self.code.condition(condition), self._flow(), self.variables.lines
        if test.constant is not None:
            self._block(yes if test.constant else no)
            return
        with self._braces(f"if ({test.code})"):
            self._block(yes)
        after_yes, end = self._flow(), len(lines)
        self._go_on_from(before)
        self._block(no)
        self._go_on_from(after_yes, self._flow())
        if otherwise := lines[end:]:
            is_one_if = otherwise[0].startswith("if (") and all(line[0] in " }" for line in otherwise[1:])
            otherwise = otherwise if is_one_if else ["{", *indented(otherwise), "}"]
            lines[end - 1 :] = [f"}} else {otherwise[0]}", *otherwise[1:]]

    def _loop(self, node: ast.While | ast.For) -> None:
        loop = _Loop(self.variables.new_name("loop") if node.orelse else "")
        counters, item = dict(self.variables.counters), None
        if isinstance(node, ast.For):
            head, item = loop_head(self.code, node, len(self._loops))
        self._go_on_from(self._flow(), self._repeats.get(node))
        ended = self._flow()
        if isinstance(node, ast.While):
            test = self.code.condition(node.test)
            head, ended = f"while ({test.code})", None if test.constant else self._flow()
            if test.constant is False:
                self._block(node.orelse)
                return
        with self._braces(loop.label and f"{loop.label}:"):
            with self._braces(head):
                if isinstance(node, ast.For) and item:
                    self.variables.scope = [node.target, *node.body]
                    bind(self.code, node.target, item)
                self._loops.append(loop)
                self._block(node.body)
                self._loops.pop()
            self._repeats[node] = merged(self._repeats.get(node), self._flow(), *loop.continues)
            self.variables.counters = counters
            self._go_on_from(ended)
            self._block(node.orelse)
        self._go_on_from(self._flow(), *loop.breaks)


def _as_ifs(subject: ast.expr, cases: Sequence[ast.match_case]) -> list[ast.stmt]:
    if not cases:
        return []
    first, *others = cases
    test = ast.BoolOp(ast.And(), [_matches(subject, first.pattern), first.guard or ast.Constant(True)])
    return [ast.copy_location(ast.If(test, first.body, _as_ifs(subject, others)), first.pattern)]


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
