"""A user's Python file with the helpers beside it, as text that can be stored and run again."""

import ast
import contextlib
import importlib.abc
import importlib.util
import itertools
import linecache
import posixpath
import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import Any

from tankq.core.errors import TankqError

MAIN_MODULE = "tankq_design"


def read_sources(file: Path) -> dict[str, str]:
    """By relative path, the text of a file and of all that it imports from its folder. Runs nothing."""
    sources: dict[str, str] = {}
    waiting = [file.name]
    while waiting:
        if (name := waiting.pop(0)) not in sources:
            sources[name] = _read(file.parent / name)
            waiting += (found for found in _imports(sources[name], name) if (file.parent / found).is_file())
    return sources


def _read(file: Path) -> str:
    try:
        return importlib.util.decode_source(file.read_bytes())
    except OSError as error:
        raise TankqError(f"Cannot read {file}: {error.strerror}. Check the path.") from error
    except (SyntaxError, UnicodeError) as error:
        raise TankqError(f"{file} is not UTF-8 text: save it as that.") from error


def _imports(text: str, name: str) -> Iterator[str]:
    """The files that a module's imports could mean. `import a.b` could mean a.py, a/b.py or packages."""
    with contextlib.suppress(SyntaxError, ValueError):  # running it will report that
        for node in ast.walk(ast.parse(text)):
            for parts in _imported_modules(node, name):
                if parts[:1] != ["tankq"]:
                    for path in itertools.accumulate(parts, posixpath.join):
                        yield from (f"{path}.py", f"{path}/__init__.py")


def _imported_modules(node: ast.AST, file: str) -> list[list[str]]:
    """The dotted names in an import statement of this file, each as a list of its parts."""
    if isinstance(node, ast.Import):
        return [alias.name.split(".") for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        parent = file.split("/")[: -node.level] if node.level else []
        package = parent + (node.module.split(".") if node.module else [])
        return [[*package, alias.name] for alias in node.names if alias.name != "*"] or [package]
    return []


def write_sources(sources: dict[str, str], folder: Path) -> Path:
    """Write the files into a folder, and return the first."""
    for name, text in sources.items():
        file = folder / name
        if not file.resolve().is_relative_to(folder.resolve()):
            raise TankqError(f"A saved design names the file {name}, outside its folder: it is damaged.")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, "utf-8")
    return folder / next(iter(sources))


def run_sources(sources: dict[str, str], folder: Path) -> ModuleType:
    """Run the first as a module. Its helpers come from these texts, never from an earlier import."""
    importer = _Importer(sources, folder)
    others = {name: sys.modules.pop(name) for name in importer.files if name in sys.modules}
    lazy_filter = sys.get_lazy_imports_filter()
    sys.meta_path.insert(0, importer)
    # A lazy import would look for its helper after the importer has gone.
    sys.set_lazy_imports_filter(lambda importing, *_: importing not in importer.files)
    try:
        return importlib.import_module(MAIN_MODULE)
    finally:
        sys.set_lazy_imports_filter(lazy_filter)
        sys.meta_path.remove(importer)
        for name in importer.files:
            sys.modules.pop(name, None)
        sys.modules.update(others)


class _Importer(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Imports modules from their texts. Tracebacks name their files as if they were in `folder`."""

    def __init__(self, sources: dict[str, str], folder: Path) -> None:
        self.sources, self.folder = sources, folder
        main, *helpers = sources
        paths = {name: PurePosixPath(name.removesuffix(".py").removesuffix("/__init__")) for name in helpers}
        # The file of each module. It is empty for a package with no __init__.py.
        self.files = {".".join(package.parts): "" for path in paths.values() for package in path.parents[:-1]}
        self.files |= {".".join(path.parts): name for name, path in paths.items()} | {MAIN_MODULE: main}

    def find_spec(self, name: str, *_: Any, **__: Any) -> ModuleSpec | None:
        if name not in self.files:
            return None
        file = self.files[name]
        return ModuleSpec(name, self, is_package=not file or file.endswith("__init__.py"))

    def exec_module(self, module: ModuleType) -> None:
        if name := self.files[module.__name__]:
            text, file = self.sources[name], str(self.folder / name)
            module.__file__ = file
            linecache.cache[file] = len(text), None, [f"{line}\n" for line in text.split("\n")], file
            exec(compile(text, file, "exec"), vars(module))
