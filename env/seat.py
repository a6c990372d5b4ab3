"""One player in one battle: its robot's state, and the links by which the battle reaches it."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tankq.core.errors import TankqError
from tankq.core.links import link
from tankq.core.state import Array, Record, bytes_of, new
from tankq.env.battle import Battle, Chooser, Controls
from tankq.env.players import Player, Policy, Script, design_of, name_of
from tankq.env.robocode.robots import JavaRobot
from tankq.env.robot.assembly import TICKS_PER_STEP
from tankq.env.robot.interface import Robot
from tankq.env.robot.python_robots import FAULTS, RobotError, python_robot, robot_failure


class _Nothing(Record):
    unused: int


_ABSENT = Robot(_Nothing, None)  # for a Java robot, which Robocode drives


class Seat:
    """With no `player`, it takes the actions of `design` from the match's caller."""

    def __init__(self, index: int, player: Player | None, design: Robot, observation: Array | None) -> None:
        self.index, self.player = index, player
        try:
            self._actor: Any = player() if isinstance(player, type) else player
        except FAULTS as error:
            raise self._blame(robot_failure(player, error)) from error
        self._callers_design = design
        self.chooser, self.robot = self._role()
        self.design = self.robot.info
        self.ticks = self.design.ticks if self.design else TICKS_PER_STEP
        size = len(self.design.features) if self.design else 0
        self.observation = np.zeros(size, np.float32) if observation is None else observation
        self.memory = np.zeros(self.robot.state.dtype.itemsize, np.uint8)
        self._wiring: tuple[Battle, Array, list[object]] | None = None

    def _role(self) -> tuple[Chooser, Robot]:
        if self.player is None:
            return Chooser.CALLER, self._callers_design
        if isinstance(self.player, Script):
            return self.player.chooser, self.player.robot
        if isinstance(self._actor, Policy):
            return Chooser.POLICY, design_of(self._actor)
        return Chooser.NONE, _ABSENT if isinstance(self.player, JavaRobot) else python_robot(self._actor)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_wiring": None, "robot": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.robot = self._role()[1]

    @property
    def state(self) -> Any:
        """The robot's own record."""
        return self.memory.view(self.robot.state.dtype)[0]

    @property
    def action(self) -> int:
        """The one being held."""
        assert self._wiring
        return int(self._wiring[0].steps[self.index].action)

    @property
    def is_isolated(self) -> bool:
        """Whether it can play on another thread: it runs no Python and shares no working space."""
        return self.chooser != Chooser.POLICY and not self.robot.python_reason and self.robot is not _ABSENT

    def suits(self, player: Player | None) -> bool:
        """Whether it can serve that player in another battle. A class is made anew for each."""
        return player is self.player and not isinstance(player, type)

    def start_battle(self, generator: np.random.Generator, rewards: Mapping[str, float]) -> None:
        if self._wiring:
            self.memory.fill(0)
        robot, state = self.robot, self.state
        if robot.start_battle:
            robot.start_battle(state, generator)
        for term, weight in robot.rewards.items():
            state.weights[term] = rewards.get(term, weight)

    def sit(self, battle: Battle) -> None:
        """Take over the battle's controls for this seat."""
        if self._wiring is None:
            controls = new(Controls)
            self._wiring = battle, bytes_of(controls), self._link(controls, battle)
        bytes_of(battle.controls[self.index])[:] = self._wiring[1]

    def _link(self, controls: Controls, battle: Battle) -> list[object]:
        robot, state, tank = self.robot, self.state, battle.world.tanks[self.index]
        controls.chooser, controls.ticks = self.chooser, self.ticks
        controls.action_count = self.design.size if self.design else 0
        controls.fixed_action = self.player.number if isinstance(self.player, Script) else 0
        further = {
            "start_round": (),
            "give_orders": (battle.progress.rng,),
            "sense": (),
            "observe": (self.observation,),
            "reward": (battle.steps[self.index].standing,),
        }
        if self.index == 1 and self.chooser != Chooser.CALLER:
            del further["reward"]  # nobody would collect it
        links = [link(controls.begin, robot.begin, state, tank, then=(0,))]
        for name, more in further.items():
            stand_in = robot.in_python.get(name)
            fallback = self._blaming(stand_in(state, tank, *more)) if stand_in else None
            links.append(
                link(getattr(controls, name), getattr(robot, name), state, tank, *more, fallback=fallback)
            )
        if self.chooser == Chooser.POLICY:
            # tankq's own agents offer a kernel, with the weights that it takes before the observation.
            if compiled := getattr(self._actor, "compiled_act", None):
                links.append(link(controls.policy, *compiled, self.observation))
            else:
                links.append(link(controls.policy, None, fallback=self._blaming(self._ask)))
        return links

    def _ask(self) -> int:
        assert self.design and self.player
        try:
            action = self._actor.act(self.observation.copy())
        except FAULTS as error:
            raise robot_failure(name_of(self.player), error, "player") from error
        try:
            return checked_action(action, self.design.size)
        except TankqError as error:
            raise RobotError(f"The player {name_of(self.player)} cannot play. {error}") from None

    def _blaming(self, function: Callable[[], Any]) -> Callable[[], Any]:
        def blaming() -> Any:
            try:
                return function()
            except RobotError as error:
                self._blame(error)
                raise

        return blaming

    def _blame(self, error: RobotError) -> RobotError:
        error.seat = self.index
        return error


def checked_action(action: Any, size: int) -> int:
    if type(action) is np.int64 and 0 <= (whole := int(action)) < size:  # as most learners give it
        return whole
    number = np.asarray(action, None if np.isscalar(action) or hasattr(action, "shape") else object)
    if number.shape != () or number.dtype.kind not in "iu" or not 0 <= number < size:
        raise TankqError(f"Invalid action {action!r}: give a whole number from 0 to {size - 1}.")
    return int(number)
