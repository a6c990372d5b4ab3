"""How an agent learns. One dataclass is the flags, their help and the saved config."""

import dataclasses
import typing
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
            key = name.lower().replace("-", "_")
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
    """The chance of a random action at first."""
    final_epsilon: float = within(0.02, 0, 1)
    """The chance of a random action from decay_steps on. It is never more than epsilon."""
    learning_rate: float = within(0.15, 0, 1e6)
    """The step size at first: α, or for the intentional rule the share of each error to correct."""
    final_rate_share: float = within(0.01, 0, 1)
    """The share of the learning rate that is left from decay_steps on."""
    decay_steps: int = within(5_000_000, 1, MAX_STEPS)
    """The steps over which ε and the learning rate fall in a straight line, however long the run is."""
    reward_scale: float = within(1.0, 1e-6, 1e6)
    """Multiplies every reward, so that returns fit the outputs' bounds."""

    q_function: Literal["branches", "flat", "state-action", "table"] = "branches"
    """A network with a value plus an output per part of an action; one with an output per action; one with
    the action among its inputs and a single output; or a lookup table."""
    features: tuple[str, ...] = ()
    """The named features to learn from. None means all."""
    levels: int = within(4, 1, 1000)
    """For a table: the levels that each feature is quantised to."""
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
    """Eligibility traces with a self-scaling step, or plain backpropagation with momentum."""
    trace_decay: float = within(0.9, 0, 1)
    """λ, for the intentional rule."""
    momentum: float = within(0.9, 0, 0.9999)
    """ρ, for the momentum rule."""
    replay: int = within(0, 0, 2_000_000)
    """Keep this many of the last transitions to learn from again. 0 is off."""
    replay_updates: int = within(2, 1, 1000)
    """With replay: the kept transitions drawn at each step."""
    target_every: int = within(0, 0, MAX_STEPS)
    """Bootstrap from a copy of the Q-function that is refreshed after this many steps. 0 is off."""

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "features", tuple(name.lower().replace("-", "_") for name in self.features))


def _checked(setting: dataclasses.Field[Any], value: Any) -> Any:
    """The value in its plain form, if the setting allows it."""
    name, kind = setting.name, setting.type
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


PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    # The article's network as it stands.
    "classic": {
        "q_function": "flat",
        "hidden": 32,
        "activation": "sigmoid",
        "output_activation": "sigmoid",
        "layer_norm": False,
        "init_range": 0.5,
        "rule": "momentum",
        "learning_rate": 0.02,
        "trace_decay": 0.0,
        "gamma": 0.9,
        "reward_scale": 0.1,
    },
    "table": {
        "q_function": "table",
        "features": ("distance", "room_ahead", "wave_threat_1", "wave_threat_5"),
        "levels": 4,
        "gamma": 0.9,
        "learning_rate": 0.2,
    },
}


def preset_settings(name: str) -> dict[str, Any]:
    if name.lower() not in PRESETS:
        raise unknown_name("preset", name, PRESETS)
    return PRESETS[name.lower()]
