"""Angles and lines. Angles are radians, 0 is north and clockwise is positive; y points up."""

import math

from tankq.core.jit import kernel

TURN = 2 * math.pi
QUARTER_TURN = math.pi / 2

_SECTOR_SLOPE = math.tan(math.pi / 8)
# Up to that slope, atan t = t + t³ P(t²) to within 1e-10. These are P's terms in pairs, the highest first.
_ARC_TANGENT_TERMS = (
    (0.0504813851208, -0.0862467614525),
    (0.1107136502188, -0.1428415119363),
    (0.1999997725869, -0.3333333327925),
)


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
    if abs(angle) > 1.4 * TURN:
        return angle - TURN * math.floor((angle + math.pi) / TURN)
    # The usual case has no jump to mispredict and no division to wait for.
    return angle + (TURN if angle < -math.pi else 0.0) - (TURN if angle >= math.pi else 0.0)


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
def bearing_of(dx: float, dy: float) -> float:
    """`atan2(dx, dy)` to within 1e-10, and sooner. Not for the engine, where the last bit can matter."""
    x, y = abs(dx), abs(dy)
    # The nearest of north, north-east and east, and the slope that is left over from there.
    east, north = 1.0 if x >= _SECTOR_SLOPE * y else 0.0, 1.0 if y >= _SECTOR_SLOPE * x else 0.0
    slope = (north * x - east * y) / max(east * x + north * y, 1e-300)
    square, series = slope * slope, 0.0
    for higher, lower in _ARC_TANGENT_TERMS:
        series = series * (square * square) + (higher * square + lower)
    angle = (1 + east - north) * (math.pi / 4) + (slope + slope * square * series)
    return math.copysign(math.pi - angle if dy < 0 else angle, dx)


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
