"""tankq plot"""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import tyro

from tankq.core.errors import TankqError
from tankq.experiments.cli.flags import parse
from tankq.experiments.runs.names import split_step
lazy from tankq.core.console import announce_compiling, results
lazy from tankq.experiments.players import load_agent, player_name
lazy from tankq.experiments.players.envs import open_env
lazy from tankq.experiments.plots import plot
lazy from tankq.experiments.plots.figures import Figure, figure_file, save_figure
lazy from tankq.experiments.plots.maps import plot_map

CURVE_FLAGS = ("x", "window", "greedy", "linear", "smooth")


@dataclass(frozen=True)
class Flags:
    """Plot learning curves. Seeds of one config become a mean with a band."""

    runs: tyro.conf.Positional[tuple[Path, ...]]
    """Run folders, sweep folders, or folders of runs. With --map: a run, RUN@N or champion."""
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
    map: tuple[str, str] | None = None
    """Draw one agent's greedy action and its value over two of its inputs, into map.png by default."""


def main(arguments: list[str]) -> None:
    flags = parse(Flags, "plot", arguments)

    folder = Path(split_step(str(flags.runs[0]))[0]) if len(flags.runs) == 1 else Path()
    name = "map.png" if flags.map else "curves.png"
    file = figure_file(flags.out, (folder if folder.is_dir() else Path()) / name)
    options = {name: getattr(flags, name) for name in CURVE_FLAGS}
    figure = _map(flags, flags.map) if flags.map else plot(*flags.runs, **options)
    results.print(save_figure(figure, file))


def _map(flags: Flags, features: tuple[str, str]) -> Figure:
    if len(flags.runs) != 1:
        raise TankqError("A map is of one agent: give one run.")
    for name in CURVE_FLAGS:
        if getattr(flags, name) != getattr(Flags, name):
            raise TankqError(f"--{name} is for curves, not for a map: leave it out.")

    announce_compiling()
    name = player_name(flags.runs[0]) if flags.runs[0].exists() else str(flags.runs[0])
    return plot_map(load_agent(name), features, lambda: open_env(name))
