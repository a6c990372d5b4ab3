"""Running users' code as Python: reading a `Sight` from a tank, handing it `Orders`, and naming faults."""

import dataclasses
import functools
import operator
import struct
import sysconfig
import traceback
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tankq.core.errors import TankqError
from tankq.core.jit import kernel
from tankq.core.rng import Rng
from tankq.core.state import Record, bytes_of
from tankq.env.engine.state import Event, Tank, TankEvent
from tankq.env.robot.interface import Robot
from tankq.env.robot.senses.state import Senses
from tankq.env.robot.senses.tracking import start_senses, track
from tankq.env.robot.sight import (
    Happening,
    Notes,
    Orders,
    Scan,
    Sight,
    Step,
    StepRecord,
    start_notes,
    take_notes,
)

type PythonRobot = Callable[[Sight], Orders | None]
FAULTS = (Exception, SystemExit)  # all that users' code can raise, but Ctrl-C

_ORDERS = tuple(field.name for field in dataclasses.fields(Orders))
_LIBRARIES = ("<frozen", *map(sysconfig.get_path, ("stdlib", "purelib")))


class RobotError(TankqError):
    """A fault in a user's robot, policy or design. `seat` says whose, if it happened in a battle."""

    seat: int | None = None


class SightState(Record):
    """What a Python robot's seat keeps, to make each `Sight` from."""

    senses: Senses
    notes: Notes


def python_robot(robot: PythonRobot) -> Robot:
    def give_orders(state: SightState, tank: Tank, rng: Rng) -> Callable[[], None]:
        return commander(robot, sight_reader(tank, state.notes, state.notes.seen.last), tank, "robot")

    in_python, reason = {"give_orders": give_orders}, "it is Python code"
    return Robot(SightState, None, None, _start_round, _sense, in_python=in_python, python_reason=reason)


@kernel
def _start_round(state: SightState, tank: Tank) -> None:
    start_senses(state.senses, tank)
    start_notes(state.notes, state.senses, tank)


@kernel
def _sense(state: SightState, tank: Tank) -> None:
    track(state.senses, tank)
    take_notes(state.notes, state.senses, tank, 0, 1)


@functools.cache
def _layout(dtype: np.dtype[Any], names: Sequence[str]) -> struct.Struct:
    """Reads these fields of a record in one call, which numpy takes many times longer over."""
    layout, fields = "=", dtype.fields
    assert fields
    for name in names:
        kind, offset, *_ = fields[name]
        layout += f"{offset - struct.calcsize(layout)}x" + {"f": "d", "i": "q", "b": "?"}[kind.kind]
    return struct.Struct(layout)


def _reader(record: Record, names: Sequence[str]) -> Callable[[], tuple[Any, ...]]:
    return functools.partial(_layout(record.dtype, names).unpack_from, bytes_of(record).data)


def sight_reader(tank: Tank, notes: Notes, step: StepRecord) -> Callable[[], Sight]:
    read_own, read_news = _reader(tank, Sight._fields[:-4]), _reader(tank, ("scanned", "event_count"))
    read_enemy, read_step = _reader(notes.enemy, Scan._fields), _reader(step, Step._fields)
    unpack_event, events = _layout(TankEvent.dtype, Happening._fields).unpack_from, bytes_of(tank.events).data
    kinds, event_size, new = {kind.value: kind for kind in Event}, TankEvent.dtype.itemsize, tuple.__new__

    def read_event(index: int) -> Happening:
        kind, *details = unpack_event(events, index * event_size)
        return Happening(kinds[kind], *details)

    def read() -> Sight:
        (scanned, count), enemy = read_news(), new(Scan, read_enemy())
        happened = tuple(map(read_event, range(count))) if count else ()
        return new(Sight, (*read_own(), enemy if scanned else None, happened, enemy, new(Step, read_step())))

    return read


def commander(robot: PythonRobot, read: Callable[[], Sight], tank: Tank, role: str) -> Callable[[], None]:
    """A function that asks a robot or an action for this tick's orders, and hands them to the tank."""
    amounts_of, slots = operator.attrgetter(*_ORDERS), bytes_of(tank.orders).data.cast("d")

    def command() -> None:
        try:
            orders = robot(read())
        except FAULTS as error:
            raise robot_failure(robot, error, role) from error
        if isinstance(orders, Orders):
            for place, amount in enumerate(amounts_of(orders)):
                if amount is not None:
                    try:
                        slots[place] = amount
                        if amount == amount:
                            continue
                    except TypeError, ValueError:
                        pass
                    raise bad_result(robot, role, f"ordered {_ORDERS[place]}={amount!r}: give a number.")
        elif orders is not None:
            raise bad_result(robot, role, f"returned {orders!r}: return tankq.env.Orders, or None.")

    return command


def robot_name(robot: object) -> str:
    return robot if isinstance(robot, str) else str(getattr(robot, "__name__", type(robot).__name__))


def robot_failure(robot: object, error: BaseException, role: str = "robot") -> RobotError:
    """The error, placed at the last line of the user's own that it passed through."""
    places = [
        (frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not frame.f_code.co_filename.startswith(_LIBRARIES)
        and not frame.f_globals.get("__name__", "").startswith("tankq.")
    ]
    if isinstance(error, SyntaxError) and error.lineno:
        places.append((str(error.filename), error.lineno))
    where = " at {}, line {}".format(*places[-1]) if places else ""
    if isinstance(error, SystemExit):
        return RobotError(f"The {role} {robot_name(robot)} called sys.exit{where}: remove that call.")
    text = " ".join(str(error.msg if isinstance(error, SyntaxError) else error).split())
    fault = "has a mistake" if isinstance(error, TankqError) else f"raised {type(error).__name__}"
    return RobotError(f"The {role} {robot_name(robot)} {fault}{where}: {text}")


def bad_result(function: object, role: str, complaint: str) -> RobotError:
    code = getattr(function, "__code__", None) or getattr(type(function).__call__, "__code__", None)
    where = f" at {code.co_filename}, line {code.co_firstlineno}," if code else ""
    return RobotError(f"The {role} {robot_name(function)}{where} {' '.join(complaint.split())}")
