"""The state of a round. A `TANK` holds only what its robot may know; the rest of the `WORLD` is hidden."""

from enum import IntEnum

import numpy as np

from tankq.core.jit import kernel
from tankq.core.state import AnyRecord, record

MAX_BULLETS = 16  # gun heat allows each tank at most 7 in the air
MAX_EVENTS = MAX_BULLETS + 4
NO_ORDER = np.nan


class Event(IntEnum):
    """What a robot is told. The values are Robocode's priorities."""

    SCAN = 10
    HIT_BY_BULLET = 20
    HIT_WALL = 30
    HIT_ROBOT = 40
    BULLET_HIT = 50
    BULLET_HIT_BULLET = 55
    BULLET_MISSED = 60


# `heading` and `enemy_power` describe the enemy's bullet that hit the tank or met its bullet, and (x, y) is
# where a bullet ended.
EVENT = record(
    kind=int,
    bearing=float,
    power=float,
    energy=float,
    my_fault=bool,
    heading=float,
    enemy_power=float,
    x=float,
    y=float,
)
SCAN = record(bearing=float, distance=float, heading=float, velocity=float, energy=float)
# The scan again as vectors, which spares its readers the trigonometry: to the enemy, and along its heading.
ECHO = record(dx=float, dy=float, east=float, north=float)

# For the coming tick, each NO_ORDER unless given. `fire_heading` is the aiming aid of plain robots.
ORDERS = record(
    ahead=float,
    turn=float,
    turn_gun=float,
    turn_radar=float,
    max_velocity=float,
    fire=float,
    fire_heading=float,
    rescan=bool,
)

TANK = record(
    x=float,
    y=float,
    heading=float,
    gun_heading=float,
    radar_heading=float,
    east=float,  # (east, north) is the unit vector along the heading
    north=float,
    velocity=float,
    energy=float,
    gun_heat=float,
    distance_remaining=float,
    turn_remaining=float,
    gun_turn_remaining=float,
    radar_turn_remaining=float,
    max_velocity=float,
    time=int,
    alive=bool,
    plain=bool,  # extends Robot, not AdvancedRobot, so walls do not hurt
    adjust_gun_for_body=bool,
    adjust_radar_for_gun=bool,
    adjust_radar_for_body=bool,
    scanned=bool,
    scan=SCAN,
    echo=ECHO,
    orders=ORDERS,
    event_count=int,
    events=(EVENT, MAX_EVENTS),
)

# The engine's own notes on a tank. The hit box is stored, and after a ram it is out of date.
HULL = record(
    box_x=float,
    box_y=float,
    overshooting=bool,
    blocked=bool,
    radar_active=bool,
    last_radar_heading=float,
)
SCORE = record(
    survival=float,
    last_survivor=float,
    bullet_damage=float,
    bullet_kill=float,
    ram_damage=float,
    ram_kill=float,
    dealt=float,  # what the kill bonuses are a share of
)
BULLET = record(
    id=int,
    owner=int,
    x=float,
    y=float,
    last_x=float,
    last_y=float,
    step_x=float,
    step_y=float,
    heading=float,
    power=float,
    live=bool,
    contested=bool,  # it may meet an enemy bullet
)
WORLD = record(
    tanks=(TANK, 2),
    hulls=(HULL, 2),
    scores=(SCORE, 2),
    bullets=(BULLET, MAX_BULLETS),
    flying=(int, MAX_BULLETS),  # slots of `bullets`: the first `bullet_count` are live, in flying order
    bullet_count=int,
    shots_fired=int,
    time=int,
    recent_loss=float,
    quiet_ticks=int,
    over=bool,
)


@kernel
def add_event(tank: AnyRecord, kind: Event) -> AnyRecord:
    event = tank.events[tank.event_count]
    tank.event_count += 1
    event.kind = kind.value
    return event


@kernel
def withdraw_orders(orders: AnyRecord) -> None:
    orders.ahead = orders.turn = orders.turn_gun = orders.turn_radar = NO_ORDER
    orders.max_velocity = orders.fire = orders.fire_heading = NO_ORDER
    orders.rescan = False


@kernel
def total_score(score: AnyRecord) -> float:
    points = score.survival + score.last_survivor + score.bullet_damage + score.bullet_kill
    return float(points + score.ram_damage + score.ram_kill)
