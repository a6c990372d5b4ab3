"""The final evaluation of a sweep's run, and its baselines, on the rounds that `tankq eval` plays."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tankq.env.players import Opponent, Player, mix
from tankq.experiments.evaluation.baselines import MAX_BASELINE_ROUNDS, baselines, score_baselines
from tankq.experiments.evaluation.episodes import compare_returns
from tankq.experiments.evaluation.estimates import Estimate, estimates, mean_estimate
from tankq.experiments.players import find_entries
from tankq.experiments.players.envs import make_env, restore_wrappers
from tankq.experiments.runs.config import Config
from tankq.experiments.training.loop import Training
from tankq.experiments.workers.engines import measure_anywhere, needs_robocode
from tankq.experiments.workers.tasks import Workplace

SEED = 0
ROUNDS_PER_EPISODE = 7  # another env is not compiled, so it plays one episode for so many rounds


@dataclass(frozen=True)
class Evaluation:
    """The `opponents` share the `rounds`. With no opponents, it plays episodes of another env."""

    opponents: tuple[str, ...]
    rounds: int

    def find_opponents(self, config: Config, copies: dict[str, Path]) -> list[Opponent]:
        """A mix in which every name counts equally, even one that stands for a folder of jars."""
        robots = Path(config.robots) if config.robots else None
        found = {name: list(find_entries(name, copies.get(name), robots)) for name in set(self.opponents)}
        size = math.lcm(*map(len, found.values()))
        return [entry for name in self.opponents for entry in found[name] * (size // len(found[name]))]

    def score(self, training: Training, place: Workplace) -> dict[str, Any]:
        """The trained agent's score share and win rate, or in another env its mean return."""
        config, agent = training.config, training.agent
        if self.opponents:
            return _play(agent, self.find_opponents(config, place.copies), self.rounds, config, place)
        with make_env(config.env, **config.env_arguments) as env:
            restore_wrappers(env, training.task.env_state())
            found = compare_returns(env, agent, max(self.rounds // ROUNDS_PER_EPISODE, 2), SEED)
        return {name: found[name] for name in ("mean_return", "return_margin", "random_return")}

    def baselines(self, training: Training, place: Workplace) -> dict[str, float]:
        """The results of random actions and of the best fixed action, on the agent's design."""
        config, agent = training.config, training.agent
        opponents, rounds = self.find_opponents(config, place.copies), min(self.rounds, MAX_BASELINE_ROUNDS)

        def score(baseline: Player) -> dict[str, float]:
            shares = _play(baseline, opponents, rounds, config, place)
            return {name: share.value for name, share in shares.items()}

        if needs_robocode(*opponents):
            return score_baselines(agent, opponents, 2 * rounds, score, **config.arena)
        found = baselines(agent, opponents, rounds, SEED, **config.arena)
        return {name: value for name, value in found.items() if not name.endswith("_return")}


def _play(
    player: Player, opponents: list[Opponent], rounds: int, config: Config, place: Workplace
) -> dict[str, Estimate]:
    """The `score_share` and the `win_rate` against a mix, whose members share the rounds."""
    members, shares = mix(opponents)
    counts = (max(round(rounds * share), 1) for share in shares)
    parts = [
        estimates(measure_anywhere(player, member, count, SEED, place.keep_going, **config.arena))
        for member, count in zip(members, counts, strict=True)
    ]
    return {name: mean_estimate([part[name] for part in parts], shares) for name in parts[0]}
