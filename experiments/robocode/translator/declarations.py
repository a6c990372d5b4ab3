"""The members of the generated class: a class for each kind of record or tuple, and the constants."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tankq.core.state import Record
from tankq.experiments.robocode.translator.data import MAX_SPELT_OUT, filled
from tankq.experiments.robocode.translator.types import (
    NONE,
    NUMBERS,
    ArrayOf,
    Known,
    Number,
    OptionalOf,
    RecordOf,
    SliceOf,
    TupleOf,
    Type,
    Untranslatable,
    describe,
    type_of,
    type_of_dtype,
    widened,
)
from tankq.experiments.robocode.translator.values import (
    ATOM,
    Names,
    Value,
    call,
    camel_case,
    cast,
    choice,
    coerced,
    indented,
    literal,
    present,
    upper_case,
)

RUNTIME = Path(__file__).with_name("Py.java").read_text("ascii")
_BOXES = {kind.java: kind.java.capitalize() for kind in NUMBERS.values()} | {"int": "Integer"}
# Those that generated code names, which must mean what they usually do.
JAVA_CLASSES = frozenset([*re.findall(r"\b[A-Z][a-z]\w*", re.sub(r"/\*.*", "", RUNTIME)), *_BOXES.values()])


class Declarations:
    def __init__(self, taken: Iterable[str]) -> None:
        self.names = Names([*taken, *JAVA_CLASSES])
        self.members: dict[str, list[str]] = {}  # the lines that declare each name
        self._classes: dict[Type, str] = {}
        self._declared: dict[Any, Value] = {}
        self._constants: list[Any] = []  # kept alive, since they are told apart by their ids
        self._fields_in_use: set[tuple[Type, str]] = set()

    def java_type(self, kind: Type) -> str:
        match kind:
            case Number():
                return kind.java
            case ArrayOf(item):
                return f"{self.java_type(item)}[]"
            case TupleOf(items) if kind.is_array:
                return f"{self.java_type(items[0])}[]"
            case SliceOf(item):
                return f"Py.Slice<{self.java_type(item)}[]>"
            case OptionalOf(Number(java=java)):
                return _BOXES[java]
            case OptionalOf(item):
                return self.java_type(item)
            case RecordOf() | TupleOf():
                if kind not in self._classes:
                    self._declare_class(kind)
                return self._classes[kind]
        return "Object"

    def field_names(self, kind: RecordOf | TupleOf) -> dict[str, str]:
        names = Names()
        return {field: names.new(camel_case(field)) for field in kind.fields}

    def _declare_class(self, kind: RecordOf | TupleOf) -> None:
        name = self._classes[kind] = self.names.new(_class_name(kind))
        if isinstance(kind, RecordOf):
            head, body = f"{name} implements Py.Struct", self._record_body(name, kind)
        else:
            fields = self.field_names(kind)
            typed = [f"{self.java_type(item)} {fields[field]}" for field, item in kind.fields.items()]
            head, body = name, [*(f"{field};" for field in typed), "", f"{name}({', '.join(typed)}) {{"]
            body += [*indented(f"this.{field} = {field};" for field in fields.values()), "}"]
        self.members[name] = [f"static final class {head} {{", *indented(body), "}"]

    def _record_body(self, name: str, kind: RecordOf) -> list[str]:
        fields, copying, loading = [], [], []
        for field, java in self.field_names(kind).items():
            item = kind.fields[field]
            if isinstance(item, Number):
                fields.append(f"{item.java} {java};")
                copying.append(f"this.{java} = from.{java};")
                loading.append(f"this.{java} = in.read{item.java.capitalize()}();")
            else:
                zeros = self._zeros(kind.dtype[field].base, kind.dtype[field].shape)
                fields.append(f"final {self.java_type(item)} {java} = {zeros};")
                copying.append(f"Py.copy(this.{java}, from.{java});")
                loading.append(f"Py.load(this.{java}, in);")
        return [
            *fields,
            "",
            f"public {name} blank() {{ return new {name}(); }}",
            "",
            "public void copy(Object source) {",
            *indented([f"{name} from = ({name}) source;", *copying]),
            "}",
            "",
            "public void load(DataInputStream in) throws IOException {",
            *indented(loading),
            "}",
        ]

    def _zeros(self, dtype: np.dtype[Any], shape: tuple[int, ...]) -> str:
        name = self.java_type(type_of_dtype(dtype))
        array = f"new {name}{''.join(f'[{size}]' for size in shape)}"
        return array if not dtype.names else f"Py.filled({array}, new {name}())" if shape else f"{array}()"

    def constant(self, name: str, python: Any) -> Value:
        """A static field that starts as this Python value."""
        kind = type_of(python)
        if isinstance(kind, Known):
            return Value("null", kind)
        key = name, kind, repr(python) if isinstance(kind, Number) else id(python)
        if key not in self._declared:
            value, field = self.built(python), self.names.new(upper_case(name))
            declaration = f"static final {self.java_type(value.type)} {field} = {value.code};"
            self.members[field] = declaration.splitlines()
            self._declared[key] = replace(value, code=field, binding=ATOM, items=None)
            self._constants.append(python)
        return self._declared[key]

    def built(self, python: Any) -> Value:
        """An expression that makes a copy of this Python value."""
        kind = type_of(python)
        if isinstance(kind, Known):
            return Value("null", kind)
        if isinstance(kind, Number):
            return literal(python[()] if isinstance(python, np.ndarray) else python)
        is_long = isinstance(kind, TupleOf) and kind.is_array and len(python) > MAX_SPELT_OUT
        if isinstance(kind, TupleOf) and not (is_long and isinstance(kind.items[0], Number)):
            return self.tuple_of([self.built(item) for item in python], kind.named)
        array = np.asarray(python)
        return Value(filled(self._zeros(array.dtype, array.shape), self.java_type(kind), array), kind)

    def in_use(self, python: Any, is_read: bool = True) -> Any:
        """A value with its named tuples' arrays emptied, where no code that was translated reads them."""
        if isinstance(python, np.ndarray) and not is_read:
            return python[:0]
        kind = type_of(python)
        if not isinstance(kind, TupleOf) or not kind.named:
            return python
        fields = zip(kind.fields, python, strict=True)
        return kind.named._make(
            self.in_use(part, (kind, field) in self._fields_in_use) for field, part in fields
        )

    def tuple_of(self, items: Sequence[Value], named: Any = None) -> Value:
        kind = TupleOf(tuple(widened(item.type) for item in items), named)
        codes, name = ", ".join(item.code for item in items), self.java_type(kind)
        code = f"new {name} {{{codes}}}" if kind.is_array else f"new {name}({codes})"
        return Value(code, kind, items=tuple(items))

    def items(self, value: Value) -> tuple[Value, ...]:
        """Of a tuple. Each repeats the tuple's code, unless it is spelt out."""
        kind, code = value.type, value.within(ATOM)
        assert isinstance(kind, TupleOf)
        if value.items is not None:
            return value.items
        if kind.is_array:
            return tuple(Value(f"{code}[{index}]", item) for index, item in enumerate(kind.items))
        return tuple(self.field(value, field) for field in kind.fields)

    def field(self, value: Value, field: str) -> Value:
        assert isinstance(value.type, RecordOf | TupleOf)
        self._fields_in_use.add((value.type, field))
        return Value(f"{value.within(ATOM)}.{self.field_names(value.type)[field]}", value.type.fields[field])

    def convert(self, value: Value, kind: Type) -> Value:
        """For storing in a variable of that type."""
        if value.type == kind:
            return value
        match kind, value.type:
            case Number() as number, _:
                return replace(coerced(value, number), type=kind)
            case OptionalOf(), Known(None):
                return Value("null", kind)
            case OptionalOf(Number() as number), Number():
                return call(f"{self.java_type(kind)}.valueOf", kind, cast(value, number))
            case (OptionalOf(), OptionalOf()) | (TupleOf(), TupleOf()) if value.items is None:
                return call(self._converter(value.type, kind), kind, value)
            case OptionalOf(item), _:
                return replace(self.convert(value, item), type=kind, items=None)
            case _, OptionalOf():
                return self.convert(present(value), kind)
            case TupleOf(items, named), TupleOf(given) if len(items) == len(given):
                return self.tuple_of(list(map(self.convert, self.items(value), items)), named)
            case SliceOf(item), Known([]):
                return Value(f"Py.whole(new {self.java_type(item)}[] {{}})", kind)
            case SliceOf(item), ArrayOf(same) if item == same:
                return call("Py.whole", kind, value)
            case ArrayOf(item), SliceOf(same) if item == same:  # a variable that holds a whole array for now
                return Value(f"{value.within(ATOM)}.array", kind)
        raise Untranslatable(f"{describe(value.type)} in place of {describe(kind)}")

    def _converter(self, source: Type, kind: Type) -> str:
        if (source, kind) not in self._declared:
            given = Value("value", source)
            if isinstance(source, OptionalOf):
                is_none = Value("value == null", NONE)
                result = choice(is_none, Value("null", NONE), self.convert(present(given), kind), kind)
            else:
                result = self.convert(replace(given, items=self.items(given)), kind)
            name = self.names.new("converted")
            head = f"static {self.java_type(kind)} {name}({self.java_type(source)} value)"
            self.members[name] = [f"{head} {{ return {result.code}; }}"]
            self._declared[source, kind] = Value(name, kind)
        return self._declared[source, kind].code


def _subclasses(base: type[Record]) -> Iterator[type[Record]]:
    for subclass in base.__subclasses__():
        yield subclass
        yield from _subclasses(subclass)


def _class_name(kind: RecordOf | TupleOf) -> str:
    """It starts in upper case, so that no variable hides it."""
    if isinstance(kind, RecordOf):
        names = (record.__name__ for record in _subclasses(Record) if record.dtype == kind.dtype)
        name = next(names, "Fields").lstrip("_")
    else:
        name = kind.named.__name__.lstrip("_") if kind.named else "Tuple"
    return name if name[:1].isupper() else f"The{name.title()}"
