"""Translates kernels, and any plain function of numbers, arrays and records, to Java.

    java = Translation()
    state = java.constant("state", new(Counter))
    java.call(count, state, Value("amount", FLOAT)).code      # "count(STATE, amount)"
    java.members_for(that_code)                               # the classes, constants and methods it needs

A function becomes one method for each set of argument types that it is called with. Annotations are not read.
"""

import inspect
import re
from collections.abc import Callable, Iterable, Sequence
from types import FunctionType
from typing import Any

import numpy as np

from tankq.experiments.robocode.translator.declarations import RUNTIME, Declarations
from tankq.experiments.robocode.translator.definitions import definition_of
from tankq.experiments.robocode.translator.statements import Method
from tankq.experiments.robocode.translator.types import NONE, Known, RecordOf, Type, Untranslatable, widened
from tankq.experiments.robocode.translator.values import Value, call, camel_case

IMPORTS = """import java.io.*;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.zip.InflaterInputStream;"""


class Translation(Declarations):
    def __init__(self, taken: Iterable[str] = ()) -> None:
        """`taken` are names that the Java around it uses."""
        super().__init__(taken)
        self._methods: dict[tuple[Any, ...], tuple[str, Type] | None] = {}  # None while it is being written
        self._blanks: dict[RecordOf, Value] = {}

    def call(self, function: Callable[..., Any], /, *arguments: Value, **keywords: Value) -> Value:
        """The call of a function, which is translated for these arguments. Raises `Untranslatable`."""
        function = getattr(function, "py_func", function)
        assert isinstance(function, FunctionType)
        values = self.bound(function, arguments, keywords)
        kinds = [widened(value.type) for value in values]
        key = function, *kinds
        if key not in self._methods:
            self._methods[key] = None
            try:
                parameters = dict(zip(_signature(function).parameters, kinds, strict=True))
                method = Method(self, function, definition_of(function), parameters)
            finally:
                del self._methods[key]
            name = self.names.new(camel_case(function.__name__))
            self.members[name], self._methods[key] = method.lines(name), (name, method.result or NONE)
        written = self._methods[key]
        if written is None:
            raise Untranslatable(f"{function.__name__} calling itself")
        return call(*written, *(value for value in values if not isinstance(value.type, Known)))

    def bound(self, function: Any, arguments: Sequence[Value], keywords: dict[str, Value]) -> list[Value]:
        """The arguments in the order of the parameters, with the defaults."""
        try:
            given = _signature(function).bind(*arguments, **keywords)
        except TypeError as error:
            raise Untranslatable(f"this call of {function.__name__} ({error})") from None
        given.apply_defaults()
        for name, parameter in given.signature.parameters.items():
            if parameter.kind == parameter.VAR_POSITIONAL:
                given.arguments[name] = self.tuple_of(given.arguments[name])
        return [each if isinstance(each, Value) else self.built(each) for each in given.arguments.values()]

    def blank(self, kind: Type) -> Value:
        """A record of zeros, for clearing others."""
        assert isinstance(kind, RecordOf)
        if kind not in self._blanks:
            self._blanks[kind] = self.constant(f"blank_{self.java_type(kind)}", np.zeros(1, kind.dtype)[0])
        return self._blanks[kind]

    def members_for(self, code: str) -> list[str]:
        """The lines of the static members that this Java code needs: methods, classes, then constants."""
        needed, waiting = set[str](), [code]
        while waiting:
            words = set(re.findall(r"\w+", re.sub(r'/\*.*|".*"', "", waiting.pop())))
            for name in words & self.members.keys() - needed:
                needed.add(name)
                waiting.append("\n".join(self.members[name]))
        members = [lines for name, lines in self.members.items() if name in needed]
        constants = [lines for lines in members if lines[-1].endswith(";")]
        classes = [lines for lines in members if lines[0].startswith("static final class")]
        methods = [lines for lines in reversed(members) if lines not in constants and lines not in classes]
        paragraphs = *methods, *classes, RUNTIME.splitlines(), [line for lines in constants for line in lines]
        return [line for lines in paragraphs for line in ("", *lines)][1:]


def _signature(function: Any) -> inspect.Signature:
    return inspect.signature(function, follow_wrapped=False)
