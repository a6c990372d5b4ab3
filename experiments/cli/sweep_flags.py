"""The command line of `sweep` and `study`: a few flags of their own, and any setting with its values."""

import contextlib
import dataclasses
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from tankq.core.checks import check_range
from tankq.core.errors import TankqError, unknown_name
from tankq.experiments.cli.flags import parse
from tankq.experiments.course.settings import XorSettings
from tankq.experiments.runs.config import Config
from tankq.experiments.sweeps.plan import Sweep

MAX_WORKERS = 61 if os.name == "nt" else 1024  # Windows can wait for no more processes
DEFAULTS: dict[str, Any] = {"preset": ""} | Config().as_dict() | dataclasses.asdict(XorSettings())


@dataclass(frozen=True, kw_only=True)
class SweepFlags:
    seeds: int | None = None
    """The runs of each case. By default the file's, or else 3."""
    rounds: int | None = None
    """The rounds of each run's final evaluation. By default the file's, or else 350."""
    against: tuple[str, ...] = ()
    """The opponents of the final evaluation. By default, those that each run trained against."""
    out: Path | None = None
    """The sweep's folder. By default one under runs/ that is named after the file or the axes."""
    workers: int | None = None
    """The runs that train at once on this machine. By default, one for each core."""
    cluster: str = ""
    """Train on the Dask cluster whose scheduler has this address, such as tcp://HOST:8786."""


Flags = TypeVar("Flags", bound=SweepFlags)


def parse_sweep(kind: type[Flags], command: str, arguments: list[str]) -> tuple[Flags, dict[str, list[Any]]]:
    """The command's own flags, and the values given for each setting."""
    own_names = [*(flag.name for flag in dataclasses.fields(kind)), "help"]
    own: list[str] = []
    texts: dict[str, list[str]] = {}
    words = own
    for word in arguments:
        if not word.startswith("--"):
            (own if word == "-h" else words).append(word)
            continue
        flag, _, value = word[2:].partition("=")
        name = flag.lower().replace("-", "_")
        if name not in (*own_names, *DEFAULTS):
            raise unknown_name("flag", flag, (known.replace("_", "-") for known in (*own_names, *DEFAULTS)))
        words = own if name in own_names else texts.setdefault(name, [])
        words += [f"--{name}"] * (words is own) + [value] * bool(value)

    flags = parse(kind, command, own)
    if flags.workers is not None:
        check_range("--workers", flags.workers, 1, MAX_WORKERS, whole=True)
        if flags.cluster:
            raise TankqError(
                "--workers is for this machine, and a cluster has its own: give one or the other."
            )
    for name, values in texts.items():
        if not values:
            raise TankqError(f"--{name.replace('_', '-')} has no value: give one, or several to compare.")
    return flags, {name: [_value(name, text) for text in values] for name, values in texts.items()}


def _value(name: str, text: str) -> Any:
    """In the setting's own type. Text that is not of that type is left for the setting to refuse."""
    match DEFAULTS[name]:
        case bool():
            return {"true": True, "false": False}.get(text.lower(), text)
        case tuple():
            return [part.strip() for part in text.split(",") if part.strip()]
        case int() | float():
            with contextlib.suppress(ValueError):
                return float(text)
    return text


def run_sweep_command(sweep: Sweep, flags: SweepFlags, settings: dict[str, list[Any]], name: str) -> None:
    given = {"seeds": flags.seeds, "rounds": flags.rounds, "against": flags.against or None}
    sweep = sweep.overridden({key: value for key, value in given.items() if value is not None}, settings)
    if sweep.options.task == "xor" and (flags.cluster or any(value is not None for value in given.values())):
        raise TankqError(
            "XOR takes --trials, and runs here: leave out --seeds, --rounds, --against and --cluster."
        )

    from tankq.core.console import announce_compiling
    from tankq.experiments.sweeps.running import run_sweep

    announce_compiling()
    run_sweep(sweep, flags.out or Path("runs", name), flags.workers, flags.cluster)
