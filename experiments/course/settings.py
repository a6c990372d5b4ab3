"""The settings of the course's two offline stages: XOR, and fitting a network to a table."""

from dataclasses import dataclass
from typing import Literal

from tankq.agent.settings import MAX_SEED
from tankq.core.checked import Checked, within

MAX_TRIALS = 100_000


@dataclass(frozen=True)
class XorSettings(Checked):
    encoding: Literal["binary", "bipolar"] = "binary"
    """Patterns and sigmoids from 0 to 1, or from −1 to 1."""
    momentum: float = within(0.0, 0, 0.9999)
    """ρ, the share of each weight's last change that is added to the next."""
    trials: int = within(1000, 1, MAX_TRIALS)
    """The networks to train, each from its own random weights."""
    hidden: int = within(4, 1, 1024)
    """The number of hidden units."""
    learning_rate: float = within(0.2, 0, 1000)
    """α, the step size."""
    target_error: float = within(0.05, 0, 1000)
    """A trial has converged when an epoch's summed error is below this."""
    max_epochs: int = within(20_000, 1, 1_000_000)
    """A trial gives up after this many epochs."""
    seed: int = within(0, 0, MAX_SEED)
    """Fixes the starting weights."""


@dataclass(frozen=True)
class FitSettings(Checked):
    epochs: int = within(150, 1, 1_000_000)
    """An epoch makes as many updates as there are entries, in a new random order."""
    learning_rate: float = within(0.1, 0, 1e6)
    """The step size of the first epoch. It falls in a straight line, to nearly 0 in the last."""
    min_visits: int = within(1, 1, 10**12)
    """Leave out the entries that were updated fewer times than this."""
    visit_weight: float = within(0.75, 0, 1)
    """Draw each entry in proportion to its visits to this power. With 0, each comes once an epoch."""
    spread: float = within(1.0, 0, 1)
    """How far an input strays from its level's centre: 0 is not at all, and 1 anywhere within the level,
    as in play."""
