"""Where compiled kernels are kept between runs.

Each is one file, named after all that it was compiled from and written whole or not at all. So there is no
index to go wrong and nothing to lock, and a file that is missing or damaged only costs a compilation.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import re
import sys
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
import platformdirs
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from tankq.core.fingerprint import fingerprint

PACKAGE = Path(__file__).absolute().parent.parent
KERNEL_FOLDERS = ("core", "nets", "env", "agent")
MAX_FILES = 500  # a full set is a few dozen
CHECKSUM_BYTES = 32


def cache_folder() -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir()) / "tankq" / "compiled"


def numba_extensions() -> list[Path]:
    """The files that may teach numba something, which can change any kernel without being named in it."""
    sources = (file for folder in KERNEL_FOLDERS for file in sorted((PACKAGE / folder).rglob("*.py")))
    return [file for file in sources if re.search(rb"(from|import) numba", file.read_bytes())]


@functools.cache
def _compiler() -> str:
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    settings = {name: text for name, text in sorted(os.environ.items()) if name.startswith("NUMBA_")}
    settings.pop("NUMBA_CACHE_DIR", None)
    return fingerprint(versions, settings, [file.read_bytes() for file in numba_extensions()])


class KernelCache(NullCache):  # type: ignore[misc]
    """Takes the place of numba's cache for one function. Whatever fails here, the function is compiled."""

    def __init__(self, function: Callable[..., Any], digest: str = "") -> None:
        self.function, self.digest = function, digest

    def file(self, signature: Any, codegen: Any) -> Path:
        key = fingerprint(self.digest or self.function, signature, codegen.magic_tuple(), _compiler())
        return cache_folder() / f"{self.function.__name__.strip('<>')}-{key[:32]}.kernel"

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        with contextlib.suppress(Exception):
            file = self.file(signature, context.codegen())
            stored = file.read_bytes()
            contents = stored[CHECKSUM_BYTES:]
            if stored[:CHECKSUM_BYTES] == _checksum(file, contents):
                with contextlib.suppress(OSError):  # a cache may be read-only
                    file.touch()
                return CompileResult._rebuild(context, *pickle.loads(contents))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(Exception):
            if not compiled.library.has_dynamic_globals:  # addresses, which hold in this process alone
                _store(self.file(signature, compiled.codegen), dumps(compiled._reduce()))
                prune()


def _checksum(file: Path, contents: bytes) -> bytes:
    return hashlib.sha256(file.name.encode() + contents).digest()


def _store(file: Path, contents: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(f"{uuid.uuid4().hex}.kernel")
    try:
        partial.write_bytes(_checksum(file, contents) + contents)
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)


def prune() -> None:
    for file in sorted(cache_folder().glob("*.kernel"), key=os.path.getmtime)[:-MAX_FILES]:
        file.unlink()
