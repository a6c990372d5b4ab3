"""Turning a dataclass into a command's flags."""

import contextlib
import io
import re
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

import tyro

from tankq.core.errors import TankqError

Flags = TypeVar("Flags")


def parse(kind: type[Flags], command: str, arguments: list[str], **options: Any) -> Flags:
    """The dataclass as the arguments fill it in. tyro's boxed complaint is cut down to its cause."""
    complaint, arguments = io.StringIO(), plain_arguments(kind, arguments)
    try:
        with contextlib.redirect_stderr(complaint):
            flags: Flags = tyro.cli(kind, prog=f"tankq {command}", args=arguments, **options)
            return flags
    except SystemExit as stop:
        if not stop.code:
            raise
        reason = stop.__context__
        while reason and not isinstance(reason, TankqError):
            reason = reason.__context__
        if reason:  # the dataclass refused a value itself
            raise reason from None
    lines = (
        re.sub(r"\x1b\[[\d;]*m|[─-╿]|-{3,}", "", line).strip()
        for line in complaint.getvalue().splitlines()[1:]
    )
    cause = " ".join(filter(None, lines)).partition("For full helptext")[0].strip().rstrip(".")
    raise TankqError(f"{cause}. See `tankq {command} --help`.")


def plain_arguments(flags: type, arguments: list[str]) -> list[str]:
    """The arguments as tyro wants them, whatever the letter case of the flags and of their choices."""
    plain: list[str] = []
    kinds, kind, lists = get_type_hints(flags), None, set()
    for argument in arguments:
        if not argument.startswith("--"):
            plain.append(_plain_value(kind, argument))
            kind = None
            continue
        flag, equals, value = argument.partition("=")
        name = flag[2:].lower().replace("-", "_")
        kind = kinds.get(name)
        if name in lists:  # tyro would keep only the last
            raise TankqError(f"{flag} is given twice: list all its values after one {flag}.")
        if get_origin(kind) is tuple:
            lists.add(name)
        plain.append(flag.lower() + equals + _plain_value(kind, value))
        kind = None if equals else kind
    return plain


def _plain_value(kind: Any, value: str) -> str:
    if get_origin(kind) is Literal:
        choices = {choice.replace("_", "-"): choice for choice in map(str, get_args(kind))}
        return choices.get(value.lower().replace("_", "-"), value)
    if kind in (int, int | None) and re.fullmatch(r"\d{1,9}(\.\d+)?[eE]\d\d?", value):
        return str(int(float(value))) if float(value).is_integer() else value
    return value
