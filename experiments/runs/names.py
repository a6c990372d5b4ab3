"""The forms that the name of a player can take. Nothing is loaded here."""

import os
import re
from decimal import Decimal
from pathlib import Path

CHAMPION_FILE = Path(__file__).parent.with_name("players") / "champion.npz"


def expand_home(text: str) -> str:
    """No shell expands the ~ in --out=~/x or in a config file."""
    return str(Path.home()) + text[1:] if re.match(r"~[/\\]", text) else text


def split_names(text: str) -> list[str]:
    """The names in `a,b`. A file or folder that has a comma in its name is one name."""
    path = re.sub(r"(@[\w.,]*|:\w+)$", "", expand_home(text))  # without the end of RUN@N or FILE.py:NAME
    if os.path.exists(path) and "," in path:  # noqa: PTH110  (Path.exists raises for too long a name)
        return [expand_home(text)]
    names = re.split(r",(?!\d{3}\b)", text)  # but not at the comma of RUN@10,000
    return [expand_home(name.strip()) for name in names if name.strip()]


def python_file(name: str) -> Path | None:
    """The FILE of FILE.py:NAME."""
    file = name.rpartition(":")[0]
    return Path(file) if file.lower().endswith(".py") else None


def code_file(name: str) -> Path | None:
    """The file of a player that is a program: FILE.py:NAME, FILE.jar, FILE.jar:CLASS or a folder of jars."""
    if file := python_file(name):
        return file
    if jar := re.fullmatch(r"(.*\.jar)(:[\w$.]+)?", name, re.IGNORECASE | re.DOTALL):
        return Path(jar[1])
    is_folder = Path(name).is_dir() and not Path(name, "config.toml").exists()
    return Path(name) if is_folder and any(Path(name).glob("*.[jJ][aA][rR]")) else None


def with_file(name: str, file: str | Path) -> str:
    """The same program's name, with another path to its file."""
    entry = re.search(r":[\w$.]*$", name)
    return f"{file}{entry[0] if entry else ''}"


def parse_count(text: str) -> float | None:
    """A number written like 50000, 50,000, 5e4 or 50k, or else None."""
    digits = r"\d{1,3}(?:,\d{3}){1,6}|\d[\d_]{0,19}"
    match = re.fullmatch(rf"((?:{digits})(?:\.\d+)?(?:e\d\d?)?)([km]?)", text, re.IGNORECASE)
    if not match:
        return None
    unit = {"": 1, "k": 10**3, "m": 10**6}[match[2].lower()]
    return float(Decimal(re.sub("[_,]", "", match[1])) * unit)


def split_step(name: str) -> tuple[str, int | None]:
    """The RUN and the N of RUN@N."""
    run, _, text = name.rpartition("@")
    step = parse_count(text)
    return (name, None) if not run or step is None or Path(name).exists() else (run, round(step))


def is_champion(name: str) -> bool:
    return name.strip().lower() == "champion"


def is_self(name: str) -> bool:
    return name.strip().lower() == "self"
