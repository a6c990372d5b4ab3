"""A series of battles between players, driven from Python."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from tankq.core.errors import TankqError
from tankq.core.jit import Array, Record, entry, specialise
from tankq.core.rng import seed_from
from tankq.env.actions import TICKS_PER_STEP, action_set
from tankq.env.battle import BATTLE, NO_ACTION, Driver, begin_round, observe_seat, step
from tankq.env.engine.state import total_score
from tankq.env.opponents.styles import random_variant
from tankq.env.players import Opponent, Player, Policy, Script, mix
from tankq.env.reward import DEFAULT_WEIGHTS, outcome
from tankq.env.robots import Robot, command, robot_failure
from tankq.env.rules import ROUNDS_PER_BATTLE
from tankq.env.senses.memory import start_memory

_outcome = entry(outcome)
MAX_TICKS = 20_000  # far beyond any real round, which the inactivity rule ends


class Match:
    """Seats a player against an opponent, drawn from a mix for each battle of 35 rounds.

    With no `player`, the first seat takes its actions from the caller of `step`. `battle` is the whole state.
    """

    def __init__(
        self,
        player: Player | None,
        opponent: Opponent | Sequence[Opponent],
        *,
        actions: str = "tactical",
        rewards: dict[str, float] = DEFAULT_WEIGHTS,
        max_ticks: int = MAX_TICKS,
        state: Array | None = None,
    ) -> None:
        self.opponents, self.shares = mix(opponent)
        self.players: list[Any] = [player, self.opponents[0]]
        self.actions = [getattr(player, "actions", actions), "tactical"]
        self.rewards, self.max_ticks = rewards, max_ticks
        self.state = np.zeros(1, BATTLE) if state is None else state
        self.observation = np.zeros(len(action_set(self.actions[0]).features), np.float32)
        self.all_compiled = True  # this battle asks no policy and no Python robot
        self._policies: dict[int, Policy] = {}
        self._robots: dict[int, Robot] = {}

    @cached_property
    def battle(self) -> Record:
        return self.state[0]

    @cached_property
    def compiled_step(self) -> Any:
        return specialise(step, self.battle, NO_ACTION, NO_ACTION, TICKS_PER_STEP, self.observation)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("battle", "compiled_step")}

    def start_battle(self, series: int, number: int = 0) -> None:
        """Wipe all memory and seat the players. The series and the number decide everything that is random."""
        generator = np.random.default_rng([series, number])
        self.state.view(np.uint8).fill(0)
        battle = self.battle
        battle["series"], battle["number"], battle["max_ticks"] = series, number, self.max_ticks
        for name, weight in self.rewards.items():
            battle["reward"][name] = weight
        seed_from(battle["rng"], generator)
        self.players[1] = self.opponents[generator.choice(len(self.opponents), p=self.shares)]
        self.actions[1] = getattr(self.players[1], "actions", "tactical")
        self._policies, self._robots = {}, {}
        for index in range(2):
            self._seat(index, generator)
        self.all_compiled = not (self._policies or self._robots)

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
        if battle["round"] == ROUNDS_PER_BATTLE:
            self.start_battle(int(battle["series"]), int(battle["number"]) + 1)
        begin_round(battle)

    def restore(self, state: Array) -> None:
        """Carry on from a saved `state`. A Python robot's own memory is not part of it."""
        self.start_battle(int(state["series"][0]), int(state["number"][0]))
        self.state[:] = state

    def observe(self, index: int = 0) -> Array:
        observation = np.empty(len(action_set(self.actions[index]).features), np.float32)
        observe_seat(self.battle, index, observation)
        return observation

    def step(self, action: int = NO_ACTION, ticks: int = TICKS_PER_STEP) -> tuple[float, bool, bool]:
        """Play up to `ticks` ticks and refresh `observation`. Returns the reward, terminated and truncated."""
        battle, world = self.battle, self.battle["world"]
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
            reward, terminated, truncated = self.compiled_step(battle, *actions, span, self.observation)
            total, ticks, actions = total + reward, ticks - span, [NO_ACTION, NO_ACTION]
        return total, bool(terminated), bool(truncated)

    def _ask(self, policy: Policy, index: int) -> int:
        return checked_action(policy.act(self.observe(index)), action_set(self.actions[index]).size)

    @property
    def outcome(self) -> int:
        """1 if the first seat has won the round, −1 if it has lost, and otherwise 0."""
        return _outcome(self.battle["world"])

    def result(self) -> dict[str, Any]:
        """The round from the first seat's side: `outcome` 1, 0 or −1, Robocode scores, length and return."""
        world = self.battle["world"]
        score, enemy_score = map(total_score, world["scores"])
        ticks, rewards = int(world["time"]), float(self.battle["reward"]["standing"])
        return {
            "outcome": self.outcome,
            "score": score,
            "enemy_score": enemy_score,
            "ticks": ticks,
            "return": rewards,
        }


def checked_action(action: Any, size: int) -> int:
    number = np.asarray(action)
    if number.shape != () or number.dtype.kind not in "iu" or not 0 <= number < size:
        raise TankqError(f"Invalid action {action!r}: give a whole number from 0 to {size - 1}.")
    return int(number)
