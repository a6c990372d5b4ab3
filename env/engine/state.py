"""The state of a round. A `Tank` holds only what its robot may know; the rest of the `World` is hidden."""

import math
from collections.abc import Sequence
from enum import IntEnum
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from tankq.core.jit import kernel
from tankq.core.state import Record

MAX_BULLETS = 512  # on the largest field, with the quickest gun, each tank can keep some 220 in the air
MAX_EVENTS = 20  # in one tick
NO_ORDER = math.nan


class Event(IntEnum):
    """What a robot is told. The values are Robocode's priorities."""

    SCAN = 10
    HIT_BY_BULLET = 20
    HIT_WALL = 30
    HIT_ROBOT = 40
    BULLET_HIT = 50
    BULLET_HIT_BULLET = 55
    BULLET_MISSED = 60


class Arena(Record):
    """The battle's settings."""

    width: float
    height: float
    cooling_rate: float


class TankEvent(Record):
    kind: int
    bearing: float
    power: float
    energy: float
    my_fault: bool
    heading: float  # this and `enemy_power` are of the enemy's bullet that hit the tank or met its bullet
    enemy_power: float
    x: float  # where a bullet ended
    y: float


class Scan(Record):
    bearing: float
    distance: float
    heading: float
    velocity: float
    energy: float


class Echo(Record):
    """The scan again as vectors, to spare its readers trigonometry: to the enemy, and along its heading."""

    dx: float
    dy: float
    east: float
    north: float


class TankOrders(Record):
    """For the coming tick, each NO_ORDER unless given."""

    ahead: float
    turn: float
    turn_gun: float
    turn_radar: float
    max_velocity: float
    fire: float
    fire_heading: float  # the aiming aid of plain robots
    rescan: bool


class Tank(Record):
    time: int
    x: float
    y: float
    heading: float
    gun_heading: float
    radar_heading: float
    east: float  # (east, north) is the unit vector along the heading
    north: float
    velocity: float
    energy: float
    gun_heat: float
    distance_remaining: float
    turn_remaining: float
    gun_turn_remaining: float
    radar_turn_remaining: float
    max_velocity: float
    alive: bool
    outcome: int  # 1 once it has won the round, −1 once it has lost, and 0 for a draw or so far
    plain: bool  # extends Robot, not AdvancedRobot, so walls do not hurt
    adjust_gun_for_body: bool
    adjust_radar_for_gun: bool
    adjust_radar_for_body: bool
    arena: Arena
    scanned: bool
    scan: Scan  # the last one stays
    echo: Echo
    orders: TankOrders
    event_count: int
    events: Annotated[Sequence[TankEvent], MAX_EVENTS]


class Body(Record):
    """The engine's own notes on a tank. The hit box is stored, and after a ram it is out of date."""

    box_x: float
    box_y: float
    overshooting: bool
    blocked: bool
    radar_active: bool
    last_radar_heading: float


class Score(Record):
    survival: float
    last_survivor: float
    bullet_damage: float
    bullet_kill: float
    ram_damage: float
    ram_kill: float
    dealt: float  # what the kill bonuses are a share of


class Bullet(Record):
    id: int
    owner: int
    x: float
    y: float
    last_x: float
    last_y: float
    step_x: float
    step_y: float
    heading: float
    power: float
    live: bool
    contested: bool  # it may meet an enemy bullet


class World(Record):
    arena: Arena
    tanks: Annotated[Sequence[Tank], 2]
    bodies: Annotated[Sequence[Body], 2]
    scores: Annotated[Sequence[Score], 2]
    bullet_count: int
    shots_fired: int
    time: int
    recent_loss: float
    quiet_ticks: int
    over: bool
    # Slots of `bullets`: the first `bullet_count` are live, in flying order.
    flying: Annotated[NDArray[np.int64], MAX_BULLETS]
    bullets: Annotated[Sequence[Bullet], MAX_BULLETS]


@kernel
def add_event(tank: Tank, kind: Event) -> TankEvent:
    """If a tick ever has more than MAX_EVENTS, the newest replaces the one before it."""
    tank.event_count = min(tank.event_count + 1, MAX_EVENTS)
    event = tank.events[tank.event_count - 1]
    event.kind = kind.value
    return event


@kernel
def withdraw_orders(orders: TankOrders) -> None:
    orders.ahead = orders.turn = orders.turn_gun = orders.turn_radar = NO_ORDER
    orders.max_velocity = orders.fire = orders.fire_heading = NO_ORDER
    orders.rescan = False


@kernel
def total_score(score: Score) -> float:
    points = score.survival + score.last_survivor + score.bullet_damage + score.bullet_kill
    return points + score.ram_damage + score.ram_kill
