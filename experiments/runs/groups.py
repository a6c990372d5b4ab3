"""From the folders that a user names to groups of runs, each with a label that says what sets it apart."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias

from tankq.agent.settings import PRESETS
from tankq.core.errors import TankqError
from tankq.experiments.runs.config import Config, read_toml
from tankq.experiments.runs.defaults import configure
from tankq.experiments.runs.folder import Run

Groups: TypeAlias = dict[str, list[Run]]

INDEX_FILE = "sweep.json"  # in a sweep's folder: each label with its runs' folders
MAX_RUNS = 2000
# Runs that differ only in these follow the same curve, give or take chance.
INCIDENTAL = ("seed", "steps", "rounds", "report_every", "eval_rounds")


def find_groups(folders: Sequence[str | Path]) -> Groups:
    """Each folder is a run, a sweep, or a folder of runs. A sweep that stands alone keeps its own labels."""
    if not folders:
        raise TankqError("There is nothing to plot: name at least one run folder.")
    paths = [Path(folder) for folder in folders]
    if len(paths) == 1 and (paths[0] / INDEX_FILE).is_file():
        return _sweep_groups(paths[0])
    runs = {run.folder.resolve(): run for path in paths for run in _runs_in(path)}
    if len(runs) > MAX_RUNS:
        raise TankqError(f"That is {len(runs):,} runs: plot at most {MAX_RUNS:,} at a time.")
    alike: dict[tuple[Config, str], list[Run]] = {}
    for run, fit in zip(runs.values(), _fit_labels(list(runs.values())), strict=True):
        config = run.config().changed({name: getattr(Config, name) for name in INCIDENTAL})
        alike.setdefault((config, fit), []).append(run)
    labels = zip(_labels([config for config, _ in alike]), (fit for _, fit in alike), strict=True)
    return dict(zip((", ".join(filter(None, parts)) for parts in labels), alike.values(), strict=True))


def describe(settings: dict[str, Any]) -> str:
    return ", ".join(f"{name}={_plain(value)}" for name, value in settings.items())


def _plain(value: Any) -> str:
    if isinstance(value, tuple | list):
        return "+".join(map(str, value)) or "all"
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value) or "none"


def _runs_in(folder: Path) -> list[Run]:
    if (folder / INDEX_FILE).is_file():
        return [run for runs in _sweep_groups(folder).values() for run in runs]
    inside = [] if Run(folder).config_file.is_file() else sorted(folder.glob("*/config.toml"))
    return [Run(file.parent) for file in inside] or [Run.open(folder)]


def _sweep_groups(folder: Path) -> Groups:
    try:
        index = json.loads((folder / INDEX_FILE).read_bytes())
        planned = {label: [Run(folder / name) for name in names] for label, names in index.items()}
    except (ValueError, TypeError, AttributeError) as error:
        raise TankqError(f"{folder / INDEX_FILE} is damaged: run the sweep again to write it.") from error
    started = {label: [run for run in runs if run.metrics_file.exists()] for label, runs in planned.items()}
    if not any(started.values()):
        raise TankqError(f"The sweep in {folder} has no training runs to plot: give one that has begun some.")
    return {label: runs for label, runs in started.items() if runs}


def _fit_labels(runs: list[Run]) -> list[str]:
    """What sets each run's offline fit apart from the others', if it began with one."""
    fits = {run: read_toml(run.fit_settings_file) for run in runs if run.fit_settings_file.exists()}
    tables: dict[str, str] = {}  # one name for each, however it was typed
    for fit in fits.values():
        digest, name = str(fit.pop("table_digest", "")), str(fit.get("table"))
        fit["table"] = tables.setdefault(digest, f"{name}#{digest[:4]}" if name in tables.values() else name)
    labels = {run: str(run.folder) for run in runs if run.fit_file.exists()}  # format 1 saved no settings
    for run, fit in fits.items():
        own = (name for name in fit if any(other.get(name) != fit[name] for other in fits.values()))
        labels[run] = describe({f"fit.{name}": fit[name] for name in own})
    return [labels.get(run, "") for run in runs]


def _labels(configs: list[Config]) -> list[str]:
    """Only what differs. A preset's name stands for the many settings that it brings."""
    presets = [_preset_of(config) for config in configs]
    names = [name for name in Config().as_dict() if len({getattr(config, name) for config in configs}) > 1]
    labels = []
    for config, preset in zip(configs, presets, strict=True):
        own = {name: getattr(config, name) for name in names if config.is_battle or name != "opponent"}
        if len(set(presets)) > 1 and len(names) > 2:
            usual = _usual(config, preset)
            own = {"preset": preset} | {name: own[name] for name in own if own[name] != getattr(usual, name)}
        labels.append(describe(own))
    return labels


def _preset_of(config: Config) -> str:
    """The preset from which it takes the fewest changes to get this config."""
    settings = config.as_dict().items()
    return min(PRESETS, key=lambda name: len(settings - _usual(config, name).as_dict().items()))


def _usual(config: Config, preset: str) -> Config:
    return configure({"preset": preset} | ({} if config.is_battle else {"env": config.env}))
