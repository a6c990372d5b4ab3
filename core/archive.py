"""Saved files: a JSON header and named arrays in one .npz, written whole or not at all, and never pickled."""

import io
import json
import os
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from tankq.core.errors import TankqError

FORMAT = 1
_MAX_ARRAY_HEADER = 100_000  # the battle's record has more fields than numpy expects


def pack(kind: str, header: dict[str, Any], arrays: dict[str, Any]) -> bytes:
    buffer = io.BytesIO()
    np.savez_compressed(buffer, format_version=FORMAT, header=json.dumps({"kind": kind, **header}), **arrays)
    return buffer.getvalue()


def unpack(kind: str, path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """The header and the arrays of a file that `pack` made."""
    if not path.is_file():
        raise TankqError(f"There is no saved {kind} at {path}: check the path.")
    try:  # read at once, because a training run may replace the file, which Windows forbids while it is open
        with np.lib.npyio.NpzFile(
            io.BytesIO(path.read_bytes()), max_header_size=_MAX_ARRAY_HEADER
        ) as archive:
            arrays = dict(archive)
        version, header = int(arrays.pop("format_version")), dict(json.loads(str(arrays.pop("header"))))
    except (
        ValueError,
        KeyError,
        TypeError,
        EOFError,
        NotImplementedError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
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
            draft.replace(path)
    except OSError as error:
        raise TankqError(
            f"Cannot write {path} ({error.strerror}): free some space, or check the folder."
        ) from error
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
