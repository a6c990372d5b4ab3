"""Turning a dataclass into a command's flags."""

import contextlib
import io
import re
from typing import Any, Literal, get_args, get_origin, get_type_hints

import tyro

from tankq.core.errors import TankqError
from tankq.experiments.runs.names import expand_home, parse_count, split_names

LISTS_OF_NAMES = ("opponent", "against", "features")
VALUES_IN_WORDS: dict[Any, str] = {
    int: "a whole number",
    float: "a number",
    tuple[int, int]: "two whole numbers",
    tuple[str, str]: "two names",
}


def parse[Flags](kind: type[Flags], command: str, arguments: list[str], **options: Any) -> Flags:
    """The dataclass as the arguments fill it in. A mistake becomes a one-line error."""
    complaint, arguments = io.StringIO(), _plain_arguments(kind, arguments)
    try:
        with contextlib.redirect_stderr(complaint):
            flags: Flags = tyro.cli(kind, prog=f"tankq {command}", args=arguments, **options)
            return flags
    except SystemExit as stop:
        if not stop.code:  # after --help
            raise
        reason = stop.__context__
        while reason and not isinstance(reason, TankqError):
            reason = reason.__context__
        if reason:  # the dataclass refused a value itself
            raise reason from None
    cause = _in_plain_words(kind, _unboxed(complaint.getvalue()))
    raise TankqError(f"{cause}. See `tankq {command} --help`.")


def typed_flags(arguments: list[str]) -> set[str]:
    """The names of the fields that the user has given, for a command whose defaults depend on them."""
    return {flag_name(argument).removeprefix("no_") for argument in arguments if argument.startswith("--")}


def flag_name(argument: str) -> str:
    """The field's name: learning_rate for --Learning-Rate=0.1."""
    return argument[2:].partition("=")[0].lower().replace("-", "_")


def split_size(text: str) -> list[str]:
    """The width and height in 800x600."""
    return re.split("[xX×,]", text)


def _unboxed(complaint: str) -> str:
    """The cause in tyro's error message, without its title, frame, colours and help."""
    lines = (re.sub(r"\x1b\[[\d;]*m|[─-╿]|-{3,}", "", line).strip() for line in complaint.splitlines()[1:])
    cause = re.split("For full helptext|Argument helptext|Got errors", " ".join(filter(None, lines)))[0]
    return cause.strip().rstrip(".")


def _in_plain_words(flags: type, cause: str) -> str:
    """tyro would say "no type matching {None}|INT could be instantiated from ['x']"."""
    if found := re.match(r"Error parsing (--\S+): .*?('.*'|\[\])", cause):
        flag, given = found[1], found[2].replace("[]", "nothing")
        for kind, words in VALUES_IN_WORDS.items():
            if get_type_hints(flags).get(flag_name(flag)) in (kind, kind | None):
                return f"{flag} takes {words}, but was given {given}"
    return cause


def _plain_arguments(flags: type, arguments: list[str]) -> list[str]:
    """The arguments as tyro wants them, from the other ways in which people type them."""
    plain: list[str] = []
    kinds, lists_seen = get_type_hints(flags), set()
    name = ""  # of the flag that the next value belongs to
    for argument in arguments:
        if not argument.startswith("--"):
            plain += _plain_values(name, kinds.get(name), argument)
            name = name if name in lists_seen else ""
            continue
        flag, equals, value = argument.partition("=")
        name = flag_name(flag)
        if name in lists_seen:  # tyro would keep only the last
            raise TankqError(f"{flag} is given twice: list all its values after one {flag}.")
        values = (_plain_values(name, kinds.get(name), value) or [""]) if equals else []
        if get_origin(kinds.get(name)) is tuple or name == "field":
            lists_seen.add(name)
            plain += [flag.lower(), *values]
        elif equals:
            plain.append(f"{flag.lower()}={values[0]}")
            name = ""
        else:
            plain.append(flag.lower())
    return plain


def _plain_values(name: str, kind: object, value: str) -> list[str]:
    if get_origin(kind) is Literal:
        choices = {choice.replace("_", "-"): choice for choice in map(str, get_args(kind))}
        return [choices.get(value.lower().replace("_", "-"), value)]
    if kind in (int, int | None) and (count := parse_count(value)) is not None and count.is_integer():
        return [str(int(count))]
    if name == "field":
        return split_size(value)
    return split_names(value) if name in LISTS_OF_NAMES else [expand_home(value)]
