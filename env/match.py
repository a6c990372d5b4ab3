"""A series of battles between players, driven from Python."""

from collections.abc import Callable, Sequence
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np

from tankq.core.errors import TankqError
from tankq.core.jit import bind, entry
from tankq.core.rng import seed_from
from tankq.core.state import AnyRecord, Array
from tankq.env.battle import BATTLE, NO_ACTION, Driver, begin_round, observe_seat, step, summary
from tankq.env.opponents.styles import random_variant
from tankq.env.players import SCRIPTS, Opponent, Player, Policy, Script, mix
from tankq.env.robot.actions import TICKS_PER_STEP, action_set
from tankq.env.robot.python_robots import Robot, command, robot_failure
from tankq.env.robot.reward import DEFAULT_WEIGHTS
from tankq.env.robot.senses.memory import start_memory
from tankq.env.rules import COOLING_RATE, FIELD_HEIGHT, FIELD_WIDTH, ROUNDS_PER_BATTLE

MAX_BATTLES = 256
MAX_TICKS = 20_000  # far beyond any real round, which the inactivity rule ends


_observe_seat = entry(observe_seat)


@entry
def _step(
    state: Array, observation: Array, action: int, enemy_action: int, ticks: int
) -> tuple[float, bool, bool]:
    """An array of one battle is quicker to hand over than the battle itself."""
    return step(state[0], action, enemy_action, ticks, observation)


