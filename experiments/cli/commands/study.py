"""tankq study"""

from dataclasses import dataclass
from pathlib import Path

import tyro

from tankq.core.errors import unknown_name
from tankq.experiments.cli.sweep_flags import SweepFlags, parse_sweep, run_sweep_command
from tankq.experiments.sweeps.plan import Sweep

STUDIES = {file.stem: file for file in sorted((Path(__file__).parents[2] / "course/studies").glob("*.toml"))}


@dataclass(frozen=True)
class Flags(SweepFlags):
    """Run a ready-made sweep, and write its figure and table. It takes the flags of `tankq sweep`."""

    name: tyro.conf.Positional[str] = ""
    """A study's name, or the file of your own copy. Leave it out for a list of the studies."""
    show: bool = False
    """Print the study's file instead, to save as a copy and edit."""


def main(arguments: list[str]) -> None:
    flags, settings = parse_sweep(Flags, "study", arguments)
    if not flags.name:
        lines = (f"  {name:13}{Sweep.read(file).options.title}" for name, file in STUDIES.items())
        print("usage: tankq study NAME\n", *lines, sep="\n")
        return
    file = STUDIES.get(flags.name.lower(), Path(flags.name))
    if not (file.suffix or file.is_file()):
        raise unknown_name("study", flags.name, STUDIES)
    sweep = Sweep.read(file)
    if flags.show:
        print(file.read_text(encoding="utf-8-sig"), end="")
    else:
        run_sweep_command(sweep, flags, settings, f"study-{file.stem}")
