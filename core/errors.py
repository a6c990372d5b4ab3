"""The error that stands for bad input."""

import difflib
from collections.abc import Iterable


class TankqError(ValueError):
    """A problem the user can mend. The message is one line with the cause and the remedy."""


def unknown_name(what: str, name: object, known: Iterable[str]) -> TankqError:
    """The error for a misspelt name: it offers the nearest right one, or else lists them all."""
    names = list(known)
    nearest = difflib.get_close_matches(str(name).lower(), names, n=1)
    remedy = f"did you mean '{nearest[0]}'?" if nearest else f"choose from {', '.join(names)}."
    return TankqError(f"Unknown {what} {name!r}: {remedy}")
