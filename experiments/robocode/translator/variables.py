"""A method's local variables, and the lines of Java written for it so far.

A Python name can change its type from line to line, while a Java variable has one. So `current` holds the
type that each name has at the present line, and its Java variable is wide enough for all that it ever holds.
A name that holds unrelated things, such as a number and later an array, gets a variable for each.
"""

from .constants import Constants
from .text import Names, camel_case
from .types import BOOL, EMPTY_LIST, UINT, Known, Number, Type, Untranslatable, describe, unified
from .values import Value, cast

type NameTypes = dict[str, Type | None]  # None for a name whose types on two paths do not agree


def merged(*paths: NameTypes | None) -> NameTypes | None:
    """The names' types where paths through the code meet. None stands for a path that is never taken."""
    taken = [path for path in paths if path is not None]
    result: NameTypes = {}
    for path in taken:
        for name, kind in path.items():
            earlier = result.setdefault(name, kind)
            result[name] = earlier and kind and unified(earlier, kind)
    return result if taken else None


class Variables:
    def __init__(self, java: Constants) -> None:
        self.java = java
        self.storage: dict[str, list[Type]] = {}  # the types of each name's variables, kept between passes
        self.start_pass()

    def start_pass(self) -> None:
        self.lines: list[str] = []
        self.current: NameTypes = {}
        self._to_declare: dict[str, Type] = {}
        self._names = Names()
        self._java_names: dict[tuple[str, int], str] = {}

    def read(self, name: str) -> Value:
        if name not in self.current:
            raise Untranslatable(f"{name}, which is used before it has a value")
        kind = self.current[name]
        if kind is None:
            kinds = " or ".join(dict.fromkeys(map(describe, self.storage[name])))
            raise Untranslatable(f"{name}, which may be {kinds} here")
        if isinstance(kind, Known):
            return Value("null", kind)
        variable = self._variable(name, kind)
        return cast(variable, kind) if isinstance(kind, Number) else self.java.convert(variable, kind)

    def target(self, name: str, kind: Type) -> Value:
        """The variable for a name that is about to take a value of this type."""
        variable = self._variable(name, kind)
        self.current[name] = variable.type if kind == EMPTY_LIST else kind
        return variable

    def write(self, name: str, value: Value, kind: Type) -> None:
        variable = self.target(name, kind)
        if isinstance(value.type, Known):
            value = self.evaluated(value)
        if not isinstance(variable.type, Known):
            self.lines.append(f"{variable.code} = {self.java.convert(value, variable.type).code};")

    def parameter(self, name: str, kind: Type) -> str | None:
        """Its declaration, unless it is Known."""
        given = variable = self.target(name, kind)
        if isinstance(kind, Known):
            self.write(name, Value("null", kind), kind)
            return None
        if variable.type == kind:
            del self._to_declare[variable.code]
        else:
            given = Value(self.new_name(f"given_{name}"), kind)
            self.write(name, given, kind)
        return f"{self.java.java_type(kind)} {given.code}"

    def evaluated(self, value: Value) -> Value:
        """Works a value out now, so that later statements can use it and cannot change it."""
        if isinstance(value.type, Known):
            if value.has_effects:
                self.lines.append(f"{value.code};")
            return Value("null", value.type)
        if value.constant is not None:
            return value
        name = self.new_name("temp")
        self.lines.append(f"{self.java.java_type(value.type)} {name} = {value.code};")
        return Value(name, value.type)

    def reusable(self, value: Value) -> tuple[Value, Value]:
        """A value for its first use in an expression and for later ones, so that its effects happen once."""
        if not value.has_effects:
            return value, value
        name = self.new_name("temp")
        self._to_declare[name] = value.type
        return Value(f"({name} = {value.code})", value.type), Value(name, value.type)

    def declarations(self) -> list[str]:
        """The lines for the top of the method, one for each type."""
        by_type: dict[str, list[str]] = {}
        for name, kind in self._to_declare.items():
            by_type.setdefault(self.java.java_type(kind), []).append(f"{name} = {_zero(kind)}")
        return [f"{java_type} {', '.join(variables)};" for java_type, variables in by_type.items()]

    def new_name(self, wanted: str) -> str:
        return self._names.new(camel_case(wanted))

    def _variable(self, name: str, kind: Type) -> Value:
        storage = self.storage.setdefault(name, [])
        if not any(_can_share(held, kind) for held in storage):
            storage.append(kind)
        place = next(place for place, held in enumerate(storage) if _can_share(held, kind))
        kind = storage[place] = unified(storage[place], kind) or kind
        if isinstance(kind, Known):
            return Value("null", kind)
        if (name, place) not in self._java_names:
            self._java_names[name, place] = java_name = self.new_name(name)
            self._to_declare[java_name] = kind
        return Value(self._java_names[name, place], kind)


def _can_share(held: Type, kind: Type) -> bool:
    both = unified(held, kind)
    loses_bits = UINT in (held, kind) and isinstance(both, Number) and both.is_float
    return both is not None and not loses_bits


def _zero(kind: Type) -> str:
    return "false" if kind == BOOL else "0" if isinstance(kind, Number) else "null"
