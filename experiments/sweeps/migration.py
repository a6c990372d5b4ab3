"""A sweep that was begun in format 1 carries on with the defaults that it began with, even for new seeds."""

from collections.abc import Mapping
from typing import Any

from tankq.experiments.runs.config import Config, checked_settings, stored_config
from tankq.experiments.runs.saved import config_of

_DEFAULTS: dict[str, Any] = {
    "opponent": ("samples", "rivals", "variants"), "battles": 8, "steps": 5_000_000, "actions": "tactical",
    "reward_lead": 1, "reward_dealt": 0, "reward_taken": 0, "reward_result": 2, "reward_scale": 1,
    "report_every": 200_000, "eval_rounds": 35, "self_every": 500_000,
    "algorithm": "q-learning", "gamma": 0.95, "epsilon": 0.2, "final_epsilon": 0.02,
    "learning_rate": 0.15, "final_rate_share": 0.01, "decay_steps": 5_000_000,
    "q_function": "branches", "features": (), "levels": 4, "hidden": 64, "init_range": 0.1,
    "activation": "leaky_relu", "output_activation": "linear", "layer_norm": True,
    "rule": "intentional", "trace_decay": 0.9, "momentum": 0.9,
    "replay": 0, "replay_updates": 2, "target_every": 0,
}  # fmt: skip
_PRESETS: dict[str, dict[str, Any]] = {
    "classic": {
        "q_function": "flat", "hidden": 32, "activation": "sigmoid", "output_activation": "sigmoid",
        "layer_norm": False, "init_range": 0.5, "rule": "momentum", "learning_rate": 0.02,
        "trace_decay": 0, "gamma": 0.9, "reward_scale": 0.1,
    },
    "table": {
        "q_function": "table", "gamma": 0.9, "learning_rate": 0.2,
        "features": ("distance", "room_ahead", "wave_threat_1", "wave_threat_5"),
    },
}  # fmt: skip
_INHERITED = (  # from the run given as `init`
    "q_function", "features", "levels", "hidden", "activation", "output_activation", "layer_norm",
    "gamma", "reward_scale", "actions", "env",
)  # fmt: skip


def configure_as_format_1(values: Mapping[str, Any]) -> Config:
    given = checked_settings(values)
    preset = _PRESETS.get(given.pop("preset", "").lower(), {})
    source = config_of(given["init"]) if given.get("init") else None
    inherited = {name: getattr(source, name) for name in _INHERITED} if source else {}
    return stored_config(_DEFAULTS | inherited | preset | given)
