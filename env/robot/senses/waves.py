"""Waves, for shots in either direction, and the aims that need only the target's motion."""

import math

from tankq.core.jit import kernel
from tankq.env.engine.state import Arena
from tankq.env.geometry import clamp, clip, length, relative
from tankq.env.robot.senses.habits import FIRST_ROWS, SEGMENTATION_COUNT, STRIDES
from tankq.env.robot.senses.state import MAX_WAVES, Average, Motion, Wave, Waves
from tankq.env.robot.senses.tracking import orbit_room
from tankq.env.rules import HALF_TANK, MAX_BODY_TURN, MAX_SPEED, bullet_speed

TARGET_RADIUS = 22.0  # half the width of a hit box, averaged over the sides it can be seen from
MAX_TURNING = math.sin(MAX_BODY_TURN)
FIRST_HIT_RATE, FIRST_WIDTH = 0.15, 0.1  # assumed before any shot
PRIOR_WAVES = 5.0  # how many waves those assumptions count for


@kernel
def next_wave(waves: Waves) -> Wave:
    waves.launched += 1
    waves.oldest = max(waves.oldest, waves.launched - MAX_WAVES)
    return waves.ring[(waves.launched - 1) % MAX_WAVES]


@kernel
def forget_spent(waves: Waves) -> None:
    while waves.oldest < waves.launched and not waves.ring[waves.oldest % MAX_WAVES].live:
        waves.oldest += 1


@kernel
def launch(wave: Wave, x: float, y: float, time: int, power: float, target: Motion) -> None:
    """Start a wave from (x, y) at a `target` as its shooter last saw it."""
    wave.x, wave.y, wave.time, wave.power, wave.speed = x, y, time, power, bullet_speed(power)
    wave.live, wave.real, wave.passed = True, False, False
    wave.bearing = math.atan2(target.x - x, target.y - y)
    wave.escape = target.direction * math.asin(MAX_SPEED / wave.speed)
    wave.half_width = TARGET_RADIUS / (target.distance * abs(wave.escape))


@kernel
def classify(arena: Arena, wave: Wave, target: Motion) -> None:
    """Find the rows of the tables of habits for the situation in which the wave was launched."""
    flight = target.distance / wave.speed
    levels = (  # of the TRAITS, in their order. The odd cuts keep clear of values that occur exactly.
        int((abs(target.lateral) + 1.1) / 2),
        int(target.acceleration > -0.4) + int(target.acceleration > 0.4),
        min(int(flight / 12), 3),
        min(int(3.5 * orbit_room(arena, target, 1.0) / (MAX_SPEED * flight)), 3),
        min(int(2.0 * orbit_room(arena, target, -1.0) / (MAX_SPEED * flight)), 1),
        min(int(3.0 * math.sqrt(target.since_braking / flight)), 3),
        int(target.advancing > -2.1) + int(target.advancing > 2.1),
    )
    for index in range(SEGMENTATION_COUNT):
        wave.rows[index] = FIRST_ROWS[index]
        for trait in range(len(levels)):
            wave.rows[index] += STRIDES[index, trait] * levels[trait]


@kernel
def gap(wave: Wave, x: float, y: float, time: int) -> float:
    """How far short of (x, y) the wave will be once the coming tick's bullets have flown."""
    return float(length(x - wave.x, y - wave.y) - (time + 1 - wave.time) * wave.speed)


@kernel
def heading_factor(wave: Wave, heading: float) -> float:
    return float(relative(heading - wave.bearing) / wave.escape)


@kernel
def place_factor(wave: Wave, x: float, y: float) -> float:
    return heading_factor(wave, math.atan2(x - wave.x, y - wave.y))


@kernel
def meeting_place(
    arena: Arena, from_x: float, from_y: float, speed: float, target: Motion, turning: float
) -> tuple[float, float]:
    """Where a bullet meets a target that keeps its speed and this `turning`, and stops at walls."""
    x, y = target.x, target.y
    dx, dy = target.velocity * target.east, target.velocity * target.north
    sin = clip(turning, MAX_TURNING)
    cos = math.sqrt(1 - sin * sin)
    radius = 0.0
    while radius * radius < (x - from_x) ** 2 + (y - from_y) ** 2:
        radius += speed
        dx, dy = dx * cos + dy * sin, dy * cos - dx * sin
        x = clamp(x + dx, HALF_TANK, arena.width - HALF_TANK)
        y = clamp(y + dy, HALF_TANK, arena.height - HALF_TANK)
    return x, y


@kernel
def leading_factor(arena: Arena, wave: Wave, target: Motion, turning: float) -> float:
    x, y = meeting_place(arena, wave.x, wave.y, wave.speed, target, turning)
    return place_factor(wave, x, y)


@kernel
def update_average(average: Average, sample: float, depth: float) -> None:
    average.count = min(average.count + 1, depth)
    average.value += (sample - average.value) / average.count


@kernel
def hit_chance(rate: Average, mean_width: Average, half_width: float) -> float:
    """A hit rate, carried over from the targets it was measured on to one of this width."""
    odds = rate.value * half_width / mean_width.value
    return float(odds / (odds + 1 - rate.value))