class Match:
    """Seats a player against an opponent, drawn from a mix for each battle of 35 rounds.

    With no `player`, the first seat takes its actions from the caller of `step`. `battle` is the whole state.
    With several `battles` in progress they take turns, round by round, and the others wait on the `shelf`.
    """

    def __init__(
        self,
        player: Player | None,
        opponent: Opponent | Sequence[Opponent],
        *,
        actions: str = "tactical",
        rewards: dict[str, float] = DEFAULT_WEIGHTS,
        max_ticks: int = MAX_TICKS,
        battles: int = 1,
    ) -> None:
        self.opponents, self.shares = mix(opponent)
        self.players: list[Any] = [player, self.opponents[0]]
        self.actions = [getattr(player, "actions", actions), "tactical"]
        self.rewards, self.max_ticks = rewards, max_ticks
        self.state = np.zeros(1, BATTLE)
        varied = len(self.opponents) > 1 or self.opponents[0] == SCRIPTS["variants"]
        self.shelf = np.zeros(battles if varied and battles > 1 else 0, BATTLE)  # by battle number, in a ring
        self._seatings: dict[int, tuple[Any, ...]] = {}
        self.observation = np.zeros(len(action_set(self.actions[0]).features), np.float32)
        self.direct_step: Callable[..., Any] | None = None  # in a round that asks no policy or Python robot
        self._policies: dict[int, Policy] = {}
        self._robots: dict[int, Robot] = {}

    @cached_property
    def battle(self) -> AnyRecord:
        return self.state[0]

    @cached_property
    def _compiled(self) -> SimpleNamespace:
        return SimpleNamespace(
            step=bind(_step, self.state, self.observation, then=(NO_ACTION, NO_ACTION, TICKS_PER_STEP)),
            begin_round=bind(begin_round, self.battle),
            observe=bind(_observe_seat, self.battle, then=(0, self.observation)),
            summary=bind(summary, self.battle),
        )

    def __getstate__(self) -> dict[str, Any]:
        kept = {name: value for name, value in vars(self).items() if name not in ("battle", "_compiled")}
        return kept | {"direct_step": None}

    def start_battle(self, series: int, number: int = 0) -> None:
        """Wipe all memory and seat the players. The series and the number decide all that is random."""
        generator = np.random.default_rng([series, number])
        _bytes(self.state).fill(0)
        if number == 0:
            _bytes(self.shelf).fill(0)
        battle = self.battle
        battle["series"], battle["number"], battle["max_ticks"] = series, number, self.max_ticks
        battle["world"]["arena"] = FIELD_WIDTH, FIELD_HEIGHT, COOLING_RATE
        for name, weight in self.rewards.items():
            battle["reward"][name] = weight
        seed_from(battle["rng"], generator)
        self.players[1] = self.opponents[generator.choice(len(self.opponents), p=self.shares)]
        self.actions[1] = getattr(self.players[1], "actions", "tactical")
        self._policies, self._robots, self.direct_step = {}, {}, None
        for index in range(2):
            self._seat(index, generator)

    def _seat(self, index: int, generator: np.random.Generator) -> None:
        seat, player = self.battle["seats"][index], self.players[index]
        start_memory(seat["memory"])
        seat["pilot"]["raw"] = self.actions[index] == "raw"
        if isinstance(player, Script):
            seat["driver"], seat["number"] = player.driver, player.number
            if player.driver == Driver.RIVAL:
                (player.style or random_variant(generator)).apply(seat["style"], seat["memory"])
        elif player is None:
            seat["driver"] = Driver.POLICY
        elif isinstance(player, Policy) and not isinstance(player, type):
            seat["driver"], self._policies[index] = Driver.POLICY, player
        else:
            try:
                self._robots[index] = player() if isinstance(player, type) else player
            except Exception as error:
                raise robot_failure(player, error) from error

    def start_round(self) -> None:
        """Begin the next round, in a new battle if this one is complete."""
        battle = self.battle
        if len(self.shelf) and battle["round"]:
            self._switch_battle()
        if battle["round"] == ROUNDS_PER_BATTLE:
            self.start_battle(int(battle["series"]), int(battle["number"]) + max(len(self.shelf), 1))
        self._compiled.begin_round()
        self.direct_step = None if self._policies or self._robots else self._compiled.step

    def _switch_battle(self) -> None:
        slot = (self._shelve() + 1) % len(self.shelf)
        if self.shelf["round"][slot] == 0:
            self.start_battle(int(self.battle["series"]), slot)
        else:
            _bytes(self.state)[:] = _bytes(self.shelf[slot : slot + 1])
            self.players[1], self.actions[1], self._policies, self._robots = self._seatings[slot]

    def _shelve(self) -> int:
        slot = int(self.battle["number"]) % len(self.shelf)
        _bytes(self.shelf[slot : slot + 1])[:] = _bytes(self.state)
        self._seatings[slot] = self.players[1], self.actions[1], self._policies, self._robots
        return slot

    def snapshot(self) -> Array:
        """Every battle in progress, the present one last."""
        return np.concatenate([_bytes(self.shelf), _bytes(self.state)]).view(BATTLE)

    def restore(self, snapshot: Array) -> None:
        """Carry on from a `snapshot`. A Python robot's own memory is not part of it."""
        for battle in snapshot[snapshot["round"] > 0]:
            self.start_battle(int(battle["series"]), int(battle["number"]))
            if len(self.shelf):
                self._shelve()
        self.shelf[:], self.state[:] = snapshot[:-1], snapshot[-1:]

    def observe(self, index: int = 0) -> Array:
        observation = np.empty(len(action_set(self.actions[index]).features), np.float32)
        self._compiled.observe(index, observation)
        return observation

    def step(self, action: int = NO_ACTION, ticks: int = TICKS_PER_STEP) -> tuple[float, bool, bool]:
        """Play up to `ticks` ticks and refresh `observation`. Returns reward, terminated and truncated."""
        world = self.battle["world"]
        total, terminated, truncated = 0.0, False, False
        actions = [action, NO_ACTION]
        while ticks > 0 and not (terminated or truncated):
            into_step = int(world["time"]) % TICKS_PER_STEP
            if into_step == 0:
                for index, policy in self._policies.items():
                    actions[index] = self._ask(policy, index)
            for index, robot in self._robots.items():
                command(robot, world["tanks"][index])
            span = 1 if self._robots else min(ticks, TICKS_PER_STEP - into_step) if self._policies else ticks
            reward, terminated, truncated = self._compiled.step(*actions, span)
            total, ticks, actions = total + reward, ticks - span, [NO_ACTION, NO_ACTION]
        return total, bool(terminated), bool(truncated)

    def _ask(self, policy: Policy, index: int) -> int:
        return checked_action(policy.act(self.observe(index)), action_set(self.actions[index]).size)

    def result(self) -> dict[str, Any]:
        """The round from the first seat's side: `outcome` 1, 0 or −1, Robocode scores, length and return."""
        keys = "outcome", "score", "enemy_score", "ticks", "return"
        return dict(zip(keys, self._compiled.summary(), strict=True))


def _bytes(battles: Array) -> Array:
    """Whole battles copy far faster as bytes than field by field."""
    return battles.view(np.uint8)


def checked_action(action: Any, size: int) -> int:
    number = np.asarray(action)
    if number.shape != () or number.dtype.kind not in "iu" or not 0 <= number < size:
        raise TankqError(f"Invalid action {action!r}: give a whole number from 0 to {size - 1}.")
    return int(number)
