"""How an agent learns. One dataclass is the flags, their help and the saved config."""

import dataclasses
import typing
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from tankq.core.checks import check_range
from tankq.core.errors import TankqError, unknown_name

BATTLE_ID = "TankBattle-v0"
MAX_STEPS, MAX_SEED = 10**12, 2**32 - 1


def within(default: Any, low: float, high: float) -> Any:
    return field(default=default, metadata={"range": (low, high)})


@dataclass(frozen=True)
class Checked:
    """Settings whose values are checked against their types and ranges."""

    def __post_init__(self) -> None:
        for setting in dataclasses.fields(self):
            object.__setattr__(self, setting.name, _checked(setting, getattr(self, setting.name)))

    def changed(self, changes: dict[str, Any]) -> Self:
        """With these settings, whose names may be in any letter case and have hyphens."""
        known = [setting.name for setting in dataclasses.fields(self)]
        plain: dict[str, Any] = {}
        for name, value in changes.items():
            key = _plain(name)
            if key not in known:
                raise unknown_name("setting", name, known)
            if key in plain:
                raise TankqError(f"The setting {key} is given twice: remove one.")
            plain[key] = value
        return dataclasses.replace(self, **plain)


@dataclass(frozen=True)
class Settings(Checked):
    algorithm: Literal["q-learning", "sarsa"] = "q-learning"
    """Learn the value of the best next action (off-policy), or of the one taken (on-policy)."""
    gamma: float = within(0.95, 0, 1)
    """The discount per step."""
    epsilon: float = within(0.2, 0, 1)
    """The share of actions that are random, at first."""
    final_epsilon: float = within(0.02, 0, 1)
    """That share in the long run. It is never more than epsilon."""
    hold: int = within(1, 1, 10_000)
    """The most steps for which a random action is repeated. One in n is held for n steps or more."""
    learning_rate: float = within(0.3, 0, 1e6)
    """The step size at first: α, or for the intentional rule the share of each error to correct."""
    final_rate_share: float = within(0.01, 0, 1)
    """The share of the learning rate below which it never falls. 1 keeps it constant."""
    half_life: int = within(100_000, 1, MAX_STEPS)
    """The steps in which ε falls half of its way, and the square of the learning rate halves. Both then fall
    ever more slowly, so that a run of any length ends well."""
    decay_steps: int = within(0, 0, MAX_STEPS)
    """Make ε and the learning rate fall in a straight line over this many steps instead. 0 is off."""
    averaging: float = within(0.25, 0, 1)
    """Play with weights, or a table's entries, averaged over about this last share of their training. 0 plays
    the latest."""
    reward_scale: float = within(1.0, 1e-6, 1e6)
    """Multiplies every reward, so that returns fit the outputs' bounds."""
    normalise: bool = False
    """A network measures inputs and rewards by their running spread, so that their units do not matter."""

    q_function: Literal["branches", "flat", "state-action", "table"] = "branches"
    """A network with a value plus an output per part of an action; one with an output per action; one with
    the action among its inputs and a single output; or a lookup table."""
    features: tuple[str, ...] = ()
    """The named features to learn from. None means all."""
    levels: int = within(0, 0, 1000)
    """For a table: the levels that each feature is quantised to. 0 takes the design's, or as many as suit."""
    hidden: int = within(64, 1, 16_384)
    """The number of hidden units."""
    activation: Literal["leaky_relu", "relu", "sigmoid", "tanh"] = "leaky_relu"
    """Of the hidden units. The sigmoid is the bipolar one."""
    output_activation: Literal["linear", "sigmoid", "tanh"] = "linear"
    """Of the outputs."""
    layer_norm: bool = True
    """Normalise the hidden units' sums."""
    init_range: float = within(0.1, 0, 100)
    """Weights start uniform within plus or minus this."""

    rule: Literal["intentional", "momentum"] = "intentional"
    """A step that sizes itself, or plain backpropagation with momentum."""
    trace_decay: float = within(0.0, 0, 1)
    """λ of the eligibility traces, for the intentional rule. 0 is off."""
    value_boost: float = within(4.0, 0.01, 100)
    """For the intentional rule with branches: how many times faster the value output learns, so that an error
    common to all actions does not blur their differences."""
    momentum: float = within(0.9, 0, 0.9999)
    """ρ, for the momentum rule."""
    replay: int = within(0, 0, 2_000_000)
    """Keep this many of the last steps to learn from again. 0 is off."""
    replay_updates: int = within(2, 1, 1000)
    """With replay: the past steps drawn at each step."""
    replay_steps: int = within(1, 1, 1000)
    """With replay: the most rewards in a row that a target sums before it bootstraps."""
    target_every: int = within(0, 0, MAX_STEPS)
    """Bootstrap from a copy of the Q-function that is refreshed after this many steps. 0 is off."""

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "features", tuple(map(_plain, self.features)))


