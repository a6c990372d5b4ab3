"""A function as a Java method."""

import ast
import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from types import FunctionType
from typing import TYPE_CHECKING

from tankq.experiments.robocode.translator.arithmetic import OPERATORS, binary, compare
from tankq.experiments.robocode.translator.expressions import Expressions
from tankq.experiments.robocode.translator.types import (
    BOOL,
    INDEX,
    INT,
    NONE,
    Known,
    Number,
    TupleOf,
    Type,
    Untranslatable,
    common,
    widened,
)
from tankq.experiments.robocode.translator.values import (
    Value,
    call,
    cast,
    choice,
    comment,
    indented,
    literal,
    number_type,
    prefixed,
    present,
)
from tankq.experiments.robocode.translator.variables import Flow, Variables, merged

if TYPE_CHECKING:
    from tankq.experiments.robocode.translator import Translation


@dataclass
class _Loop:
    label: str  # of the block that a `break` leaves, if the loop has an `else`
    breaks: list[Flow] = field(default_factory=list)
    repeats: list[Flow] = field(default_factory=list)


class Method:
    """Types flow round loops and out of `return`s, so the function is translated until they settle."""

    def __init__(
        self, java: "Translation", function: FunctionType, node: ast.FunctionDef, parameters: dict[str, Type]
    ) -> None:
        self.java, self.node, self.file = java, node, function.__code__.co_filename
        self.variables = Variables(java)
        self.expressions = Expressions(java, function, self.variables)
        self.value = self.expressions.value
        self.result: Type | None = None
        self._mentions = [name for line in node.body for name in _names(line)]
        self._repeats: dict[ast.stmt, Flow | None] = {}  # the flow at which each loop starts again
        self._loops: list[_Loop] = []
        self._scope: Sequence[ast.AST] = ()  # from the statement in hand to the end of its block
        settled = None
        while settled != (settled := self._types()):
            self._translate(parameters)
        if self._errors:
            raise self._errors[0]

    def _types(self) -> object:
        return (
            self.result,
            dict(self._repeats),
            {name: list(kinds) for name, kinds in self.variables.storage.items()},
        )

    def lines(self, name: str) -> list[str]:
        result = "void" if self.result in (None, NONE) else self.java.java_type(self.result)
        summary = (ast.get_docstring(self.node) or "").partition("\n\n")[0]
        head = [f"/** {comment(summary)} */"] if summary else []
        return [*head, f"static {result} {name}({', '.join(self._head)}) {{", *indented(self._body), "}"]

    def _translate(self, parameters: dict[str, Type]) -> None:
        variables = self.variables
        variables.start_pass()
        self._errors: list[Untranslatable] = []
        self._reachable, self._head, widening = True, [], []
        for name, kind in parameters.items():
            variable = variables.write(name, kind)
            if variable.type == kind and not isinstance(kind, Known):
                self._head.append(self._declared(variable))
                continue
            given = Value("null", kind)
            if not isinstance(kind, Known):
                given = Value(variables.new_name(f"given_{name}"), kind)
                self._head.append(f"{self.java.java_type(kind)} {given.code}")
            widening += self._store(ast.Name(name), given)
        body = self._block(self.node.body)
        if self._reachable:
            body += self._block([ast.copy_location(ast.Return(), self.node.body[-1])])
            body = body[:-1] if body[-1:] == ["return;"] else body
        unset = [
            f"{self.java.java_type(kind)} {name} = {_zero(kind)};"
            for name, kind in variables.undeclared.items()
        ]
        self._body = [*unset, *widening, *body]

    def _declared(self, variable: Value) -> str:
        del self.variables.undeclared[variable.code]
        return f"{self.java.java_type(variable.type)} {variable.code}"

    def _block(self, statements: Sequence[ast.stmt]) -> list[str]:
        lines: list[str] = []
        for index, statement in enumerate(statements):
            if not self._reachable:
                break
            self._scope = statements[index:]
            try:
                lines += self._statement(statement)
            except Untranslatable as error:  # it may pass once the types have settled
                error.place = error.place or self.java.place(self.file, statement.lineno)
                self._errors.append(error)
        return lines

    def _statement(self, node: ast.stmt) -> list[str]:
        match node:
            case ast.Pass() | ast.Expr(ast.Constant()) | ast.AnnAssign(value=None):
                return []
            case ast.Expr(ast.Call(function)) if self.expressions.outside(function) == (print,):
                return []
            case ast.Expr(expression):
                return self._evaluated(expression)
            case ast.Assign([target], assigned) | ast.AnnAssign(target, _, ast.expr() as assigned):
                return self._assign(target, assigned)
            case ast.Assign(targets, assigned):
                lines, value = self._held(self.value(assigned), unless_constant=True)
                return [*lines, *(line for target in targets for line in self._store(target, value))]
            case ast.AugAssign():
                return self._update(node)
            case ast.Return(returned):
                return self._return(self.value(returned) if returned else Value("null", NONE))
            case ast.If():
                return self._if(node)
            case ast.While() | ast.For():
                return self._loop(node)
            case ast.Break() | ast.Continue():
                loop, self._reachable = self._loops[-1], False
                (loop.breaks if isinstance(node, ast.Break) else loop.repeats).append(
                    dict(self.variables.flow)
                )
                return [f"break {loop.label}".strip() + ";" if isinstance(node, ast.Break) else "continue;"]
            case ast.Raise():
                self._reachable = False
                return [f'throw new IllegalStateException("raised in {self.node.name}");']
            case ast.Assert(test):
                failed = prefixed("!", self.expressions.condition(test), BOOL)
                return [
                    f'if ({failed.code}) throw new IllegalStateException("asserted in {self.node.name}");'
                ]
        raise Untranslatable(f"`{ast.unparse(node).splitlines()[0]}`")

    def _evaluated(self, node: ast.expr) -> list[str]:
        """For its effects alone."""
        if isinstance(node, ast.IfExp):
            yes, no = (ast.copy_location(ast.Expr(branch), node) for branch in (node.body, node.orelse))
            return self._if(ast.If(node.test, [yes], [no]))
        value = self.value(node)
        if isinstance(node, ast.Call) and value.code.partition("(")[0] in (*self.java.members, "Py.copy"):
            return [f"{value.code};"]
        return self._held(value)[0] if value.has_effects else []

    def _held(self, value: Value, unless_constant: bool = False) -> tuple[list[str], Value]:
        """Worked out now, for use after other statements."""
        if isinstance(value.type, Known):
            return [f"{value.code};"] * value.has_effects, Value("null", value.type)
        if unless_constant and value.constant is not None:
            return [], value
        name = self.variables.new_name("held")
        return [f"{self.java.java_type(value.type)} {name} = {value.code};"], Value(
            name, value.type, natural=value.natural
        )

    def _assign(self, target: ast.expr, assigned: ast.expr) -> list[str]:
        if (
            isinstance(target, ast.Tuple)
            and isinstance(assigned, ast.Tuple)
            and self._in_turn(target, assigned)
        ):
            return [
                line for pair in zip(target.elts, assigned.elts, strict=True) for line in self._assign(*pair)
            ]
        value, lines = self.value(assigned), list[str]()
        order_matters = (ast.Subscript, ast.Call) if value.has_effects else ast.Call
        if not isinstance(target, ast.Tuple) and any(
            isinstance(part, order_matters) for part in ast.walk(target)
        ):
            lines, value = self._held(value, unless_constant=True)  # Java would work out the target first
        return lines + self._store(target, value)

    def _in_turn(self, targets: ast.Tuple, values: ast.Tuple) -> bool:
        """Whether `a, b = x, y` can be `a = x; b = y`: no value reads what an earlier target changes."""
        if len(targets.elts) != len(values.elts):
            return False
        for index, target in enumerate(targets.elts):
            for part in (part for value in values.elts[index + 1 :] for part in ast.walk(value)):
                match target, part:
                    case (ast.Name(name), ast.Name(read)) | (
                        ast.Attribute(attr=name),
                        ast.Attribute(attr=read),
                    ):
                        if name == read:
                            return False
                    case (ast.Attribute() | ast.Subscript(), ast.Call() | ast.Subscript()) | (ast.Tuple(), _):
                        return False
                    case (ast.Subscript(), ast.Attribute()) | (_, ast.Starred()):
                        return False
        return True

    def _store(self, target: ast.expr, value: Value) -> list[str]:
        if isinstance(target, ast.Tuple | ast.List):
            return self._unpack(target.elts, present(value))
        if not isinstance(target, ast.Name):
            place = self.value(target)
            if isinstance(place.type, Number):
                return [f"{place.code} = {self.java.convert(value, place.type).code};"]
            return [f"{self.expressions.copy(place, value).code};"]
        variable = self.variables.write(target.id, value.type)
        lines, value = self._held(value) if isinstance(value.type, Known) else ([], value)
        if isinstance(variable.type, Known):
            return lines
        left = self._declared(variable) if self._starts_scope(target, variable) else variable.code
        return [*lines, f"{left} = {self.java.convert(value, variable.type).code};"]

    def _starts_scope(self, target: ast.Name, variable: Value) -> bool:
        """Whether this is the name's first mention, and the rest of the block holds all the others."""
        mentions = [name for name in self._mentions if name.id == target.id]
        inside = {name for statement in self._scope for name in _names(statement)}
        read_here = any(name.id == target.id and name is not target for name in _names(self._scope[0]))
        return (
            variable.code in self.variables.undeclared
            and target in mentions
            and target.id
            not in {argument.arg for argument in ast.walk(self.node.args) if isinstance(argument, ast.arg)}
            and not read_here
            and inside.issuperset(mentions)
        )

    def _unpack(self, targets: Sequence[ast.expr], value: Value) -> list[str]:
        if value.items is None:
            lines, value = self._held(value)
            is_tuple = isinstance(value.type, TupleOf)
            items = (
                self.java.items(value)
                if is_tuple
                else [self.expressions.item(value, literal(at)) for at in range(len(targets))]
            )
        else:
            held = [self._held(item, unless_constant=True) for item in value.items]
            lines, items = [line for part, _ in held for line in part], [item for _, item in held]
        if len(items) != len(targets):
            raise Untranslatable(f"unpacking {len(items)} values into {len(targets)}")
        return lines + [line for pair in zip(targets, items, strict=True) for line in self._store(*pair)]

    def _update(self, node: ast.AugAssign) -> list[str]:
        symbol, lines, target = OPERATORS.get(type(node.op)), list[str](), node.target
        if symbol is None:
            raise Untranslatable(f"`{ast.unparse(node)}`")
        if isinstance(target, ast.Attribute | ast.Subscript) and self.value(target).has_effects:
            target = copy.copy(target)  # its parts must be worked out once
            for part in ("value", "slice") if isinstance(target, ast.Subscript) else ("value",):
                name = ast.Name(f"held {part}")
                lines += self._store(name, self.value(getattr(target, part)))
                setattr(target, part, name)
        before = self.value(target)
        stored = self._store(target, binary(symbol, before, self.value(node.value)))
        spelt_out = f"{before.code} = {before.code} {symbol} "
        if symbol in "+-" and stored[-1].startswith(spelt_out):
            stored[-1] = f"{before.code} {symbol}= {stored[-1].removeprefix(spelt_out)}"
        return lines + stored

    def _return(self, value: Value) -> list[str]:
        self.result = widened(common(self.result or value.type, value.type))
        self._reachable = False
        lines, value = self._held(value) if isinstance(value.type, Known) else ([], value)
        return [
            *lines,
            "return;" if self.result == NONE else f"return {self.java.convert(value, self.result).code};",
        ]

    def _flow(self) -> Flow | None:
        return dict(self.variables.flow) if self._reachable else None

    def _continue_from(self, *flows: Flow | None) -> None:
        flow = merged(*flows)
        self.variables.flow, self._reachable = flow or {}, flow is not None

    def _if(self, node: ast.If) -> list[str]:
        test = self.expressions.condition(node.test)
        if test.constant is not None:
            return self._block(node.body if test.constant else node.orelse)
        start = self._flow()
        yes, after_yes = self._block(node.body), self._flow()
        self._continue_from(start)
        no = self._block(node.orelse)
        self._continue_from(after_yes, self._flow())
        lines = [f"if ({test.code}) {{", *indented(yes)]
        if no and no[0].startswith("if (") and all(line.startswith((" ", "}")) for line in no[1:]):
            return [*lines, f"}} else {no[0]}", *no[1:]]
        return [*lines, *(["} else {", *indented(no)] if no else []), "}"]

    def _loop(self, node: ast.While | ast.For) -> list[str]:
        before: list[str] = []
        if isinstance(node, ast.For):
            head, item = self._counter(node, before)
        self._continue_from(self._flow(), self._repeats.get(node))
        fixed = dict(self.variables.fixed)
        if isinstance(node, ast.While):
            test = self.expressions.condition(node.test)
            if test.constant is False:
                return self._block(node.orelse)
            head, body, ended = f"while ({test.code})", [], None if test.constant else self._flow()
        else:
            ended, self._scope = self._flow(), [node.target, *node.body]
            body = self._bind(node.target, item)

        loop = _Loop(self.variables.new_name("loop") if node.orelse else "")
        self._loops.append(loop)
        body += self._block(node.body)
        self._loops.pop()
        self._repeats[node] = merged(self._repeats.get(node), self._flow(), *loop.repeats)
        self.variables.fixed = fixed
        self._continue_from(ended)
        lines = [*before, f"{head} {{", *indented(body), "}", *self._block(node.orelse)]
        self._continue_from(self._flow(), *loop.breaks)
        return [f"{loop.label}: {{", *indented(lines), "}"] if loop.label else lines

    def _counter(self, node: ast.For, before: list[str]) -> tuple[str, Value]:
        """Every `for` counts: along a range, or along the indices of its arrays."""
        wanted = (
            node.target.id
            if isinstance(node.target, ast.Name) and self._is_call(node.iter, range)
            else "place"
        )
        name = self.variables.loop_name(wanted, len(self._loops))
        if isinstance(node.iter, ast.Call) and self._is_call(node.iter, range):
            bounds = [self.value(argument) for argument in node.iter.args]
            if not 1 <= len(bounds) <= 3 or any(number_type(bound).is_float for bound in bounds):
                raise Untranslatable(f"`{ast.unparse(node.iter)}`, which needs whole numbers")
            start, stop, step = (
                (literal(0), *bounds, literal(1)) if len(bounds) == 1 else (*bounds, literal(1))[:3]
            )
            item = None
        else:
            item, stop = self._items(node.iter, Value(name, INDEX, natural=True), before)
            start, step = literal(0), literal(1)

        kind = (
            INT if any(bound.type == INT and bound.constant is not None for bound in (start, stop)) else INDEX
        )
        start, stop, step = (
            bound
            if bound.type == kind
            else cast(bound, INT)
            if kind == INT
            else call("Py.bound", INDEX, cast(bound, INT))
            for bound in (start, stop, step)
        )
        rises = step.constant is not None and step.constant > 0
        falls_to_zero = (
            step.constant is not None and not rises and stop.constant is not None and stop.constant >= -1
        )
        counter = Value(name, kind, natural=(rises and start.natural) or falls_to_zero)
        setup = [f"{kind.java} {name} = {start.code}"]

        def once(bound: Value, role: str) -> Value:
            if bound.constant is not None:
                return bound
            held = self.variables.loop_name(f"{wanted}_{role}", len(self._loops))
            setup.append(f"{held} = {bound.code}")
            return Value(held, kind)

        stop, step = once(stop, "end"), once(step, "step")
        up, down = compare("<", counter, stop), compare(">", counter, stop)
        test = (
            choice(compare(">", step, literal(0)), up, down, BOOL)
            if step.constant is None
            else up
            if rises
            else down
        )
        advance = {1: f"{name}++", -1: f"{name}--"}.get(step.constant, f"{name} += {step.code}")
        return f"for ({', '.join(setup)}; {test.code}; {advance})", item or counter

    def _is_call(self, node: ast.expr, function: object) -> bool:
        return isinstance(node, ast.Call) and (self.expressions.outside(node.func) or [None])[0] is function

    def _items(self, node: ast.expr, index: Value, before: list[str]) -> tuple[Value, Value]:
        """The item at an index of what is looped over, and how many there are."""
        if isinstance(node, ast.Call) and self._is_call(node, enumerate):
            item, count = self._items(node.args[0], index, before)
            starts = [*node.args[1:], *(keyword.value for keyword in node.keywords)]
            return self.java.tuple_of(
                [binary("+", index, self.value(starts[0])) if starts else index, item]
            ), count
        if isinstance(node, ast.Call) and self._is_call(node, zip):
            items, counts = zip(
                *(self._items(argument, index, before) for argument in node.args), strict=True
            )
            return self.java.tuple_of(items), self.expressions.extreme("min", [*counts, counts[0]])
        value = present(self.value(node))
        if isinstance(value.type, TupleOf):
            value = self.java.convert(value, TupleOf((common(*value.type.items),) * len(value.type.items)))
        lines, value = ([], value) if value.code in self.java.members else self._held(value)
        before += lines
        return self.expressions.item(value, index), self.expressions.length(value)

    def _bind(self, target: ast.expr, item: Value) -> list[str]:
        """A name that only loops give a value, and that only their bodies read, can be the counter itself."""
        if isinstance(target, ast.Name) and item.code.isidentifier() and self._only_counts(target.id):
            self.variables.fixed[target.id] = item
            return []
        if isinstance(target, ast.Tuple) and item.items and len(target.elts) == len(item.items):
            return [line for pair in zip(target.elts, item.items, strict=True) for line in self._bind(*pair)]
        return self._store(target, item)

    def _only_counts(self, name: str) -> bool:
        allowed: set[ast.Name] = set()
        for loop in ast.walk(self.node):
            if isinstance(loop, ast.For) and isinstance(loop.target, ast.Name) and loop.target.id == name:
                inside = [mention for line in loop.body for mention in _names(line) if mention.id == name]
                if not all(isinstance(mention.ctx, ast.Load) for mention in inside):
                    return False
                allowed |= {loop.target, *inside}
        return allowed.issuperset(mention for mention in self._mentions if mention.id == name)


def _zero(kind: Type) -> str:
    return "false" if kind == BOOL else "0" if isinstance(kind, Number) else "null"


def _names(node: ast.AST) -> Iterator[ast.Name]:
    return (part for part in ast.walk(node) if isinstance(part, ast.Name))
