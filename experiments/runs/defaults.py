"""From the settings that a user gives to a whole config."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tankq.agent.defaults import default_settings, inherited_settings, preset_settings
from tankq.agent.settings import MAX_STEPS, Settings
from tankq.core.errors import TankqError
from tankq.experiments.runs.config import (
    BATTLE_SETTINGS,
    Config,
    checked_settings,
    read_settings,
)
from tankq.experiments.runs.folder import Run
from tankq.experiments.runs.names import expand_home, split_names
from tankq.experiments.runs.saved import config_of, header_of, saved_code, trusted_settings
from tankq.experiments.runs.trust import code_in, remember, require_trust

DEFAULT_DESIGN = "duel"  # of a battle that says nothing of its tank
DESIGN_DEFAULTS: dict[str, dict[str, Any]] = {  # by built-in design: the task that suits it
    "duel": {"opponent": ("samples", "rivals", "variants", "strangers", "challengers"), "steps": 700_000}
}
# Whoever gives one of these, a preset or a table means the tank that they were made for.
TACTICAL_SETTINGS = {"actions", "features"}
# What a run takes over from the one that it starts from, besides the learner's settings.
INHERITED_TASK = ("env", "env_kwargs", "self_every", *BATTLE_SETTINGS)


def configure(values: Mapping[str, Any]) -> Config:
    """A whole config. Each setting comes from the first of these that has it:

    `values`, their `preset`, the run that they name as `init`, and the defaults for their env and design.
    """
    given = _tidied(values)
    preset = preset_settings(given.pop("preset", "default"))
    chosen = preset | given
    if given.get("init"):
        chosen = _inherited(given["init"], chosen) | chosen
    config = Config().changed(chosen)
    try:
        config.to_toml().encode()
    except UnicodeEncodeError as error:
        raise TankqError("A name in the settings is not UTF-8, which a config needs: rename it.") from error
    if not config.is_battle:
        return config.changed(default_settings(chosen, battle=False) | chosen)
    is_tactical = preset or config.q_function == "table" or TACTICAL_SETTINGS & set(chosen)
    design = chosen.get("design", "" if is_tactical else DEFAULT_DESIGN)
    chosen = {"design": design} | DESIGN_DEFAULTS.get(design.lower(), {}) | chosen
    has_own_features = design.lower() not in ("", "tactical", "raw")
    return config.changed(default_settings(chosen, own_features=has_own_features) | chosen)


def reconfigure(run: Run, values: Mapping[str, Any]) -> Config:
    """A run's config with these settings, for resuming it."""
    given, config = _tidied(values), run.config()
    if "preset" in given:  # spelt out in full, since `default` names no settings that could be compared
        own = {"preset": given.pop("preset"), "env": config.env, "design": config.design}
        usual = configure(own)
        given = {field.name: getattr(usual, field.name) for field in dataclasses.fields(Settings)} | given
    remember(code_in(given))
    require_trust(saved_code(run.name), run.name)
    return config.changed(given)


def file_settings(file: Path, overrides: Mapping[str, Any]) -> dict[str, Any]:
    """A config file's settings with some `overrides`. If it is a run's, the code it names must be trusted."""
    run, overrides = Run(file.parent), _tidied(overrides)
    is_in_a_run = run.agent_file.exists() or run.metrics_file.exists()
    if is_in_a_run and file.name.lower() == run.config_file.name:
        return trusted_settings(run.name, overrides) | overrides
    return _tidied(read_settings(file)) | overrides


def _inherited(name: str, chosen: dict[str, Any]) -> dict[str, Any]:
    """The settings that a run takes over from the agent `name`, given those that the user has `chosen`."""
    source, tank = config_of(name), {"design", "actions"}
    target = source.changed({"env": chosen.get("env", source.env)})
    has_same_task = target.env.lower() == source.env.lower() and "config" in header_of(name).get("notes", {})
    wanted = {*INHERITED_TASK} if has_same_task else {"env", *tank}
    if tank & set(chosen) or not target.is_battle:
        wanted -= tank
    wanted -= set(chosen)
    values = inherited_settings(source) | trusted_settings(name, unwanted=set(vars(source)) - wanted)
    if chosen.get("rule", source.rule) != source.rule:
        del values["learning_rate"]  # which means something else under each rule
    return values


def _tidied(values: Mapping[str, Any]) -> dict[str, Any]:
    """The settings in their standard spelling, with lists split at commas and ~ expanded."""
    given = checked_settings(values)
    if "opponent" in given:
        given["opponent"] = tuple(name for text in given["opponent"] for name in split_names(text))
    given |= {name: expand_home(given[name]) for name in ("init", "design", "robots") if name in given}
    # One length replaces the other. Given both, the run ends with whichever comes first.
    if given.get("rounds"):
        given.setdefault("steps", MAX_STEPS)
    elif "steps" in given:
        given.setdefault("rounds", 0)
    return given
