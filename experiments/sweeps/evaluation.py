"""The final evaluation of a sweep's run, on the rounds that `tankq eval` plays."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tankq.env.players import Opponent, Player, mix
from tankq.experiments.evaluation.baselines import MAX_BASELINE_ROUNDS, baselines
from tankq.experiments.evaluation.episodes import compare_returns
from tankq.experiments.evaluation.estimates import estimates, mean_estimate
from tankq.experiments.players import find_entries
from tankq.experiments.players.envs import make_env, restore_wrappers
from tankq.experiments.runs.config import Config
from tankq.experiments.training.loop import Training
from tankq.experiments.workers.engines import measure_anywhere, needs_robocode
from tankq.experiments.workers.tasks import Workplace

SEED = 0
ROUNDS_PER_EPISODE = 7  # another env runs uncompiled


@dataclass(frozen=True)
class Evaluation:
    """The `opponents` share the `rounds`. Without any, it is episodes of another env."""

    opponents: tuple[str, ...]
    rounds: int

    def find_opponents(self, config: Config, copies: dict[str, Path]) -> list[Opponent]:
        """As a mix in which every name counts equally, even that of a folder of jars."""
        robots = Path(config.robots) if config.robots else None
        found = {name: list(find_entries(name, copies.get(name), robots)) for name in set(self.opponents)}
        size = math.lcm(*map(len, found.values()))
        return [entry for name in self.opponents for entry in found[name] * (size // len(found[name]))]

    def score(self, training: Training, place: Workplace) -> dict[str, Any]:
        """In a battle, the `score_share` and the `win_rate` are each an `Estimate`."""
        config, agent = training.config, training.agent
        if not self.opponents:
            with make_env(config.env, **config.env_arguments) as env:
                restore_wrappers(env, training.task.env_state())
                found = compare_returns(env, agent, max(self.rounds // ROUNDS_PER_EPISODE, 2), SEED)
            return {name: found[name] for name in ("mean_return", "return_margin", "random_return")}
        members, shares = mix(self.find_opponents(config, place.copies))
        counts = (max(round(self.rounds * share), 1) for share in shares)
        parts = [
            estimates(measure_anywhere(agent, member, count, SEED, place.keep_going, **config.arena))
            for member, count in zip(members, counts, strict=True)
        ]
        return {name: mean_estimate([part[name] for part in parts], shares) for name in parts[0]}

    def baselines(self, player: Player, config: Config) -> dict[str, float]:
        """On the player's design. In Robocode they would take longer than the sweep, so there are none."""
        opponents = self.find_opponents(config, {})
        if not opponents or needs_robocode(*opponents):
            return {}
        found = baselines(player, opponents, min(self.rounds, MAX_BASELINE_ROUNDS), SEED, **config.arena)
        return {name: value for name, value in found.items() if not name.endswith("_return")}
