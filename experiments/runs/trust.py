"""Which code a saved run may make tankq execute: only what this user has named before, or has trusted.

The record is in the user's own data folder, so that no run folder can vouch for itself. Code is known by its
contents, which go with it when it is moved. Code that the user named is also known by its place, so that they
can go on editing it.
"""

import contextlib
import hashlib
import importlib.util
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from tankq.core.console import quoted
from tankq.core.errors import TankqError
from tankq.experiments.runs.names import code_file, with_file

_CODE = (".py", ".jar", ".class")
Values = Mapping[str, Any]  # some or all of a config's settings


class Code(NamedTuple):
    """`contents` and `place` are digests."""

    label: str
    contents: str
    place: str = ""

    @property
    def is_trusted(self) -> bool:
        return any((record_folder() / mark).exists() for mark in (self.contents, self.place) if mark)

    def trust(self, *, with_edits: bool = False) -> None:
        record_folder().mkdir(parents=True, exist_ok=True)
        for mark in filter(None, (self.contents, self.place if with_edits else "")):
            (record_folder() / mark).touch()


def record_folder() -> Path:
    return platformdirs.user_data_path("tankq", appauthor=False) / "trusted"


def remember(values: Values) -> None:
    """Note the code in settings that the user has given. Without a record, it has to be named each time."""
    with contextlib.suppress(OSError):
        for code in code_in(values):
            code.trust(with_edits=True)


def require_trust(values: Values, source: str | Path) -> None:
    """Refuse settings that were read from a saved run, if they would execute code that is not trusted."""
    found = list(code_in(values))
    if unknown := dict.fromkeys(code.label for code in found if not code.is_trusted):
        raise TankqError(
            f"{source} would run code that you have not named or trusted on this machine: "
            f"{', '.join(unknown)}. Read it, and if it is safe, run `tankq trust {quoted(source)}`."
        )
    with contextlib.suppress(OSError):
        for code in found:
            code.trust()  # as it is now, in case it is moved next


def located(name: str, origins: Values) -> str:
    """A name with a relative path, as it leads to the trusted file that it stood for when the run began."""
    origin = origins.get(name)
    if not isinstance(origin, str) or not (file := code_file(name)) or Path(origin) == file.absolute():
        return name
    there = with_file(name, origin)
    is_usable = Path(origin).exists() and all(code.is_trusted for code in code_in({"opponent": [there]}))
    return there if is_usable else name


def code_in(values: Values) -> Iterator[Code]:
    """A file that is not there is left out, since it cannot run."""
    for name in values.get("opponent", ()):
        if (file := code_file(name)) and file.exists():
            yield _program(name, file)
    if values.get("robots") and Path(values["robots"]).exists():
        yield _program(values["robots"], Path(values["robots"]))
    module = values.get("env", "").rpartition(":")[0]
    if module not in ("", "tankq.env") and (file := _module_file(module.partition(".")[0])):
        yield _program(values["env"], file)
    arguments = list(values.get("env_kwargs", ()))
    if any(re.search(r'"[^"]*[.:/\\]', argument) for argument in arguments):  # a path or a module, perhaps
        yield Code(f"env_kwargs {' '.join(arguments)}", _digest(arguments))


def _module_file(name: str) -> Path | None:
    """Looking up a top-level module imports nothing."""
    try:
        spec = importlib.util.find_spec(name)
    except ValueError:  # it has no name, or was made in memory
        return None
    places = [*(spec.submodule_search_locations or ()), spec.origin] if spec else []
    return next(map(Path, filter(None, places)), None)


def _program(label: str, path: Path) -> Code:
    entry = with_file(label, "")
    if path.is_dir():
        files = {
            file.relative_to(path).as_posix(): file
            for file in path.rglob("*")
            if file.suffix.lower() in _CODE
        }
    else:
        files = {file.name: file for file in (path.parent.glob("*.py") if path.suffix == ".py" else [path])}
    contents = {name: hashlib.sha256(file.read_bytes()).hexdigest() for name, file in files.items()}
    return Code(label, _digest([entry, contents]), _digest([entry, str(path.resolve())]))


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
