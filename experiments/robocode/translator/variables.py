"""A function's local variables.

In Python a name can change its type from line to line, while a Java variable has one. So each name has a
type at the present line, in the `flow`, and is stored in a variable wide enough for all its numbers.
"""

from typing import TypeAlias

from tankq.experiments.robocode.translator.declarations import Declarations
from tankq.experiments.robocode.translator.types import (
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
    def __init__(self, java: Declarations) -> None:
        self.java = java
        self.storage: dict[str, list[Type]] = {}  # grows from pass to pass over the function
        self.start_pass()

    def start_pass(self) -> None:
        self.flow: Flow = {}
        self.fixed: dict[str, Value] = {}  # the counters of the loops that are open
        self.undeclared: dict[str, Type] = {}  # by Java name
        self._names = Names()
        self._java_names: dict[tuple[str, int], str] = {}

    def read(self, name: str) -> Value:
        if name in self.fixed:
            return self.fixed[name]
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

    def write(self, name: str, kind: Type) -> Value:
        """The variable that takes a value of this type."""
        self.flow[name] = widened(kind)
        return self._variable(name, widened(kind))

    def _variable(self, name: str, kind: Type) -> Value:
        storage = self.storage.setdefault(name, [])
        place = next((place for place, held in enumerate(storage) if _shares(held, kind)), len(storage))
        storage[place : place + 1] = [unified(storage[place], kind) or kind if place < len(storage) else kind]
        if (name, place) not in self._java_names:
            self._java_names[name, place] = self.new_name(name)
            if not isinstance(storage[place], Known):
                self.undeclared[self._java_names[name, place]] = storage[place]
        return Value(self._java_names[name, place], storage[place])

    def new_name(self, wanted: str) -> str:
        return self._names.new(camel_case(wanted))

    def loop_name(self, wanted: str, depth: int) -> str:
        """For a variable of a loop's own, which the loops beside it can use again."""
        if (wanted, -depth - 1) not in self._java_names:
            self._java_names[wanted, -depth - 1] = self.new_name(wanted)
        return self._java_names[wanted, -depth - 1]

    def reusable(self, value: Value) -> tuple[Value, Value]:
        """A value for its first use and for later ones, so that its effects happen once."""
        if not value.has_effects:
            return value, value
        name = self.new_name("held")
        self.undeclared[name] = value.type
        return Value(f"({name} = {value.code})", value.type), Value(name, value.type)


def _shares(held: Type, kind: Type) -> bool:
    both = unified(held, kind)
    loses_bits = UINT in (held, kind) and isinstance(both, Number) and both.is_float
    return both is not None and not loses_bits
