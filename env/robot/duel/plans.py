"""Ways to meet the enemy's next wave, and what each would cost.

A plan drives one way along the route or stands, and then does one of the other two. Its cost is the damage to
be expected from the next wave, from the best places left for the two after it, and from being near the enemy.
"""

import math
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from tankq.core.jit import kernel
from tankq.core.state import Record, clear
from tankq.env.engine.state import Tank
from tankq.env.geometry import clamp, length
from tankq.env.robot.duel.barrage import MAX_SHOTS, Barrage
from tankq.env.robot.duel.forecast import Shot
from tankq.env.robot.duel.profiles import share_between
from tankq.env.robot.duel.route import HERE, PLACES, SPACING, Route, lay_route, place_on
from tankq.env.robot.duel.waves import arrival, exposure
from tankq.env.robot.senses.state import Motion
from tankq.env.robot.steering import FULL_THROTTLE
from tankq.env.rules import ENERGY_RETURN, MAX_SPEED, bullet_damage, next_velocity

TICKS = 4  # between plans, for which an action is held
LOOKAHEAD = 3  # waves
MOVES = 5
MAX_SWITCHES = 16  # the times tried for a plan's change of throttle
MAX_PLANS = 6 * MAX_SWITCHES + 3
MAX_TICKS = 45
IDLE_TICKS = 12.0  # the time planned for in place of a missing wave


class Plan(Record):
    first: float  # 1 drives clockwise, −1 anticlockwise, and 0 brakes
    switch_time: int
    second: float
    end_time: float  # when the next wave passes
    run: float  # how far clockwise the tank has come by then
    speed: float
    low: float  # the guess factors that it covers
    high: float
    chance: float  # of a hit by that wave
    goal: int  # the place on the route for the wave after
    cost: float


class Plans(Record):
    time: int
    route: Route
    discounts: Annotated[NDArray[np.float64], LOOKAHEAD]
    crowding: float  # the cost of being at a distance of 1
    wave_count: int
    waves: Annotated[NDArray[np.int64], LOOKAHEAD]  # slots of the enemy's next shots, soonest first
    due: Annotated[NDArray[np.float64], LOOKAHEAD]  # in ticks from now
    # For each of those waves and each place on the route: the guess factors covered, and the chance of a hit.
    lows: Annotated[NDArray[np.float64], LOOKAHEAD, PLACES]
    highs: Annotated[NDArray[np.float64], LOOKAHEAD, PLACES]
    chances: Annotated[NDArray[np.float64], LOOKAHEAD, PLACES]
    arrivals: Annotated[NDArray[np.float64], PLACES]  # of the next wave, in ticks from now
    nearness: Annotated[NDArray[np.float64], PLACES]  # the cost of the enemy's being near
    later: Annotated[NDArray[np.float64], PLACES]  # the cost from the second wave on
    last_goals: Annotated[NDArray[np.int64], PLACES]  # the best place from there for the third
    count: int
    plans: Annotated[Sequence[Plan], MAX_PLANS]
    moves: Annotated[NDArray[np.int64], MOVES]  # the cheapest plan in each part of the reach, clockwise
    cheapest: int
    least: float  # its cost


@kernel
def loss(power: float) -> float:
    """The energy lead that a hit costs."""
    return bullet_damage(power) + ENERGY_RETURN * power


@kernel
def plan_to_stand(plans: Plans) -> None:
    """Before the enemy has been seen, every move is to stay put."""
    clear(plans.plans[0])
    plans.count = plans.wave_count = plans.cheapest = 0
    plans.least = 0.0
    for move in range(MOVES):
        plans.moves[move] = 0


