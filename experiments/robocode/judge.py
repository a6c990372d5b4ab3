"""Measuring players in real Robocode."""

import contextlib
import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from tankq.core.console import messages
from tankq.core.errors import TankqError
from tankq.core.threads import usable_cores
from tankq.env.match import FIELD, Match
from tankq.env.players import Player, as_java, name_of
from tankq.env.robocode.driver import Driver
from tankq.env.robocode.installation import Installation
from tankq.env.robocode.results import BattleReport, play_battle
from tankq.env.robocode.robots import BrokenRobot, JavaRobot, robots_in
from tankq.env.rules import COOLING_RATE, ROUNDS_PER_BATTLE, checked_arena
from tankq.experiments.evaluation.tally import Tally
from tankq.experiments.robocode.identity import Identity
from tankq.experiments.robocode.jar import robot_jar

TIME_LIMIT = 600.0  # seconds for a battle
MAX_DEFAULT_WORKERS = 16  # each is a Java process of up to 512 MB


@dataclass(frozen=True)
class Verdict:
    """Each battle's rounds, as in a `BattleReport`, and a message for each robot that crashed in some."""

    battles: list[list[dict[str, Any]]]
    troubles: list[str]

    def as_dict(self) -> dict[str, Any]:
        rounds = [result for battle in self.battles for result in battle]
        row = Tally.of_battles(self.battles).as_dict()
        row |= {key: float(np.mean([result[key] for result in rounds])) for key in ("dealt", "taken")}
        skipped = ("skipped_turns", "enemy_skipped_turns")
        return row | {key: sum(result[key] for result in rounds) for key in skipped}


class Judge:
    """Plays battles in Robocode, `workers` at a time: by default one for each core."""

    def __init__(
        self,
        workers: int | None = None,
        *,
        time_limit: float = TIME_LIMIT,
        field: Sequence[float] = FIELD,
        cooling_rate: float = COOLING_RATE,
    ) -> None:
        self.installation = Installation.find()
        self.installation.engine_options()  # a Java that is too new is refused before anything is compiled
        checked_arena(field, cooling_rate)
        self.time_limit = time_limit
        self._arena: dict[str, Any] = {"field": field, "cooling_rate": cooling_rate}
        self._python_in_use = threading.Lock()  # a user's player need not be safe in two threads
        workers = workers or min(usable_cores(), MAX_DEFAULT_WORKERS)
        self._drivers = [Driver(self.installation) for _ in range(workers)]
        self._idle = queue.LifoQueue[Driver]()  # last in, so that a running Java is used before a new one
        for driver in self._drivers:
            self._idle.put(driver)
        self._threads = ThreadPoolExecutor(workers)
        # By the player's id. The player is kept too, so that no other can take that id.
        self._exports: dict[int, tuple[Player, JavaRobot]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for driver in self._drivers:
            driver.cancel()
        self._threads.shutdown()
        for driver in self._drivers:
            driver.close()

    def play(self, player: Player, opponent: Player, rounds: int, seed: int = 0) -> Verdict:
        """Play the rounds in battles of 35. Raises BrokenRobot, whose `seat` is 0 if it is the player."""
        return self.start(player, opponent, rounds, seed)()

    def start(self, player: Player, opponent: Player, rounds: int, seed: int = 0) -> Callable[[], Verdict]:
        """Like `play`, but in the background. Returns a function that waits for the verdict."""
        sides = self._sides(player, opponent)
        failures: list[TankqError] = []

        def battle(length: int, battle_seed: int) -> BattleReport:
            if failures:
                raise failures[0]
            try:
                return self._battle(sides, length, battle_seed)
            except TankqError as failure:
                failures.append(failure)
                raise

        reports = [self._threads.submit(battle, *plan) for plan in _battles(rounds, seed)]
        return lambda: _verdict([report.result() for report in reports], rounds)

    def _battle(self, sides: list[Player], rounds: int, seed: int) -> BattleReport:
        robots = [side for side in sides if isinstance(side, JavaRobot)]
        if len(robots) == len(sides):
            with self._driver() as driver:
                return play_battle(driver, robots, rounds, seed, **self._arena)
        with self._python_in_use, self._driver() as driver:
            with contextlib.closing(Match(*sides, driver=driver, **self._arena)) as match:
                match.start_battle(seed)
                match.play_rounds(rounds)
            assert match.robocode
            match.robocode.report.check()
            return match.robocode.report

    @contextlib.contextmanager
    def _driver(self) -> Iterator[Driver]:
        """Lends an idle driver for one battle, and stops it at the time limit."""
        driver = self._idle.get()
        late = f"Robocode was stopped at the time limit of {self.time_limit:g} s: raise --time-limit."
        timer = threading.Timer(self.time_limit, driver.cancel, [late])
        timer.start()
        try:
            yield driver
        finally:
            timer.cancel()
            self._idle.put(driver)

    def _sides(self, player: Player, opponent: Player) -> list[Player]:
        """The two as Java robots. One that cannot be exported stays in Python, and steers the puppet."""
        sides: list[Player] = []
        refusals = []
        for side in (player, opponent):
            try:
                sides.append(self._in_java(side))
            except TankqError as refusal:
                sides.append(side)
                refusals.append(refusal)
        if len(refusals) == len(sides):
            raise refusals[0]
        return sides

    def _in_java(self, player: Player) -> JavaRobot:
        if isinstance(player, JavaRobot):  # not kept, as a league's worker gets a new copy for each pairing
            return player
        if id(player) not in self._exports:
            name = f"tankq.judged.Player{len(self._exports)}"
            robot = (
                as_java(player) or robots_in(name, robot_jar(player, Identity(name), self.installation))[0]
            )
            self._exports[id(player)] = player, replace(robot, name=name_of(player))
        return self._exports[id(player)][1]


def judged_rows(
    player: Player,
    opponents: Sequence[Player],
    rounds: int,
    seed: int,
    **options: Any,
) -> Iterator[dict[str, Any]]:
    """A row for each opponent. A broken one is named and has no row, and it is an error if all are broken."""
    with Judge(**options) as judge:
        pending = [(opponent, judge.start(player, opponent, rounds, seed)) for opponent in opponents]
        broken = 0
        for opponent, wait in pending:
            try:
                verdict = wait()
            except BrokenRobot as error:
                broken += 1
                if error.seat == 0 or broken == len(opponents):
                    raise
                messages.print(f"{error.name} {error.flaw}, so it is left out.")
                continue
            for line in verdict.troubles:
                messages.print(line)
            yield {"opponent": name_of(opponent), **verdict.as_dict()}


def _verdict(reports: list[BattleReport], rounds: int) -> Verdict:
    troubles = [
        f"{robot.name} crashed in {len(causes)} of {rounds} rounds, which are left out ({causes[0]})."
        for seat, robot in enumerate(reports[0].robots)
        if (causes := [cause for report in reports for cause in report.crashes.get(seat, ())])
    ]
    return Verdict([report.rounds for report in reports], troubles)


def _battles(rounds: int, seed: int) -> Iterator[tuple[int, int]]:
    """Each battle's length and seed."""
    generator = np.random.default_rng(seed)
    for played in range(0, rounds, ROUNDS_PER_BATTLE):
        yield min(ROUNDS_PER_BATTLE, rounds - played), int(generator.integers(2**48))
