"""Telling the pictures that tankq drew, which it may draw again, from a user's own."""

from pathlib import Path

SIGNATURE = "Drawn by tankq"  # in a picture's metadata


def may_replace(path: Path) -> bool:
    return not path.exists() or (path.is_file() and SIGNATURE.encode() in path.read_bytes())