@kernel
def make_plans(plans: Plans, theirs: Barrage, tank: Tank, enemy: Motion) -> None:
    plans.time, route = tank.time, plans.route
    _sort_waves(plans, theirs, tank)
    route.centre_x, route.centre_y = enemy.x, enemy.y
    if plans.wave_count > 0 and enemy.distance > 200:
        wave = theirs.volley.shots[plans.waves[0]].wave
        route.centre_x, route.centre_y = (enemy.x + wave.x) / 2, (enemy.y + wave.y) / 2
    places = min(int(plans.due[LOOKAHEAD - 1 if plans.wave_count > 2 else 1]) + 2, HERE)
    clockwise, anticlockwise = lay_route(route, tank, 1, places), -lay_route(route, tank, -1, places)
    _weigh_nearness(plans, enemy)
    _weigh_later_waves(plans, theirs)

    plans.count = 0
    shot = theirs.volley.shots[plans.waves[0]]
    for place in range(PLACES):
        arrives = arrival(shot.wave, route.x[place], route.y[place]) - tank.time
        plans.arrivals[place] = min(arrives, MAX_TICKS) if plans.wave_count > 0 else IDLE_TICKS
    reversible = clockwise * anticlockwise >= 0  # fleeing, both ways can be in the same gear
    _try_plans(plans, shot, 1.0, clockwise, reversible)
    _try_plans(plans, shot, -1.0, anticlockwise, reversible)
    _try_plans(plans, shot, 0.0, clockwise if reversible else 0.0, reversible)
    _pick_moves(plans)
    _expect_hits(plans, theirs)


@kernel
def _expect_hits(plans: Plans, theirs: Barrage) -> None:
    """Judge each shot's chance by the cheapest plan."""
    plan = plans.plans[plans.cheapest]
    goal = plan.goal
    for rank in range(plans.wave_count):
        theirs.volley.shots[plans.waves[rank]].chance = plans.chances[rank, goal] if rank > 0 else plan.chance
        goal = plans.last_goals[goal] if rank > 0 else goal


@kernel
def _sort_waves(plans: Plans, theirs: Barrage, tank: Tank) -> None:
    volley, after = theirs.volley, 0.0
    plans.wave_count = 0
    for rank in range(LOOKAHEAD):
        plans.due[rank] = math.inf
        for number in range(volley.first_shot, volley.shot_count):
            shot = volley.shots[number % MAX_SHOTS]
            due = arrival(shot.wave, tank.x, tank.y) - tank.time
            if shot.flying and after < due < plans.due[rank]:
                plans.waves[rank], plans.due[rank], plans.wave_count = number % MAX_SHOTS, due, rank + 1
        if plans.wave_count <= rank:
            plans.due[rank] = after + IDLE_TICKS
        after = plans.due[rank]


@kernel
def _weigh_nearness(plans: Plans, enemy: Motion) -> None:
    route = plans.route
    run = enemy.velocity * clamp(enemy.advancing, 0.0, 6.0)
    enemy_x, enemy_y = enemy.x + run * enemy.east, enemy.y + run * enemy.north
    for way in (-1, 1):
        collision = 0.0
        for step in range(HERE + 1):
            place = HERE + way * step
            x, y = route.x[place], route.y[place]
            distance = max(length(x - enemy_x, y - enemy_y), 20.0)
            if step > 0 and distance < 70 and length(x - enemy.x, y - enemy.y) < enemy.distance:
                collision = 10.0  # for all the places beyond, too
            plans.nearness[place] = plans.crowding / distance + collision


@kernel
def _weigh_later_waves(plans: Plans, theirs: Barrage) -> None:
    route = plans.route
    for rank in range(1, plans.wave_count):
        shot, reach = theirs.volley.shots[plans.waves[rank]], min(int(plans.due[rank]) + 2, HERE)
        for place in range(PLACES):
            plans.chances[rank, place] = 1.0
        for place in range(HERE - reach, HERE + reach + 1):
            low, high = exposure(shot.wave, route.x[place], route.y[place], 0.0, 0.0)
            plans.lows[rank, place], plans.highs[rank, place] = low, high
            plans.chances[rank, place] = share_between(shot.below, low, high)
    for place in range(PLACES):
        plans.later[place] = plans.nearness[place]
    if plans.wave_count > 1:
        weight = plans.discounts[1] * loss(theirs.volley.shots[plans.waves[1]].wave.power)
        for place in range(PLACES):
            plans.later[place] += weight * plans.chances[1, place]
    if plans.wave_count > 2:
        weight = plans.discounts[2] * loss(theirs.volley.shots[plans.waves[2]].wave.power)
        span = int(_furthest(0.0, plans.due[2] - plans.due[1]) / SPACING)
        reach = min(int(plans.due[1]) + 2, HERE)
        for place in range(PLACES):
            best = (
                _cheapest(plans.chances[2], place - span, place + span) if abs(place - HERE) <= reach else 0
            )
            plans.last_goals[place] = best
            plans.later[place] += weight * plans.chances[2, best]


