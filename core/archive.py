"""Saved files: a JSON header and named arrays in one .npz, written whole or not at all, and never pickled."""

import contextlib
import io
import json
import os
import time
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tankq.core.errors import TankqError

FORMAT = 2
_MAX_ARRAY_HEADER = 100_000  # the battle's record has more fields than numpy expects
_BULKY_SIZE = 250_000
_PAUSES = (0.01, 0.03, 0.1, 0.3, 1.0)  # seconds


def pack(kind: str, header: dict[str, Any], arrays: dict[str, Any]) -> bytes:
    members = {"format_version": FORMAT, "header": json.dumps({"kind": kind, **header}), **arrays}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compresslevel=1) as archive:
        for name, member in members.items():
            array = np.asanyarray(member)
            archive.compression = zipfile.ZIP_STORED if _is_bulky(array) else zipfile.ZIP_DEFLATED
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.lib.format.write_array(file, array)
    return buffer.getvalue()


def _is_bulky(array: NDArray[Any]) -> bool:
    """Zeros and truth values compress quickly. Other numbers take many times longer than writing them."""
    if array.size <= _BULKY_SIZE or array.dtype == bool:
        return False
    return bool(array.dtype.names) or int(np.count_nonzero(array)) > _BULKY_SIZE


def unpack(kind: str, path: Path, prefix: str = "") -> tuple[dict[str, Any], dict[str, Any]]:
    """The header of a file that `pack` made, with its `format`, and the arrays whose names have a prefix."""
    if not path.is_file():
        raise TankqError(f"There is no saved {kind} at {path}: check the path.")
    with path.open("rb") as file:
        try:
            archive = np.lib.npyio.NpzFile(file, allow_pickle=False, max_header_size=_MAX_ARRAY_HEADER)
            version, header = int(archive["format_version"]), dict(json.loads(str(archive["header"])))
            names = [name for name in archive if name not in ("format_version", "header")]
            arrays = {name: archive[name] for name in names if name.startswith(prefix)}
        except Exception as error:  # zipfile, zlib and numpy each fail in several ways of their own
            raise damaged(kind, path) from error
    if version > FORMAT:
        raise TankqError(f"{path} has format {version}, and this tankq reads up to {FORMAT}: upgrade tankq.")
    if header.get("kind") != kind:
        raise damaged(kind, path)
    return header | {"format": version}, arrays


def read_header(kind: str, path: Path) -> dict[str, Any]:
    """Quick however large the arrays are."""
    return unpack(kind, path, prefix="header")[0]


def damaged(kind: str, path: Path) -> TankqError:
    return TankqError(
        f"{path} is damaged, or is not a tankq {kind}: restore it from a copy, or make it again."
    )


def replace_files(contents: dict[Path, bytes], *, patient: bool = True) -> None:
    """Write every file in full under another name first, so that a failure leaves all the old ones intact.

    Windows refuses while a reader, such as a virus scanner, has a file open. If `patient`, wait a moment.
    """
    drafts = {path: path.with_name(f".{path.name}.draft") for path in contents}
    try:
        for path, draft in drafts.items():
            with draft.open("wb") as file:
                file.write(contents[path])
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            _replace(draft, path, _PAUSES if patient else ())
    except OSError as error:
        raise TankqError(
            f"Cannot write {path} ({error.strerror}): free some space, check the folder, "
            "or close the program that has the file open."
        ) from error
    finally:
        for draft in drafts.values():
            with contextlib.suppress(OSError):
                draft.unlink()


def _replace(draft: Path, path: Path, pauses: tuple[float, ...]) -> None:
    for pause in pauses:
        with contextlib.suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause)
    draft.replace(path)
