"""A function's expressions, in Java."""

import ast
import inspect
import itertools
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import Enum, EnumType
from functools import partial, reduce
from types import FunctionType
from typing import TYPE_CHECKING, Any

import numpy as np

from tankq.core.state import clear, copy_into
from tankq.experiments.robocode.translator import arrays, library
from tankq.experiments.robocode.translator.arithmetic import (
    FUNCTIONS,
    binary,
    compare,
    extreme,
    inverted,
    negated,
    operands,
    operator_symbol,
)
from tankq.experiments.robocode.translator.definitions import Inner, lifted, outer_names
from tankq.experiments.robocode.translator.types import (
    BOOL,
    EMPTY_LIST,
    INDEX,
    INT,
    NONE,
    ArrayOf,
    Known,
    Number,
    OptionalOf,
    RecordOf,
    SliceOf,
    TupleOf,
    Untranslatable,
    common,
    describe,
    type_of_dataclass,
)
from tankq.experiments.robocode.translator.values import (
    Value,
    cast,
    choice,
    infix,
    literal,
    prefixed,
    present,
)
from tankq.experiments.robocode.translator.variables import Variables

if TYPE_CHECKING:
    from tankq.experiments.robocode.translator import Translation

_NOT_KERNELS = ("numpy", "numba", *sys.stdlib_module_names)


