"""Where compiled kernels are kept between runs.

numba notices an edit only in a function's own file, and would run stale code after an edit to a callee.
So each version of the sources gets a folder of its own.
"""

import contextlib
import functools
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import FunctionCache

PACKAGE = Path(__file__).absolute().parent.parent
KERNEL_FOLDERS = ("core", "nets", "env", "agent")
VERSIONS_KEPT = 3  # a few, so that two installations do not evict each other


def _source_hash() -> str:
    digest = hashlib.sha256(f"{PACKAGE} {numba.__version__}".encode())
    for folder in KERNEL_FOLDERS:
        for source in sorted((PACKAGE / folder).rglob("*.py")):
            if source.parent.name not in ("view", "robocode"):  # no kernel is in them, or reads from them
                digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


@functools.cache
def cache_folder() -> Path | None:
    """The folder for today's sources, or None where nothing can be written."""
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir()) / "tankq"
    folder = root / f"kernels-{_source_hash()}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        os.utime(folder)
    except OSError:
        return None
    with contextlib.suppress(OSError):  # another process may be tidying too
        for old in sorted(root.glob("kernels-*"), key=os.path.getmtime)[:-VERSIONS_KEPT]:
            shutil.rmtree(old)
    return folder


class SharedCache(FunctionCache):  # type: ignore[misc]
    """numba's cache, put in `folder` and made safe for processes that compile at the same time."""

    def __init__(self, function: Callable[..., Any], folder: Path) -> None:
        users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            super().__init__(function)
        finally:
            numba.config.CACHE_DIR = users_folder
        self._lock_file = folder / "lock"

    def save_overload(self, signature: Any, compiled: Any) -> None:
        from filelock import FileLock

        # Unlocked, two signatures of one function can be given the same file. A full disk only costs time.
        with contextlib.suppress(OSError), FileLock(self._lock_file):
            super().save_overload(signature, compiled)