def _checked(setting: dataclasses.Field[Any], value: Any) -> Any:
    """The value in its plain form, if the setting allows it."""
    name, kind = setting.name, setting.type
    if kind == float | None:
        if value is None:
            return None
        kind = float
    if kind in (int, float):
        if kind is int and isinstance(value, float) and value.is_integer():
            value = int(value)
        check_range(name, value, *setting.metadata["range"], whole=kind is int)
        return int(value) if kind is int else float(value)
    if typing.get_origin(kind) is Literal:
        choices = {choice.replace("_", "-"): choice for choice in typing.get_args(kind)}
        if (key := str(value).lower().replace("_", "-")) not in choices:
            raise unknown_name(name, value, choices.values())
        return choices[key]
    if kind == tuple[int, int]:
        if not isinstance(value, list | tuple) or [type(part) for part in value] != [int, int]:
            raise TankqError(f"{name} is {value!r}: give two whole numbers, as in [800, 600].")
        return tuple(value)
    if typing.get_origin(kind) is tuple:
        names = [value] if isinstance(value, str) else value
        if not isinstance(names, list | tuple) or not all(isinstance(item, str) for item in names):
            raise TankqError(f"{name} is {value!r}: give a list of names in quotes.")
        return tuple(names)
    if type(value) is not kind:
        raise TankqError(
            f"{name} is {value!r}: give {'true or false' if kind is bool else 'text in quotes'}."
        )
    return value


# What an agent must share with one that it starts from, since the weights mean nothing otherwise.
SHAPE_SETTINGS = "q_function", "features", "levels", "hidden", "activation", "output_activation", "layer_norm"
PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    # The article's network.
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
# Outside the battle a step is dear and nothing is known of the task, so an agent explores further and makes
# more of each step.
_OTHER_ENVS = {"gamma": 0.99, "epsilon": 1.0, "final_epsilon": 0.08, "hold": 30}
_OTHER_NETWORKS = {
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
_DESIGNS: dict[str, dict[str, Any]] = {
    "duel": {
        "gamma": 0.8,
        "normalise": True,
        "epsilon": 0.4,
        "final_epsilon": 0.2,
        "learning_rate": 0.15,
        "replay": 60_000,
        "replay_updates": 4,
    }
}  # for their networks
# A few features leave much of a state unseen, and then one-step targets mislead more the longer a run is.
_OTHER_DESIGNS = {"trace_decay": 0.9}
_KINDS = "algorithm", "q_function", "rule", "output_activation"  # on which other defaults depend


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
    given = {_plain(name): value for name, value in chosen.items()}
    preset = preset_settings(str(given.get("preset", "default")))
    kinds = {name: given[name] for name in _KINDS if name in given}
    kind = Settings().changed(preset | kinds)
    defaults: dict[str, Any] = {} if battle else dict(_OTHER_ENVS)
    if kind.q_function != "table":
        unknown = _OTHER_DESIGNS if battle and own_features and kind.rule == "intentional" else {}
        defaults |= _DESIGNS.get(str(given.get("design")).lower(), unknown) | _network_defaults(kind, battle)
    elif battle:
        defaults |= {"learning_rate": 0.2, "gamma": 0.9}
        defaults |= {} if own_features else {"features": TABLE_FEATURES, "levels": 4}
    else:
        defaults |= {"half_life": 20_000}
    if kind.algorithm == "sarsa":  # which would learn the value of holding on to an action
        defaults["hold"] = 1
    return defaults | preset


def _network_defaults(kind: Settings, battle: bool) -> dict[str, Any]:
    defaults: dict[str, Any] = {} if battle else dict(_OTHER_NETWORKS)
    is_bounded = kind.output_activation != "linear"
    if is_bounded:  # returns must fit the outputs, and the outputs must not start saturated
        defaults |= {"reward_scale": 0.1} if battle else {"reward_scale": 0.01, "init_range": 0.1}
    if kind.rule == "momentum":
        defaults["learning_rate"] = 0.002 if is_bounded else 0.001 if battle else 0.0001
    if kind.rule == "momentum" and is_bounded and battle:  # as in the article
        defaults["gamma"] = 0.9
    return defaults


def inherited_settings(source: Settings) -> dict[str, Any]:
    """What a run takes over from the agent that it starts from, unless told otherwise.

    The weights are always averaged, which is what keeps a short run from spoiling them.
    """
    own = {setting.name: getattr(source, setting.name) for setting in dataclasses.fields(Settings)}
    return own | {"decay_steps": 0, "averaging": source.averaging or Settings.averaging}


def _plain(name: str) -> str:
    return name.lower().replace("-", "_")
