"""From the folders that a user names to groups of runs, each with a label that says what sets it apart."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tankq.agent.defaults import PRESETS
from tankq.core.archive import read_header
from tankq.core.errors import TankqError
from tankq.experiments.runs.config import BATTLE_SETTINGS, REWARD_SETTINGS, Config, read_toml
from tankq.experiments.runs.defaults import configure
from tankq.experiments.runs.folder import Run
lazy from tankq.env.robot.designs import find_design, is_built_in_design
lazy from tankq.env.robot.reward import DEFAULT_WEIGHTS, OWN_WEIGHTS

type Groups = dict[str, list[Run]]

INDEX_FILE = "sweep.json"  # in a sweep's folder: each label with its runs' folders
MAX_RUNS = 2000
# Runs that differ only in these follow the same curve, give or take chance.
INCIDENTAL = ("seed", "steps", "rounds", "report_every", "eval_rounds")
# The defaults of the other settings depend on these and on the preset.
KINDS = ("env", "design")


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
    alike: dict[tuple[Config, str, str], list[Run]] = {}
    for run, fit in zip(runs.values(), _fit_labels(list(runs.values())), strict=True):
        alike.setdefault((_comparable(run.config()), fit, _design_digest(run)), []).append(run)
    configs, fits, _ = zip(*alike, strict=True)
    labels = [", ".join(filter(None, parts)) for parts in zip(_labels(configs), fits, strict=True)]
    # Equal settings can name different code, such as a design before and after an edit.
    uses = Counter(labels)
    return {
        label if uses[label] == 1 else f"{label} {group[0].folder}".strip(): group
        for label, group in zip(labels, alike.values(), strict=True)
    }


def _comparable(config: Config) -> Config:
    """Without the incidental settings, and with the design named even where `actions` chose it."""
    changes = {name: getattr(Config, name) for name in INCIDENTAL}
    if config.is_battle:
        changes |= {"design": config.design or config.actions, "actions": Config.actions}
    return config.changed(changes)


def _design_digest(run: Run) -> str:
    """What tells one version of a user's design from another. It is empty for a built-in one."""
    problem = read_header("agent", run.agent_file).get("problem", {}) if run.agent_file.exists() else {}
    return str((problem.get("design") or {}).get("digest", ""))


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
    tables: dict[str, str] = {}  # by digest, so that a table has one name however its path was typed
    for fit in fits.values():
        digest, name = str(fit.pop("table_digest", "")), str(fit.get("table"))
        fit["table"] = tables.setdefault(digest, f"{name}#{digest[:4]}" if name in tables.values() else name)
    labels = {run: str(run.folder) for run in runs if run.fit_file.exists()}  # format 1 saved no settings
    for run, fit in fits.items():
        own = (name for name in fit if any(other.get(name) != fit[name] for other in fits.values()))
        labels[run] = describe({f"fit.{name}": fit[name] for name in own})
    return [labels.get(run, "") for run in runs]


def _labels(configs: Sequence[Config]) -> list[str]:
    """Only what differs. An env, a design or a preset stands for all the defaults that it brings."""
    differing = [name for name in vars(Config()) if len({getattr(config, name) for config in configs}) > 1]
    presets = list(map(_nearest_preset, configs))
    names_preset = len(set(presets)) > 1 and len(differing) > 2
    names_kind = any(name in differing for name in KINDS)
    labels = []
    for config, preset in zip(configs, presets, strict=True):
        names = [name for name in differing if config.is_battle or name not in BATTLE_SETTINGS]
        kind = "design" if config.is_battle else "env"
        heading = {kind: getattr(config, kind)} if names_kind else {}
        heading |= {"preset": preset} if names_preset else {}
        defaults = vars(_defaults(config, preset)) if names_preset or names_kind else {}
        if defaults and set(names) & set(REWARD_SETTINGS):
            defaults = defaults | {f"reward_{term}": each for term, each in _default_rewards(config).items()}
        own = {name: value for name in names if (value := getattr(config, name)) != defaults.get(name)}
        labels.append(describe(heading | own))
    return labels


def _nearest_preset(config: Config) -> str:
    """The preset from which it takes the fewest changes to get this config."""
    return min(PRESETS, key=lambda name: len(vars(config).items() - vars(_defaults(config, name)).items()))


def _defaults(config: Config, preset: str) -> Config:
    return configure({"preset": preset} | {name: getattr(config, name) for name in KINDS})


def _default_rewards(config: Config) -> Mapping[str, float]:
    """The design's own weights. A user's design is not run to find them, since it may not be trusted."""
    if is_built_in_design(config.design):
        return find_design(config.design).rewards
    return DEFAULT_WEIGHTS if config.reward_own is None else OWN_WEIGHTS