class Expressions:
    def __init__(self, java: "Translation", function: FunctionType, variables: Variables) -> None:
        self.java, self.function, self.variables = java, function, variables
        self._outer = outer_names(function)
        self._inner: dict[ast.AST, FunctionType] = {}

    def value(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(python):
                return self.java.built(python)
            case ast.Name(name) if self.is_local(name):
                return self.variables.read(name)
            case ast.Name() | ast.Attribute() if found := self.outside(node):
                return self._constant(node, *found)
            case ast.Attribute(owner, name):
                return self._attribute(present(self.value(owner)), name)
            case ast.Subscript(owner, index):
                indices = index.elts if isinstance(index, ast.Tuple) else [index]
                if any(isinstance(part, ast.Slice) for part in indices[:-1]):
                    raise Untranslatable(f"the column `{ast.unparse(node)}`")
                return reduce(self._subscript, indices, self.value(owner))
            case ast.Tuple(items):
                return self.java.tuple_of(self._spread(items))
            case ast.List(items):
                return arrays.list_of(self.java, self._spread(items))
            case ast.ListComp() | ast.GeneratorExp():
                return self._kernel_call(self._lifted(node), [], {})
            case ast.BinOp(left, operator, right):
                return binary(operator_symbol(operator), self.value(left), self.value(right))
            case ast.UnaryOp(ast.Not(), operand):
                return _not(self.condition(operand))
            case ast.UnaryOp(operator, operand):
                signed = {ast.USub: negated, ast.UAdd: present, ast.Invert: inverted}[type(operator)]
                return signed(self.value(operand))
            case ast.BoolOp(operator, parts):
                return self._either(isinstance(operator, ast.Or), parts)
            case ast.Compare():
                return self._comparisons(node)
            case ast.IfExp(test, yes, no):
                condition = self.condition(test)
                if condition.constant is not None:
                    return self.value(yes if condition.constant else no)
                return self._choice(condition, self.value(yes), self.value(no))
            case ast.NamedExpr(ast.Name(name), assigned):
                value = self.value(assigned)
                variable = self.variables.target(name, value.type)
                assignment = Value(
                    f"({variable.code} = {self.java.convert(value, variable.type).code})", variable.type
                )
                return self.java.convert(assignment, value.type)
            case ast.Lambda():
                return self.inner_function(node)
            case ast.Call(ast.Attribute(ast.Name(name), "append"), [added]) if self.is_local(name):
                return arrays.appended(self.variables, name, self.value(added))
            case ast.Call():
                return self._call(node)
        raise Untranslatable(f"`{ast.unparse(node)}`")

    def condition(self, node: ast.expr) -> Value:
        if isinstance(node, ast.BoolOp):
            is_or, tests = isinstance(node.op, ast.Or), []
            for operand in node.values:
                tests.append(self.condition(operand))
                if tests[-1].constant == is_or:
                    break
            return _joined("||" if is_or else "&&", tests)
        return self._truth(self.value(node))

    def _truth(self, value: Value) -> Value:
        match value.type:
            case Known(python):
                return literal(bool(python))
            case OptionalOf(Number()):
                first, again = self.variables.reusable(value)
                return _joined("&&", [_not(_is_none(first)), cast(again, BOOL)])
            case OptionalOf():
                return _not(_is_none(value))
            case TupleOf(items):
                return literal(bool(items))
            case SliceOf():
                return cast(arrays.length(value), BOOL)
        return cast(value, BOOL)

    def _either(self, is_or: bool, parts: Sequence[ast.expr]) -> Value:
        """`and` and `or` give one of their operands, which need not be a bool."""
        first = self.value(parts[0])
        if len(parts) == 1 or self._truth(first).constant == is_or:
            return first
        rest = self._either(is_or, parts[1:])
        if first.type == rest.type == BOOL:
            return _joined("||" if is_or else "&&", [first, rest])
        first, again = self.variables.reusable(first)
        return self._choice(self._truth(first), *((present(again), rest) if is_or else (rest, again)))

    def _choice(self, test: Value, yes: Value, no: Value) -> Value:
        kind = common(yes.type, no.type)
        if isinstance(kind, Known) and not any(part.has_effects for part in (test, yes, no)):
            return yes
        if isinstance(kind, Known):
            raise Untranslatable("a conditional expression between calls that give nothing")
        if isinstance(kind, Number) and yes.type != no.type:
            yes, no = operands(yes, no, kind)
        result = choice(test, self.java.convert(yes, kind), self.java.convert(no, kind), kind)
        return replace(result, natural=yes.natural and no.natural)

    def _comparisons(self, node: ast.Compare) -> Value:
        left, tests = self.value(node.left), []
        for operator, operand in zip(node.ops, node.comparators, strict=True):
            right = following = self.value(operand)
            if operand is not node.comparators[-1]:
                right, following = self.variables.reusable(right)
            tests.append(self._comparison(operator, left, right))
            left = following
        return _joined("&&", tests)

    def _comparison(self, operator: ast.cmpop, left: Value, right: Value) -> Value:
        if isinstance(operator, ast.In | ast.NotIn):
            if right.items:
                first, again = self.variables.reusable(left)
                lefts = itertools.chain([first], itertools.repeat(again))
                equal = (self._comparison(ast.Eq(), *pair) for pair in zip(lefts, right.items, strict=False))
                test = _joined("||", list(equal))
            else:
                test = self.java.call(library.contains, right, left)
        elif not isinstance(operator, ast.Is | ast.IsNot | ast.Eq | ast.NotEq):
            return compare(operator_symbol(operator), left, right)
        elif isinstance(left.type, Known) and isinstance(right.type, Known):
            test = literal(left.type == right.type)
        elif NONE in (left.type, right.type):
            test = _is_none(right if left.type == NONE else left)
        else:
            return compare("==" if isinstance(operator, ast.Is | ast.Eq) else "!=", left, right)
        return _not(test) if isinstance(operator, ast.NotIn | ast.IsNot | ast.NotEq) else test

    def is_local(self, name: str) -> bool:
        code = self.function.__code__
        return name in self.variables.storage or name in code.co_varnames + code.co_cellvars

    def outside(self, node: ast.expr) -> tuple[Any] | None:
        """The Python object that a name or a dotted name from outside the function stands for."""
        if isinstance(node, ast.Name) and not self.is_local(node.id):
            if node.id not in self._outer:
                raise Untranslatable(f"the unknown name {node.id}")
            return (self._outer[node.id],)
        if isinstance(node, ast.Attribute) and (owner := self.outside(node.value)):
            is_data = isinstance(owner[0], np.ndarray | np.void)
            return None if is_data or not hasattr(owner[0], node.attr) else (getattr(owner[0], node.attr),)
        return None

    def calls(self, node: ast.expr, function: object) -> bool:
        return isinstance(node, ast.Call) and (self.outside(node.func) or [None])[0] is function

    def inner_function(self, node: ast.FunctionDef | ast.Lambda) -> Value:
        return Value("null", Known(self._lifted(node)))

    def _lifted(self, node: Inner) -> FunctionType:
        if node not in self._inner:
            self._inner[node] = lifted(self.function, node, self.is_local)
        return self._inner[node]

    def _constant(self, node: ast.expr, python: Any) -> Value:
        if isinstance(python, Enum):
            return self.java.constant(f"{type(python).__name__}_{python.name}", python.value)
        if isinstance(node, ast.Attribute) and (owner := self.outside(node.value)):
            if isinstance(owner[0], Enum) and node.attr == "value":
                return self._constant(node.value, owner[0])
            is_member = not inspect.ismodule(owner[0])
            return self.java.constant(ast.unparse(node).replace(".", "_") if is_member else node.attr, python)
        return self.java.constant(ast.unparse(node), python)

    def _attribute(self, owner: Value, name: str) -> Value:
        kind = owner.type
        if isinstance(kind, RecordOf | TupleOf) and name in kind.fields:
            return self.java.field(owner, name)
        if isinstance(kind, Known) and hasattr(kind.value, name):
            return self.java.constant(name, getattr(kind.value, name))
        if kind in (INT, INDEX) and name == "value":  # of an enum
            return owner
        if isinstance(kind, ArrayOf | SliceOf):
            return arrays.attribute(self.variables, owner, name)
        raise Untranslatable(f"the attribute {name} of {describe(kind)}")

    def _subscript(self, owner: Value, node: ast.expr) -> Value:
        owner = present(owner)
        if isinstance(node, ast.Slice) and not node.step:
            start, stop = (self.value(bound) if bound else None for bound in (node.lower, node.upper))
            return arrays.sliced(self.java, owner, start, stop)
        index = self.value(node)
        if isinstance(owner.type, RecordOf) and isinstance(index.type, Known):
            return self._attribute(owner, index.type.value)
        return arrays.item(self.variables, owner, index)

    def _spread(self, nodes: Sequence[ast.expr]) -> list[Value]:
        values = []
        for node in nodes:
            values += (
                self.unpacked(self.value(node.value)) if isinstance(node, ast.Starred) else [self.value(node)]
            )
        return values

    def unpacked(self, value: Value) -> list[Value]:
        value = present(value)
        if not isinstance(value.type, TupleOf):
            raise Untranslatable(f"{describe(value.type)} in place of a tuple")
        if value.items is not None:
            return list(value.items)
        first, again = self.variables.reusable(value)
        return [*self.java.items(first)[:1], *self.java.items(again)[1:]]

    def _call(self, node: ast.Call) -> Value:
        function: Any = None
        arguments: list[Value] = []
        if isinstance(node.func, ast.Attribute) and node.func.attr in library.ARRAY_METHODS:
            owner = self.value(node.func.value)
            if isinstance(owner.type, ArrayOf | SliceOf):
                function, arguments = library.ARRAY_METHODS[node.func.attr], [owner]
        if function is None and isinstance(kind := self.value(node.func).type, Known):
            function = getattr(kind.value, "py_func", kind.value)
        if not callable(function) or any(keyword.arg is None for keyword in node.keywords):
            raise Untranslatable(f"the call of {ast.unparse(node.func)}")
        arguments += self._spread(node.args)
        keywords = {str(keyword.arg): self.value(keyword.value) for keyword in node.keywords}
        function = library.STAND_INS.get(function, function)
        if (writer := self._writer(function)) and not keywords:
            try:
                return writer(*arguments)
            except TypeError:  # it takes other arguments
                raise Untranslatable(f"`{ast.unparse(node)}`") from None
        if isinstance(function, type) and hasattr(function, "__match_args__"):
            made = self.java.tuple_of(self.java.bound(function, arguments, keywords), function)
            return (
                made if issubclass(function, tuple) else self.java.convert(made, type_of_dataclass(function))
            )
        library_name = str(getattr(function, "__module__", "")).partition(".")[0]
        if not isinstance(function, FunctionType) or library_name in _NOT_KERNELS:
            raise Untranslatable(f"the call of {ast.unparse(node.func)}")
        return self._kernel_call(function, arguments, keywords)

    def _kernel_call(
        self, function: FunctionType, arguments: list[Value], keywords: dict[str, Value]
    ) -> Value:
        captured = vars(function)["captured"] if function in self._inner.values() else ()
        keywords |= {name: self.variables.read(name) for name in captured}
        if any(value.type == EMPTY_LIST for value in (*arguments, *keywords.values())):
            raise Untranslatable("passing on a list that is still empty")
        return self.java.call(function, *arguments, **keywords)

    def _writer(self, function: Any) -> Callable[..., Value] | None:
        """What writes the call of a function that has no Python to translate."""
        writers: dict[Any, Callable[..., Value]] = {
            len: arrays.length,
            np.zeros: arrays.zeros,
            bool: self._truth,
            min: partial(self._extreme, "min"),
            max: partial(self._extreme, "max"),
            clear: lambda record: arrays.copied(self.java, record, self.java.blank(record.type)),
            copy_into: partial(arrays.copied, self.java),
        }
        return present if isinstance(function, EnumType) else writers.get(function) or FUNCTIONS.get(function)

    def _extreme(self, name: str, *values: Value) -> Value:
        if len(values) == 1 and not isinstance(values[0].type, TupleOf):
            return self.java.call(library.least if name == "min" else library.greatest, values[0])
        return extreme(name, *(values if len(values) > 1 else self.unpacked(values[0])))


def _not(test: Value) -> Value:
    if test.constant is not None:
        return literal(not test.constant)
    if test.code.endswith(" == null") and test.code.count(" ") == 2:
        return replace(test, code=test.code.replace(" == ", " != "))
    return prefixed("!", test, BOOL)


def _is_none(value: Value) -> Value:
    return (
        infix(value, "==", Value("null", NONE), BOOL)
        if isinstance(value.type, OptionalOf)
        else literal(False)
    )


def _joined(symbol: str, tests: Sequence[Value]) -> Value:
    """Tests whose results are known are left out, as Java refuses loops that it can see are dead."""
    deciding, open_tests = symbol == "||", list[Value]()
    for test in tests:
        if test.constant == deciding and not any(earlier.has_effects for earlier in open_tests):
            return literal(deciding)
        if test.constant != (not deciding):
            open_tests.append(test)
    return reduce(lambda a, b: infix(a, symbol, b, BOOL), open_tests) if open_tests else literal(not deciding)
