"""tankq sweep"""

from dataclasses import dataclass
from pathlib import Path

import tyro

from tankq.core.errors import TankqError
from tankq.experiments.cli.sweep_flags import SweepFlags, parse_sweep, run_sweep_command
from tankq.experiments.sweeps.plan import Sweep


@dataclass(frozen=True)
class Flags(SweepFlags):
    """Train a grid of settings with several seeds each, and rank them. Run it again to carry on.

    Every setting of `tankq train` is a flag here too, and one with several values is an axis of the grid:

        tankq sweep --gamma 0.5 0.9 0.99 --hidden 16 64 --opponent guesser --steps 100000

    Commas join names into one value: `--opponent circler,guesser surfer` compares a mix with the surfer.
    """

    file: tyro.conf.Positional[Path | None] = None
    """A sweep's TOML file, given before the flags, which override it."""


def main(arguments: list[str]) -> None:
    flags, settings = parse_sweep(Flags, "sweep", arguments)
    if not (flags.file or settings):
        raise TankqError("There is nothing to sweep: give a TOML file, or values as in --gamma 0.5 0.9.")
    axes = [name for name, values in settings.items() if len(values) > 1]
    name = "-".join(["sweep", *([flags.file.stem] if flags.file else axes)])
    run_sweep_command(Sweep.read(flags.file) if flags.file else Sweep(), flags, settings, name)
