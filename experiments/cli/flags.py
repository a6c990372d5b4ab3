"""Turning a dataclass into a command's flags."""

import contextlib
import io
import re
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

import tyro

from tankq.core.errors import TankqError
from tankq.experiments.runs.names import expand_home, split_names

Flags = TypeVar("Flags")
LISTS_OF_NAMES = ("opponent", "against", "features")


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


def parse_given(kind: type[Any], command: str, arguments: list[str], **options: Any) -> dict[str, Any]:
    """The values of only those flags that were typed, for a command whose defaults depend on them."""
    flags = vars(parse(kind, command, arguments, **options))
    typed = {_name(argument).removeprefix("no_") for argument in arguments if argument.startswith("--")}
    return {name: value for name, value in flags.items() if name in typed}


def plain_arguments(flags: type, arguments: list[str]) -> list[str]:
    """The arguments as tyro wants them, from the other ways in which people type them."""
    plain: list[str] = []
    kinds, name, lists = get_type_hints(flags), "", set()
    for argument in arguments:
        if not argument.startswith("--"):
            plain += _plain_values(name, kinds.get(name), argument)
            name = name if name in lists else ""
            continue
        flag, equals, value = argument.partition("=")
        name = _name(flag)
        if name in lists:  # tyro would keep only the last
            raise TankqError(f"{flag} is given twice: list all its values after one {flag}.")
        if get_origin(kinds.get(name)) is tuple or name == "field":
            lists.add(name)
        plain.append(flag.lower())
        if equals:
            first, *others = _plain_values(name, kinds.get(name), value) or [""]
            plain[-1:] = [flag.lower(), first, *others] if name in lists else [f"{flag.lower()}={first}"]
            name = name if name in lists else ""
    return plain


def _name(flag: str) -> str:
    return flag[2:].partition("=")[0].lower().replace("-", "_")


def _plain_values(name: str, kind: Any, value: str) -> list[str]:
    if get_origin(kind) is Literal:
        choices = {choice.replace("_", "-"): choice for choice in map(str, get_args(kind))}
        return [choices.get(value.lower().replace("_", "-"), value)]
    if kind in (int, int | None) and re.fullmatch(r"\d{1,9}(\.\d+)?[eE]\d\d?", value):
        return [str(int(float(value))) if float(value).is_integer() else value]
    if name == "field":
        return re.split("[xX×,]", value)
    return split_names(value) if name in LISTS_OF_NAMES else [expand_home(value)]
