"""A function's local variables, and the lines of Java written for it so far.

In Python a name can change its type from line to line, while a Java variable has one. So each name has a
type at the present line, in the `flow`, and is stored in a variable wide enough for all its numbers.
"""

import ast
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TypeAlias

from tankq.experiments.robocode.translator.declarations import Declarations
from tankq.experiments.robocode.translator.types import (
    BOOL,
    EMPTY_LIST,
    UINT,
    Known,
    Number,
    Type,
    Untranslatable,
    describe,
    unified,
    widened,
)
from tankq.experiments.robocode.translator.values import Names, Value, camel_case, cast

Flow: TypeAlias = dict[str, Type | None]  # None for a name whose types on two paths do not agree


def merged(*flows: Flow | None) -> Flow | None:
    """The flow where paths meet. None stands for a path that is never taken."""
    reached = [flow for flow in flows if flow is not None]
    result: Flow = {}
    for flow in reached:
        for name, kind in flow.items():
            earlier = result.setdefault(name, kind)
            result[name] = earlier and kind and unified(earlier, kind)
    return result if reached else None


class Variables:
    def __init__(self, java: Declarations, function: ast.FunctionDef) -> None:
        self.java, self.function = java, function
        self.storage: dict[str, list[Type]] = {}  # grows from pass to pass over the function
        self.start_pass()

    def start_pass(self) -> None:
        self.lines: list[str] = []
        self.flow: Flow = {}
        self.counters: dict[str, Value] = {}  # the names that stand for the counter of an open loop
        self.scope: Sequence[ast.AST] = ()  # from the statement in hand to the end of its block
        self._undeclared: dict[str, Type] = {}
        self._names = Names()
        self._java_names: dict[tuple[str, object], str] = {}

    def read(self, name: str) -> Value:
        if name in self.counters:
            return self.counters[name]
        if name not in self.flow:
            raise Untranslatable(f"{name}, which is used before it has a value")
        kind = self.flow[name]
        if kind is None:
            kinds = " or ".join(dict.fromkeys(map(describe, self.storage[name])))
            raise Untranslatable(f"{name}, which may be {kinds} here")
        if isinstance(kind, Known):
            return Value("null", kind)
        variable = self._variable(name, kind)
        return cast(variable, kind) if isinstance(kind, Number) else self.java.convert(variable, kind)

    def target(self, name: str, kind: Type) -> Value:
        """The variable that is about to take a value of this type."""
        variable = self._variable(name, widened(kind))
        self.flow[name] = variable.type if kind == EMPTY_LIST else widened(kind)
        return variable

    def write(self, name: ast.Name, value: Value) -> None:
        variable = self.target(name.id, value.type)
        value = self.hold(value) if isinstance(value.type, Known) else value
        if not isinstance(variable.type, Known):
            declares = variable.code in self._undeclared and self._starts_scope(name)
            left = self._declared(variable) if declares else variable.code
            self.lines.append(f"{left} = {self.java.convert(value, variable.type).code};")

    def parameter(self, name: str, kind: Type) -> str | None:
        """Its declaration, if it takes room in Java."""
        variable = self.target(name, kind)
        if isinstance(kind, Known):
            self.write(ast.Name(name), Value("null", kind))
            return None
        if variable.type == kind:
            return self._declared(variable)
        given = Value(self.new_name(f"given_{name}"), kind)
        self.write(ast.Name(name), given)
        return f"{self.java.java_type(kind)} {given.code}"

    def hold(self, value: Value) -> Value:
        """Work a value out now, for use after other statements."""
        if isinstance(value.type, Known):
            self.lines += [f"{value.code};"] * value.has_effects
            return Value("null", value.type)
        if value.constant is not None or value.code in self.java.members:
            return value
        name = self.new_name("held")
        self.lines.append(f"{self.java.java_type(value.type)} {name} = {value.code};")
        return Value(name, value.type, natural=value.natural)

    def reusable(self, value: Value) -> tuple[Value, Value]:
        """A value for its first use in an expression and for later ones, so that its effects happen once."""
        if not value.has_effects:
            return value, value
        name = self.new_name("held")
        self._undeclared[name] = value.type
        return Value(f"({name} = {value.code})", value.type), Value(name, value.type)

    def declarations(self) -> list[str]:
        """For the top of the method: the variables that could not be declared where they are first set."""
        return [
            f"{self.java.java_type(kind)} {name} = {_zero(kind)};" for name, kind in self._undeclared.items()
        ]

    def new_name(self, wanted: str) -> str:
        return self._names.new(camel_case(wanted))

    def name_for(self, wanted: str, use: object) -> str:
        """The same for the same use, so that loops side by side can share a counter's name."""
        if (wanted, use) not in self._java_names:
            self._java_names[wanted, use] = self.new_name(wanted)
        return self._java_names[wanted, use]

    def only_counts(self, name: str) -> bool:
        """Whether only loops give this name a value, and only their bodies read it."""
        allowed: set[ast.Name] = set()
        for loop in ast.walk(self.function):
            if isinstance(loop, ast.For) and mentions(name, [loop.target]):
                inside = mentions(name, loop.body)
                if not all(isinstance(mention.ctx, ast.Load) for mention in inside):
                    return False
                allowed |= inside | mentions(name, [loop.target])
        return allowed == mentions(name, self.function.body)

    def _variable(self, name: str, kind: Type) -> Value:
        storage = self.storage.setdefault(name, [])
        if not any(_can_share(held, kind) for held in storage):
            storage.append(kind)
        place = next(place for place, held in enumerate(storage) if _can_share(held, kind))
        storage[place] = unified(storage[place], kind) or kind
        if isinstance(storage[place], Known):
            return Value("null", storage[place])
        if (name, place) not in self._java_names:
            self._undeclared[self.name_for(name, place)] = storage[place]
        return Value(self.name_for(name, place), storage[place])

    def _declared(self, variable: Value) -> str:
        del self._undeclared[variable.code]
        return f"{self.java.java_type(variable.type)} {variable.code}"

    def _starts_scope(self, name: ast.Name) -> bool:
        """Whether this is the name's first mention, and the rest of the block holds all the others."""
        is_parameter = any(getattr(part, "arg", "") == name.id for part in ast.walk(self.function.args))
        is_alone = mentions(name.id, self.scope[:1]) == {name}
        holds_all = mentions(name.id, self.scope) == mentions(name.id, self.function.body)
        return is_alone and holds_all and not is_parameter


def mentions(name: str, nodes: Iterable[ast.AST]) -> set[ast.Name]:
    return {mention for node in nodes for mention in _names_in(node) if mention.id == name}


@lru_cache(maxsize=1024)
def _names_in(node: ast.AST) -> list[ast.Name]:
    return [part for part in ast.walk(node) if isinstance(part, ast.Name)]


def _can_share(held: Type, kind: Type) -> bool:
    both = unified(held, kind)
    loses_bits = UINT in (held, kind) and isinstance(both, Number) and both.is_float
    return both is not None and not loses_bits


def _zero(kind: Type) -> str:
    return "false" if kind == BOOL else "0" if isinstance(kind, Number) else "null"
