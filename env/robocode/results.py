"""What Robocode reports of a battle, from the first robot's side."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from tankq.env.robocode.driver import Driver
from tankq.env.robocode.robots import BrokenRobot, JavaRobot
from tankq.env.rules import COOLING_RATE, FIELD_HEIGHT, FIELD_WIDTH

_FIELDS_PER_ROBOT = 5


@dataclass
class BattleReport:
    """The `rounds` in which no robot crashed, and for each robot the cause of each of its `crashes`.

    A round has `outcome` (1, 0 or −1), `ticks`, `score`, `enemy_score`, the damage `dealt` and `taken`, and
    the `skipped_turns` and `enemy_skipped_turns` that Robocode's ordinary allowance of time would have meant.
    In a melee the enemy is all the others.
    """

    robots: Sequence[JavaRobot]
    rounds: list[dict[str, Any]] = field(default_factory=list)
    crashes: dict[int, list[str]] = field(default_factory=dict)
    totals: Sequence[int] = (0, 0)  # the first robot's score so far, and the enemy's
    table: Sequence[int] = ()  # each robot's score in Robocode's own results table

    def add_round(self, ticks: str, *fields: str) -> None:
        """Take in the reply `round` of `java/Referee.java`, which has the same fields for each robot."""
        *numbers, causes = (fields[column::_FIELDS_PER_ROBOT] for column in range(_FIELDS_PER_ROBOT))
        alive, totals, dealt, skipped = (list(map(float, column)) for column in numbers)
        # Robocode's results table rounds each total, so the rounds' scores are made to add up to that.
        before, self.totals = self.totals, _sides([int(total + 0.5) for total in totals])
        crashes = {index: cause for index, cause in enumerate(causes) if cause}
        for index, cause in crashes.items():
            self.crashes.setdefault(index, []).append(cause)
        if not crashes:
            result: dict[str, Any] = {"outcome": int(alive[0] - max(alive[1:])), "ticks": int(ticks)}
            result["score"], result["enemy_score"] = self.totals[0] - before[0], self.totals[1] - before[1]
            result["dealt"], result["taken"] = _sides(dealt)
            result["skipped_turns"], result["enemy_skipped_turns"] = map(int, _sides(skipped))
            self.rounds.append(result)

    def check(self, forgiven: int = 0) -> None:
        """Raises BrokenRobot for a robot that crashed in most rounds, and in more than are `forgiven`."""
        for seat, causes in self.crashes.items():
            if len(causes) > max(len(self.rounds), forgiven):
                raise BrokenRobot(self.robots[seat].name, f"crashes or is disabled ({causes[0]})", seat)


def _sides(values: Sequence[Any]) -> tuple[Any, Any]:
    """The first robot's value, and the sum of the others'."""
    return values[0], sum(values[1:])


def play_battle(
    driver: Driver,
    robots: Sequence[JavaRobot],
    rounds: int,
    seed: int,
    field: Sequence[float] = (FIELD_WIDTH, FIELD_HEIGHT),
    cooling_rate: float = COOLING_RATE,
) -> BattleReport:
    """Play one battle. Raises BrokenRobot if a robot cannot be loaded, hangs, or crashes in most rounds."""
    report = BattleReport(robots)
    driver.begin(robots, rounds, seed, field, cooling_rate)
    try:
        while (reply := driver.receive())[0] == "round":
            report.add_round(*reply[1:])
    finally:
        if report.crashes:
            driver.close()  # Robocode may have banned the robot
            report.check()  # a hang that follows a crash is a result of it
    report.table = [int(score) for score in reply[1:]]
    return report
