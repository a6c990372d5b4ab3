"""tankq plot"""

from dataclasses import dataclass
from pathlib import Path

import tyro

from tankq.experiments.cli.flags import parse


@dataclass(frozen=True)
class Flags:
    """Plot win rate, return, TD error and ε. Seeds of one config become a mean with a band."""

    runs: tyro.conf.Positional[tuple[Path, ...]]
    """Run folders, sweep folders, or folders of runs."""
    out: Path | None = None
    """A .png, .svg or .pdf file. By default curves.png: in the folder if there is only one, or else here."""
    greedy: bool = False
    """Show the greedy evaluations instead of the training rounds, in which the agent explores."""
    smooth: int = 0
    """Average each point with this many on either side."""


def main(arguments: list[str]) -> None:
    flags = parse(Flags, "plot", arguments)

    from tankq.core.console import results
    from tankq.experiments.plots import plot
    from tankq.experiments.plots.figures import figure_file, save_figure

    file = figure_file(flags.out, (flags.runs[0] if len(flags.runs) == 1 else Path()) / "curves.png")
    results.print(save_figure(plot(*flags.runs, greedy=flags.greedy, smooth=flags.smooth), file))
