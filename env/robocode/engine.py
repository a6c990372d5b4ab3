"""Real Robocode in place of the simulator: it fills in the same `World`, tick by tick.

A tankq player takes part through the *puppet*, a Java robot that only obeys orders sent from Python.
"""

import functools
import io
import zipfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tankq.core.console import messages
from tankq.core.links import bind
from tankq.env.engine.state import World
from tankq.env.robocode.driver import Driver
from tankq.env.robocode.frames import ANSWER_SIZE, FRAME_SIZE, Answer, read_frame, write_orders
from tankq.env.robocode.installation import Installation
from tankq.env.robocode.results import BattleReport
from tankq.env.robocode.robots import JavaRobot, packed
from tankq.env.rules import ROUNDS_PER_BATTLE

_NOBODY = 2  # the puppet's seat when both robots are in Java
_CRASHES_FORGIVEN = 2  # so that a rare crash at the start of a battle does not end a long training


class RobocodeEngine:
    """Plays a `World`'s rounds. A seat without a Java robot has the puppet."""

    def __init__(self, world: World, robots: Sequence[JavaRobot], driver: Driver | None = None) -> None:
        """Any of the `robots` that cannot play is refused now. Java starts with the first round.

        A `driver` that is given stays open for its owner's next battle.
        """
        self._borrowed = driver is not None
        self.driver = driver or Driver(Installation.find())
        for robot in robots:
            self.driver.check(robot)
        self._world = world
        self._frame, self._answer = np.zeros(FRAME_SIZE), np.zeros(ANSWER_SIZE)
        self._frame_bytes = self._frame.data.cast("B")
        self._read_frame = bind(read_frame, world, self._frame, then=(0,))
        self._write_orders = bind(write_orders, world, self._answer, then=(0,))
        self._in_battle = self._awaits_answer = self._abandoned = False

    def start_battle(self, robots: Sequence[JavaRobot | None], seed: int) -> None:
        self.end_battle()
        self._seat = robots.index(None) if None in robots else _NOBODY
        self.report = BattleReport([robot or _puppet(self.driver.installation) for robot in robots])
        self._seed, self._abandoned = seed, False

    def start_round(self) -> None:
        if self._awaits_answer:
            self._abandon(Answer.END_ROUND)
        if not self._in_battle:
            arena = self._world.arena
            field = arena.width, arena.height
            self.driver.begin(
                self.report.robots, ROUNDS_PER_BATTLE, self._seed, field, arena.cooling_rate, self._seat
            )
            self._in_battle = True
        self._receive()

    def tick(self) -> None:
        self._write_orders(0 if self._seat == _NOBODY else self._seat)  # with no puppet, Java ignores them
        self.driver.send(self._answer.data)
        self._receive()

    def end_battle(self) -> None:
        """After this the `report` is complete."""
        while self._in_battle:
            if self._awaits_answer:
                self._abandon(Answer.END_BATTLE)
            self._receive()

    def close(self) -> None:
        if self._borrowed:
            self.end_battle()
        else:
            self._stop_java()

    def _stop_java(self) -> None:
        self.driver.close()
        self._in_battle = self._awaits_answer = self._abandoned = False

    def _abandon(self, answer: Answer) -> None:
        self._answer[0] = answer
        self.driver.send(self._answer.data)
        self._awaits_answer, self._abandoned = False, True

    def _receive(self) -> None:
        """Read replies up to the next frame, or to the end of the battle."""
        try:
            while (reply := self.driver.receive())[0] == "round":
                self._note_round(reply[1:])
            if reply[0] == "frame":
                size = self.driver.receive_into(self._frame_bytes[: int(reply[1])])
                self._awaits_answer = self._read_frame(size // self._frame.itemsize)
            else:
                self._in_battle, self.report.table = False, list(map(int, reply[1:]))
                if self.report.crashes:
                    self._stop_java()  # Robocode may have banned the robot
        except BaseException:  # even after Ctrl-C, the two sides may be out of step
            self._stop_java()
            raise

    def _note_round(self, fields: list[str]) -> None:
        finished = len(self.report.rounds)
        self.report.add_round(*fields)
        if self._abandoned:
            del self.report.rounds[finished:]
            self._abandoned = False
        self.report.check(_CRASHES_FORGIVEN)
        for seat, causes in self.report.crashes.items():
            _tell_once(f"{self.report.robots[seat].name} crashed ({causes[0]}), so that round has no winner.")


_tell_once = functools.cache(messages.print)


@functools.cache
def _puppet(installation: Installation) -> JavaRobot:
    with zipfile.ZipFile(io.BytesIO(installation.built(Path(__file__).with_name("puppet")))) as jar:
        return packed("tankq.Puppet", {name: jar.read(name) for name in jar.namelist()})
