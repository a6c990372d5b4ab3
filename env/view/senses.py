"""The marks for what a seat senses: its robot's own, or those of the built-in blocks."""

from collections.abc import Iterator

from tankq.env.engine.state import Tank
from tankq.env.robot.actions import TACTICAL_BRANCHES
from tankq.env.robot.senses.features import GUN_FEATURES, THREAT_FEATURES
from tankq.env.robot.senses.state import HISTORY, Senses, Wave, Waves
from tankq.env.seat import Seat
from tankq.env.view.decision import input_names
from tankq.env.view.marks import Arc, Mark, Target

INCOMING = "enemy shots, inferred from its energy: thicker is more dangerous"
OUTGOING = "own waves: bright ones carry a bullet"


def marks_of(seat: Seat, tank: Tank) -> Iterator[Mark]:
    state = seat.state
    senses: Senses | None = state.senses if "senses" in state.dtype.names else None
    if senses is not None and senses.found:
        enemy = senses.enemy[senses.time % HISTORY]
        yield Target("", enemy.x, enemy.y)
    if seat.robot.marks:
        yield from seat.robot.marks(state, tank)
        return
    # A design can hold waves only to work out its reward, and then the agent knows nothing of them.
    design, inputs = seat.design, set(input_names(seat))
    aims = not design or design.branches == TACTICAL_BRANCHES or not inputs.isdisjoint(GUN_FEATURES)
    if aims and "outgoing" in state.dtype.names:
        for wave in _live(state.outgoing.waves):
            yield _arc(OUTGOING, wave, tank)._replace(own=True, faint=not wave.real)
    if (not design or not inputs.isdisjoint(THREAT_FEATURES)) and "incoming" in state.dtype.names:
        for wave in _live(state.incoming.waves):
            yield _arc(INCOMING, wave, tank)._replace(heights=(wave.threat / (wave.threat + 0.5)).tolist())


def _live(waves: Waves) -> list[Wave]:
    ring = waves.ring
    recent = (ring[number % len(ring)] for number in range(waves.oldest, waves.launched))
    return [wave for wave in recent if wave.live]


def _arc(label: str, wave: Wave, tank: Tank) -> Arc:
    """The part of a wave that its target can reach."""
    radius = (tank.time - wave.time) * wave.speed
    return Arc(label, wave.x, wave.y, radius, wave.bearing - wave.escape, wave.bearing + wave.escape)
