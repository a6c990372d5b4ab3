"""Dataclasses of settings, whose values are checked against their types and ranges."""

import dataclasses
import typing
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from tankq.core.checks import check_range
from tankq.core.errors import TankqError, unknown_name


def plain_name(name: str) -> str:
    """Names may be in any letter case, and have hyphens for underscores."""
    return name.lower().replace("-", "_")


def within(default: Any, low: float, high: float) -> Any:
    """A field for a number with this range."""
    return field(default=default, metadata={"range": (low, high)})


@dataclass(frozen=True)
class Checked:
    def __post_init__(self) -> None:
        for setting in dataclasses.fields(self):
            object.__setattr__(self, setting.name, _checked(setting, getattr(self, setting.name)))

    def changed(self, changes: dict[str, Any]) -> Self:
        """A copy with these settings."""
        known = [setting.name for setting in dataclasses.fields(self)]
        plain: dict[str, Any] = {}
        for name, value in changes.items():
            key = plain_name(name)
            if key not in known:
                raise unknown_name("setting", name, known)
            if key in plain:
                raise TankqError(f"The setting {key} is given twice: remove one.")
            plain[key] = value
        return dataclasses.replace(self, **plain)


def _checked(setting: dataclasses.Field[Any], value: Any) -> Any:
    """The value in its plain form, if the setting allows it."""
    name, kind = setting.name, setting.type
    if kind == float | None:
        if value is None:
            return None
        kind = float
    if kind in (int, float):
        if kind is int and isinstance(value, float) and value.is_integer():
            value = int(value)
        check_range(name, value, *setting.metadata["range"], whole=kind is int)
        return int(value) if kind is int else float(value)
    if typing.get_origin(kind) is Literal:
        choices = {plain_name(choice): choice for choice in typing.get_args(kind)}
        if (key := plain_name(str(value))) not in choices:
            raise unknown_name(name, value, choices.values())
        return choices[key]
    if kind == tuple[int, int]:
        if not isinstance(value, list | tuple) or [type(part) for part in value] != [int, int]:
            raise TankqError(f"{name} is {value!r}: give two whole numbers, as in [800, 600].")
        return tuple(value)
    if typing.get_origin(kind) is tuple:
        names = [value] if isinstance(value, str) else value
        if not isinstance(names, list | tuple) or not all(isinstance(item, str) for item in names):
            raise TankqError(f"{name} is {value!r}: give a list of names in quotes.")
        return tuple(names)
    if type(value) is not kind:
        raise TankqError(
            f"{name} is {value!r}: give {'true or false' if kind is bool else 'text in quotes'}."
        )
    return value
