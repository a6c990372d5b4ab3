"""A function's expressions, in Java."""

import ast
import contextlib
import inspect
import sys
from collections.abc import Callable, Sequence
from enum import Enum, EnumType
from functools import cache, partial, reduce
from types import FunctionType
from typing import Any

import numpy as np

from tankq.core.state import clear, copy_into

from . import arrays, library, types
from .arithmetic import FUNCTIONS, SYMBOLS, binary, compare, extreme, operands, unary
from .functions import lifted, outer_names
from .rewriting import InnerFunction
from .types import BOOL, NONE, ArrayOf, Known, Number, OptionalOf, RecordOf, SliceOf, TupleOf, Untranslatable
from .values import Value, call, cast, conditional, infix, literal, prefixed, unwrapped
from .variables import Variables
lazy from . import Translation

_LIBRARIES = ("numpy", "numba", *sys.stdlib_module_names)  # whose own Python is never translated
_NULL = Value("null", NONE)


class Expressions:
    def __init__(self, java: Translation, function: FunctionType) -> None:
        self.java, self.function, self.variables = java, function, Variables(java)
        self._outer_names = outer_names(function)
        self._inner_functions: dict[ast.AST, FunctionType] = {}

    def value(self, node: ast.expr) -> Value:
        if (number := _literal_arithmetic(node)) is not None:
            return self.java.copy_of(number)
        match node:
            case ast.Constant(python):
                return self.java.copy_of(python)
            case ast.Name(name) if self._is_local(name):
                return self.variables.read(name)
            case ast.Name() | ast.Attribute() if found := self._look_up(node):
                return self._constant(node, found.value)
            case ast.Attribute(owner, name):
                return self._attribute(unwrapped(self.value(owner)), name)
            case ast.Subscript(owner, index):
                indices = index.elts if isinstance(index, ast.Tuple) else [index]
                if any(isinstance(part, ast.Slice) for part in indices[:-1]):
                    raise Untranslatable(f"the column `{ast.unparse(node)}`")
                return reduce(self._subscript, indices, self.value(owner))
            case ast.Tuple(items):
                return self.java.tuple_of(self._values(items))
            case ast.List(items):
                return arrays.list_of(self.java, self._values(items))
            case ast.ListComp() | ast.GeneratorExp():
                return self._translated_call(self.inner_function(node), [], {})
            case ast.Lambda():
                return self.java.copy_of(self.inner_function(node))
            case ast.BinOp(left, operator, right) if type(operator) in SYMBOLS:
                return binary(SYMBOLS[type(operator)], self.value(left), self.value(right))
            case ast.UnaryOp(ast.Not(), operand):
                return _not(self.condition(operand))
            case ast.UnaryOp(operator, operand):
                return unary(SYMBOLS[type(operator)], self.value(operand))
            case ast.BoolOp(operator, parts):
                return self._and_or(isinstance(operator, ast.Or), parts)
            case ast.Compare():
                return self._comparisons(node)
            case ast.IfExp(test, yes, no):
                condition = self.condition(test)
                if condition.constant is not None:
                    return self.value(yes if condition.constant else no)
                return self._conditional(condition, self.value(yes), self.value(no))
            case ast.NamedExpr(ast.Name(name), assigned):
                value = self.value(assigned)
                variable = self.variables.target(name, kind := types.widened(value.type))
                assignment = f"({variable.code} = {self.java.convert(value, variable.type).code})"
                return self.java.convert(Value(assignment, variable.type), kind)
            case ast.Call(ast.Attribute(ast.Name(name), "append"), [added]) if self._is_local(name):
                return arrays.appended(self.variables, name, self.value(added))
            case ast.Call():
                return self._call(node)
        raise Untranslatable(f"`{ast.unparse(node)}`")

    def _values(self, nodes: Sequence[ast.expr]) -> list[Value]:
        """With each `*tuple` spread out."""
        values: list[Value] = []
        for node in nodes:
            values += (
                self._items(self.value(node.value)) if isinstance(node, ast.Starred) else [self.value(node)]
            )
        return values

    def _items(self, value: Value) -> Sequence[Value]:
        value = unwrapped(value)
        if not isinstance(value.type, TupleOf):
            raise Untranslatable(f"{types.describe(value.type)} in place of a tuple")
        first, again = (value, value) if value.items else self.variables.reusable(value)
        return self.java.items(first)[:1] + self.java.items(again)[1:]

    # Truth and comparisons

    def condition(self, node: ast.expr) -> Value:
        if not isinstance(node, ast.BoolOp):
            return self._truth(self.value(node))
        is_or, tests = isinstance(node.op, ast.Or), []
        for operand in node.values:
            tests.append(self.condition(operand))
            if tests[-1].constant == is_or:  # the rest never runs, and need not have a translation
                break
        return _joined("||" if is_or else "&&", tests)

    def _truth(self, value: Value) -> Value:
        match value.type:
            case Known(python) | TupleOf(python):
                return literal(bool(python))
            case OptionalOf(Number()):
                first, again = self.variables.reusable(value)
                return _joined("&&", [self._equality("!=", first, _NULL), cast(again, BOOL)])
            case OptionalOf():
                return self._equality("!=", value, _NULL)
            case SliceOf():
                return cast(arrays.length(value), BOOL)
        return cast(value, BOOL)

    def _and_or(self, is_or: bool, parts: Sequence[ast.expr]) -> Value:
        """`and` and `or` give one of their operands, which need not be a bool."""
        first = self.value(parts[0])
        if len(parts) == 1 or self._truth(first).constant == is_or:
            return first
        rest = self._and_or(is_or, parts[1:])
        if first.type == rest.type == BOOL:
            return _joined("||" if is_or else "&&", [first, rest])
        first, again = self.variables.reusable(first)
        return self._conditional(self._truth(first), *((unwrapped(again), rest) if is_or else (rest, again)))

    def _conditional(self, test: Value, yes: Value, no: Value) -> Value:
        kind = types.common(yes.type, no.type)
        if isinstance(kind, Known):
            if any(part.has_effects for part in (test, yes, no)):
                raise Untranslatable("a conditional expression between calls that give nothing")
            return yes
        if isinstance(kind, Number) and yes.type != no.type:
            yes, no = operands(yes, no, kind)
        return conditional(test, self.java.convert(yes, kind), self.java.convert(no, kind), kind)

    def _comparisons(self, node: ast.Compare) -> Value:
        left, tests = self.value(node.left), []
        for operator, operand in zip(node.ops, node.comparators, strict=True):
            right = again = self.value(operand)
            if operand is not node.comparators[-1]:
                right, again = self.variables.reusable(right)
            if isinstance(operator, ast.In | ast.NotIn):
                found = self._contains(right, left)
                tests.append(found if isinstance(operator, ast.In) else _not(found))
            else:
                symbol = SYMBOLS[type(operator)]
                tests.append((self._equality if symbol in ("==", "!=") else compare)(symbol, left, right))
            left = again
        return _joined("&&", tests)

    def _contains(self, container: Value, wanted: Value) -> Value:
        if not container.items:
            return self.java.call(library.contains, container, wanted)
        first, again = self.variables.reusable(wanted)
        tests = [
            self._equality("==", again if at else first, item) for at, item in enumerate(container.items)
        ]
        return _joined("||", tests)

    @staticmethod
    def _equality(symbol: str, left: Value, right: Value) -> Value:
        kinds = left.type, right.type
        if NONE in kinds and any(isinstance(kind, OptionalOf) for kind in kinds):
            return infix(left, symbol, right, BOOL)
        if NONE in kinds or all(isinstance(kind, Known) for kind in kinds):
            return literal((left.type == right.type) == (symbol == "=="))
        return compare(symbol, left, right)

    # Names, attributes and indices

    def _is_local(self, name: str) -> bool:
        code = self.function.__code__
        return name in self.variables.storage or name in code.co_varnames + code.co_cellvars

    def _look_up(self, node: ast.expr) -> Known | None:
        """The Python object that a name or a dotted name from outside the function stands for."""
        if isinstance(node, ast.Name) and not self._is_local(node.id):
            if node.id not in self._outer_names:
                raise Untranslatable(f"the unknown name {node.id}")
            return Known(self._outer_names[node.id])
        if isinstance(node, ast.Attribute) and (owner := self._look_up(node.value)):
            is_data = isinstance(owner.value, np.ndarray | np.void)
            if not is_data and hasattr(owner.value, node.attr):
                return Known(getattr(owner.value, node.attr))
        return None

    def _constant(self, node: ast.expr, python: object) -> Value:
        if isinstance(python, Enum):
            return self.java.constant(f"{type(python).__name__}_{python.name}", python.value)
        owner = self._look_up(node.value) if isinstance(node, ast.Attribute) else None
        words = ast.unparse(node).split(".")
        return self.java.constant(
            words[-1] if owner and inspect.ismodule(owner.value) else "_".join(words), python
        )

    def _attribute(self, owner: Value, name: str) -> Value:
        match owner.type:
            case RecordOf() | TupleOf() if name in owner.type.fields:
                return self.java.field(owner, name)
            case Known(python) if hasattr(python, name):
                return self.java.constant(name, getattr(python, name))
            case Number("int64") if name == "value":  # of an enum
                return owner
            case ArrayOf() | SliceOf():
                return arrays.attribute(self.variables, owner, name)
        raise Untranslatable(f"the attribute {name} of {types.describe(owner.type)}")

    def _subscript(self, owner: Value, node: ast.expr) -> Value:
        owner = unwrapped(owner)
        if isinstance(node, ast.Slice) and not node.step:
            start, stop = (self.value(bound) if bound else None for bound in (node.lower, node.upper))
            return arrays.sliced(self.java, owner, start, stop)
        index = self.value(node)
        if isinstance(owner.type, RecordOf) and isinstance(index.type, Known):
            return self._attribute(owner, index.type.value)
        return arrays.item(self.variables, owner, index)

    # Calls

    def is_call_of(self, node: ast.expr, function: object) -> bool:
        found = self._look_up(node.func) if isinstance(node, ast.Call) else None
        return found is not None and found.value is function

    def inner_function(self, node: InnerFunction) -> FunctionType:
        if node not in self._inner_functions:
            self._inner_functions[node] = lifted(self.function, node, self._is_local)
        return self._inner_functions[node]

    def _call(self, node: ast.Call) -> Value:
        refusal = Untranslatable(f"the call of {ast.unparse(node.func)}")
        function, arguments = self._callee(node.func)
        if not callable(function) or any(keyword.arg is None for keyword in node.keywords):
            raise refusal
        arguments += self._values(node.args)
        keywords = {str(keyword.arg): self.value(keyword.value) for keyword in node.keywords}
        function = library.STAND_INS.get(function, function)
        if (write := self._built_in(function)) and not keywords:
            try:
                return write(*arguments)
            except TypeError:  # it takes other arguments
                raise Untranslatable(f"`{ast.unparse(node)}`") from None
        if isinstance(function, type) and hasattr(function, "__match_args__"):  # a named tuple or a dataclass
            made = self.java.tuple_of(self.java.arguments_of(function, arguments, keywords), function)
            return (
                made
                if issubclass(function, tuple)
                else self.java.convert(made, types.type_of_dataclass(function))
            )
        if not isinstance(function, FunctionType) or str(function.__module__).partition(".")[0] in _LIBRARIES:
            raise refusal
        return self._translated_call(function, arguments, keywords)

    def _callee(self, node: ast.expr) -> tuple[Any, list[Value]]:
        """The function that is called, with the array if it is one of an array's methods."""
        if isinstance(node, ast.Attribute) and node.attr in library.ARRAY_METHODS:
            owner = self.value(node.value)
            if isinstance(owner.type, ArrayOf | SliceOf):
                return library.ARRAY_METHODS[node.attr], [owner]
        kind = self.value(node).type
        return getattr(kind.value, "py_func", kind.value) if isinstance(kind, Known) else None, []

    def _translated_call(
        self, function: FunctionType, arguments: list[Value], keywords: dict[str, Value]
    ) -> Value:
        if function in self._inner_functions.values():
            keywords |= {name: self.variables.read(name) for name in vars(function)["captured"]}
        if any(value.type == types.EMPTY_LIST for value in (*arguments, *keywords.values())):
            raise Untranslatable("passing on a list that is still empty")
        return self.java.call(function, *arguments, **keywords)

    def _built_in(self, function: Any) -> Callable[..., Value] | None:
        """What writes the call of a function that has no Python to translate."""
        writers: dict[Any, Callable[..., Value]] = FUNCTIONS | {
            len: arrays.length,
            bool: self._truth,
            min: partial(self._extreme, "min"),
            max: partial(self._extreme, "max"),
            np.zeros: lambda size: Value(
                f"(new double[{cast(size, types.INDEX).code}])", ArrayOf(types.FLOAT)
            ),
            clear: lambda record: self.copy(record, self.java.constant("blank", _blank(record.type.dtype))),
            copy_into: self.copy,
        }
        return unwrapped if isinstance(function, EnumType) else writers.get(function)

    def _extreme(self, name: str, *values: Value) -> Value:
        if len(values) == 1 and not isinstance(values[0].type, TupleOf):
            return self.java.call(library.least if name == "min" else library.greatest, values[0])
        return extreme(name, *(values if len(values) > 1 else self._items(values[0])))

    def copy(self, target: Value, source: Value) -> Value:
        """Assigning to a record or an array copies the contents."""
        source = unwrapped(source)
        if target.type == source.type and isinstance(target.type, ArrayOf | RecordOf):
            return call("Py.copy", NONE, target, source)
        if not isinstance(target.type, ArrayOf | SliceOf):
            raise Untranslatable(f"assigning {types.describe(source.type)} to {types.describe(target.type)}")
        return self.java.call(
            library.fill if isinstance(source.type, Number) else library.copy_items, target, source
        )


@cache
def _blank(dtype: np.dtype[Any]) -> Any:
    return np.zeros(1, dtype)[0]


def _literal_arithmetic(node: ast.expr) -> Any:
    """The result of arithmetic on literals, such as `2**-1`, which Python works out before numba sees it."""
    parts = ast.BinOp | ast.UnaryOp | ast.Constant | ast.operator | ast.unaryop
    if isinstance(node, ast.BinOp | ast.UnaryOp) and all(isinstance(part, parts) for part in ast.walk(node)):
        with contextlib.suppress(ArithmeticError):
            return eval(ast.unparse(node))
    return None


def _not(test: Value) -> Value:
    return prefixed("!", test, BOOL) if test.constant is None else literal(not test.constant)


def _joined(symbol: str, tests: Sequence[Value]) -> Value:
    """Joins tests with && or ||, leaving out those whose results are known."""
    deciding, open_tests = symbol == "||", list[Value]()
    for test in tests:
        if test.constant == deciding and not any(earlier.has_effects for earlier in open_tests):
            return literal(deciding)
        if test.constant != (not deciding):
            open_tests.append(test)
    return reduce(lambda a, b: infix(a, symbol, b, BOOL), open_tests) if open_tests else literal(not deciding)
