"""The danger of each point on the orbit, from the second and third waves and from being near the enemy.

Danger is in units of energy: for a wave, it is the chance of a hit times the lead that the hit would cost.
"""

from tankq.core.jit import kernel
from tankq.env.geometry import clamp, length
from tankq.env.robot.duel.bins import sum_between
from tankq.env.robot.duel.orbit import HERE, POINTS, SPACING, PerPoint
from tankq.env.robot.duel.plans import Surfing, surfed_shot
from tankq.env.robot.duel.shooter import Shooter
from tankq.env.robot.duel.waves import covered_factors
from tankq.env.robot.senses.state import Motion
from tankq.env.rules import ENERGY_RETURN, MAX_SPEED, bullet_damage

DISTANCING = 500.0  # over the distance to the enemy, this is the danger of being there
MIN_DISTANCE = 20.0
COLLISION_DISTANCE, COLLISION_DANGER = 70.0, 10.0
MAX_LEAD_TICKS = 6.0  # an enemy that is closing in is taken to be up to so many ticks further on


@kernel
def hit_value(power: float) -> float:
    """The energy lead that a hit gains: its damage, and the energy returned to the shooter."""
    return bullet_damage(power) + ENERGY_RETURN * power


@kernel
def rate_distances(surfing: Surfing, enemy: Motion) -> None:
    """Fill in `distance_danger`."""
    orbit = surfing.orbit
    lead = enemy.velocity * clamp(enemy.advancing, 0.0, MAX_LEAD_TICKS)
    enemy_x, enemy_y = enemy.x + lead * enemy.east, enemy.y + lead * enemy.north
    for way in (-1, 1):
        collision = 0.0
        for step in range(HERE + 1):
            point = HERE + way * step
            x, y = orbit.x[point], orbit.y[point]
            distance = max(length(x - enemy_x, y - enemy_y), MIN_DISTANCE)
            if (
                step > 0
                and distance < COLLISION_DISTANCE
                and length(x - enemy.x, y - enemy.y) < enemy.distance
            ):
                collision = COLLISION_DANGER  # for all the points beyond it, too
            surfing.distance_danger[point] = DISTANCING / distance + collision


@kernel
def rate_later_waves(surfing: Surfing, theirs: Shooter) -> None:
    """Fill in `later_danger`, and what it is made from."""
    orbit, second, third = surfing.orbit, surfing.waves[1], surfing.waves[2]
    for rank in range(1, surfing.wave_count):
        surfed, shot = surfing.waves[rank], surfed_shot(surfing, theirs, rank)
        reach = points_within(surfed.due)
        for point in range(POINTS):
            surfed.hit_chances[point] = 1.0
        for point in range(HERE - reach, HERE + reach + 1):
            low, high = covered_factors(shot.wave, orbit.x[point], orbit.y[point], 0.0, 0.0)
            surfed.lows[point], surfed.highs[point] = low, high
            surfed.hit_chances[point] = sum_between(shot.cumulative, low, high)
    for point in range(POINTS):
        surfing.later_danger[point] = surfing.distance_danger[point]
    if surfing.wave_count > 1:
        cost = second.weight * hit_value(surfed_shot(surfing, theirs, 1).wave.power)
        for point in range(POINTS):
            surfing.later_danger[point] += cost * second.hit_chances[point]
    if surfing.wave_count > 2:
        cost = third.weight * hit_value(surfed_shot(surfing, theirs, 2).wave.power)
        reach, onward = points_within(second.due), int(max_travel(0.0, third.due - second.due) / SPACING)
        for point in range(POINTS):
            in_reach = abs(point - HERE) <= reach
            goal = safest_point(third.hit_chances, point - onward, point + onward) if in_reach else 0
            surfing.third_wave_goals[point] = goal
            surfing.later_danger[point] += cost * third.hit_chances[goal]


@kernel
def safest_point(dangers: PerPoint, first: int, last: int) -> int:
    best = min(max(first, 0), POINTS - 1)
    least = dangers[best]
    for point in range(best + 1, min(last + 1, POINTS)):
        if dangers[point] < least:
            best, least = point, dangers[point]
    return best


@kernel
def points_within(ticks: float) -> int:
    """How many points each way might be reached in this time. At full speed, a tank passes one a tick."""
    return min(int(ticks) + 2, HERE)


@kernel
def max_travel(speed: float, ticks: float) -> float:
    """How far a tank gets at full throttle, from a speed that is negative if it is going the other way."""
    braking = min(max(-speed / 2, 0.0), ticks)
    speeding_up = min(MAX_SPEED - max(speed, 0.0), ticks - braking)
    top = max(speed, 0.0) + speeding_up
    return (speed + braking + 1) * braking + top * (ticks - braking) - speeding_up * (speeding_up - 1) / 2
