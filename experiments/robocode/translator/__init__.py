"""Translates kernels, and any plain function of numbers, arrays and records, to Java.

    java = Translation()
    state = java.constant("state", new(Counter))
    code = java.call(count, state, Value("amount", FLOAT)).code   # "count(STATE, amount)"
    java.members_for(code)                                        # the methods and classes that it needs

As in numba, types come from the arguments and not from annotations, so a function becomes one method for
each set of argument types that it is called with. A branch whose test is known while translating is left out.

Read `types.py` and `values.py` first, then `statements.py` and `expressions.py`, which walk the syntax tree.
To teach it a library function, write that function in plain Python in `library.py`.
"""

import inspect
import re
from collections.abc import Callable, Iterable, Sequence
from types import FunctionType
from typing import Any

from .classes import RUNTIME
from .constants import Constants
from .expressions import Expressions
from .statements import Method
from .text import camel_case
from .types import NONE, Known, Type, Untranslatable, widened
from .values import Value, call

IMPORTS = """import java.io.*;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.zip.InflaterInputStream;"""


class Translation(Constants):
    def __init__(self, taken: Iterable[str] = ()) -> None:
        super().__init__(taken)
        self._methods: dict[
            object, tuple[str, Type]
        ] = {}  # the name and result, by function and argument types
        self._unfinished: set[object] = set()

    def call(self, function: Callable[..., Any], /, *arguments: Value, **keywords: Value) -> Value:
        """The call of a function, which is translated for these arguments. Raises `Untranslatable`."""
        function = getattr(function, "py_func", function)
        assert isinstance(function, FunctionType)
        values = self.arguments_of(function, arguments, keywords)
        kinds = [widened(value.type) for value in values]
        key = function, *kinds
        if key in self._unfinished:
            raise Untranslatable(f"{function.__name__} calling itself")
        if key not in self._methods:
            parameters = dict(zip(_signature(function).parameters, kinds, strict=True))
            self._unfinished.add(key)
            try:
                method = Method(Expressions(self, function), parameters)
            finally:
                self._unfinished.remove(key)
            name = self.names.new(camel_case(function.__name__))
            self.members[name], self._methods[key] = method.lines(name), (name, method.result or NONE)
        return call(*self._methods[key], *(value for value in values if not isinstance(value.type, Known)))

    def arguments_of(
        self, function: Any, arguments: Sequence[Value], keywords: dict[str, Value]
    ) -> list[Value]:
        """The arguments in the order of the parameters, with the defaults."""
        try:
            given = _signature(function).bind(*arguments, **keywords)
        except TypeError as error:
            raise Untranslatable(f"this call of {function.__name__} ({error})") from None
        given.apply_defaults()
        for name, parameter in given.signature.parameters.items():
            if parameter.kind == parameter.VAR_POSITIONAL:
                given.arguments[name] = self.tuple_of(given.arguments[name])
        return [each if isinstance(each, Value) else self.copy_of(each) for each in given.arguments.values()]

    def members_for(self, code: str) -> list[str]:
        """The lines of the static members that this Java code needs: methods, classes, then constants."""
        needed, waiting = set[str](), [code]
        while waiting:
            without_text = re.sub(r'/\*.*|".*"', "", waiting.pop())
            for name in set(re.findall(r"\w+", without_text)) & self.members.keys() - needed:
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
