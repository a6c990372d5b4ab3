"""The duel robot's parts, put together."""

from tankq.env.robot.duel.features import FEATURES, RANGES, observe
from tankq.env.robot.duel.marks import marks
from tankq.env.robot.duel.orders import BRANCHES, begin, give_orders
from tankq.env.robot.duel.plans import TICKS
from tankq.env.robot.duel.reward import DEFAULT_WEIGHTS, reward
from tankq.env.robot.duel.senses import sense, start_round
from tankq.env.robot.duel.state import Duel, start_battle
from tankq.env.robot.interface import DesignInfo, Robot

DUEL = Robot(
    Duel,
    give_orders,
    start_battle,
    start_round,
    sense,
    DesignInfo(
        "duel", TICKS, FEATURES, BRANCHES, ranges=tuple(RANGES.get(name, (-1, 1)) for name in FEATURES)
    ),
    observe,
    begin,
    reward,
    DEFAULT_WEIGHTS,
    marks,
)
