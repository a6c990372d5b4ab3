"""The first seat's reward."""

from tankq.core.jit import kernel
from tankq.core.state import AnyRecord, record
from tankq.env.robot.senses.state import MAX_WAVES
from tankq.env.rules import ENERGY_RETURN, bullet_damage

ENERGY_UNIT = 10.0  # of energy or damage, that a weight of 1 makes a reward of 1
DEFAULT_WEIGHTS = {"lead": 1.0, "dealt": 0.0, "taken": 0.0, "result": 2.0}

# `standing` is the sum of this round's rewards so far.
REWARD = record(**dict.fromkeys(DEFAULT_WEIGHTS, float), standing=float)


@kernel
def outcome(world: AnyRecord) -> int:
    """1 if the first seat has won the round, −1 if it has lost, and 0 for a draw or so far."""
    return int(world.tanks[0].alive) - int(world.tanks[1].alive)


@kernel
def collect_reward(reward: AnyRecord, world: AnyRecord, senses: AnyRecord) -> float:
    """What has been earned since the last call.

    A flying bullet counts at its expected worth, so a shot is judged when fired and settled when it lands.
    Otherwise its cost would come some seven steps before its gain, and discounting would tilt the balance.
    """
    lead = world.tanks[0].energy - world.tanks[1].energy
    dealt = world.scores[0].dealt
    taken = world.scores[1].dealt
    if not world.over:
        our_damage, our_return = _expected(senses.outgoing)
        its_damage, its_return = _expected(senses.incoming)
        lead += our_damage + our_return - its_damage - its_return
        dealt, taken = dealt + our_damage, taken + its_damage
    energy = reward.lead * lead + reward.dealt * dealt - reward.taken * taken
    before, reward.standing = reward.standing, energy / ENERGY_UNIT + reward.result * outcome(world)
    return float(reward.standing - before)


@kernel
def _expected(waves: AnyRecord) -> tuple[float, float]:
    """The damage that the bullets on these waves should do, and the energy they should win back."""
    damage = returned = 0.0
    for number in range(waves.oldest, waves.launched):
        wave = waves.ring[number % MAX_WAVES]
        if wave.live and wave.real and not wave.passed:
            damage += wave.chance * bullet_damage(wave.power)
            returned += wave.chance * ENERGY_RETURN * wave.power
    return damage, returned
