"""The contents of arrays and records, in forms that fit in a Java class."""

import base64
import zlib
from typing import Any

import numpy as np

from tankq.core.state import Array
from tankq.experiments.robocode.translator.types import NUMBERS
from tankq.experiments.robocode.translator.values import literal

MAX_SPELT_OUT = 64  # numbers in an array's literal: a class has 64 kB of code in which to set its constants
LINE_LENGTH = 16_000  # a string may have 64 kB
_CODES = {"boolean": "?", "byte": "b", "short": "h", "int": "i", "long": "q", "float": "f", "double": "d"}


def filled(zeros: str, java_type: str, array: Array) -> str:
    """An expression for a copy of the array, given one that makes its zeros."""
    packed = array.astype(_as_java_reads(array.dtype)).tobytes()
    if not packed.strip(b"\0"):
        return zeros
    if not array.dtype.names and array.size <= MAX_SPELT_OUT:
        return f"new {java_type} {_spelt_out(array)}"
    text = base64.b64encode(zlib.compress(packed)).decode()
    lines = "".join(f',\n    "{text[at : at + LINE_LENGTH]}"' for at in range(0, len(text), LINE_LENGTH))
    return f"Py.unpack({zeros}{lines})"


def _spelt_out(array: Any) -> str:
    return f"{{{', '.join(map(_spelt_out, array))}}}" if array.ndim else literal(array).code


def _as_java_reads(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """For `Py.load`: field after field with no gaps, as Java's types, the high byte first."""
    if dtype.names:
        return np.dtype([(name, _as_java_reads(dtype[name].base), dtype[name].shape) for name in dtype.names])
    return np.dtype(">" + _CODES[NUMBERS[dtype.name].java])
