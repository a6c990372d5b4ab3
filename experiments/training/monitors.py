"""Greedy play on a fixed set of rounds, for each row of a run's metrics.

The set is sized by counting steps, not seconds, so that a run gives the same figures on any machine.
"""

import itertools
import math
import statistics
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

from tankq.agent.agent import Agent
from tankq.agent.policy import Policy
from tankq.env.gym_env import TankBattle
from tankq.env.players import GROUPS, Opponent, Player, Script, built_in, mix, name_of
from tankq.env.rules import ROUNDS_PER_BATTLE
from tankq.experiments.evaluation.baselines import score_baselines
from tankq.experiments.evaluation.battles import MONITOR_SERIES, play, sample, weighted_means
from tankq.experiments.evaluation.episodes import Episode, battle_tally, episodes
from tankq.experiments.evaluation.result_cache import cached
from tankq.experiments.players.envs import Env, restore_wrappers, wrapper_state
from tankq.experiments.runs.config import AUTOMATIC, Config
from tankq.experiments.runs.metrics import Row
from tankq.experiments.training.probes import Probes
from tankq.experiments.training.schedule import count_reports

# The greedy steps played for each step of training. With these, measuring takes under a fifth of a run.
BATTLE_SHARE, EPISODE_SHARE, PROBE_SHARE = 0.16, 0.1, 0.01
ROBOCODE_ROUND_TICKS, USUAL_EPISODE_STEPS, TRIAL_ROUNDS = 1200, 100, 12
MIN_ROUNDS, MAX_ROUNDS = 6, 2100  # the most give a row's figures to a fraction of a point
BASELINE_ROUNDS = 105  # at least, against built-in opponents: those are measured once for all runs
ROBOCODE_PATIENCE = 5  # against a Java robot, a row is measured after training this many times its length
MIN_STEPS, MIN_RANDOM_STEPS = 1000, 5000  # in another env


def steps_per_row(config: Config, round_steps: int) -> float:
    steps = min(config.steps, config.rounds * round_steps or config.steps)
    return steps / count_reports(steps, config.report_every)


class BattleMonitor:
    """`env` is a battle against the same opponents, for the probes.

    Between the first row and the last, those before the step `measured_from` are not measured.
    """

    def __init__(self, config: Config, opponents: Sequence[Opponent], env: TankBattle) -> None:
        self.config, self.opponents, self.env = config, opponents, env
        self.lines = _lines(opponents)
        self.rounds, self.steps, self.measured_from = config.eval_rounds, 0.0, 0
        if config.eval_rounds == AUTOMATIC:
            round_steps = math.ceil(self._round_ticks() / env.design.ticks)
            self.steps = steps_per_row(config, round_steps)
            self.rounds = min(max(round(BATTLE_SHARE * self.steps / round_steps), MIN_ROUNDS), MAX_ROUNDS)
            if env.match.has_java and not config.report_every:
                self.measured_from = ROBOCODE_PATIENCE * self.rounds * round_steps

    def _round_ticks(self) -> float:
        """How long these rounds last, judged by a few with random actions."""
        if self.env.match.has_java:
            return ROBOCODE_ROUND_TICKS
        (random,) = built_in("random", self.env.match.robot)
        rounds = math.ceil(TRIAL_ROUNDS / len(self.lines))
        trials = (
            play(random, member, rounds, MONITOR_SERIES, **self.config.arena)
            for *_, (member, _) in self.lines.values()
        )
        return statistics.fmean(result["ticks"] for results in trials for result in results)

    @cached_property
    def probes(self) -> Probes:
        return Probes(self.env, self.config, PROBE_SHARE * self.steps)

    def measure(self, player: Player, rounds: int = 0) -> Row:
        """Each line gets as many rounds, and counts in the whole by its share of the mix."""
        row: Row = {}
        parts, options = [], self.config.match_options
        if robocode := self.env.match.robocode:  # one Java serves the probes and these rounds
            robocode.end_battle()
            options = options | {"driver": robocode.driver}
        for label, members in self.lines.items():
            each = max((rounds or self.rounds) // (len(self.lines) * len(members)), 1)
            own = [
                (share, sample(player, member, each, MONITOR_SERIES, **options).means())
                for member, share in members
            ]
            row |= {f"{name}/{label}": weighted_means(own)[name] for name in ("score_share", "win_rate")}
            parts += own
        return weighted_means(parts) | row

    def baselines(self, agent: Agent) -> Row:
        rounds, options = self.rounds, self.config.match_options
        if self.config.eval_rounds == AUTOMATIC and all(
            isinstance(each, Script) for each in mix(self.opponents)[0]
        ):
            rounds = max(rounds, BASELINE_ROUNDS)
        score = partial(self.measure, rounds=rounds)
        return cached(
            lambda: score_baselines(agent, self.opponents, rounds, score, **options),
            ["monitor", agent.design.to_json(), rounds, options],
            self.opponents,
        )


def _lines(opponents: Sequence[Opponent]) -> dict[str, list[tuple[Player, float]]]:
    """The members of a mix and their shares, by the line that they get in a plot. The samples share one."""
    members, shares = mix(opponents)
    has_samples = set(GROUPS["samples"]) <= set(map(name_of, members))
    lines: dict[str, list[tuple[Player, float]]] = {}
    for member, share in zip(members, shares, strict=True):
        label = "samples" if has_samples and name_of(member) in GROUPS["samples"] else name_of(member)
        lines.setdefault(label, []).append((member, share))
    return lines


class EpisodeMonitor:
    """Plays in an `env` of its own, whose wrappers are first given what those of `trained_env` hold."""

    measured_from = 0

    def __init__(self, config: Config, trained_env: Env, env: Env) -> None:
        self.config, self.trained_env, self.env = config, trained_env, env
        self.steps = steps_per_row(config, USUAL_EPISODE_STEPS)

    @cached_property
    def probes(self) -> Probes:
        return Probes(self.env, self.config, PROBE_SHARE * self.steps)

    def measure(self, agent: Agent) -> Row:
        restore_wrappers(self.env, wrapper_state(self.trained_env))
        # An env may have a limit that it does not declare, so an episode may last longer than in training.
        limit = 2 * agent.steps // agent.episodes if agent.episodes else 0
        return self._means(self._play(agent, limit, self.config.eval_rounds, MIN_STEPS))

    def baselines(self, agent: Agent) -> Row:
        found = self._means(self._play(None, 0, AUTOMATIC, MIN_RANDOM_STEPS))
        return {f"random_{name}": value for name, value in found.items()}

    def _play(self, policy: Policy | None, limit: int, count: int, least_steps: int) -> list[Episode]:
        """`count` episodes, or as many of the same series as a row can afford."""
        allowance = int(EPISODE_SHARE * self.steps)
        battle = min(max(math.isqrt(allowance // USUAL_EPISODE_STEPS), 1), ROUNDS_PER_BATTLE)
        series = episodes(self.env, policy, MONITOR_SERIES, max(limit, allowance, MIN_STEPS), battle)
        if count != AUTOMATIC:
            return list(itertools.islice(series, count))
        played: list[Episode] = []
        steps = 0
        while steps < max(allowance, least_steps) and len(played) < MAX_ROUNDS:
            played.append(next(series))
            steps += played[-1].steps
        return played

    def _means(self, played: list[Episode]) -> dict[str, Any]:
        row = tally.means() if (tally := battle_tally(self.env, played)) else {}
        row["return"] = statistics.fmean(each.total_reward for each in played)
        unfinished = statistics.fmean(not each.finished for each in played)
        return row | ({"unfinished": unfinished} if unfinished else {})
