"""The constants and formulas of Robocode 1.9.3.9."""

import math
from collections.abc import Sequence

from tankq.core.checks import check_range
from tankq.core.errors import TankqError
from tankq.core.jit import kernel
from tankq.env.geometry import clamp

FIELD_WIDTH, FIELD_HEIGHT, COOLING_RATE = 800, 600, 0.1  # unless a battle's `Arena` says otherwise
MIN_SIDE, MAX_SIDE = 400, 5000  # Robocode's limits
MIN_COOLING_RATE, MAX_COOLING_RATE = 0.1, 1.0
TANK_SIZE = 36.0
HALF_TANK = TANK_SIZE / 2
BULLET_RADIUS = 3.0
ROUNDS_PER_BATTLE = 35

START_ENERGY = 100.0
START_HEAT = 3.0
MIN_POWER, MAX_POWER = 0.1, 3.0
ENERGY_RETURN = 3.0  # per unit of power, to the owner of a bullet that hits
ENERGY_FLOOR = 0.01

MAX_SPEED = 8.0
MAX_BODY_TURN, MAX_GUN_TURN, MAX_RADAR_TURN = math.radians(10), math.radians(20), math.radians(45)
RADAR_RANGE = 1200.0
RAM_DAMAGE = 0.6

INACTIVITY_TICKS = 450
INACTIVITY_ENERGY = 10.0  # the loss that counts as activity
INACTIVITY_DRAIN = 0.1

SURVIVAL_POINTS, LAST_SURVIVOR_POINTS = 50.0, 10.0
RAM_POINTS = 1.2
BULLET_KILL_SHARE, RAM_KILL_SHARE = 0.2, 0.3


def checked_arena(field: Sequence[float], cooling_rate: float) -> tuple[int, int, float]:
    """The width, the height and the cooling rate."""
    if isinstance(field, str) or not hasattr(field, "__len__") or len(field) != 2:
        raise TankqError(f"field is {field!r}: give a width and a height, such as (800, 600).")
    for name, side in zip(("width", "height"), field, strict=True):
        whole = int(side) if isinstance(side, float) and side.is_integer() else side
        check_range(f"The field's {name}", whole, MIN_SIDE, MAX_SIDE, whole=True)
    check_range("cooling_rate", cooling_rate, MIN_COOLING_RATE, MAX_COOLING_RATE)
    return int(field[0]), int(field[1]), float(cooling_rate)


@kernel
def bullet_speed(power: float) -> float:
    return 20 - 3 * max(power, MIN_POWER)


@kernel
def bullet_damage(power: float) -> float:
    return 4 * power + 2 * max(power - 1, 0.0)


@kernel
def firing_heat(power: float) -> float:
    return 1 + power / 5


@kernel
def wall_damage(velocity: float) -> float:
    return max(abs(velocity) / 2 - 1, 0.0)


@kernel
def body_turn_limit(velocity: float) -> float:
    return (0.4 + 0.6 * (1 - abs(velocity) / MAX_SPEED)) * MAX_BODY_TURN


@kernel
def braking_distance(velocity: float) -> float:
    speed = abs(velocity)
    return max(speed - 2, 0.0) + max(speed - 4, 0.0) + max(speed - 6, 0.0)


@kernel
def approach_speed(distance: float) -> float:
    """The fastest speed from which braking ends exactly `distance` further on."""
    if distance > 20:
        return MAX_SPEED
    if distance > 12:
        return 6 + (distance - 12) / 4
    if distance > 6:
        return 4 + (distance - 6) / 3
    return 2 + (distance - 2) / 2 if distance > 2 else distance


@kernel
def next_velocity(velocity: float, distance: float, max_velocity: float) -> float:
    """The velocity a tick later, with `distance` still to drive: speeding up by 1, braking by 2."""
    sign = -1.0 if distance < 0 else 1.0
    speed = sign * velocity
    wanted = min(max_velocity, approach_speed(abs(distance)))
    if speed >= 0:
        return sign * clamp(wanted, speed - 2, speed + 1)
    if speed <= -2:
        return sign * (speed + 2)
    return sign * min(wanted, 1 + speed / 2)
