"""tankq xor"""

import itertools
import json
from dataclasses import dataclass
from pathlib import Path

import tyro

from tankq.experiments.cli.flags import parse, typed_flags
from tankq.experiments.course.settings import XorSettings
lazy from tankq.core.console import announce_compiling, messages
lazy from tankq.experiments.course.xor import Trials, plot_trials, show_trials
lazy from tankq.experiments.plots.figures import figure_file, save_figure

FOUR_CASES = tuple(itertools.product(("binary", "bipolar"), (0.0, 0.9)))


@dataclass(frozen=True)
class Flags:
    """Train the network on XOR, count the epochs, and plot error against epoch.

    Without --encoding, --momentum or --json, it compares both encodings at momentum 0 and 0.9.
    """

    xor: tyro.conf.OmitArgPrefixes[XorSettings]
    out: Path | None = None
    """The figure: a .png, .svg or .pdf file. By default xor.png, or with --json none."""
    json: bool = False
    """Print one JSON object."""


def main(arguments: list[str]) -> None:
    flags = parse(Flags, "xor", arguments)
    one_case = flags.json or {"encoding", "momentum"} & typed_flags(arguments)

    file = None if flags.json and not flags.out else figure_file(flags.out, Path("xor.png"))
    announce_compiling()
    with messages.status("Training"):
        cases = {
            f"{encoding}, momentum {momentum:g}": Trials.run(
                flags.xor.changed({"encoding": encoding, "momentum": momentum})
            )
            for encoding, momentum in ([(flags.xor.encoding, flags.xor.momentum)] if one_case else FOUR_CASES)
        }
    if flags.json:
        print(json.dumps(next(iter(cases.values())).summary(), indent=1))
    else:
        show_trials(cases)
    if file:
        messages.print(save_figure(plot_trials(cases), file))
