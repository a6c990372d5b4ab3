"""What a seat saw and chose at its last step, read from the match."""

from collections.abc import Iterator

from tankq.env.battle import Driver
from tankq.env.match import Match
from tankq.env.robot.actions import TICKS_PER_STEP, action_set
from tankq.env.robot.senses.state import HISTORY
from tankq.env.view.decision import Decision, Input
from tankq.env.view.marks import Arc, Mark, Target


class SeatView:
    def __init__(self, match: Match, index: int) -> None:
        self.match, self.index, self.player = match, index, match.players[index]
        self._seat = match.battle.seats[index]
        self._actions = action_set(match.actions[index])
        self.has_values = hasattr(self.player, "q_values")
        self.has_actions = bool(self._seat.driver >= Driver.POLICY)
        self._observation = match.observe(index)
        self._values = None

    def read(self) -> None:
        """Call this just before each tick."""
        if self.has_actions and self.match.battle.world.time % TICKS_PER_STEP == 0:
            self._observation = self.match.observe(self.index)
            self._values = self.player.q_values(self._observation) if self.has_values else None

    @property
    def best_value(self) -> float | None:
        return None if self._values is None else float(self._values.max())

    @property
    def decision(self) -> Decision:
        seen = dict(zip(self._actions.features, self._observation.tolist(), strict=True))
        own = getattr(getattr(self.player, "settings", None), "features", ()) or seen
        inputs = [Input(name, seen[name], -1, 1) for name in own]
        return Decision(self._actions.branches, int(self._seat.pilot.action), self._values, inputs)

    def marks(self) -> Iterator[Mark]:
        if self._seat.driver < Driver.RIVAL:
            return
        senses = self._seat.senses
        for own, waves in ((True, senses.outgoing), (False, senses.incoming)):
            for number in range(waves.oldest, waves.launched):
                if (wave := waves.ring[number % len(waves.ring)]).live:
                    label = (
                        "own waves: bright ones carry a bullet"
                        if own
                        else "enemy shots: thicker is more dangerous"
                    )
                    radius, ends = (
                        (senses.time - wave.time) * wave.speed,
                        (wave.bearing - wave.escape, wave.bearing + wave.escape),
                    )
                    heights = () if own else wave.threat / (wave.threat + 0.5)
                    yield Arc(label, wave.x, wave.y, radius, *ends, own, own and not wave.real, heights)
        if senses.found:
            enemy = senses.enemy[senses.time % HISTORY]
            yield Target("", enemy.x, enemy.y)
