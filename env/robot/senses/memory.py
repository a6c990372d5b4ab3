"""What a seat believes before it has seen anything."""

from tankq.core.jit import kernel
from tankq.core.state import AnyRecord, clear
from tankq.env.robot.senses.state import HISTORY
from tankq.env.rules import COOLING_RATE, START_ENERGY, START_HEAT

# For each table of the MEMORY: the trust in each segmentation, and the depth of its rolling means.
TABLES = {
    "enemy_visits": ((0.3, 1.0, 2.0, 2.0, 2.0, 3.0), 200.0),
    "enemy_recent": ((0.3, 1.0, 2.0, 2.0, 2.0, 3.0), 4.0),
    "own_visits": ((0.5, 2.0, 2.0, 2.0, 1.0, 1.0), 100.0),
    "own_recent": ((0.5, 2.0, 2.0, 2.0, 1.0, 1.0), 3.0),
    "enemy_shots": ((1.0, 2.0, 2.0, 2.0, 1.0, 1.0), 8.0),
}
FIRST_RATING = (0.15, 5.0)  # a hit rate, and how many waves it counts for
FIRST_WIDTH = (0.1, 5.0)
FIRST_ENEMY_AIMS = (0.7, 0.3, 0.3, 0.4, 0.4)  # most simple robots fire head-on


def start_memory(memory: AnyRecord) -> None:
    """Set up a zeroed memory for a new battle."""
    for name, (trust, depth) in TABLES.items():
        memory[name]["trust"], memory[name]["depth"] = trust, depth
    memory["aim_ratings"] = memory["enemy_hit_rate"] = FIRST_RATING
    memory["rated_width"] = memory["exposed_width"] = FIRST_WIDTH
    memory["enemy_aims"] = [(share, 1.0) for share in FIRST_ENEMY_AIMS]


@kernel
def start_senses(senses: AnyRecord) -> None:
    clear(senses)
    senses.enemy_energy, senses.enemy_heat = START_ENERGY, START_HEAT + COOLING_RATE
    for index in range(HISTORY):
        senses.me[index].direction = senses.enemy[index].direction = 1.0
