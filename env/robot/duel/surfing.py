"""Wave surfing by precise prediction: play each plan forward, tick by tick, until the first wave breaks.

A plan's danger is that of the first wave where it meets it, of the safest points that it leaves within reach
for the next two, and of being near the enemy.
"""

import math

from tankq.core.jit import kernel
from tankq.core.state import clear
from tankq.env.engine.state import Tank
from tankq.env.geometry import clamp
from tankq.env.robot.duel.bins import sum_between
from tankq.env.robot.duel.danger import (
    hit_value,
    max_travel,
    points_within,
    rate_distances,
    rate_later_waves,
    safest_point,
)
from tankq.env.robot.duel.orbit import FLEEING_DISTANCE, HERE, POINTS, SPACING, position_after, predict_orbit
from tankq.env.robot.duel.plans import MAX_SWITCHES, MOVES, SURFED_WAVES, Plan, Surfing, surfed_shot
from tankq.env.robot.duel.shooter import Shooter, get_shot
from tankq.env.robot.duel.waves import Shot, arrival_time, covered_factors
from tankq.env.robot.senses.state import Motion
from tankq.env.robot.steering import FULL_THROTTLE
from tankq.env.rules import MAX_SPEED, next_velocity

MAX_TICKS = 45.0  # that a plan is played forward
IDLE_TICKS = 12.0  # the time planned for in place of a missing wave
OUTSIDE_PENALTY = 1000  # for each pixel by which a plan ends outside a move's part of the reach


@kernel
def plan_to_stand(surfing: Surfing) -> None:
    """Until the first plans of a round are made, every move is to stay put."""
    clear(surfing.plans[0])
    surfing.plan_count = surfing.wave_count = surfing.safest = 0
    surfing.least_danger = 0.0
    for move in range(MOVES):
        surfing.moves[move] = 0


@kernel
def make_plans(surfing: Surfing, theirs: Shooter, tank: Tank, enemy: Motion) -> None:
    surfing.time, orbit = tank.time, surfing.orbit
    _find_next_waves(surfing, theirs, tank)
    shot = surfed_shot(surfing, theirs, 0)
    orbit.centre_x, orbit.centre_y = enemy.x, enemy.y
    if surfing.wave_count > 0 and enemy.distance > FLEEING_DISTANCE:
        orbit.centre_x, orbit.centre_y = (enemy.x + shot.wave.x) / 2, (enemy.y + shot.wave.y) / 2
    points = points_within(surfing.waves[2 if surfing.wave_count > 2 else 1].due)
    # The tank's present speed, with clockwise positive, as each half of the orbit sees it.
    clockwise, anticlockwise = predict_orbit(orbit, tank, 1, points), -predict_orbit(orbit, tank, -1, points)
    rate_distances(surfing, enemy)
    rate_later_waves(surfing, theirs)
    for point in range(POINTS):
        due = arrival_time(shot.wave, orbit.x[point], orbit.y[point]) - tank.time
        surfing.first_wave_due[point] = min(due, MAX_TICKS) if surfing.wave_count > 0 else IDLE_TICKS

    surfing.plan_count = 0
    can_reverse = clockwise * anticlockwise >= 0  # when it flees, both halves can start in the same gear
    _add_plans(surfing, shot, 1.0, clockwise, can_reverse)
    _add_plans(surfing, shot, -1.0, anticlockwise, can_reverse)
    _add_plans(surfing, shot, 0.0, clockwise if can_reverse else 0.0, can_reverse)
    _pick_moves(surfing)
    _update_hit_chances(surfing, theirs)


@kernel
def _find_next_waves(surfing: Surfing, theirs: Shooter, tank: Tank) -> None:
    waves, after = theirs.waves, 0.0
    surfing.wave_count = 0
    for rank in range(SURFED_WAVES):
        surfed = surfing.waves[rank]
        surfed.due = math.inf
        for number in range(waves.first_shot, waves.shot_count):
            shot = get_shot(waves, number)
            due = arrival_time(shot.wave, tank.x, tank.y) - tank.time
            if shot.flying and after < due < surfed.due:
                surfed.shot, surfed.due, surfing.wave_count = number, due, rank + 1
        if surfing.wave_count <= rank:
            surfed.due = after + IDLE_TICKS
        after = surfed.due


