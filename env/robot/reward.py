"""The built-in reward."""

from tankq.core.jit import kernel
from tankq.core.state import Record
from tankq.env.robot.interface import Standing
from tankq.env.robot.senses.state import MAX_WAVES, Waves
from tankq.env.rules import ENERGY_RETURN, bullet_damage

ENERGY_UNIT = 10.0  # of energy or damage, that a weight of 1 makes a reward of 1
DEFAULT_WEIGHTS = {"lead": 1.0, "dealt": 0.0, "taken": 0.0, "result": 2.0}
OWN_WEIGHTS = dict.fromkeys(DEFAULT_WEIGHTS, 0.0) | {"own": 1.0}  # for a design that has a reward


class Weights(Record):
    own: float  # of a design's own reward
    lead: float
    dealt: float
    taken: float
    result: float


@kernel
def worth(weights: Weights, standing: Standing) -> float:
    """The sum of the round's rewards so far."""
    lead = standing.energy - standing.enemy_energy
    energy = weights.lead * lead + weights.dealt * standing.dealt - weights.taken * standing.taken
    return energy / ENERGY_UNIT + weights.result * standing.outcome


@kernel
def worth_in_flight(weights: Weights, outgoing: Waves, incoming: Waves) -> float:
    """What the flying bullets should add, so that a shot is judged when fired and settled when it lands.

    Otherwise its cost would come some seven steps before its gain, and discounting would tilt the balance.
    """
    dealt, our_return = _expected(outgoing)
    taken, its_return = _expected(incoming)
    lead = dealt + our_return - taken - its_return
    return (weights.lead * lead + weights.dealt * dealt - weights.taken * taken) / ENERGY_UNIT


@kernel
def _expected(waves: Waves) -> tuple[float, float]:
    """The damage that the bullets on these waves should do, and the energy they should win back."""
    damage = returned = 0.0
    for number in range(waves.oldest, waves.launched):
        wave = waves.ring[number % MAX_WAVES]
        if wave.live and wave.real and not wave.passed:
            damage += wave.chance * bullet_damage(wave.power)
            returned += wave.chance * ENERGY_RETURN * wave.power
    return damage, returned
