"""A series of battles between players, driven from Python."""

import functools
import hashlib
import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from numbers import Real
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from tankq.core.checks import check_range
from tankq.core.errors import TankqError, unknown_name
from tankq.core.links import bind, link
from tankq.core.rng import seed_from
from tankq.core.state import Array, bytes_of
from tankq.env import rules
from tankq.env.battle import NO_ACTION, Battle, begin_action, begin_round, observe, step, summary
from tankq.env.engine.tick import play_tick, start_round
from tankq.env.players import Opponent, Player, Policy, Script, as_java, design_of, mix, name_of
from tankq.env.robocode.driver import Driver
from tankq.env.robocode.engine import RobocodeEngine
from tankq.env.robocode.robots import JavaRobot
from tankq.env.robot.designs import AnyDesign, find_design
from tankq.env.robot.interface import Robot
from tankq.env.seat import Seat

MAX_BATTLES = 256
MAX_TICKS = 20_000  # far beyond any real round, which the inactivity rule ends
FIELD = rules.FIELD_WIDTH, rules.FIELD_HEIGHT
RESULT_KEYS = "outcome", "score", "enemy_score", "ticks", "return"


class _Waiting(NamedTuple):
    """A battle between two of its rounds."""

    seats: list[Seat]
    progress: Array


