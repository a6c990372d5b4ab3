"""Which code a saved run may make tankq execute: only what this user has named before, or has trusted.

The record is in the user's own data folder, so that no run folder can vouch for itself. Code is known by its
contents, which go with it when it is moved. Code that the user named is also known by its place, so that they
can go on editing it.
"""

import contextlib
import hashlib
import importlib.util
import json
import os
import pkgutil
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from tankq.core.console import quoted
from tankq.core.errors import TankqError
from tankq.experiments.runs.names import code_file, split_names, with_file
lazy from tankq.env.robot.designs.sources import read_sources

Values = Mapping[str, Any]  # some or all of a config's settings


class Code(NamedTuple):
    label: str
    files: Mapping[str, str]  # the text or the digest of each, by its name
    context: object = None  # whatever else decides what runs, such as the name of the class
    place: str = ""  # its full path

    @property
    def is_trusted(self) -> bool:
        return _mark([self.files, self.context]).exists() or (bool(self.place) and _mark(self.place).exists())

    def trust(self, *, with_edits: bool = False) -> None:
        record_folder().mkdir(parents=True, exist_ok=True)
        _mark([self.files, self.context]).touch()
        if with_edits and self.place:
            _mark(self.place).touch()


def _mark(key: object) -> Path:
    """The empty file whose presence records trust in these contents, or in this place."""
    return record_folder() / hashlib.sha256(json.dumps(key).encode()).hexdigest()


def record_folder() -> Path:
    return platformdirs.user_data_path("tankq", appauthor=False) / "trusted"


def remember(named: Iterable[Code]) -> None:
    """Note code that the user has named. Where no record can be kept, it has to be named each time."""
    with contextlib.suppress(OSError, TankqError):
        for code in named:
            code.trust(with_edits=True)


def require_trust(needed: Iterable[Code], source: str | Path) -> None:
    found = list(needed)
    if unknown := dict.fromkeys(code.label for code in found if not code.is_trusted):
        raise TankqError(
            f"{source} would run code that you have not named or trusted: {', '.join(unknown)}. "
            f"Read it with `tankq trust {quoted(source)} --show`, and allow it by leaving out --show."
        )
    with contextlib.suppress(OSError):
        for code in found:
            code.trust()  # as it is now, in case it is moved next


def located(name: str, origins: Values) -> str:
    """An opponent's name with the full path that its file had when the run began, if that file is trusted."""
    origin, file = origins.get(name), code_file(name)
    if not (isinstance(origin, str) and file and Path(origin) != file.absolute() and Path(origin).exists()):
        return name
    there = with_file(name, origin)
    return there if all(code.is_trusted for code in code_in({"opponent": [there]})) else name


def design_code(problem: Values) -> list[Code]:
    """The user's design in a saved agent's problem, if it has one."""
    sources = (problem.get("design") or {}).get("sources")
    return [_design(sources)] if sources else []


def code_in(values: Values) -> Iterator[Code]:
    """All the code that these settings could be taken to name. A missing file is an error."""
    for text in values.get("opponent", ()):
        parts = split_names(text)
        for name in dict.fromkeys([text, *parts]):
            if (file := code_file(name)) and (name in parts or file.exists()):
                yield _program(name, file)
    if robots := values.get("robots"):
        yield _program(robots, Path(robots))
    design = values.get("design", "")
    for file in {Path(design), Path(os.path.expanduser(design))}:  # noqa: PTH111  (which never raises)
        if file.is_file() and file.suffix != ".npz":
            yield _design(read_sources(file))
    module = values.get("env", "").rpartition(":")[0]
    if module not in ("", "tankq.env"):
        yield _program(values["env"], _module_file(module.partition(".")[0]))
    arguments = " ".join(values.get("env_kwargs", ()))
    texts = re.findall(r'"((?:\\.|[^"])*)"', arguments)
    if any(re.search(r"[.:/\\]", text) or os.path.exists(text) for text in texts):  # noqa: PTH110
        yield Code(f"env_kwargs {arguments}", {}, arguments)  # they may name a file or a module


def _design(sources: Mapping[str, str]) -> Code:
    return Code(f"the design {next(iter(sources))}", sources)


def _module_file(name: str) -> Path:
    """Looking up a top-level module imports nothing."""
    with contextlib.suppress(ValueError):
        if spec := importlib.util.find_spec(name):
            return Path(next(iter(spec.submodule_search_locations or ()), str(spec.origin)))
    raise TankqError(f"Cannot find the env's module {name}: install it, or put its folder on PYTHONPATH.")


def _program(label: str, path: Path) -> Code:
    """The code in a Python file with its helpers, in a jar, or in a folder."""
    if not path.exists():
        raise TankqError(f"There is no file {path}: check the path.")
    entry = with_file(label, "")
    place = f"{path.resolve()}{entry}"
    if path.suffix.lower() == ".py" and path.is_file():
        # Its folder is searched for imports, so a new module there could stand in for a missing library.
        neighbours = sorted(module.name for module in pkgutil.iter_modules([str(path.parent.absolute())]))
        return Code(label, read_sources(path), [entry, neighbours], place)
    inside = (file for file in sorted(path.rglob("*")) if file.suffix.lower() in (".py", ".jar", ".class"))
    files = {
        file.relative_to(path.parent).as_posix(): file for file in ([path] if path.is_file() else inside)
    }
    digests = {name: hashlib.sha256(file.read_bytes()).hexdigest() for name, file in files.items()}
    return Code(label, {name: f"SHA-256 {digest}" for name, digest in digests.items()}, entry, place)
