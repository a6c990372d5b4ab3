"""What a seat saw and chose at its last step, read from the match."""

from collections.abc import Iterator

from tankq.env.match import Match
from tankq.env.robot.senses.state import HISTORY
from tankq.env.view.decision import Decision, Input
from tankq.env.view.marks import Arc, Mark, Target


class SeatView:
    def __init__(self, match: Match, index: int) -> None:
        self.match, self.index, self.player = match, index, match.players[index]
        self._seat = match.seats[index]
        self.has_values = hasattr(self.player, "q_values")
        self.has_actions = self._seat.design is not None
        self._observation = match.observe(index)
        self._values = None

    def read(self) -> None:
        """Call this just before each tick."""
        if self.has_actions and self.match.battle.world.time % self._seat.ticks == 0:
            self._observation = self.match.observe(self.index)
            self._values = self.player.q_values(self._observation) if self.has_values else None

    @property
    def best_value(self) -> float | None:
        return None if self._values is None else float(self._values.max())

    @property
    def decision(self) -> Decision:
        design = self._seat.design
        assert design
        seen = dict(zip(design.features, self._observation.tolist(), strict=True))
        own = getattr(getattr(self.player, "settings", None), "features", ()) or seen
        inputs = [Input(name, seen[name], -1, 1) for name in own]
        return Decision(design.branches, max(self._seat.action, 0), self._values, inputs)

    def marks(self) -> Iterator[Mark]:
        state = self._seat.state
        if "senses" not in state.dtype.names:
            return
        senses = state.senses
        for block in (name for name in ("outgoing", "incoming") if name in state.dtype.names):
            own, waves = block == "outgoing", state[block].waves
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
