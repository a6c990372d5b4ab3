"""Checking the numbers that users give."""

from numbers import Integral, Real
from typing import Any

from tankq.core.errors import TankqError


def check_range(name: str, value: Any, low: float, high: float, *, whole: bool = False) -> None:
    is_number: bool = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not (is_number and low <= value <= high):
        kind, style = ("a whole number", ",") if whole else ("a number", "g")
        raise TankqError(f"{name} is {value!r}: give {kind} from {low:{style}} to {high:{style}}.")
