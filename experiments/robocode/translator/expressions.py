"""A function's expressions, in Java."""

import ast
import builtins
import inspect
import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import Enum, EnumType
from functools import reduce
from types import FunctionType
from typing import TYPE_CHECKING, Any

import numpy as np

from tankq.core.state import clear, copy_into
from tankq.experiments.robocode.translator import library
from tankq.experiments.robocode.translator.arithmetic import (
    FUNCTIONS,
    OPERATORS,
    binary,
    compare,
    extreme,
    inverted,
    negated,
)
from tankq.experiments.robocode.translator.types import (
    BOOL,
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
)
from tankq.experiments.robocode.translator.values import (
    ATOM,
    Value,
    call,
    cast,
    choice,
    coerced,
    infix,
    literal,
    number_type,
    prefixed,
    present,
)
from tankq.experiments.robocode.translator.variables import Variables

if TYPE_CHECKING:
    from tankq.experiments.robocode.translator import Translation


class Expressions:
    def __init__(self, java: "Translation", function: FunctionType, variables: Variables) -> None:
        self.java, self.function, self.variables = java, function, variables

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
                return reduce(self._subscript, indices, self.value(owner))
            case ast.Tuple(items) | ast.List(items):
                return self.java.tuple_of(self._spread(items))
            case ast.BinOp(left, operator, right) if type(operator) in OPERATORS:
                return binary(OPERATORS[type(operator)], self.value(left), self.value(right))
            case ast.UnaryOp(ast.Not(), operand):
                return _not(self.condition(operand))
            case ast.UnaryOp(operator, operand):
                signed = {ast.USub: negated, ast.UAdd: present, ast.Invert: inverted}[type(operator)]
                return signed(self.value(operand))
            case ast.BoolOp(operator, operands):
                return self._either(isinstance(operator, ast.Or), operands)
            case ast.Compare():
                return self._comparisons(node)
            case ast.IfExp(test, yes, no):
                condition = self.condition(test)
                if condition.constant is not None:
                    return self.value(yes if condition.constant else no)
                return self._choice(condition, self.value(yes), self.value(no))
            case ast.NamedExpr(ast.Name(name), assigned):
                value = self.value(assigned)
                variable = self.variables.write(name, value.type)
                assignment = Value(
                    f"({variable.code} = {self.java.convert(value, variable.type).code})", variable.type
                )
                return self.java.convert(assignment, value.type)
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
        return cast(value, BOOL)

    def _either(self, is_or: bool, operands: Sequence[ast.expr]) -> Value:
        """`and` and `or` give one of their operands, which need not be a bool."""
        first = self.value(operands[0])
        if len(operands) == 1 or self._truth(first).constant == is_or:
            return first
        rest = self._either(is_or, operands[1:])
        if first.type == rest.type == BOOL:
            return _joined("||" if is_or else "&&", [first, rest])
        first, again = self.variables.reusable(first)
        return self._choice(self._truth(first), *((present(again), rest) if is_or else (rest, again)))

    def _choice(self, test: Value, yes: Value, no: Value) -> Value:
        kind = common(yes.type, no.type)
        yes, no = self.java.convert(yes, kind), self.java.convert(no, kind)
        result = choice(test, yes, no, kind)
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
            return compare(OPERATORS[type(operator)], left, right)
        elif isinstance(left.type, Known) and isinstance(right.type, Known):
            test = literal(left.type == right.type)
        elif NONE in (left.type, right.type):
            test = _is_none(right if left.type == NONE else left)
        else:
            return compare("==" if isinstance(operator, ast.Is | ast.Eq) else "!=", left, right)
        return _not(test) if isinstance(operator, ast.NotIn | ast.IsNot | ast.NotEq) else test

    def is_local(self, name: str) -> bool:
        return name in self.variables.storage or name in self.function.__code__.co_varnames

    def outside(self, node: ast.expr) -> tuple[Any] | None:
        """The Python object that a name or a dotted name from outside the function stands for."""
        if isinstance(node, ast.Name) and not self.is_local(node.id):
            cells = dict(
                zip(self.function.__code__.co_freevars, self.function.__closure__ or (), strict=True)
            )
            if node.id in cells:
                return (cells[node.id].cell_contents,)
            for scope in (self.function.__globals__, vars(builtins)):
                if node.id in scope:
                    return (scope[node.id],)
            raise Untranslatable(f"the unknown name {node.id}")
        if isinstance(node, ast.Attribute) and (owner := self.outside(node.value)):
            if isinstance(owner[0], np.ndarray | np.void):
                return None
            if hasattr(owner[0], node.attr):
                return (getattr(owner[0], node.attr),)
        return None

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
            shape = []
            while isinstance(owner.type, ArrayOf | SliceOf):
                shape.append(self.length(owner))
                owner = self.item(owner, literal(0))
            if name in ("shape", "size"):
                return (
                    self.java.tuple_of(shape)
                    if name == "shape"
                    else reduce(lambda a, b: binary("*", a, b), shape)
                )
            if name == "ndim":
                return literal(len(shape))
            if name in ("dtype", "itemsize"):
                dtype = np.dtype(number_type(owner).name)
                return self.java.built(dtype if name == "dtype" else dtype.itemsize)
        raise Untranslatable(f"the attribute {name} of {describe(kind)}")

    def _subscript(self, owner: Value, index: ast.expr) -> Value:
        owner = present(owner)
        if not isinstance(index, ast.Slice):
            return self.item(owner, self.value(index))
        if index.step or not isinstance(owner.type, ArrayOf | SliceOf):
            raise Untranslatable(f"the slice [{ast.unparse(index)}] of {describe(owner.type)}")
        start = self.value(index.lower) if index.lower else literal(0)
        stop = self.value(index.upper) if index.upper else Value("Long.MAX_VALUE", INT)
        whole = self.java.convert(owner, SliceOf(owner.type.item))
        return call(f"{whole.within(ATOM)}.slice", whole.type, coerced(start, INT), coerced(stop, INT))

    def length(self, value: Value) -> Value:
        value = present(value)
        if isinstance(value.type, TupleOf):
            return literal(len(value.type.items))
        if not isinstance(value.type, ArrayOf | SliceOf):
            raise Untranslatable(f"{describe(value.type)} in place of an array or a tuple")
        return Value(f"{value.within(ATOM)}.length", INDEX, natural=True)

    def item(self, owner: Value, index: Value) -> Value:
        if isinstance(owner.type, RecordOf) and isinstance(index.type, Known):
            return self._attribute(owner, index.type.value)
        length = self.length(owner)
        if number_type(index).is_float:
            raise Untranslatable("a float as an index")
        if isinstance(owner.type, TupleOf):
            if index.constant is not None and -length.constant <= index.constant < length.constant:
                return self.java.items(owner)[int(index.constant)]
            item = common(*owner.type.items)
            owner = self.java.convert(owner, TupleOf((item,) * length.constant))
            owner = Value(f"({owner.code})" if owner.items else owner.within(ATOM), ArrayOf(item))
        assert isinstance(owner.type, ArrayOf | SliceOf)
        natural = index.natural or number_type(index).name.startswith("uint")
        again = owner
        if not natural or isinstance(owner.type, SliceOf):
            owner, again = self.variables.reusable(owner)
        if natural:
            index = cast(index, INDEX)
        else:
            index = call(
                "Py.at", INDEX, coerced(index, INT), length if length.constant else self.length(again)
            )
        if isinstance(again.type, SliceOf):
            place = binary("+", Value(f"{again.within(ATOM)}.start", INDEX), index)
            return Value(f"{owner.within(ATOM)}.array[{place.code}]", again.type.item)
        assert isinstance(again.type, ArrayOf)
        return Value(f"{owner.within(ATOM)}[{index.code}]", again.type.item)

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

        if writer := self._special(function):
            if keywords:
                raise Untranslatable(f"{ast.unparse(node.func)} with a keyword")
            return writer(*arguments)
        if isinstance(function, type) and issubclass(function, tuple):
            return self.java.tuple_of(self.java.bound(function, arguments, keywords), function)
        if not isinstance(function, FunctionType) or function.__module__.partition(".")[0] in (
            "numpy",
            "random",
        ):
            raise Untranslatable(f"the call of {ast.unparse(node.func)}")
        return self.java.call(function, *arguments, **keywords)

    def _special(self, function: Any) -> Callable[..., Value] | None:
        """What writes the call of a function that has no Python to translate."""
        if isinstance(function, EnumType):
            return present
        special: dict[Any, Callable[..., Value]] = {len: self.length, bool: self._truth, clear: self._clear}
        special |= {copy_into: lambda target, source: self.copy(target, source)}
        special |= {
            min: lambda *values: self.extreme("min", values),
            max: lambda *values: self.extreme("max", values),
        }
        return special.get(function) or FUNCTIONS.get(function)

    def extreme(self, name: str, values: Sequence[Value]) -> Value:
        if len(values) == 1 and not isinstance(values[0].type, TupleOf):
            return self.java.call(library.least if name == "min" else library.greatest, values[0])
        return extreme(name, *(values if len(values) > 1 else self.unpacked(values[0])))

    def _clear(self, record: Value) -> Value:
        if not isinstance(record.type, RecordOf):
            raise Untranslatable(f"clearing {describe(record.type)}")
        return self.copy(record, self.java.blank(record.type))

    def copy(self, target: Value, source: Value) -> Value:
        """Records and arrays are assigned by their contents."""
        source = present(source)
        if target.type == source.type and not isinstance(target.type, SliceOf):
            return call("Py.copy", NONE, target, source)
        if isinstance(target.type, RecordOf):
            raise Untranslatable(f"assigning {describe(source.type)} to a record of another kind")
        return self.java.call(
            library.fill if isinstance(source.type, Number) else library.copy_items, target, source
        )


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
