"""Aiming. A bullet can hit the enemy, and its shadow can cover the places where the tank means to be."""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from tankq.core.jit import kernel
from tankq.core.state import Record
from tankq.env.engine.state import Tank
from tankq.env.geometry import clamp, clip, relative
from tankq.env.robot.duel.barrage import MAX_SHOTS, Barrage, add_shot, calibration, prepare_shot
from tankq.env.robot.duel.forecast import Shot, accumulate, forecast
from tankq.env.robot.duel.plans import LOOKAHEAD, MAX_PLANS, Plans, loss
from tankq.env.robot.duel.profiles import BINS, bin_factor, share_between
from tankq.env.robot.duel.shadows import cast_shadow, crossing_time, seen_from
from tankq.env.robot.duel.waves import direction_of
from tankq.env.robot.senses.state import Motion
from tankq.env.rules import MAX_GUN_TURN, MAX_SPEED, body_turn_limit, next_velocity

SLOW_AIM = 0.93  # the worth of an aim that the gun cannot reach in one tick
WAVER = 0.003  # radians: an exact aim lets the enemy shoot our bullets down
RIVAL_COST = 0.4  # a plan that costs this much more than the cheapest is not worth a shadow


class Gun(Record):
    loaded: float  # the power of the shot that is aimed, and leaves in the next tick
    # Working space: the plans worth covering, and the shadow of one aim on each wave.
    good: Annotated[NDArray[np.int64], MAX_PLANS]
    good_count: int
    factors: Annotated[NDArray[np.float64], LOOKAHEAD]
    half_widths: Annotated[NDArray[np.float64], LOOKAHEAD]
    savings: Annotated[NDArray[np.float64], LOOKAHEAD]


@kernel
def aim(
    gun: Gun,
    ours: Barrage,
    theirs: Barrage,
    plans: Plans,
    tank: Tank,
    enemy: Motion,
    power: float,
    cover: float,
) -> None:
    """Turn the gun for a shot in the next tick, and load it if it gets there. Shadows count `cover` times."""
    velocity = next_velocity(tank.velocity, tank.orders.ahead, MAX_SPEED)
    heading = tank.heading + clip(tank.orders.turn, body_turn_limit(tank.velocity))
    x, y = tank.x + velocity * math.sin(heading), tank.y + velocity * math.cos(heading)
    shot = prepare_shot(ours.volley, x, y, tank.time + 1, power, enemy, tank.arena)
    forecast(ours.forecaster, shot)
    _list_good_plans(gun, plans)

    wave, worth = shot.wave, calibration(ours) * loss(power)
    gun_heading = tank.gun_heading + heading - tank.heading
    gun_east, gun_north = math.sin(gun_heading), math.cos(gun_heading)
    best, highest = 0.0, -math.inf
    for place in range(BINS):
        factor = bin_factor(place)
        east, north = direction_of(wave, factor)
        value = worth * _chance(shot, factor)
        if cover > 0:
            value += cover * _saving(gun, theirs, plans, shot, east, north)
        if east * gun_east + north * gun_north < math.cos(MAX_GUN_TURN):
            value *= SLOW_AIM
        if value > highest:
            best, highest = factor, value
    east, north = direction_of(wave, best)
    aimed = math.atan2(east, north) + WAVER * (tank.time % 5 - 2)
    tank.orders.turn_gun = relative(aimed - tank.gun_heading)
    if abs(relative(aimed - gun_heading)) < MAX_GUN_TURN:
        shot.east, shot.north = math.sin(aimed), math.cos(aimed)
        shot.raw_chance = _chance(shot, best)
        shot.chance = min(calibration(ours) * shot.raw_chance, 1.0)
        gun.loaded = power
        add_shot(ours, shot)
        for number in range(theirs.volley.first_shot, theirs.volley.shot_count):
            other = theirs.volley.shots[number % MAX_SHOTS]
            cast_shadow(shot, other)
            accumulate(other)


@kernel
def _chance(shot: Shot, factor: float) -> float:
    """Of a hit. Narrower windows count a little too, so that a sure target is shot in the middle."""
    width = shot.wave.half_width
    near = share_between(shot.below, factor - 0.7 * width, factor + 0.7 * width)
    return (near + 2 * share_between(shot.below, factor - 1.15 * width, factor + 1.15 * width)) / 3


@kernel
def _list_good_plans(gun: Gun, plans: Plans) -> None:
    gun.good_count = 0
    for index in range(plans.count):
        if plans.plans[index].cost < plans.least + RIVAL_COST:
            gun.good[gun.good_count] = index
            gun.good_count += 1


@kernel
def _saving(gun: Gun, theirs: Barrage, plans: Plans, own: Shot, east: float, north: float) -> float:
    """By how much a bullet along (east, north) would lower the cost of the cheapest plan."""
    for rank in range(plans.wave_count):
        shot = theirs.volley.shots[plans.waves[rank]]
        crossing = crossing_time(own.wave, east, north, shot.wave)
        gun.savings[rank] = gun.factors[rank] = 0.0
        gun.half_widths[rank] = 1.0
        if crossing > own.wave.time + 1.5 and shot.flying:
            a, _ = seen_from(shot.wave, own.wave, east, north, crossing - 0.5)
            b, _ = seen_from(shot.wave, own.wave, east, north, crossing + 0.5)
            covered = share_between(shot.below, min(a, b), max(a, b))
            gun.factors[rank], gun.half_widths[rank] = (a + b) / 2, 0.75 * abs(a - b) + 0.01
            gun.savings[rank] = plans.discounts[rank] * loss(shot.wave.power) * covered
    least = plans.least
    for index in range(gun.good_count):
        plan = plans.plans[gun.good[index]]
        cost = plan.cost - _saved(gun, 0, plan.low, plan.high) if plans.wave_count > 0 else plan.cost
        goal = plan.goal
        for rank in range(1, plans.wave_count):
            cost -= _saved(gun, rank, plans.lows[rank, goal], plans.highs[rank, goal])
            goal = plans.last_goals[goal]
        least = min(least, cost)
    return plans.least - least


@kernel
def _saved(gun: Gun, rank: int, low: float, high: float) -> float:
    inside = min(gun.factors[rank] - low, high - gun.factors[rank])
    return float(gun.savings[rank] * clamp(0.5 + inside / (2 * gun.half_widths[rank]), 0.0, 1.0))
