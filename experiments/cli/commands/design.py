"""tankq design"""

from dataclasses import dataclass
from importlib.resources import files

import tyro

from tankq.core.errors import unknown_name
from tankq.experiments.cli.flags import parse

EXAMPLES = ("simple",)


@dataclass(frozen=True)
class Flags:
    """Print a design, to save as a file and make your own: tankq design simple > my_tank.py"""

    name: tyro.conf.Positional[str] = "simple"
    """The design to print."""


def main(arguments: list[str]) -> None:
    name = parse(Flags, "design", arguments).name.strip().lower()
    if name not in EXAMPLES:
        raise unknown_name("example design", name, EXAMPLES)
    print(files("tankq.env").joinpath(f"robot/designs/{name}.py").read_text("utf-8"), end="")
