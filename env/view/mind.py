"""What a seat saw and thought when it last chose an action."""

from collections import deque

from tankq.core.state import Array
from tankq.env.battle import Driver
from tankq.env.match import Match
from tankq.env.robot.actions import action_set

OUTLOOK_LENGTH = 144  # decisions


class Mind:
    """`values` are the Q-values, if the player has any, and `outlook` is their recent maxima."""

    def __init__(self, match: Match, seat: int) -> None:
        self.match, self.seat, self.player = match, seat, match.players[seat]
        self.record = match.battle["seats"][seat]
        self.actions = action_set(match.actions[seat])
        self.has_senses = bool(self.record["driver"] >= Driver.RIVAL)
        self.has_actions = bool(self.record["driver"] >= Driver.POLICY)
        self.has_values = hasattr(self.player, "q_values")
        self.observation: Array | None = None
        self.values: Array | None = None
        self.outlook: deque[float] = deque(maxlen=OUTLOOK_LENGTH)

    def read(self) -> None:
        """Call this just before a tick in which actions are chosen."""
        if self.has_actions:
            self.observation = self.match.observe(self.seat)
        if self.has_values:
            self.values = values = self.player.q_values(self.observation)
            self.outlook.append(float(values.max()))

    @property
    def action(self) -> int | None:
        return None if self.observation is None else int(self.record["pilot"]["action"])
