"""Measuring as `tankq eval` does: in the simulator where it can, and in Robocode where it must."""

import atexit
from collections.abc import Callable
from typing import Any

from tankq.core.console import messages
from tankq.env.players import Player
from tankq.env.robocode.robots import JavaRobot
from tankq.experiments.evaluation.battles import measure
from tankq.experiments.evaluation.tally import Tally
from tankq.experiments.robocode.judge import Judge
from tankq.experiments.workers.tasks import Stopped
from tankq.experiments.workers.watchdog import watched

_judges: dict[str, Judge] = {}  # one for each arena. Each keeps its Java running from one task to the next.


def needs_robocode(*players: object) -> bool:
    return any(isinstance(player, JavaRobot) for player in players)


def measure_anywhere(
    player: Player, opponent: Player, rounds: int, seed: int, keep_going: Callable[[], bool], **arena: Any
) -> Tally:
    """`arena` is the field and the cooling rate. It raises `Stopped` once `keep_going()` is false."""
    if not keep_going():
        raise Stopped
    if not needs_robocode(player, opponent):
        return measure(player, opponent, rounds, seed, **arena)
    if (key := repr(arena)) not in _judges:
        _judges[key] = Judge(1, **arena)
        atexit.register(_judges[key].close)
    try:
        verdict = watched(_judges[key].start(player, opponent, rounds, seed), keep_going)
    except Stopped:
        _judges.pop(key).close()
        raise
    for line in verdict.troubles:
        messages.print(line)
    return Tally.of_battles(verdict.battles)
