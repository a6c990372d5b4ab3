"""Turning a dataclass into a command's flags."""

import contextlib
import io
import re
from typing import Any, TypeVar

import tyro

from tankq.core.errors import TankqError

Flags = TypeVar("Flags")


def parse(kind: type[Flags], command: str, arguments: list[str], **options: Any) -> Flags:
    """The dataclass as the arguments fill it in. tyro's boxed complaint is cut down to its cause."""
    complaint = io.StringIO()
    try:
        with contextlib.redirect_stderr(complaint):
            flags: Flags = tyro.cli(kind, prog=f"tankq {command}", args=arguments, **options)
            return flags
    except SystemExit as stop:
        if not stop.code:
            raise
    lines = (
        re.sub(r"\x1b\[[\d;]*m|[─-╿]", "", line).strip() for line in complaint.getvalue().splitlines()[1:]
    )
    cause = " ".join(filter(None, lines)).partition("For full helptext")[0].strip().rstrip(".")
    raise TankqError(f"{cause}. See `tankq {command} --help`.")