@kernel
def _cheapest(costs: NDArray[np.float64], first: int, last: int) -> int:
    best = min(max(first, 0), PLACES - 1)
    least = costs[best]
    for place in range(best + 1, min(last + 1, PLACES)):
        if costs[place] < least:
            best, least = place, costs[place]
    return best


@kernel
def _furthest(speed: float, ticks: float) -> float:
    """How far a tank gets at full throttle, from a speed that is negative if it is going the other way."""
    braking = min(max(-speed / 2, 0.0), ticks)
    speeding_up = min(MAX_SPEED - max(speed, 0.0), ticks - braking)
    top = max(speed, 0.0) + speeding_up
    return (speed + braking + 1) * braking + top * (ticks - braking) - speeding_up * (speeding_up - 1) / 2


@kernel
def _next_speed(speed: float, throttle: float) -> float:
    return next_velocity(speed, throttle * FULL_THROTTLE, MAX_SPEED)


@kernel
def _arrival_at(plans: Plans, run: float) -> float:
    return float(plans.arrivals[int(clamp(HERE + 0.5 + run / SPACING, 0.0, PLACES - 1.0))])


@kernel
def _try_plans(plans: Plans, shot: Shot, first: float, speed: float, reversible: bool) -> None:
    """Add every plan that starts with this throttle."""
    stride, run, ticks = int(plans.arrivals[HERE]) // MAX_SWITCHES + 1, 0.0, 0
    limit = plans.count + 2 * MAX_SWITCHES
    while ticks + 1 < _arrival_at(plans, run):
        speed = _next_speed(speed, first)
        run, ticks = run + speed, ticks + 1
        if (ticks - 1) % stride == 0 and plans.count < limit:
            for second in (-1.0, 0.0, 1.0):
                if second != first and (reversible or second == 0):
                    _finish_plan(plans, shot, first, second, ticks, run, speed)
    _finish_plan(plans, shot, first, first, ticks, run, speed)


@kernel
def _finish_plan(
    plans: Plans, shot: Shot, first: float, second: float, ticks: int, run: float, speed: float
) -> None:
    plan = plans.plans[plans.count]
    plans.count += 1
    plan.first, plan.second, plan.switch_time = first, second, plans.time + ticks
    while ticks < _arrival_at(plans, run):
        speed = _next_speed(speed, second)
        run, ticks = run + speed, ticks + 1
    due = _arrival_at(plans, run)
    plan.run, plan.end_time = run - speed * min(ticks - due, 1.0), plans.time + due
    plan.speed, plan.chance, plan.cost = speed, 0.0, 0.0
    if plans.wave_count > 0:
        x, y, dx, dy = place_on(plans.route, plan.run)
        plan.low, plan.high = exposure(shot.wave, x, y, speed * dx, speed * dy)
        plan.chance = share_between(shot.below, plan.low, plan.high)
        plan.cost = plan.chance * loss(shot.wave.power)
    spare = plans.due[1] - plans.due[0]
    lowest = HERE + math.ceil((plan.run - _furthest(-speed, spare)) / SPACING - 0.5)
    highest = HERE + math.floor((plan.run + _furthest(speed, spare)) / SPACING + 0.5)
    plan.goal = _cheapest(plans.later, lowest, highest)
    place = clamp(HERE + plan.run / SPACING, 0.0, PLACES - 1.001)
    left = int(place)
    nearness = plans.nearness[left] + (place - left) * (plans.nearness[left + 1] - plans.nearness[left])
    plan.cost += nearness + plans.later[plan.goal]


@kernel
def _pick_moves(plans: Plans) -> None:
    """Cut the reach into equal parts, and find each one's cheapest plan, or else the nearest to it."""
    lowest, highest, plans.least = math.inf, -math.inf, math.inf
    for index in range(plans.count):
        plan = plans.plans[index]
        lowest, highest = min(lowest, plan.run), max(highest, plan.run)
        if plan.cost < plans.least:
            plans.cheapest, plans.least = index, plan.cost
    width = (highest - lowest) / MOVES
    for move in range(MOVES):
        middle, least = lowest + (move + 0.5) * width, math.inf
        for index in range(plans.count):
            plan = plans.plans[index]
            cost = plan.cost + 1000 * max(abs(plan.run - middle) - width / 2 - 1e-6, 0.0)
            if cost < least:
                plans.moves[move], least = index, cost
