"""tankq fit"""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import tyro
lazy from rich.progress import Progress

from tankq.experiments.cli.flags import parse
from tankq.experiments.course.settings import FitSettings
from tankq.experiments.runs.config import Config
from tankq.experiments.runs.folder import Run
lazy from tankq.core.console import announce_compiling, messages, quoted, results
lazy from tankq.experiments.course.fitting import drafted, fit_network, network_config, save_fit
lazy from tankq.experiments.course.tables import load_table
lazy from tankq.experiments.players import player_name
lazy from tankq.experiments.plots.figures import save_figure
lazy from tankq.experiments.plots.fits import plot_fits
lazy from tankq.experiments.runs.saved import trusted_settings
lazy from tankq.experiments.training.loop import Training

NETWORK_FLAGS = ("preset", "q_function", "hidden", "activation", "rule", "momentum", "seed")


@dataclass(frozen=True)
class Flags:
    """Fit a network offline to a lookup table's visited entries, into a run folder."""

    table: tyro.conf.Positional[Path]
    """A run made by `tankq train --preset table`."""
    fit: tyro.conf.OmitArgPrefixes[FitSettings]
    out: Path | None = None
    """The run folder to make. By default, a new one under runs/."""
    preset: str = "default"
    """The kind of network, such as `default` or `classic`. The flags below change it."""
    q_function: Literal["flat", "branches", "state-action"] | None = None
    """An output per action, which is the default; one per part of an action; or the action as an input."""
    hidden: int | None = None
    """The number of hidden units."""
    activation: Literal["leaky_relu", "relu", "sigmoid", "tanh"] | None = None
    """Of the hidden units."""
    rule: Literal["intentional", "momentum"] | None = None
    """A self-scaling step, or plain backpropagation with momentum, which needs a far lower --learning-rate
    unless the outputs are bounded."""
    momentum: float | None = None
    """ρ, for the momentum rule."""
    seed: int | None = None
    """Fixes the starting weights and the order of the entries. By default, the table's."""


def main(arguments: list[str]) -> None:
    flags = parse(Flags, "fit", arguments)
    if flags.out:
        Run(flags.out).require_unused()

    announce_compiling()
    table = load_table(str(flags.table))
    chosen = {name: value for name in NETWORK_FLAGS if (value := getattr(flags, name)) is not None}
    config = network_config(Config().changed(trusted_settings(table.name, {"init"})), chosen)
    with Training(config) as training:
        with Progress(console=messages, transient=True, disable=not messages.is_terminal) as bar:
            task = bar.add_task("Fitting", total=flags.fit.epochs)
            errors = fit_network(
                training.agent,
                table,
                flags.fit,
                lambda rms: bar.update(task, advance=1, description=f"RMS {rms:.4f}"),
            )
        run = Run(flags.out) if flags.out else Run.numbered("fit")
        with run.locked(), drafted(run) as draft:
            run.require_unused()
            save_fit(draft, training, table, flags.fit, errors)
            save_figure(plot_fits({"": [draft]}, str(run.folder)), draft.folder / "fit.png")
    folder = quoted(player_name(run.folder))
    results.print(
        f"Fitted {run.folder}: RMS error {errors[0]:.4f} in the first epoch, {errors[-1]:.4f} in the last"
    )
    results.print(f"Drew {run.folder / 'fit.png'}")
    results.print("Next:", f"  tankq eval {folder}", f"  tankq train --init {folder}", sep="\n")
