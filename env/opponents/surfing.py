"""The rivals' wave surfing: play both orbits and a stop forward to the wave, and take the safest."""

import math

from tankq.core.jit import kernel
from tankq.env import rules
from tankq.env.geometry import clamp, clip, length
from tankq.env.robot.senses.habits import height
from tankq.env.robot.senses.state import Senses, Wave
from tankq.env.robot.senses.tracking import my_motion
from tankq.env.robot.senses.waves import place_factor
from tankq.env.robot.steering import FULL_THROTTLE, orbit_course, steer


@kernel
def safest_way(senses: Senses, wave: Wave, outward: float, flatten: float) -> float:
    """1 to circle clockwise, −1 for anticlockwise, 0 to stop."""
    me, safest, least = my_motion(senses), 0.0, math.inf
    for way in (me.direction, -me.direction, 0.0):
        x, y = _predict_position(senses, wave, way, outward)
        factor = place_factor(wave, x, y)
        danger = height(wave.threat, factor) + flatten * height(wave.visits, factor)
        danger /= length(x - wave.x, y - wave.y)  # sliding along a wall can lead close to the enemy
        if danger < least:
            safest, least = way, danger
    return safest


@kernel
def _predict_position(senses: Senses, wave: Wave, way: float, outward: float) -> tuple[float, float]:
    """Where the tank is when the wave breaks. Its heading is a unit vector, which needs no trigonometry."""
    arena, me = senses.arena, my_motion(senses)
    x, y, velocity = me.x, me.y, me.velocity
    east, north = me.east, me.north
    radius = (senses.time + 1 - wave.time) * wave.speed
    while way != 0 or velocity != 0:
        distance = length(x - wave.x, y - wave.y)
        if distance <= radius:
            break
        throttle = 0.0
        if way != 0:
            dx, dy = orbit_course(arena, x, y, (x - wave.x) / distance, (y - wave.y) / distance, way, outward)
            gear, turn = steer(east, north, dx, dy)
            sin = clip(turn, rules.body_turn_limit(velocity))
            cos = 1 - sin * sin / 2
            east, north = east * cos + north * sin, north * cos - east * sin
            throttle = gear * FULL_THROTTLE
        velocity = rules.next_velocity(velocity, throttle, rules.MAX_SPEED)
        x = clamp(x + velocity * east, rules.HALF_TANK, arena.width - rules.HALF_TANK)
        y = clamp(y + velocity * north, rules.HALF_TANK, arena.height - rules.HALF_TANK)
        radius += wave.speed
    return x, y
