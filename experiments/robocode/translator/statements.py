"""A function's statements, as a Java method."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, field

from . import arrays, library
from .expressions import Expressions
from .functions import definition_of
from .loops import loop_head
from .rewriting import simplified
from .text import comment, indented
from .types import NONE, Known, Number, OptionalOf, TupleOf, Type, Untranslatable, common, widened
from .values import Value, literal, unwrapped
from .variables import NameTypes, merged


@dataclass
class _Loop:
    """The names' types at each `break` and `continue` of a loop."""

    label: str  # of the block that a `break` leaves, if the loop has an `else`
    breaks: list[NameTypes | None] = field(default_factory=list)
    continues: list[NameTypes | None] = field(default_factory=list)


class Method:
    """A line can change the types of earlier ones, as in a loop, so it translates until no type changes."""

    def __init__(self, expressions: Expressions, parameters: dict[str, Type]) -> None:
        self.expressions, self.java, self.variables = expressions, expressions.java, expressions.variables
        self.node, self.file = definition_of(expressions.function), expressions.function.__code__.co_filename
        self.result: Type | None = None
        self._repeats: dict[
            ast.stmt, NameTypes | None
        ] = {}  # the types with which each loop goes round again
        earlier = None
        while earlier != self._all_types():
            earlier = self._all_types()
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

    def _all_types(self) -> object:
        return self.result, dict(self._repeats), [tuple(kinds) for kinds in self.variables.storage.values()]

    def _translate(self, parameters: dict[str, Type]) -> None:
        self.variables.start_pass()
        self._errors: list[Untranslatable] = []
        self._loops: list[_Loop] = []
        self._reachable = True  # Java refuses code that is not
        self._parameters = [self.variables.parameter(name, kind) for name, kind in parameters.items()]
        self._block(self.node.body)
        if not self._errors:
            self._block([ast.Return()])

    def _block(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            if hasattr(statement, "lineno"):  # a rewritten statement has none, and keeps its original's
                self._line = statement.lineno
            try:
                if self._reachable:
                    self._statement(statement)
            except Untranslatable as error:  # the next pass may know better
                if not error.place and self.file != library.__file__:  # there the caller is at fault
                    error.place = f"{self.file}, line {self._line}"
                self._errors.append(error)

    def _statement(self, node: ast.stmt) -> None:
        if (simpler := simplified(node)) is not None:
            return self._block(simpler)
        match node:
            case ast.Expr(expression):
                self._evaluate(expression)
            case ast.Assign([target], assigned):
                self._assign(target, self.expressions.value(assigned))
            case ast.FunctionDef(name):
                self._assign(ast.Name(name), self.java.copy_of(self.expressions.inner_function(node)))
            case ast.Return(returned):
                self._return(self.expressions.value(returned or ast.Constant(None)))
            case ast.If():
                self._if(node)
            case ast.While() | ast.For():
                self._loop(node)
            case ast.Break():
                self._loops[-1].breaks.append(self._types_here())
                self._jump(f"break {self._loops[-1].label}".strip())
            case ast.Continue():
                self._loops[-1].continues.append(self._types_here())
                self._jump("continue")
            case ast.Raise():
                self._jump(f'throw new IllegalStateException("in {self.node.name}, line {self._line}")')
            case _:
                raise Untranslatable(f"`{ast.unparse(node).splitlines()[0]}`")

    def _evaluate(self, node: ast.expr) -> None:
        """An expression whose value is not used."""
        if (
            not self.expressions.is_call_of(node, print)
            and (value := self.expressions.value(node)).has_effects
        ):
            self.variables.evaluated(value)

    def _assign(self, target: ast.expr, value: Value, is_loop_item: bool = False) -> None:
        if isinstance(target, ast.Name):  # only a loop's counter is sure to stay small enough for an INDEX
            self.variables.write(target.id, value, value.type if is_loop_item else widened(value.type))
        elif isinstance(target, ast.Tuple | ast.List):
            for part, item in zip(
                target.elts, self._unpacked(unwrapped(value), len(target.elts)), strict=True
            ):
                self._assign(part, item, is_loop_item)
        else:
            place = self.expressions.value(target)
            if place.has_effects or (value.has_effects and "[" in place.code):
                value = self.variables.evaluated(
                    value
                )  # Python works out the value first, and Java the place
            if isinstance(place.type, Number | OptionalOf | TupleOf):
                self.variables.lines.append(f"{place.code} = {self.java.convert(value, place.type).code};")
            else:
                self.variables.evaluated(self.expressions.copy(place, value))

    def _unpacked(self, value: Value, count: int) -> Sequence[Value]:
        if isinstance(value.type, TupleOf) and len(value.type.items) != count:
            raise Untranslatable(f"unpacking {len(value.type.items)} values into {count}")
        if value.items is not None:
            return [self.variables.evaluated(item) for item in value.items]
        whole = self.variables.evaluated(value)
        return [arrays.item(self.variables, whole, literal(index)) for index in range(count)]

    def _return(self, value: Value) -> None:
        self.result = widened(common(self.result or value.type, value.type))
        if isinstance(value.type, Known):
            value = self.variables.evaluated(value)
        self._jump(
            "return" if self.result == NONE else f"return {self.java.convert(value, self.result).code}"
        )

    def _jump(self, statement: str) -> None:
        self.variables.lines.append(f"{statement};")
        self._reachable = False

    def _if(self, node: ast.If) -> None:
        test, before, lines = self.expressions.condition(node.test), self._types_here(), self.variables.lines
        if test.constant is not None:
            return self._block(node.body if test.constant else node.orelse)
        start = len(lines)
        self._block(node.body)
        self._enclose(start, f"if ({test.code})")
        after_body, end = self._types_here(), len(lines)
        self._go_on_from(before)
        self._block(node.orelse)
        self._go_on_from(after_body, self._types_here())
        if otherwise := lines[end:]:
            is_one_if = otherwise[0].startswith("if (") and all(line[0] in " }" for line in otherwise[1:])
            otherwise = otherwise if is_one_if else ["{", *indented(otherwise), "}"]
            lines[end - 1 :] = [f"}} else {otherwise[0]}", *otherwise[1:]]

    def _loop(self, node: ast.While | ast.For) -> None:
        if isinstance(node, ast.For):
            head, item = loop_head(self.expressions, node.iter)
        self._go_on_from(self._types_here(), self._repeats.get(node))
        at_end = self._types_here()
        if isinstance(node, ast.While):
            test = self.expressions.condition(node.test)
            if test.constant is False:
                return self._block(node.orelse)
            head, at_end = f"while ({test.code})", None if test.constant else self._types_here()
        loop, start = _Loop(self.variables.new_name("loop") if node.orelse else ""), len(self.variables.lines)
        if isinstance(node, ast.For):
            self._assign(node.target, item, is_loop_item=True)
        self._loops.append(loop)
        self._block(node.body)
        self._loops.pop()
        self._enclose(start, head)
        self._repeats[node] = merged(self._repeats.get(node), self._types_here(), *loop.continues)
        self._go_on_from(at_end)
        if node.orelse:
            self._block(node.orelse)
            self._enclose(start, f"{loop.label}:")
        self._go_on_from(self._types_here(), *loop.breaks)

    def _enclose(self, start: int, head: str) -> None:
        """Puts the lines from `start` on in braces."""
        self.variables.lines[start:] = [f"{head} {{", *indented(self.variables.lines[start:]), "}"]

    def _types_here(self) -> NameTypes | None:
        return dict(self.variables.current) if self._reachable else None

    def _go_on_from(self, *paths: NameTypes | None) -> None:
        types = merged(*paths)
        self.variables.current, self._reachable = types or {}, types is not None
