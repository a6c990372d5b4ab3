"""Bullet shadows: where one of our bullets crosses an enemy wave, it would shoot down a bullet there."""

import math

from tankq.core.jit import kernel
from tankq.env.geometry import length
from tankq.env.robot.duel.bins import BINS_PER_FACTOR, add_range, bin_position, fill
from tankq.env.robot.duel.shooter import MAX_SHOTS, Waves, get_shot
from tankq.env.robot.duel.targeting import update_cumulative
from tankq.env.robot.duel.waves import Shot, Wave, factor_at

LONGEST_FLIGHT = 120  # ticks
RECENT_SHOTS = MAX_SHOTS // 2  # those of ours that can still cast a shadow


@kernel
def crossing_time(own: Wave, east: float, north: float, wave: Wave) -> float:
    """When our bullet, flying along (east, north), meets an enemy wave. Negative if it never does."""
    x, y, radius = own.x - wave.x, own.y - wave.y, (own.time - wave.time) * wave.speed
    # The flight t solves the quadratic |(x, y) + t · velocity| = radius + t · wave.speed.
    closing = radius * wave.speed - own.speed * (x * east + y * north)
    gap = x * x + y * y - radius * radius
    discriminant = closing * closing - (own.speed**2 - wave.speed**2) * gap
    if gap <= 0 or discriminant < 0 or gap > LONGEST_FLIGHT * (closing + math.sqrt(discriminant)):
        return -1.0
    return own.time + gap / (closing + math.sqrt(discriminant))


@kernel
def bullet_on_wave(wave: Wave, own: Wave, east: float, north: float, time: float) -> tuple[float, float]:
    """Where our bullet is at this time: its guess factor on an enemy wave, and when that wave gets there."""
    flown = (time - own.time) * own.speed
    x, y = own.x + flown * east, own.y + flown * north
    return factor_at(wave, x, y), wave.time + length(x - wave.x, y - wave.y) / wave.speed


@kernel
def cast_shadow(own: Shot, shot: Shot) -> None:
    """Add our bullet's shadow to an enemy shot.

    Two bullets collide if their paths in one tick cross. If the paths are a tick apart, it depends on which
    bullet Robocode moves first, so they collide half the time.
    """
    crossing = crossing_time(own.wave, own.east, own.north, shot.wave)
    if crossing < 0:
        return
    for tick in range(max(int(crossing) - 1, own.wave.time), min(int(crossing) + 2, own.end_time)):
        first_factor, first_time = bullet_on_wave(shot.wave, own.wave, own.east, own.north, float(tick))
        last_factor, last_time = bullet_on_wave(shot.wave, own.wave, own.east, own.north, tick + 1.0)
        slope = (last_factor - first_factor) / (last_time - first_time + 1e-9)
        for enemy_tick in range(max(tick - 1, shot.wave.time), tick + 2):
            start = max(min(first_time, last_time), float(enemy_tick))
            end = min(max(first_time, last_time), enemy_tick + 1.0)
            if start < end:
                a, b = first_factor + slope * (start - first_time), first_factor + slope * (end - first_time)
                add_range(shot.shadow, min(a, b), max(a, b), 1.0 if enemy_tick == tick else 0.5)


@kernel
def cast_all_shadows(ours: Waves, shot: Shot) -> None:
    """Work out an enemy shot's shadow anew."""
    fill(shot.shadow, 0.0)
    for number in range(max(ours.shot_count - RECENT_SHOTS, 0), ours.shot_count):
        cast_shadow(get_shot(ours, number), shot)
    update_cumulative(shot)


@kernel
def unshadowed_width(shot: Shot, low: float, high: float) -> float:
    """How much of a range of guess factors is outside the shadows."""
    start, end, width = bin_position(low), bin_position(high), 0.0
    for index in range(int(start), int(end) + 1):
        width += max(1.0 - shot.shadow[index], 0.0) * (min(end, index + 1.0) - max(start, float(index)))
    return width / BINS_PER_FACTOR
