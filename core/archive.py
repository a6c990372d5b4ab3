"""Saved files: a JSON header and named arrays in one .npz, written whole or not at all, and never pickled."""

import contextlib
import io
import json
import os
import time
from pathlib import Path
from typing import Any

import numpy as np

from tankq.core.errors import TankqError

FORMAT = 1
_MAX_ARRAY_HEADER = 100_000  # the battle's record has more fields than numpy expects
_PAUSES = (0.01, 0.03, 0.1, 0.3, 1.0)  # seconds


def pack(kind: str, header: dict[str, Any], arrays: dict[str, Any]) -> bytes:
    buffer = io.BytesIO()
    np.savez_compressed(buffer, format_version=FORMAT, header=json.dumps({"kind": kind, **header}), **arrays)
    return buffer.getvalue()


def unpack(kind: str, path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """The header and the arrays of a file that `pack` made."""
    if not path.is_file():
        raise TankqError(f"There is no saved {kind} at {path}: check the path.")
    content = io.BytesIO(path.read_bytes())  # at once, since Windows cannot replace a file that is open
    try:
        with np.lib.npyio.NpzFile(content, allow_pickle=False, max_header_size=_MAX_ARRAY_HEADER) as archive:
            arrays = dict(archive)
        version, header = int(arrays.pop("format_version")), dict(json.loads(str(arrays.pop("header"))))
    except Exception as error:  # zipfile, zlib and numpy each fail in several ways of their own
        raise damaged(kind, path) from error
    if version > FORMAT:
        raise TankqError(f"{path} has format {version}, and this tankq reads up to {FORMAT}: upgrade tankq.")
    if header.get("kind") != kind:
        raise damaged(kind, path)
    return header, arrays


def damaged(kind: str, path: Path) -> TankqError:
    return TankqError(
        f"{path} is damaged, or is not a tankq {kind}: restore it from a copy, or make it again."
    )


def replace_files(contents: dict[Path, bytes]) -> None:
    """Write every file in full under another name first, so that a failure leaves all the old ones intact."""
    drafts = {path: path.with_name(f".{path.name}.draft") for path in contents}
    try:
        for path, draft in drafts.items():
            with draft.open("wb") as file:
                file.write(contents[path])
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            _replace(draft, path)
    except OSError as error:
        raise TankqError(
            f"Cannot write {path} ({error.strerror}): free some space, check the folder, "
            "or close the program that has the file open."
        ) from error
    finally:
        for draft in drafts.values():
            with contextlib.suppress(OSError):
                draft.unlink()


def _replace(draft: Path, path: Path) -> None:
    """Windows refuses while a reader, such as `watch --follow` or a virus scanner, has the file open."""
    for pause in _PAUSES:
        with contextlib.suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause)
    draft.replace(path)
