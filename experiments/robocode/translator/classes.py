"""The Java form of each type: a class for each record and tuple, and conversions from one type to another."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tankq.core.state import Record

from . import types
from .text import Names, camel_case, capitalised, indented
from .types import ArrayOf, Known, Number, OptionalOf, RecordOf, SliceOf, TupleOf, Type, Untranslatable
from .values import Value, call, cast, coerced, unwrapped

RUNTIME = Path(__file__).with_name("Py.java").read_text("ascii")
_BOXES = {kind.java: kind.java.capitalize() for kind in types.NUMBERS.values()} | {"int": "Integer"}
# The classes that generated code uses, whose names no new class may take.
JAVA_CLASSES = frozenset([*re.findall(r"\b[A-Z][a-z]\w*", re.sub(r"/\*.*", "", RUNTIME)), *_BOXES.values()])


class Classes:
    def __init__(self, taken: Iterable[str] = ()) -> None:
        """`taken` are the names that the Java around the translation uses."""
        self.names = Names([*taken, *JAVA_CLASSES])
        self.members: dict[str, list[str]] = {}  # the lines that declare each class, method and constant
        self.fields_read: set[tuple[Type, str]] = set()
        self._classes: dict[Type, str] = {}
        self._converters: dict[tuple[Type, Type], str] = {}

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
            case OptionalOf(item):
                return _BOXES[item.java] if isinstance(item, Number) else self.java_type(item)
            case RecordOf() | TupleOf():
                if kind not in self._classes:
                    name = self._classes[kind] = self.names.new(capitalised(_class_name(kind)))
                    is_record = isinstance(kind, RecordOf)
                    self.members[name] = (self._record_class if is_record else self._tuple_class)(name, kind)
                return self._classes[kind]
        return "Object"

    def _tuple_class(self, name: str, kind: Any) -> list[str]:
        fields = _field_names(kind)
        typed = [f"{self.java_type(item)} {fields[field]}" for field, item in kind.fields.items()]
        body = [*(f"{field};" for field in typed), "", f"{name}({', '.join(typed)}) {{"]
        body += [*indented(f"this.{field} = {field};" for field in fields.values()), "}"]
        return [f"static final class {name} {{", *indented(body), "}"]

    def _record_class(self, name: str, kind: Any) -> list[str]:
        body, copying, loading = [], [f"{name} from = ({name}) source;"], []
        for (field, item), java in zip(kind.fields.items(), _field_names(kind).values(), strict=True):
            if isinstance(item, Number):
                body.append(f"{item.java} {java};")
                copying.append(f"this.{java} = from.{java};")
                loading.append(f"this.{java} = in.read{item.java.capitalize()}();")
            else:
                zeros = self.zeros(kind.dtype[field].base, kind.dtype[field].shape)
                body.append(f"final {self.java_type(item)} {java} = {zeros};")
                copying.append(f"Py.copy(this.{java}, from.{java});")
                loading.append(f"Py.load(this.{java}, in);")
        body += ["", f"public {name} blank() {{ return new {name}(); }}"]
        body += ["", "public void copy(Object source) {", *indented(copying), "}"]
        body += ["", "public void load(DataInputStream in) throws IOException {", *indented(loading), "}"]
        return [f"static final class {name} implements Py.Struct {{", *indented(body), "}"]

    def zeros(self, dtype: np.dtype[Any], shape: tuple[int, ...]) -> str:
        """The Java that makes an array of zeros, or one record if there is no shape."""
        name = self.java_type(types.type_of_dtype(dtype))
        array = f"new {name}{''.join(f'[{size}]' for size in shape)}"
        if not dtype.names:
            return array
        return f"Py.filled({array}, new {name}())" if shape else f"new {name}()"

    def tuple_of(self, items: Sequence[Value], named: Any = None) -> Value:
        kind = TupleOf(tuple(types.widened(item.type) for item in items), named)
        codes, name = ", ".join(item.code for item in items), self.java_type(kind)
        code = f"(new {name} {{{codes}}})" if kind.is_array else f"new {name}({codes})"
        return Value(code, kind, items=tuple(items))

    def items(self, value: Value) -> tuple[Value, ...]:
        """A tuple's items. Each repeats the tuple's code, unless the tuple is written out."""
        assert isinstance(value.type, TupleOf)
        if value.items is not None:
            return value.items
        if value.type.is_array:
            return tuple(Value(f"{value.operand()}[{at}]", item) for at, item in enumerate(value.type.items))
        return tuple(self.field(value, field) for field in value.type.fields)

    def field(self, value: Value, field: str) -> Value:
        assert isinstance(value.type, RecordOf | TupleOf)
        self.fields_read.add((value.type, field))
        return Value(f"{value.operand()}.{_field_names(value.type)[field]}", value.type.fields[field])

    def convert(self, value: Value, kind: Type) -> Value:
        """The value in the form in which a variable of this type holds it."""
        if value.type == kind:
            return value
        match value.type, kind:
            case _, Number() as number:
                return replace(coerced(value, number), type=kind)
            case Known(None), OptionalOf():
                return Value("null", kind)
            case Number(), OptionalOf(Number() as number):
                return call(f"{self.java_type(kind)}.valueOf", kind, cast(value, number))
            case (OptionalOf(), OptionalOf()) | (TupleOf(), TupleOf()) if value.items is None:
                return call(self._converter(value.type, kind), kind, value)
            case _, OptionalOf(item):
                return replace(self.convert(value, item), type=kind, items=None)
            case OptionalOf(), _:
                return self.convert(unwrapped(value), kind)
            case TupleOf(given), TupleOf(items, named) if len(items) == len(given):
                return self.tuple_of(list(map(self.convert, self.items(value), items, strict=True)), named)
            case Known([]), SliceOf(item):
                return Value(f"Py.whole(new {self.java_type(item)}[] {{}})", kind)
            case ArrayOf(item), SliceOf(same) if item == same:
                return call("Py.whole", kind, value)
            case SliceOf(item), ArrayOf(same) if item == same:  # a variable that holds a whole array for now
                return Value(f"{value.operand()}.array", kind)
        raise Untranslatable(f"{types.describe(value.type)} in place of {types.describe(kind)}")

    def _converter(self, source: Type, kind: Type) -> str:
        """A method for a conversion that reads its value more than once."""
        if (source, kind) not in self._converters:
            given = Value("value", source)
            if isinstance(source, OptionalOf):
                result = f"value == null ? null : {self.convert(unwrapped(given), kind).code}"
            else:
                result = self.convert(replace(given, items=self.items(given)), kind).code
            name = self._converters[source, kind] = self.names.new("converted")
            head = f"static {self.java_type(kind)} {name}({self.java_type(source)} value)"
            self.members[name] = [f"{head} {{ return {result}; }}"]
        return self._converters[source, kind]


def _field_names(kind: RecordOf | TupleOf) -> dict[str, str]:
    names = Names()
    return {field: names.new(camel_case(field)) for field in kind.fields}


def _class_name(kind: RecordOf | TupleOf) -> str:
    if isinstance(kind, TupleOf):
        return kind.named.__name__ if kind.named else "Tuple"
    return next((record.__name__ for record in _subclasses(Record) if record.dtype == kind.dtype), "Fields")


def _subclasses(base: type[Record]) -> Iterator[type[Record]]:
    for subclass in base.__subclasses__():
        yield subclass
        yield from _subclasses(subclass)