class Match:
    """Seats a player against an opponent, drawn from a mix for each battle of 35 rounds.

    A player or opponent that is None takes the actions of `design` from the caller. With several `battles`
    in progress they take turns, round by round. `battle` and `seats` are the present one. A battle
    with a Java robot is fought in Robocode: in the `driver`, if one is given.
    """

    def __init__(
        self,
        player: Player | None,
        opponent: Opponent | Sequence[Opponent] | None,
        *,
        design: AnyDesign = "tactical",
        rewards: Mapping[str, float] | None = None,
        max_ticks: int = MAX_TICKS,
        battles: int = 1,
        field: Sequence[float] = FIELD,
        cooling_rate: float = rules.COOLING_RATE,
        robots: str | Path | None = None,
        driver: Driver | None = None,
    ) -> None:
        check_range("max_ticks", max_ticks, 1, 10**9, whole=True)
        check_range("battles", battles, 1, MAX_BATTLES, whole=True)
        self.arena = rules.checked_arena(field, cooling_rate)
        self.opponents: list[Any]
        self.opponents, self.shares = (
            ([None], [1.0]) if opponent is None else mix(opponent, Path(robots) if robots else None)
        )
        self.players: list[Any] = [player, self.opponents[0]]
        self.robot = find_design(design)
        self.rewards, self.max_ticks = dict(rewards or {}), max_ticks
        if player is None:
            _check_rewards(self.rewards, self.robot)
        for each in (player, *self.opponents):
            if isinstance(each, Policy):
                design_of(each)  # so that one that cannot play is refused now
        varied = len(self.opponents) > 1 or (isinstance(self.players[1], Script) and self.players[1].varied)
        in_java = [each for each in (player, *self.opponents) if isinstance(each, JavaRobot)]
        self.has_java = bool(in_java)
        self.battle_count = battles if varied and not self.has_java else 1
        self.memory = np.zeros(Battle.dtype.itemsize, np.uint8)
        self.observation = np.zeros(len(self.robot.design.features), np.float32)  # the caller's, in seat 0
        self.seats: list[Seat] = []
        self._waiting: dict[int, _Waiting] = {}  # by battle number, in a ring
        self.robocode = RobocodeEngine(self.battle.world, in_java, driver) if in_java else None
        self._engine_links: list[object] = []

    @cached_property
    def battle(self) -> Battle:
        return self.memory.view(Battle.dtype)[0]  # type: ignore[no-any-return]

    @cached_property
    def compiled(self) -> SimpleNamespace:
        """The battle's kernels, bound to it, and views of its progress."""
        return SimpleNamespace(
            step=bind(step, self.battle, then=(0, 0)),
            begin_round=bind(begin_round, self.battle),
            begin_action=bind(begin_action, self.battle, then=(0, 0)),
            observe=bind(observe, self.battle, then=(0,)),
            summary=bind(summary, self.battle, then=(0,)),
            progress=bytes_of(self.battle.progress),
            progress_record=self.battle.progress,
        )

    def __getstate__(self) -> dict[str, Any]:
        if self.has_java:
            raise TankqError("A battle in Robocode cannot be copied: make a new env instead.")
        plain = {name: value for name, value in vars(self).items() if name not in ("battle", "compiled")}
        return plain | {"_engine_links": []}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._link_engine()
        self._sit(self.seats)

    def start_battle(self, series: int, number: int = 0, *, spare: Sequence[Seat] = ()) -> None:
        """Wipe all memory and seat the players. The series and the number decide all that is random.

        `spare` are the seats of a battle that is over, which are quicker to use again than to make.
        """
        if self.robocode:
            self.robocode.end_battle()
        generator, battle = np.random.default_rng([series, number]), self.battle
        if number == 0:
            self._waiting.clear()
        self.memory[_SAVED_FROM:].fill(0)
        battle.progress.series, battle.progress.number = np.uint64(series), number
        battle.max_ticks, arena = self.max_ticks, battle.world.arena
        arena.width, arena.height, arena.cooling_rate = self.arena
        seed_from(battle.progress.rng, generator)
        players = self.players[0], self.opponents[generator.choice(len(self.opponents), p=self.shares)]
        observations = self.observation if players[0] is None else None, None
        reusable = {seat.index: seat for seat in spare if seat.suits(players[seat.index])}
        seats = [reusable.get(at) or Seat(at, players[at], self.robot, observations[at]) for at in range(2)]
        for seat in seats:
            seat.start_battle(generator, self.rewards)
        robocode = self.robocode if any(isinstance(player, JavaRobot) for player in players) else None
        if robocode:
            robocode.start_battle(list(map(as_java, players)), int(generator.integers(2**48)))
        self._link_engine(robocode)
        self._sit(seats)

    def _link_engine(self, engine: RobocodeEngine | None = None) -> None:
        battle = self.battle
        if engine:
            self._engine_links = [
                link(battle.place_tanks, None, fallback=engine.start_round),
                link(battle.play_tick, None, fallback=engine.tick),
            ]
        elif self.has_java or not self._engine_links:
            self._engine_links = [
                link(battle.place_tanks, start_round, battle.world, battle.progress.rng),
                link(battle.play_tick, play_tick, battle.world, battle.progress.rng),
            ]

    def _sit(self, seats: list[Seat]) -> None:
        self.seats = seats
        for seat in seats:
            self.players[seat.index] = seat.player
            seat.sit(self.battle)

    def start_round(self) -> None:
        """Begin the next round, in a new battle if this one is complete."""
        progress = self.compiled.progress_record
        if self.battle_count > 1 and progress.round:
            slot = (self._set_aside() + 1) % self.battle_count
            if waiting := self._waiting.get(slot):
                self.compiled.progress[:] = waiting.progress
                self._sit(waiting.seats)
            else:
                self.start_battle(int(progress.series), slot)
        if progress.round >= rules.ROUNDS_PER_BATTLE:
            self.start_battle(
                int(progress.series), int(progress.number) + self.battle_count, spare=self.seats
            )
        self.compiled.begin_round()

    @property
    def rounds_in_a_row(self) -> int:
        """How many rounds, counting this one, follow each other with no more than a `begin_round` between."""
        left = rules.ROUNDS_PER_BATTLE - int(self.compiled.progress_record.round)
        return 1 + left if self.battle_count == 1 else 1

    def _set_aside(self) -> int:
        slot = int(self.battle.progress.number) % self.battle_count
        self._waiting[slot] = _Waiting(self.seats, self.compiled.progress.copy())
        return slot

    def step(self, action: int = NO_ACTION, ticks: int | None = None) -> tuple[float, bool, bool]:
        """Play up to `ticks`, or one of the first seat's steps. Returns its reward, terminated and truncated.

        A reward comes with the tick that ends a step.
        """
        reward, terminated, truncated = self.compiled.step(
            action, self.seats[0].ticks if ticks is None else ticks
        )
        return float(reward), bool(terminated), bool(truncated)

    def play_rounds(self, rounds: int) -> list[dict[str, Any]]:
        """The results of the next rounds."""
        results = []
        for _ in range(rounds):
            self.start_round()
            self.step(ticks=self.max_ticks)
            results.append(self.result())
        return results

    def observe(self, seat: int = 0) -> Array:
        self.compiled.observe(seat)
        return self.seats[seat].observation.copy()

    def result(self, seat: int = 0) -> dict[str, Any]:
        """The round from a seat's side: `outcome` 1, 0 or −1, Robocode's scores, ticks and return."""
        return dict(zip(RESULT_KEYS, self.compiled.summary(seat), strict=True))

    def close(self) -> None:
        """Stop Robocode, if it runs. A later round is then in a new battle."""
        if self.robocode:
            self.battle.progress.round = rules.ROUNDS_PER_BATTLE
            self.robocode.close()

    def setup(self) -> str:
        """All that must be the same for a snapshot to be carried on."""
        opponents, weights = list(map(name_of, self.opponents)), self.robot.rewards | self.rewards  # type: ignore[operator]
        return repr((opponents, self.shares, weights, self.max_ticks, self.battle_count, self.arena))

    def snapshot(self) -> dict[str, Array]:
        """The battles in progress, as bytes. A Python robot's own memory is not part of it."""
        if self.has_java or not self.seats:
            return {}
        self._set_aside()
        arrays = {"battle": self.memory[_SAVED_FROM:].copy(), "battle.layout": self._layout()}
        for slot, (seats, progress) in sorted(self._waiting.items()):
            arrays[f"battle.{slot}"] = progress
            arrays |= {f"battle.{slot}.{seat.index}": seat.memory.copy() for seat in seats}
        return arrays

    def restore(self, arrays: Mapping[str, Array]) -> bool:
        """Carry on from a `snapshot`, unless it is of records that are laid out differently now."""
        slots = [slot for slot in range(self.battle_count) if f"battle.{slot}" in arrays]
        if self.has_java or not slots or arrays["battle"].shape != self.memory[_SAVED_FROM:].shape:
            return False
        self._waiting.clear()
        waiting = {}
        for slot in slots:
            self.compiled.progress[:] = arrays[f"battle.{slot}"]
            self.start_battle(int(self.battle.progress.series), int(self.battle.progress.number))
            waiting[slot] = _Waiting(self.seats, arrays[f"battle.{slot}"].copy())
        self._waiting = waiting
        if not np.array_equal(arrays["battle.layout"], self._layout()):
            self._waiting = {}
            return False
        for slot, (seats, _) in waiting.items():
            for seat in seats:
                seat.memory[:] = arrays[f"battle.{slot}.{seat.index}"]
        self.memory[_SAVED_FROM:] = arrays["battle"]
        self._sit(waiting[self.battle.progress.number % self.battle_count].seats)
        return True

    def _layout(self) -> Array:
        states = [seat.robot.state.dtype for _, (seats, _) in sorted(self._waiting.items()) for seat in seats]
        return np.frombuffer(b"".join(map(_layout_digest, (Battle.dtype, *states))), np.uint8)


_SAVED_FROM: int = Battle.dtype.fields["progress"][1]  # type: ignore[index]  # the links before it are not


@functools.cache
def _layout_digest(dtype: np.dtype[Any]) -> bytes:
    return hashlib.sha256(str(dtype.descr).encode()).digest()[:8]


def _check_rewards(weights: Mapping[str, float], robot: Robot) -> None:
    for term, weight in weights.items():
        if term not in (*robot.rewards, "own"):
            raise unknown_name("reward", term, robot.rewards)
        if not isinstance(weight, Real) or not math.isfinite(weight):
            raise TankqError(f"The reward weight {term} is {weight!r}: give a finite number.")
