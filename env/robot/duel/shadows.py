"""Bullet shadows: where one of our bullets crosses an enemy wave, a bullet on that part is shot down."""

import math

from tankq.core.jit import kernel
from tankq.env.geometry import length
from tankq.env.robot.duel.barrage import MAX_SHOTS, Volley
from tankq.env.robot.duel.forecast import Shot, accumulate
from tankq.env.robot.duel.profiles import BINS_PER_FACTOR, add_span, bin_place, fill
from tankq.env.robot.duel.waves import Wave, factor_at

LONGEST_FLIGHT = 120  # ticks


@kernel
def crossing_time(own: Wave, east: float, north: float, wave: Wave) -> float:
    """When our bullet, flying along (east, north), meets an enemy wave. Negative if it never does."""
    x, y, radius = own.x - wave.x, own.y - wave.y, (own.time - wave.time) * wave.speed
    # The flight t solves |(x, y) + t · velocity| = radius + t · wave.speed.
    closing = radius * wave.speed - own.speed * (x * east + y * north)
    gap = x * x + y * y - radius * radius
    square = closing * closing - (own.speed**2 - wave.speed**2) * gap
    if gap <= 0 or square < 0 or gap > LONGEST_FLIGHT * (closing + math.sqrt(square)):
        return -1.0
    return own.time + gap / (closing + math.sqrt(square))


@kernel
def seen_from(wave: Wave, own: Wave, east: float, north: float, time: float) -> tuple[float, float]:
    """Our bullet at this time: its guess factor on an enemy wave, and when that wave gets to its place."""
    flown = (time - own.time) * own.speed
    x, y = own.x + flown * east, own.y + flown * north
    return factor_at(wave, x, y), wave.time + length(x - wave.x, y - wave.y) / wave.speed


@kernel
def cast_shadow(own: Shot, shot: Shot) -> None:
    """Two bullets meet if their paths in one tick cross, and half the time if those are a tick apart."""
    crossing = crossing_time(own.wave, own.east, own.north, shot.wave)
    if crossing < 0:
        return
    for tick in range(max(int(crossing) - 1, own.wave.time), min(int(crossing) + 2, own.end_time)):
        first_factor, first_time = seen_from(shot.wave, own.wave, own.east, own.north, float(tick))
        last_factor, last_time = seen_from(shot.wave, own.wave, own.east, own.north, tick + 1.0)
        slope = (last_factor - first_factor) / (last_time - first_time + 1e-9)
        for other in range(max(tick - 1, shot.wave.time), tick + 2):
            start = max(min(first_time, last_time), float(other))
            end = min(max(first_time, last_time), other + 1.0)
            if start < end:
                a, b = first_factor + slope * (start - first_time), first_factor + slope * (end - first_time)
                add_span(shot.shade, min(a, b), max(a, b), 1.0 if other == tick else 0.5)


@kernel
def shade(ours: Volley, shot: Shot) -> None:
    """Work out an enemy shot's shade anew, from our last few bullets."""
    fill(shot.shade, 0.0)
    for number in range(max(ours.shot_count - MAX_SHOTS // 2, 0), ours.shot_count):
        cast_shadow(ours.shots[number % MAX_SHOTS], shot)
    accumulate(shot)


@kernel
def unshaded(shot: Shot, low: float, high: float) -> float:
    """How much of a span of guess factors is outside the shadows."""
    start, end, bins = bin_place(low), bin_place(high), 0.0
    for place in range(int(start), int(end) + 1):
        bins += max(1.0 - shot.shade[place], 0.0) * (min(end, place + 1.0) - max(start, float(place)))
    return bins / BINS_PER_FACTOR
