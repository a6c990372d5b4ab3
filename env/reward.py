"""The first seat's reward."""

from tankq.core.jit import Record, kernel, record
from tankq.env.rules import ENERGY_RETURN, bullet_damage
from tankq.env.senses.state import MAX_WAVES

ENERGY_UNIT = 10.0  # of energy or damage, that a weight of 1 makes a reward of 1
DEFAULT_WEIGHTS = {"lead": 1.0, "dealt": 0.0, "taken": 0.0, "result": 2.0}

# `standing` is the sum of this round's rewards so far.
REWARD = record(**dict.fromkeys(DEFAULT_WEIGHTS, float), standing=float)


@kernel
def outcome(world: Record) -> int:
    """1 if the first seat has won the round, −1 if it has lost, and 0 for a draw or so far."""
    return int(world.tanks[0].alive) - int(world.tanks[1].alive)


@kernel
def collect_reward(reward: Record, world: Record, waves: Record) -> float:
    """What has been earned since the last call. `waves` are the first seat's outgoing ones."""
    lead, dealt = world.tanks[0].energy - world.tanks[1].energy, world.scores[0].dealt
    # A flying bullet counts at its expected worth, so a shot is judged when it is fired and settled when it
    # lands. Otherwise its cost would come some seven steps before its gain, and agents would fire too little.
    for number in range(waves.launched if world.over else waves.oldest, waves.launched):
        wave = waves.ring[number % MAX_WAVES]
        if wave.live and wave.real:
            dealt += wave.chance * bullet_damage(wave.power)
            lead += wave.chance * (bullet_damage(wave.power) + ENERGY_RETURN * wave.power)
    energy = reward.lead * lead + reward.dealt * dealt - reward.taken * world.scores[1].dealt
    before, reward.standing = reward.standing, energy / ENERGY_UNIT + reward.result * outcome(world)
    return float(reward.standing - before)
