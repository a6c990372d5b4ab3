"""The duel robot's parts, put together."""

from tankq.env.robot.duel.features import FEATURES, RANGES, observe
from tankq.env.robot.duel.orders import BRANCHES, begin, give_orders
from tankq.env.robot.duel.overlay import overlay
from tankq.env.robot.duel.plans import TICKS
from tankq.env.robot.duel.reward import DEFAULT_WEIGHTS, reward
from tankq.env.robot.duel.senses import sense, start_round
from tankq.env.robot.duel.state import Duel, start_battle
from tankq.env.robot.interface import DesignInfo, Robot

_RANGES = tuple(RANGES.get(name, (-1, 1)) for name in FEATURES)

DUEL = Robot(
    state=Duel,
    info=DesignInfo("duel", TICKS, FEATURES, BRANCHES, ranges=_RANGES),
    start_battle=start_battle,
    start_round=start_round,
    observe=observe,
    begin=begin,
    give_orders=give_orders,
    sense=sense,
    reward=reward,
    rewards=DEFAULT_WEIGHTS,
    marks=overlay,
)
