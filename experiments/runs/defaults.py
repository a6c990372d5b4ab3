"""From the settings that a user gives to a whole config."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tankq.agent.settings import MAX_STEPS, Settings, default_settings, inherited_settings, preset_settings
from tankq.core.errors import TankqError
from tankq.experiments.runs.config import REWARD_SETTINGS, Config, checked_settings, read_settings
from tankq.experiments.runs.folder import Run
from tankq.experiments.runs.names import expand_home, split_names
from tankq.experiments.runs.saved import agent_file, config_of, header_of, run_of
from tankq.experiments.runs.trust import Code, code_in, located, remember, require_trust

# What a run takes over from the one that it starts from, besides the learner's settings.
INHERITED_TASK = (
    "opponent",
    "robots",
    "battles",
    "self_every",
    "env",
    "env_kwargs",
    "actions",
    *REWARD_SETTINGS,
)


def configure(values: Mapping[str, Any]) -> Config:
    """These settings, over their `preset`, over those of their `init`, over the defaults that suit them."""
    given = _tidied(values)
    chosen = preset_settings(given.pop("preset", "default")) | given
    inherited = _inherited(given["init"], chosen) if given.get("init") else {}
    chosen = inherited | chosen
    config = Config().changed(chosen)
    try:
        config.to_toml().encode()
    except UnicodeEncodeError as error:
        raise TankqError("A name in the settings is not UTF-8, which a config needs: rename it.") from error
    return config.changed(default_settings(chosen, config.is_battle) | chosen)


def reconfigure(run: Run, values: Mapping[str, Any]) -> Config:
    """A run's config with these settings, for resuming it."""
    given, config = _tidied(values), run.config()
    if "preset" in given:  # the whole of it, or `default` would go unheard
        usual = default_settings(given, config.is_battle)
        given = dataclasses.asdict(Settings()) | usual | given
        del given["preset"]
    remember(given)
    config = config.changed(given)
    origins = _origins(str(run.folder))
    opponents = [located(name, origins) for name in config.opponent]
    require_trust(config.as_dict() | {"opponent": opponents}, run.folder)
    return config


def file_settings(file: Path, overrides: Mapping[str, Any]) -> dict[str, Any]:
    """The settings of a config file, under others. A run's own is no more trusted than the run."""
    run = Run(file.parent)
    is_a_runs = file.name.lower() == run.config_file.name and run.agent_file.exists()
    overrides = _tidied(overrides)
    if is_a_runs:
        return trusted_settings(str(run.folder.absolute()), set(overrides)) | overrides
    return _tidied(read_settings(file)) | overrides


def trusted_settings(name: str, unwanted: set[str] | frozenset[str] = frozenset()) -> dict[str, Any]:
    """The settings of a saved agent or run, for use in a new run or a battle."""
    values = {key: value for key, value in saved_settings(name).items() if key not in unwanted}
    require_trust(values, name)
    return values


def saved_settings(name: str) -> dict[str, Any]:
    """With names that lead to the run's files from any folder."""
    config, origins = config_of(name), _origins(name)
    return config.as_dict() | {"opponent": tuple(located(each, origins) for each in config.opponent)}


def saved_code(name: str) -> list[Code]:
    """All the code that a saved agent or run could execute from here."""
    return list(code_in(saved_settings(name)))


def _origins(name: str) -> dict[str, Any]:
    if run_of(name) and not agent_file(name).exists():  # it was killed during its very first save
        return {}
    return dict(header_of(name).get("notes", {}).get("origins", {}))


def _inherited(name: str, chosen: dict[str, Any]) -> dict[str, Any]:
    theirs, source = trusted_settings(name, set(chosen)), config_of(name)
    values = inherited_settings(source) | {key: theirs[key] for key in INHERITED_TASK if key in theirs}
    if chosen.get("rule", source.rule) != source.rule:
        del values["learning_rate"]  # which means something else under each rule
    return values


def _tidied(values: Mapping[str, Any]) -> dict[str, Any]:
    given = checked_settings(values)
    if "opponent" in given:
        given["opponent"] = tuple(name for text in given["opponent"] for name in split_names(text))
    given |= {name: expand_home(given[name]) for name in ("init", "design", "robots") if name in given}
    # One length replaces the other. Given both, the run ends with whichever comes first.
    return (
        {"steps": MAX_STEPS} if given.get("rounds") else {"rounds": 0} if "steps" in given else {}
    ) | given
