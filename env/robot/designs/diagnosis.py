"""Finding the line of a design that numba could not compile."""

import linecache
import re
import traceback
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from types import FunctionType
from typing import Any

# numba writes a place as `File "tank.py", line 3`, `at tank.py (3)` or `Raised from tank.py (3)`.
_PLACE = re.compile(r'File "(.+?)", line (\d+)|(?: at|Raised from) (\S.*?) \((\d+)[:)]')


def why_not_compiled(
    error: Exception, functions: Iterable[FunctionType], generated_file: str, scope: Mapping[str, Any]
) -> str:
    """Names the first line of the user's `functions` that the error mentions, or else the function itself.

    The kernels that call them are in `generated_file`, and find them in `scope`.
    """
    files = {Path(each.__code__.co_filename).name: each.__code__.co_filename for each in functions}
    for file, line in _places(error):
        if own_file := files.get(Path(file).name):
            text = linecache.getline(own_file, line).strip()
            return f"{own_file}, line {line}, cannot be compiled" + (f": {text}" if text else "")
        if file == generated_file and (called := re.search(r"(\w+)\(sight\)", linecache.getline(file, line))):
            function = scope[called[1]]
            if code := getattr(function, "__code__", None):
                place = f"{code.co_filename}, line {code.co_firstlineno}"
                return f"something in the function {code.co_name}, at {place}, cannot be compiled"
            return f"{function!r} is not a plain function"
    return "numba cannot compile it"


def _places(error: Exception) -> Iterator[tuple[str, int]]:
    """Those in the error's text, and then those that the parts of numba which raised it were working on."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    working_on = (getattr(frame.f_locals.get("self"), "loc", "") for frame in reversed(frames))
    for match in _PLACE.finditer("\n".join([str(error), *(f" at {place}" for place in working_on)])):
        yield match[1] or match[3], int(match[2] or match[4])
