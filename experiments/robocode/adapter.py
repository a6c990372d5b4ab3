"""What runs between `Template.java`, which reads the game and gives orders, and a robot's own kernels.

These functions never run as Python: they are translated to Java with the robot. `robot` and `choose` are
known while translating, so a test such as `robot.sense is not None` leaves no trace in the Java.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from tankq.agent.q_function import QFunction, best_action
from tankq.core.rng import Rng, below
from tankq.core.state import Array, Record
from tankq.env.engine.state import Tank, withdraw_orders
from tankq.env.robot.assembly import TICKS_PER_STEP
from tankq.env.robot.interface import Robot, State
from tankq.env.rules import MAX_SPEED

WARM_UP_CHOICES = 20
type Choose = Callable[[Any, Array, Rng], int]


class Clock(Record):
    sensed: int  # the last tick that the robot has sensed
    next_choice: int  # the tick at which it next chooses an action


class Seat(NamedTuple):
    """Everything that the exported robot keeps from round to round."""

    state: State
    policy: Any  # the first argument of `choose`: a Q-function, or a number
    observation: Array
    rng: Rng
    clock: Clock


def greedy_action(q: QFunction, observation: Array, rng: Rng) -> int:
    return best_action(q, observation)


def random_action(actions: int, observation: Array, rng: Rng) -> int:
    return below(rng, actions)


def fixed_action(action: int, observation: Array, rng: Rng) -> int:
    return action


def warm_up(choose: Choose, seat: Seat) -> None:
    """Choose a few times before the battle, since Java runs code slowly until it has seen it in use."""
    for _ in range(WARM_UP_CHOICES):
        choose(seat.policy, seat.observation, seat.rng)


def start_tank(robot: Robot, seat: Seat, tank: Tank) -> None:
    """Set the tank up for a new round."""
    tank.alive, tank.max_velocity = True, MAX_SPEED
    tank.adjust_gun_for_body = tank.adjust_radar_for_gun = tank.adjust_radar_for_body = True
    _add_vectors(tank)
    seat.clock.sensed, seat.clock.next_choice = tank.time, 0
    if robot.start_round is not None:
        robot.start_round(seat.state, tank)


def before_tick(robot: Robot, choose: Choose, seat: Seat, tank: Tank) -> None:
    """Fill in the tank's orders."""
    withdraw_orders(tank.orders)
    if robot.info is not None and tank.time >= seat.clock.next_choice:
        assert robot.observe is not None and robot.begin is not None
        seat.clock.next_choice = (tank.time // robot.info.ticks + 1) * robot.info.ticks
        robot.observe(seat.state, tank, seat.observation)
        robot.begin(seat.state, tank, choose(seat.policy, seat.observation, seat.rng))
    if robot.info is None and robot.begin is not None and tank.time % TICKS_PER_STEP == 0:
        robot.begin(seat.state, tank, 0)  # a scripted robot's, which makes its own choice
    if robot.give_orders is not None:
        robot.give_orders(seat.state, tank, seat.rng)
    if not math.isnan(tank.orders.max_velocity):
        tank.max_velocity = min(abs(tank.orders.max_velocity), MAX_SPEED)
    tank.scanned, tank.event_count = False, 0


def after_tick(robot: Robot, seat: Seat, tank: Tank) -> None:
    """Sense the tick. Any turns that were skipped before it count as ticks with no scan and no events."""
    _add_vectors(tank)
    now, scanned, event_count = tank.time, tank.scanned, tank.event_count
    for time in range(seat.clock.sensed + 1, now + 1):
        tank.time, tank.scanned = time, scanned and time == now
        tank.event_count = event_count if time == now else 0
        if robot.sense is not None:
            robot.sense(seat.state, tank)
    seat.clock.sensed = now


def _add_vectors(tank: Tank) -> None:
    """Work out the vectors that the simulator gives beside the angles, and Robocode does not."""
    tank.east, tank.north = math.sin(tank.heading), math.cos(tank.heading)
    if tank.scanned:
        direction, scan, echo = tank.heading + tank.scan.bearing, tank.scan, tank.echo
        echo.dx, echo.dy = scan.distance * math.sin(direction), scan.distance * math.cos(direction)
        echo.east, echo.north = math.sin(scan.heading), math.cos(scan.heading)
