"""Angles and lines. Angles are radians, 0 is north and clockwise is positive; y points up."""

import math

from tankq.core.jit import kernel

TURN = 2 * math.pi
QUARTER_TURN = math.pi / 2


@kernel
def wrap(angle: float) -> float:
    """The same direction in [0, 2π)."""
    if 0 <= angle < TURN:
        return angle
    angle -= TURN * math.floor(angle / TURN)
    return angle if 0 <= angle < TURN else 0.0


@kernel
def relative(angle: float) -> float:
    """The same direction in [−π, π): the short way round."""
    return angle if -math.pi <= angle < math.pi else angle - TURN * math.floor((angle + math.pi) / TURN)


@kernel
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@kernel
def clip(value: float, limit: float) -> float:
    return clamp(value, -limit, limit)


@kernel
def length(dx: float, dy: float) -> float:
    return math.sqrt(dx * dx + dy * dy)


@kernel
def segment_meets_square(x: float, y: float, dx: float, dy: float, half_side: float) -> bool:
    """Whether the segment from (x, y) along (dx, dy) touches the square centred on the origin."""
    return (
        min(x, x + dx) <= half_side
        and max(x, x + dx) >= -half_side
        and min(y, y + dy) <= half_side
        and max(y, y + dy) >= -half_side
        and abs(x * dy - y * dx) <= half_side * (abs(dx) + abs(dy))
    )
