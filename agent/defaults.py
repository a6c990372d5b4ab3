"""The presets, and the defaults that differ from those of `Settings` by env, design and update rule."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from tankq.agent.settings import Settings
from tankq.core.checked import plain_name
from tankq.core.errors import unknown_name

PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    # The textbook network that docs/network.md describes.
    "classic": {
        "q_function": "flat",
        "hidden": 32,
        "activation": "sigmoid",
        "output_activation": "sigmoid",
        "layer_norm": False,
        "init_range": 0.5,
        "rule": "momentum",
        "learning_rate": 0.02,
    },
    "table": {"q_function": "table"},
}
TABLE_FEATURES = ("distance", "room_ahead", "wave_threat_1", "wave_threat_5")

# Outside the battle a step is slow and nothing is known of the task, so an agent explores further and learns
# more from each step.
_OTHER_ENV = {"gamma": 0.99, "epsilon": 1.0, "final_epsilon": 0.08, "hold": 30}
_OTHER_ENV_NETWORK = {
    "half_life": 4000,
    "learning_rate": 0.5,
    "normalise": True,
    "hidden": 128,
    "activation": "relu",
    "init_range": 0.5,
    "replay": 100_000,
    "replay_updates": 8,
    "replay_steps": 6,
    "target_every": 250,
}
_DUEL_NETWORK = {
    "gamma": 0.8,
    "normalise": True,
    "epsilon": 0.4,
    "final_epsilon": 0.2,
    "learning_rate": 0.15,
    "replay": 60_000,
    "replay_updates": 4,
}
# A few features leave much of a state unseen, and then one-step targets mislead more the longer a run is.
_OWN_FEATURES_NETWORK = {"trace_decay": 0.9}


def preset_settings(name: str) -> dict[str, Any]:
    if name.lower() not in PRESETS:
        raise unknown_name("preset", name, PRESETS)
    return PRESETS[name.lower()]


def default_settings(
    chosen: Mapping[str, Any], battle: bool = True, own_features: bool = False
) -> dict[str, Any]:
    """The defaults for the env and for what has been chosen, which may name a `preset` and a `design`.

    `own_features` is for a battle whose design is not one of those with all the built-in features.
    """
    given = {plain_name(name): value for name, value in chosen.items()}
    preset = preset_settings(str(given.get("preset", "default")))
    deciding = "algorithm", "q_function", "rule", "output_activation"
    learner = Settings().changed(preset | {name: given[name] for name in deciding if name in given})
    defaults: dict[str, Any] = {} if battle else dict(_OTHER_ENV)
    if learner.q_function == "table":
        defaults |= _table_defaults(battle, own_features)
    else:
        if not battle:
            defaults |= _OTHER_ENV_NETWORK
        elif str(given.get("design")).lower() == "duel":
            defaults |= _DUEL_NETWORK
        elif own_features and learner.rule == "intentional":
            defaults |= _OWN_FEATURES_NETWORK
        defaults |= _rule_defaults(learner, battle)
    if learner.algorithm == "sarsa":  # which would learn the value of holding on to an action
        defaults["hold"] = 1
    return defaults | preset


def _table_defaults(battle: bool, own_features: bool) -> dict[str, Any]:
    if not battle:
        return {"half_life": 20_000}
    features = {} if own_features else {"features": TABLE_FEATURES, "levels": 4}
    return {"learning_rate": 0.2, "gamma": 0.9, **features}


def _rule_defaults(learner: Settings, battle: bool) -> dict[str, Any]:
    """What bounded outputs and the momentum rule need."""
    defaults: dict[str, Any] = {}
    is_bounded = learner.output_activation != "linear"
    if is_bounded:  # returns must fit the outputs, and the outputs must not start saturated
        defaults |= {"reward_scale": 0.1} if battle else {"reward_scale": 0.01, "init_range": 0.1}
    if learner.rule == "momentum":
        defaults["learning_rate"] = 0.002 if is_bounded else 0.001 if battle else 0.0001
        if is_bounded and battle:
            defaults["gamma"] = 0.9
    return defaults


def inherited_settings(source: Settings) -> dict[str, Any]:
    """What a run takes over from the agent that it starts from, unless told otherwise.

    The weights are always averaged, which is what keeps a short run from spoiling them.
    """
    own = {setting.name: getattr(source, setting.name) for setting in dataclasses.fields(Settings)}
    return own | {"decay_steps": 0, "averaging": source.averaging or Settings.averaging}
