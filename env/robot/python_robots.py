"""Robots in plain Python: each tick they are given a `Sight` and return `Orders`. Angles are radians."""

import math
import sysconfig
import traceback
from collections.abc import Callable
from dataclasses import dataclass, fields
from numbers import Real
from typing import NamedTuple, TypeAlias

from tankq.core.errors import TankqError
from tankq.core.state import AnyRecord
from tankq.env.engine.state import Event


class Scan(NamedTuple):
    """The enemy, as the radar saw it. `bearing` is relative to our own heading."""

    bearing: float
    distance: float
    heading: float
    velocity: float
    energy: float


class Happening(NamedTuple):
    """An event of the last tick. Robocode gives each kind only some of the fields; ignore the others."""

    kind: Event
    bearing: float
    power: float
    energy: float
    my_fault: bool


class Sight(NamedTuple):
    """All that a robot knows after a tick. `scan` is None unless the radar swept over the enemy."""

    time: int
    x: float
    y: float
    heading: float
    gun_heading: float
    radar_heading: float
    velocity: float
    energy: float
    gun_heat: float
    distance_remaining: float
    turn_remaining: float
    gun_turn_remaining: float
    radar_turn_remaining: float
    scan: Scan | None
    events: tuple[Happening, ...]


@dataclass
class Orders:
    """Robocode's setAhead, setTurnRight and so on. An order left out carries on as it was.

    Body, gun and radar turn independently, as with all of Robocode's setAdjust calls.
    """

    ahead: float | None = None
    turn: float | None = None
    turn_gun: float | None = None
    turn_radar: float | None = None
    max_velocity: float | None = None
    fire: float | None = None


Robot: TypeAlias = Callable[[Sight], Orders | None]


def robot_name(robot: object) -> str:
    return robot if isinstance(robot, str) else str(getattr(robot, "__name__", type(robot).__name__))


def sight_of(tank: AnyRecord) -> Sight:
    scan = Scan(*tank["scan"].item()) if tank["scanned"] else None
    events = tuple(
        Happening(Event(event["kind"]), *(event[name].item() for name in Happening._fields[1:]))
        for event in tank["events"][: tank["event_count"]]
    )
    return Sight._make([*(tank[name].item() for name in Sight._fields[:-2]), scan, events])


def robot_failure(robot: object, error: Exception) -> TankqError:
    """The error, placed at the last line of the user's own that it passed through."""
    libraries = ("<", sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"))
    frames = traceback.extract_tb(error.__traceback__)[1:]
    places = [(frame.filename, frame.lineno) for frame in frames if not frame.filename.startswith(libraries)]
    if isinstance(error, SyntaxError):
        places.append((str(error.filename), error.lineno))
    where = " at {}, line {}".format(*places[-1]) if places else ""
    return TankqError(f"The robot {robot_name(robot)} raised {type(error).__name__}{where}: {error}")


def command(robot: Robot, tank: AnyRecord) -> None:
    """Ask a robot for this tick's orders, and hand them to its tank."""
    try:
        orders = robot(sight_of(tank))
    except Exception as error:
        raise robot_failure(robot, error) from error
    if orders is None:
        return
    if not isinstance(orders, Orders):
        raise TankqError(
            f"The robot {robot_name(robot)} returned {orders!r}: return tankq.env.Orders, or None."
        )
    for field in fields(orders):
        amount = getattr(orders, field.name)
        if amount is not None:
            if not isinstance(amount, Real) or math.isnan(amount):
                raise TankqError(
                    f"The robot {robot_name(robot)} ordered {field.name}={amount!r}: give a number."
                )
            tank["orders"][field.name] = amount
