"""Translates kernels, and any plain function of numbers, arrays and records, to Java.

    java = Translation()
    state = java.constant("state", new(Counter))
    java.call(count, state, Value("amount", FLOAT)).code      # "count(STATE, amount)"
    java.members_for(that_code)                               # the classes, constants and methods it needs

A function becomes one method for each set of argument types that it is called with. Annotations are not read.
"""

import ast
import inspect
import linecache
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from types import FunctionType
from typing import Any

import numpy as np

from tankq.experiments.robocode.translator import library
from tankq.experiments.robocode.translator.declarations import RUNTIME, Declarations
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
                method = Method(self, function, _definition(function), parameters)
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
        return [
            value
            if isinstance(value, Value)
            else self.tuple_of(value)
            if given.signature.parameters[name].kind == inspect.Parameter.VAR_POSITIONAL
            else self.built(value)
            for name, value in given.arguments.items()
        ]

    def blank(self, kind: RecordOf) -> Value:
        if kind not in self._blanks:
            self._blanks[kind] = self.constant(f"blank_{self.java_type(kind)}", np.zeros(1, kind.dtype)[0])
        return self._blanks[kind]

    def place(self, file: str, line: int) -> str:
        """A fault inside a stand-in for a library function is placed at its caller."""
        return "" if file == library.__file__ else f"{file}, line {line}"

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


def _definition(function: FunctionType) -> ast.FunctionDef:
    code = function.__code__
    for node in ast.walk(_parsed("".join(linecache.getlines(code.co_filename, function.__globals__)))):
        if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            if (
                min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
                == code.co_firstlineno
            ):
                return node
        elif (
            isinstance(node, ast.Lambda) and code.co_name == "<lambda>" and _is_compiled_from(function, node)
        ):
            body: list[ast.stmt] = [ast.copy_location(ast.Return(node.body), node)]
            return ast.FunctionDef(name="lambda", args=node.args, body=body, decorator_list=[])
    raise Untranslatable(f"{function.__name__}, whose source cannot be found")


def _is_compiled_from(function: FunctionType, node: ast.Lambda) -> bool:
    """A line may hold several lambdas."""
    body = node.body
    return (
        body.lineno,
        body.end_lineno,
        body.col_offset,
        body.end_col_offset,
    ) in function.__code__.co_positions()


@cache
def _parsed(source: str) -> ast.Module:
    return ast.parse(source)
