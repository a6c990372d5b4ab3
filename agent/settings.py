"""How an agent learns. One dataclass is the flags, their help and the saved config."""

from dataclasses import dataclass
from typing import Literal

from tankq.core.checked import Checked, plain_name, within

BATTLE_ID = "TankBattle-v0"
MAX_STEPS, MAX_SEED = 10**12, 2**32 - 1
# What an agent must share with one that it starts from, since the weights mean nothing otherwise.
SHAPE_SETTINGS = "q_function", "features", "levels", "hidden", "activation", "output_activation", "layer_norm"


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
        object.__setattr__(self, "features", tuple(map(plain_name, self.features)))
