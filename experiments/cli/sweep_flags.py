"""The command line of `sweep` and `study`: a few flags of their own, and any setting with its values."""

import contextlib
import dataclasses
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from tankq.core.errors import TankqError, unknown_name
from tankq.experiments.cli.flags import flag_name, parse, split_size
from tankq.experiments.cli.worker_flags import WorkerFlags
from tankq.experiments.course.settings import FitSettings, XorSettings
from tankq.experiments.runs.config import Config
from tankq.experiments.runs.names import expand_home, parse_count, split_names
from tankq.experiments.sweeps.plan import Sweep
lazy from tankq.core.console import announce_compiling
lazy from tankq.experiments.sweeps.running import run_sweep

DEFAULTS: dict[str, Any] = {"preset": "", "table": ""} | {
    name: value for kind in (FitSettings, XorSettings, Config) for name, value in vars(kind()).items()
}
TRAIN_ROUNDS = "train_rounds"  # the flag for the setting `rounds`, since --rounds is the evaluation's


@dataclass(frozen=True, kw_only=True)
class SweepFlags(WorkerFlags):
    seeds: int | None = None
    """The runs of each case. By default the file's, or else 3."""
    rounds: int | None = None
    """The rounds of each run's final evaluation. By default the file's, or else 350. For the length of the
    runs in rounds, give --train-rounds."""
    against: tuple[str, ...] = ()
    """The opponents of the final evaluation. By default, those that each run trained against."""
    task: Literal["train", "fit", "xor"] | None = None
    """Sweep the settings of this command. A fit is to the run given as --table, or else to a new table."""
    out: Path | None = None
    """The sweep's folder. By default one under runs/ that is named after the file or the axes."""


def parse_sweep[Flags: SweepFlags](
    kind: type[Flags], command: str, arguments: list[str]
) -> tuple[Flags, dict[str, list[Any]]]:
    """The command's own flags, and the values given for each setting."""
    own_names = [*(flag.name for flag in dataclasses.fields(kind)), "help"]
    known = [*own_names, *DEFAULTS, TRAIN_ROUNDS]
    own: list[str] = []
    texts: dict[str, list[str]] = {}
    words = own  # the list that the next value belongs in
    for word in arguments:
        if not word.startswith("--"):
            (own if word == "-h" else words).append(word)
            continue
        flag, _, value = word[2:].partition("=")
        name = flag_name(word)
        if name not in known:
            raise unknown_name("flag", flag, (each.replace("_", "-") for each in known))
        if name in own_names:
            words = own
            words.append(f"--{name}")
        else:
            words = texts.setdefault("rounds" if name == TRAIN_ROUNDS else name, [])
        if value:
            words.append(value)

    if re.search(r"--rounds \d+ \d+( |$)", " ".join(own)):
        raise TankqError("--rounds is of the final evaluation: for the length of runs, give --train-rounds.")
    flags = parse(kind, command, own)
    for name, values in texts.items():
        if not values:
            raise TankqError(f"--{name.replace('_', '-')} has no value: give one, or several to compare.")
    return flags, {name: [_value(name, text) for text in values] for name, values in texts.items()}


def _value(name: str, text: str) -> Any:
    """In the setting's own type. Text that is not of that type is left for the setting to refuse."""
    match DEFAULTS[name]:
        case bool():
            return {"true": True, "false": False}.get(text.lower(), text)
        case (int(), int()):
            return [int(side) if side.isdecimal() else side for side in split_size(text)]
        case tuple():
            return [text] if name == "env_kwargs" else split_names(text)
        case int() if (count := parse_count(text)) is not None:
            return count
        case int() | float():
            with contextlib.suppress(ValueError):
                return float(text)
    return expand_home(text)


def run_sweep_command(sweep: Sweep, flags: SweepFlags, settings: dict[str, list[Any]], name: str) -> None:
    given = {"seeds": flags.seeds, "rounds": flags.rounds, "against": flags.against or None}
    options = {key: value for key, value in (given | {"task": flags.task}).items() if value is not None}
    sweep = sweep.overridden(options, settings)
    if sweep.options.task == "xor" and (flags.cluster or any(value is not None for value in given.values())):
        raise TankqError(
            "XOR takes --trials, and runs here: leave out --seeds, --rounds, --against and --cluster."
        )

    announce_compiling()
    files = (settings.get(setting, []) for setting in ("design", "table"))
    name = "-".join([name, *(Path(values[0]).stem for values in files if len(values) == 1)])
    run_sweep(sweep, flags.out or Path("runs", name), flags.workers, flags.cluster)
