"""Aiming. A bullet can hit the enemy, and its shadow can cover the places where the tank means to be."""

import math
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from tankq.core.jit import kernel
from tankq.core.state import Record
from tankq.env.engine.state import Tank
from tankq.env.geometry import clamp, clip, relative
from tankq.env.robot.duel.bins import BINS, bin_factor, sum_between
from tankq.env.robot.duel.danger import hit_value
from tankq.env.robot.duel.launching import add_shot, prepare_shot
from tankq.env.robot.duel.plans import MAX_PLANS, SURFED_WAVES, Surfing, surfed_shot
from tankq.env.robot.duel.shadows import bullet_on_wave, cast_shadow, crossing_time
from tankq.env.robot.duel.shooter import Shooter, calibration, get_shot
from tankq.env.robot.duel.targeting import predict, update_cumulative
from tankq.env.robot.duel.waves import Shot, direction_of
from tankq.env.robot.senses.state import Motion
from tankq.env.rules import MAX_GUN_TURN, MAX_SPEED, body_turn_limit, next_velocity

SLOW_AIM_DISCOUNT = 0.93  # for an aim that the gun cannot reach in one tick
JITTER = 0.003  # radians: an exact aim would let a bullet shield shoot our bullets down
DANGER_MARGIN = 0.4  # a plan with this much more danger than the safest is not worth a shadow


class Shadow(Record):
    """Roughly where a bullet would shadow one of the surfed waves."""

    factor: float
    half_width: float
    danger: float  # that it takes away from a plan which covers it


class Gun(Record):
    aimed_power: float  # of the shot that is aimed and leaves in the next tick, or 0
    # Working space: the plans that are worth a shadow, and the shadows of one aim.
    good_plans: Annotated[NDArray[np.int64], MAX_PLANS]
    good_plan_count: int
    shadows: Annotated[Sequence[Shadow], SURFED_WAVES]


@kernel
def aim(
    gun: Gun,
    ours: Shooter,
    theirs: Shooter,
    surfing: Surfing,
    tank: Tank,
    enemy: Motion,
    power: float,
    shadow_weight: float,
) -> None:
    """Turn the gun to the guess factor of most value. If it gets there now, it fires in the next tick."""
    velocity = next_velocity(tank.velocity, tank.orders.ahead, MAX_SPEED)
    heading = tank.heading + clip(tank.orders.turn, body_turn_limit(tank.velocity))
    x, y = tank.x + velocity * math.sin(heading), tank.y + velocity * math.cos(heading)
    shot = prepare_shot(ours.waves, x, y, tank.time + 1, power, enemy, tank.arena)
    predict(ours.targeting, shot)
    _list_good_plans(gun, surfing)

    value_of_hit = calibration(ours) * hit_value(power)
    gun_heading = tank.gun_heading + heading - tank.heading
    gun_east, gun_north = math.sin(gun_heading), math.cos(gun_heading)
    best, highest = 0.0, -math.inf
    for index in range(BINS):
        factor = bin_factor(index)
        east, north = direction_of(shot.wave, factor)
        value = value_of_hit * _hit_chance(shot, factor)
        if shadow_weight > 0:
            value += shadow_weight * _shadow_value(gun, theirs, surfing, shot, east, north)
        if east * gun_east + north * gun_north < math.cos(MAX_GUN_TURN):
            value *= SLOW_AIM_DISCOUNT
        if value > highest:
            best, highest = factor, value

    east, north = direction_of(shot.wave, best)
    aimed = math.atan2(east, north) + JITTER * (tank.time % 5 - 2)
    tank.orders.turn_gun = relative(aimed - tank.gun_heading)
    if abs(relative(aimed - gun_heading)) < MAX_GUN_TURN:
        shot.east, shot.north = math.sin(aimed), math.cos(aimed)
        shot.raw_hit_chance = _hit_chance(shot, best)
        shot.hit_chance = min(calibration(ours) * shot.raw_hit_chance, 1.0)
        gun.aimed_power = power
        add_shot(ours, shot)
        for number in range(theirs.waves.first_shot, theirs.waves.shot_count):
            enemy_shot = get_shot(theirs.waves, number)
            cast_shadow(shot, enemy_shot)
            update_cumulative(enemy_shot)


@kernel
def _hit_chance(shot: Shot, factor: float) -> float:
    """The probability within a tank's width. Its middle counts more, so that a sure target is shot there."""
    width = shot.wave.half_width
    middle = sum_between(shot.cumulative, factor - 0.7 * width, factor + 0.7 * width)
    return (middle + 2 * sum_between(shot.cumulative, factor - 1.15 * width, factor + 1.15 * width)) / 3


@kernel
def _list_good_plans(gun: Gun, surfing: Surfing) -> None:
    gun.good_plan_count = 0
    for index in range(surfing.plan_count):
        if surfing.plans[index].danger < surfing.least_danger + DANGER_MARGIN:
            gun.good_plans[gun.good_plan_count] = index
            gun.good_plan_count += 1


@kernel
def _shadow_value(gun: Gun, theirs: Shooter, surfing: Surfing, own: Shot, east: float, north: float) -> float:
    """By how much a bullet along (east, north) would lower the least danger of any plan."""
    for rank in range(surfing.wave_count):
        shot, shadow = surfed_shot(surfing, theirs, rank), gun.shadows[rank]
        crossing = crossing_time(own.wave, east, north, shot.wave)
        shadow.factor, shadow.half_width, shadow.danger = 0.0, 1.0, 0.0
        if crossing > own.wave.time + 1.5 and shot.flying:
            a, _ = bullet_on_wave(shot.wave, own.wave, east, north, crossing - 0.5)
            b, _ = bullet_on_wave(shot.wave, own.wave, east, north, crossing + 0.5)
            probability = sum_between(shot.cumulative, min(a, b), max(a, b))
            shadow.factor, shadow.half_width = (a + b) / 2, 0.75 * abs(a - b) + 0.01
            shadow.danger = surfing.waves[rank].weight * hit_value(shot.wave.power) * probability
    least = surfing.least_danger
    for index in range(gun.good_plan_count):
        plan = surfing.plans[gun.good_plans[index]]
        danger, goal = plan.danger, plan.goal
        if surfing.wave_count > 0:
            danger -= _danger_removed(gun.shadows[0], plan.low, plan.high)
        for rank in range(1, surfing.wave_count):
            surfed = surfing.waves[rank]
            danger -= _danger_removed(gun.shadows[rank], surfed.lows[goal], surfed.highs[goal])
            goal = surfing.third_wave_goals[goal]
        least = min(least, danger)
    return surfing.least_danger - least


@kernel
def _danger_removed(shadow: Shadow, low: float, high: float) -> float:
    """For a tank that covers these guess factors: as much of the shadow's danger as lies between them."""
    inside = min(shadow.factor - low, high - shadow.factor)
    return shadow.danger * clamp(0.5 + inside / (2 * shadow.half_width), 0.0, 1.0)
