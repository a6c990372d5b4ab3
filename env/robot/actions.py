"""The two built-in sets of actions, and the orders they stand for."""

import math
from enum import IntEnum

from tankq.core.jit import kernel
from tankq.core.state import Record
from tankq.env import rules
from tankq.env.engine.state import Tank
from tankq.env.robot.senses.outgoing import FIRST_RATED_AIM
from tankq.env.robot.senses.state import (
    AIM_COUNT,
    Aim,
    Outgoing,
    Senses,
)
from tankq.env.robot.senses.tracking import my_motion
from tankq.env.robot.steering import FULL_THROTTLE, orbit, shoot


class Move(IntEnum):
    """Ahead keeps circling the enemy the same way, and back goes the other way."""

    AHEAD_CLOSING = 0
    AHEAD_LEVEL = 1
    AHEAD_OPENING = 2
    BACK_CLOSING = 3
    BACK_LEVEL = 4
    BACK_OPENING = 5
    STOP = 6


CLOSING, OPENING, FLEEING = -0.35, 0.35, 0.9  # shares of the speed that lead away from the enemy
FLEEING_DISTANCE = 150.0
POWERS = (0.5, 1.9, 3.0)
WAVER = 0.15  # a little, in half-widths of the target: an exact aim lets the enemy shoot our bullets down
AIMS_OFFERED = AIM_COUNT - FIRST_RATED_AIM
GUN_CHOICES = 1 + len(POWERS) * AIMS_OFFERED

RAW_THROTTLES = (-FULL_THROTTLE, 0.0, FULL_THROTTLE)
RAW_BODY_TURNS = (-rules.MAX_BODY_TURN, 0.0, rules.MAX_BODY_TURN)  # per tick, as are the gun's
RAW_GUN_TURNS = tuple(map(math.radians, (-10, -3, -1, 0, 1, 3, 10)))
RAW_POWERS = (0.0, 3.0)


TACTICAL_BRANCHES = {
    "move": tuple(move.name.lower().replace("_", ", ") for move in Move),
    "gun": (
        "hold",
        *(f"{power} {aim.name.lower()}" for power in POWERS for aim in list(Aim)[FIRST_RATED_AIM:]),
    ),
}
RAW_BRANCHES = {
    "throttle": ("reverse", "brake", "forward"),
    "body": ("left", "straight", "right"),
    "gun": tuple(f"{math.degrees(turn):+.0f}°" for turn in RAW_GUN_TURNS),
    "fire": ("hold", "fire"),
}


class HeldAction(Record):
    action: int
    ahead: float  # which way round the enemy "ahead" was when it was chosen


@kernel
def tactical_orders(held: HeldAction, senses: Senses, outgoing: Outgoing, tank: Tank) -> None:
    move, gun = divmod(held.action, GUN_CHOICES)
    me = my_motion(senses)
    if move == Move.STOP:
        orbit(tank, me, held.ahead, 0.0, False)
    else:
        opening = max(OPENING, FLEEING * min(FLEEING_DISTANCE / me.distance, 1.0))
        way = held.ahead if move < Move.BACK_CLOSING else -held.ahead
        orbit(tank, me, way, (CLOSING, 0.0, opening)[move % 3], True)
    power = POWERS[(gun - 1) // AIMS_OFFERED] if gun > 0 else 0.0
    aim, waver = FIRST_RATED_AIM + (gun - 1) % AIMS_OFFERED, WAVER * (senses.time % 5 - 2)
    shoot(senses, outgoing, tank, aim, power, 0.0, waver)


@kernel
def raw_orders(action: int, tank: Tank) -> None:
    action, fire = divmod(action, len(RAW_POWERS))
    action, gun = divmod(action, len(RAW_GUN_TURNS))
    throttle, body = divmod(action, len(RAW_BODY_TURNS))
    tank.orders.ahead, tank.orders.turn = RAW_THROTTLES[throttle], RAW_BODY_TURNS[body]
    tank.orders.turn_gun = RAW_GUN_TURNS[gun]
    if RAW_POWERS[fire] > 0 and tank.gun_heat == 0:
        tank.orders.fire = RAW_POWERS[fire]
