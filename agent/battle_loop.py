"""The compiled loop over a round of the built-in battle."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tankq.agent.learning import Learner, learn, new_learner
from tankq.agent.policy import Policy
from tankq.agent.q_function import QFunction, best_action
from tankq.core.jit import bind, entry
from tankq.core.state import AnyRecord, Array
from tankq.env.battle import NO_ACTION, Driver, observe_seat, step
from tankq.env.match import Match
from tankq.env.players import Script
from tankq.env.robot.actions import TICKS_PER_STEP
from tankq.env.robot.senses.features import RAW_FEATURES

GREEDY = -1  # as `stop`: play the whole round, without exploring or learning


@entry
def run_round(
    battle: AnyRecord, learner: Learner, seen: Array, rival: QFunction, rival_seen: Array, stop: int
) -> bool:
    """Play and learn until the round ends (True), or until step `stop`. `rival` drives a POLICY opponent."""
    action, rival_action = learner.progress.action, NO_ACTION
    if stop == GREEDY:
        observe_seat(battle, 0, seen)
    while stop == GREEDY or learner.progress.steps < stop:
        if stop == GREEDY:
            action = best_action(learner.average, seen)
        if battle.seats[1].driver == Driver.POLICY:
            observe_seat(battle, 1, rival_seen)
            rival_action = best_action(rival, rival_seen)
        reward, terminated, truncated = step(battle, action, rival_action, TICKS_PER_STEP, seen)
        if stop != GREEDY:
            action = learn(learner, reward, seen, terminated)
        if terminated or truncated:
            return True
    return False


class BattleLoop:
    """Runs `run_round` for a learner in the first seat of a match."""

    def __init__(self, match: Match, learner: Learner) -> None:
        self.match, self.learner = match, learner
        self._against: dict[int, Callable[[int], bool]] = {}
        self._bound_to(learner.average)

    @staticmethod
    def can_seat(player: Any) -> bool:
        return isinstance(player, Script) or getattr(type(player), "act", None) is Policy.act

    def run(self, stop: int) -> bool:
        opponent = self.match.players[1]
        return self._bound_to(opponent.q if isinstance(opponent, Policy) else self.learner.average)(stop)

    def _bound_to(self, rival: QFunction) -> Callable[[int], bool]:
        if id(rival) not in self._against:
            ours = self.match.battle, self.learner, self.match.observation
            self._against[id(rival)] = bind(
                run_round, *ours, rival, np.zeros(len(RAW_FEATURES), np.float32), then=(GREEDY,)
            )
        return self._against[id(rival)]


def play_rounds(match: Match, rounds: int) -> list[dict[str, Any]]:
    """The results of a match's next rounds, played compiled wherever the players allow."""
    player = match.players[0]
    is_network = isinstance(player, Policy) and BattleLoop.can_seat(player)
    loop = None
    if is_network:
        learner = new_learner(player.settings.changed({"replay": 0, "target_every": 0}), player.problem, 0)
        loop = BattleLoop(match, learner._replace(average=player.q))
    results = []
    for _ in range(rounds):
        match.start_round()
        if loop and loop.can_seat(match.players[1]):
            loop.run(GREEDY)
        else:
            match.step(ticks=match.max_ticks)
        results.append(match.result())
    return results
