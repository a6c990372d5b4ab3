"""How a sample robot's program meets the clock. Angles here are degrees, as in Robocode's own calls.

A robot has a routine and reactions to events. Each is an activity: a short plan of steps that wait for the
tank. An event of higher priority starts a new activity on top of the stack, and suspends the one below.
"""

import math
from collections.abc import Sequence
from enum import IntEnum
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from tankq.core.jit import kernel
from tankq.core.state import Record, clear
from tankq.env.engine.state import MAX_EVENTS, Event, Tank

ROUTINE = 0  # the kind, and priority, of the cue for a routine's next plan
WAIT = -1
MAX_STEPS, MAX_DEPTH, QUEUE_SIZE = 5, 5, 2 * MAX_EVENTS
_REACTED_TO = tuple(kind.value for kind in (Event.HIT_ROBOT, Event.HIT_WALL, Event.HIT_BY_BULLET))


class Step(IntEnum):
    DRIVE = 0  # these three wait until they are done, and for at least a tick
    TURN = 1
    SWING_GUN = 2
    SHOOT = 3  # the rest take one tick
    SHOOT_IF_COLD = 4  # or none, if the gun is hot. It keeps 0.1 energy back.
    LOOK = 5
    HALT = 6
    CARRY_ON = 7
    PAUSE = 8


class Cue(Record):
    """An event, or the call for the routine's next plan."""

    kind: int
    time: int
    bearing: float
    distance: float
    energy: float
    heading: float
    my_fault: bool


class Activity(Record):
    kind: int
    cue_time: int
    cue_bearing: float
    steps: Annotated[NDArray[np.int64], MAX_STEPS]
    amounts: Annotated[NDArray[np.float64], MAX_STEPS]
    planned: int
    started: int


class Program(Record):
    stack: Annotated[Sequence[Activity], MAX_DEPTH]
    depth: int
    queue: Annotated[Sequence[Cue], QUEUE_SIZE + 1]  # a ring of events, then the routine's cue
    front: int
    back: int
    moving: bool  # not halted; a round begins halted
    awaits_turn: bool
    # For the robot's own use. `beat` counts the plans its routine has made.
    beat: int
    count: int
    amount: float
    turn_rate: float
    flag: bool


class Paused(Record):
    """The remainders that a halt put aside. They last from round to round."""

    ahead: float
    turn: float
    turn_gun: float


@kernel
def plan(bot: Program, step: int, amount: float) -> None:
    """Add a step to the plan of the running activity."""
    activity = bot.stack[bot.depth]
    activity.steps[activity.planned], activity.amounts[activity.planned] = step, amount
    activity.planned += 1


@kernel
def queue_events(bot: Program, tank: Tank) -> None:
    """Drop events from before the last tick, and queue this tick's by priority, a ram of our own first."""
    while bot.front < bot.back and bot.queue[bot.front % QUEUE_SIZE].time < tank.time - 1:
        bot.front += 1
    if tank.event_count > 0:
        for rank in range(2 * len(_REACTED_TO)):
            for index in range(tank.event_count):
                event = tank.events[index]
                own_ram = event.kind == Event.HIT_ROBOT and event.my_fault
                if event.kind == _REACTED_TO[rank // 2] and own_ram == (rank % 2 == 0):
                    cue = _enqueue(bot, event.kind, tank.time, event.bearing, event.energy)
                    cue.heading, cue.my_fault = math.degrees(event.heading), own_ram
    if tank.scanned:
        cue = _enqueue(bot, Event.SCAN.value, tank.time, tank.scan.bearing, tank.scan.energy)
        cue.distance = tank.scan.distance


@kernel
def _enqueue(bot: Program, kind: int, time: int, bearing: float, energy: float) -> Cue:
    cue = bot.queue[bot.back % QUEUE_SIZE]
    bot.back += 1
    cue.kind, cue.time, cue.bearing, cue.energy = kind, time, math.degrees(bearing), energy
    return cue


@kernel
def next_cue(bot: Program, paused: Paused, tank: Tank) -> int:
    """Run the program until the robot must make a plan or WAIT. Returns the cue's slot in the queue."""
    while True:
        activity, cue = bot.stack[bot.depth], bot.queue[bot.front % QUEUE_SIZE]
        if bot.front < bot.back and (activity.started > 0 or activity.planned == 0):
            looking = activity.started > 0 and activity.steps[activity.started - 1] == Step.LOOK
            restart = looking and cue.kind == activity.kind == Event.SCAN
            if restart or cue.kind > activity.kind:
                bot.front += 1
                bot.depth += 0 if restart else 1
                reaction = bot.stack[bot.depth]
                clear(reaction)
                reaction.kind, reaction.cue_time, reaction.cue_bearing = cue.kind, cue.time, cue.bearing
                return int((bot.front - 1) % QUEUE_SIZE)
        if _is_busy(activity, tank) or _start_step(bot, paused, tank):
            if bot.awaits_turn and tank.turn_remaining == 0 and math.isnan(tank.orders.turn):
                bot.awaits_turn, tank.orders.rescan = False, True  # a quirk of Robocode's waitFor
            return WAIT
        if bot.depth == 0:
            clear(activity)
            return QUEUE_SIZE
        bot.depth -= 1


@kernel
def _is_busy(activity: Activity, tank: Tank) -> bool:
    step = activity.steps[activity.started - 1] if activity.started > 0 else Step.PAUSE.value
    if step == Step.DRIVE:
        return bool(tank.distance_remaining != 0)
    return bool(
        tank.turn_remaining != 0
        if step == Step.TURN
        else step == Step.SWING_GUN and tank.gun_turn_remaining != 0
    )


@kernel
def _start_step(bot: Program, paused: Paused, tank: Tank) -> bool:
    """Give the orders of the running activity's next step, if it has one."""
    activity, orders = bot.stack[bot.depth], tank.orders
    while activity.started < activity.planned:
        step, amount = activity.steps[activity.started], activity.amounts[activity.started]
        activity.started += 1
        if step == Step.DRIVE:
            orders.ahead = amount
        elif step == Step.TURN:
            orders.turn = math.radians(amount)
        elif step == Step.SWING_GUN:
            orders.turn_gun = math.radians(amount)
        elif step == Step.SHOOT:
            orders.fire = amount
            if tank.plain and activity.kind == Event.SCAN and activity.cue_time == tank.time:
                orders.fire_heading = tank.heading + math.radians(activity.cue_bearing)  # the aiming aid
        elif step == Step.SHOOT_IF_COLD:
            if tank.gun_heat > 0:
                continue
            orders.fire = min(amount, tank.energy - 0.1)
        elif step == Step.LOOK:
            orders.rescan = True
        elif step == Step.HALT:
            if bot.moving:
                paused.ahead, paused.turn = tank.distance_remaining, tank.turn_remaining
                paused.turn_gun = tank.gun_turn_remaining
            orders.ahead = orders.turn = orders.turn_gun = 0.0
            bot.moving = False
        elif step == Step.CARRY_ON and not bot.moving:
            orders.ahead, orders.turn, orders.turn_gun = paused.ahead, paused.turn, paused.turn_gun
            bot.moving = True
        return True
    return False
