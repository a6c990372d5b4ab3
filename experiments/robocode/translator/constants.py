"""Python's data in Java: numbers, tuples, and arrays and records in a form that fits in a class."""

import base64
import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np

from .classes import Classes
from .text import capitalised
from .types import NUMBERS, Known, Number, TupleOf, type_of
from .values import Value, literal

MAX_WRITTEN_OUT = 64  # numbers in an array's literal: a class has 64 kB of code in which to set its constants
LINE_LENGTH = 16_000  # a string may have 64 kB
_CODES = {"boolean": "?", "byte": "b", "short": "h", "int": "i", "long": "q", "float": "f", "double": "d"}


class Constants(Classes):
    def __init__(self, taken: Iterable[str] = ()) -> None:
        super().__init__(taken)
        # Each Python object is kept beside its field, so that no other object can take its id.
        self._constants: dict[object, tuple[Value, object]] = {}

    def constant(self, name: str, python: Any) -> Value:
        """A static field that starts as this Python value."""
        kind = type_of(python)
        if isinstance(kind, Known):
            return Value("null", kind)
        key = name, kind, repr(python) if isinstance(kind, Number) else id(python)
        if key not in self._constants:
            value, field = self.copy_of(python), self.names.new(capitalised(name.upper()))
            self.members[field] = f"static final {self.java_type(value.type)} {field} = {value.code};".split(
                "\n"
            )
            self._constants[key] = Value(field, value.type, constant=value.constant), python
        return self._constants[key][0]

    def copy_of(self, python: Any) -> Value:
        """An expression that makes a copy of this Python value."""
        match kind := type_of(python):
            case Known():
                return Value("null", kind)
            case Number():
                return literal(python[()] if isinstance(python, np.ndarray) else python)
            case TupleOf(items) if not (kind.is_array and isinstance(items[0], Number)):
                return self.tuple_of([self.copy_of(item) for item in python], kind.named)
        array = np.asarray(python)
        packed, zeros = (
            array.astype(_as_java_reads(array.dtype)).tobytes(),
            self.zeros(array.dtype, array.shape),
        )
        if not packed.strip(b"\0"):
            return Value(f"({zeros})", kind)
        if not array.dtype.names and array.size <= MAX_WRITTEN_OUT:
            return Value(f"(new {self.java_type(kind)} {_written_out(array)})", kind)
        text = base64.b64encode(zlib.compress(packed)).decode()
        lines = "".join(f',\n    "{text[at : at + LINE_LENGTH]}"' for at in range(0, len(text), LINE_LENGTH))
        return Value(f"Py.unpack({zeros}{lines})", kind)

    def without_unread_arrays(self, python: Any) -> Any:
        """Empties each array in nested named tuples that none of the code translated so far reads."""
        kind = type_of(python)
        if not isinstance(kind, TupleOf) or not kind.named:
            return python
        return kind.named._make(
            part[:0]
            if isinstance(part, np.ndarray) and (kind, field) not in self.fields_read
            else self.without_unread_arrays(part)
            for field, part in zip(kind.fields, python, strict=True)
        )


def _written_out(array: Any) -> str:
    return f"{{{', '.join(map(_written_out, array))}}}" if array.ndim else literal(array).code


def _as_java_reads(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The layout that `Py.load` expects: field after field with no gaps, in Java's types, high byte first."""
    if dtype.names:
        return np.dtype([(name, _as_java_reads(dtype[name].base), dtype[name].shape) for name in dtype.names])
    return np.dtype(">" + _CODES[NUMBERS[dtype.name].java])
