"""Java's rules for names, comments and characters."""

import itertools
import re
from collections.abc import Iterable

_KEYWORDS = """abstract assert boolean break byte case catch char class const continue default do double else
enum extends false final finally float for goto if implements import instanceof int interface long native new
null package private protected public return short static strictfp super switch synchronized this throw throws
transient true try void volatile while var yield record sealed permits"""
_OBJECT_METHODS = "clone equals finalize getClass hashCode notify notifyAll toString wait"
KEYWORDS = frozenset(_KEYWORDS.split())


class Names:
    """Hands out Java names, none of them twice."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self.taken = {*KEYWORDS, *_OBJECT_METHODS.split(), *taken}

    def new(self, wanted: str) -> str:
        numbered = (f"{wanted}{count}" for count in itertools.count(2))
        name = next(name for name in itertools.chain([wanted], numbered) if name not in self.taken)
        self.taken.add(name)
        return name


def camel_case(name: str) -> str:
    """A name that starts in lower case, and so cannot hide a class or a constant."""
    first, *rest = re.findall(r"[^\W_]+", name) or ["each"]
    name = first.lower() + "".join(word.capitalize() for word in rest)
    return name if name[0].isalpha() else f"n{name}"


def capitalised(name: str) -> str:
    """A name that starts in upper case, so that no variable can hide it."""
    name = name.strip("_")
    return name if name[:1].isupper() else f"The_{name}"


def ascii_escaped(text: str) -> str:
    """Writes other characters as \\uXXXX, which Java reads in source and in properties files."""

    def escaped(found: re.Match[str]) -> str:
        return "\\u" + found[0].encode("utf-16-be", "surrogatepass").hex(" ", 2).replace(" ", "\\u")

    return re.sub(r"[^\n -~]", escaped, text)


def comment(text: str) -> str:
    """Text that stays inside a /* comment */ of one line. Java reads \\u escapes even there."""
    return " ".join(text.split()).replace("\\", "\\\\").replace("*/", "* /")


def indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" if line else "" for line in lines]