@kernel
def _add_plans(surfing: Surfing, shot: Shot, first: float, speed: float, can_reverse: bool) -> None:
    """Add every plan that starts with the throttle `first`."""
    stride, travel, ticks = int(surfing.first_wave_due[HERE]) // MAX_SWITCHES + 1, 0.0, 0
    limit = surfing.plan_count + 2 * MAX_SWITCHES
    while ticks + 1 < _wave_due(surfing, travel):
        speed = next_velocity(speed, first * FULL_THROTTLE, MAX_SPEED)
        travel, ticks = travel + speed, ticks + 1
        if (ticks - 1) % stride == 0 and surfing.plan_count < limit:
            for second in (-1.0, 0.0, 1.0):
                if second != first and (can_reverse or second == 0):
                    _add_plan(surfing, shot, first, second, ticks, travel, speed)
    _add_plan(surfing, shot, first, first, ticks, travel, speed)


@kernel
def _add_plan(
    surfing: Surfing, shot: Shot, first: float, second: float, ticks: int, travel: float, speed: float
) -> None:
    """Add the plan that has come so far in `ticks`, and now changes to the throttle `second`."""
    plan = surfing.plans[surfing.plan_count]
    surfing.plan_count += 1
    plan.first_throttle, plan.second_throttle, plan.switch_time = first, second, surfing.time + ticks
    while ticks < _wave_due(surfing, travel):
        speed = next_velocity(speed, second * FULL_THROTTLE, MAX_SPEED)
        travel, ticks = travel + speed, ticks + 1
    due = _wave_due(surfing, travel)
    plan.travel, plan.speed, plan.end_time = travel - speed * min(ticks - due, 1.0), speed, surfing.time + due
    _rate_plan(surfing, shot, plan)


@kernel
def _wave_due(surfing: Surfing, travel: float) -> float:
    """The ticks from now until the first wave breaks on a tank that is this far clockwise."""
    return float(surfing.first_wave_due[int(clamp(HERE + 0.5 + travel / SPACING, 0.0, POINTS - 1.0))])


@kernel
def _rate_plan(surfing: Surfing, shot: Shot, plan: Plan) -> None:
    plan.hit_chance = plan.danger = 0.0
    if surfing.wave_count > 0:
        x, y, dx, dy = position_after(surfing.orbit, plan.travel)
        plan.low, plan.high = covered_factors(shot.wave, x, y, plan.speed * dx, plan.speed * dy)
        plan.hit_chance = sum_between(shot.cumulative, plan.low, plan.high)
        plan.danger = plan.hit_chance * hit_value(shot.wave.power)
    between_waves = surfing.waves[1].due - surfing.waves[0].due
    first = HERE + math.ceil((plan.travel - max_travel(-plan.speed, between_waves)) / SPACING - 0.5)
    last = HERE + math.floor((plan.travel + max_travel(plan.speed, between_waves)) / SPACING + 0.5)
    plan.goal = safest_point(surfing.later_danger, first, last)
    point, dangers = clamp(HERE + plan.travel / SPACING, 0.0, POINTS - 1.001), surfing.distance_danger
    left = int(point)
    distance_danger = dangers[left] + (point - left) * (dangers[left + 1] - dangers[left])
    plan.danger += distance_danger + surfing.later_danger[plan.goal]


@kernel
def _pick_moves(surfing: Surfing) -> None:
    """Cut the tank's reach into equal parts. Each move is the safest plan in one, or else the nearest."""
    lowest, highest, surfing.least_danger = math.inf, -math.inf, math.inf
    for index in range(surfing.plan_count):
        plan = surfing.plans[index]
        lowest, highest = min(lowest, plan.travel), max(highest, plan.travel)
        if plan.danger < surfing.least_danger:
            surfing.safest, surfing.least_danger = index, plan.danger
    width = (highest - lowest) / MOVES
    for move in range(MOVES):
        middle, least = lowest + (move + 0.5) * width, math.inf
        for index in range(surfing.plan_count):
            plan = surfing.plans[index]
            danger = plan.danger + OUTSIDE_PENALTY * max(abs(plan.travel - middle) - width / 2 - 1e-6, 0.0)
            if danger < least:
                surfing.moves[move], least = index, danger


@kernel
def _update_hit_chances(surfing: Surfing, theirs: Shooter) -> None:
    """For the reward: each shot's chance of a hit, if the tank follows the safest plan."""
    plan = surfing.plans[surfing.safest]
    for rank in range(surfing.wave_count):
        goal = plan.goal if rank < 2 else surfing.third_wave_goals[plan.goal]
        hit_chance = surfing.waves[rank].hit_chances[goal] if rank > 0 else plan.hit_chance
        surfed_shot(surfing, theirs, rank).hit_chance = hit_chance
