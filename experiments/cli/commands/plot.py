"""tankq plot"""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import tyro

from tankq.experiments.cli.flags import parse


@dataclass(frozen=True)
class Flags:
    """Plot learning curves. Seeds of one config become a mean with a band."""

    runs: tyro.conf.Positional[tuple[Path, ...]]
    """Run folders, sweep folders, or folders of runs."""
    out: Path | None = None
    """A .png, .svg or .pdf file. By default curves.png: in the folder if there is only one, or else here."""
    x: Literal["steps", "rounds", "seconds"] = "steps"
    """What the x axis counts."""
    window: int | None = None
    """Show the training rounds alone, this many to a point: 100 gives the wins per 100 rounds."""
    greedy: bool = False
    """Show greedy play alone."""
    linear: bool = False
    """Make the x axis linear. It is logarithmic unless there is a --window."""
    smooth: int = 0
    """Average each point with this many on either side."""


def main(arguments: list[str]) -> None:
    flags = parse(Flags, "plot", arguments)

    from tankq.core.console import results
    from tankq.experiments.plots import plot
    from tankq.experiments.plots.figures import figure_file, save_figure

    file = figure_file(flags.out, (flags.runs[0] if len(flags.runs) == 1 else Path()) / "curves.png")
    figure = plot(
        *flags.runs,
        x=flags.x,
        window=flags.window,
        greedy=flags.greedy,
        smooth=flags.smooth,
        linear=flags.linear,
    )
    results.print(save_figure(figure, file))
