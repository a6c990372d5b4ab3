"""Evaluation during training: greedy play on a fixed set of rounds, for the rows of a run's metrics.

Its budget is counted in steps, not seconds, so that a run gives the same figures on any machine.
"""

import itertools
import math
import statistics
from collections.abc import Iterator, Sequence
from functools import cached_property, partial

from tankq.agent.agent import Agent
from tankq.agent.policy import Policy
from tankq.env.gym_env import TankBattle
from tankq.env.players import GROUPS, Opponent, Player, Script, built_in, mix, name_of
from tankq.env.rules import ROUNDS_PER_BATTLE
from tankq.experiments.evaluation.baselines import score_baselines
from tankq.experiments.evaluation.battles import MONITOR_SERIES, is_varied, play, sample, weighted_means
from tankq.experiments.evaluation.episodes import Episode, battle_tally, episodes
from tankq.experiments.evaluation.result_cache import cached
from tankq.experiments.players.envs import Env, restore_wrappers, wrapper_state
from tankq.experiments.runs.config import AUTOMATIC, Config
from tankq.experiments.runs.metrics import Row
from tankq.experiments.training.probes import Probes
from tankq.experiments.training.schedule import REPORTS

# The steps of evaluation for each step of training. With these, it takes about a fifth of a run.
BATTLE_BUDGET, EPISODE_BUDGET, PROBE_BUDGET = 0.21, 0.1, 0.01
REPLAY_FACTOR = 1.3  # with replay a step of training takes longer, and so pays for more evaluation
VARIED_WEIGHT = 2  # an opponent that is another robot in each battle needs this many times the rounds
LAST_ROW_WEIGHT = 4  # the last row is the run's result, and gets the budget of this many others
MIN_ROUNDS, MAX_ROUNDS = 6, 2100  # for a row; the most give its figures to a fraction of a point
STEADY_ROUNDS = 12  # against each opponent; with fewer for each row, only every second row is evaluated
# Against built-in opponents the baselines are cached, so even a short run can afford to measure them well.
MIN_BASELINE_ROUNDS, MIN_SEARCH_ROUNDS = 105, 420
TRIAL_ROUNDS = 12  # to find out how long a round lasts
ROBOCODE_ROUND_TICKS = 1200  # assumed instead, since Java is slow to start
ROBOCODE_DELAY = 5  # against a Java robot, evaluation waits until training has played this many rows' worth
USUAL_EPISODE_STEPS = 100  # assumed of another env
MIN_STEPS, MIN_RANDOM_STEPS = 1000, 5000  # in another env: for a row, and for the baseline


def steps_per_row(config: Config, round_steps: int, reports: Sequence[int] = REPORTS) -> float:
    """The steps of training that pay for one evaluation, if these reports and the last row have one."""
    steps = min(config.steps, config.rounds * round_steps or config.steps)
    extra_rows = steps // config.report_every if config.report_every else 0
    return steps / (sum(step < steps for step in reports) + extra_rows + LAST_ROW_WEIGHT)


class BattleMonitor:
    """Evaluates in the plain battle. `env` is one against the same opponents, for the probes."""

    def __init__(self, config: Config, opponents: Sequence[Opponent], env: TankBattle) -> None:
        self.config, self.opponents, self.env = config, opponents, env
        self.curves = _members_by_curve(opponents)
        self.weights = {
            label: VARIED_WEIGHT if is_varied(members[0][0]) else 1 for label, members in self.curves.items()
        }
        self.rounds = self.last_rounds = config.eval_rounds
        self.reports: Sequence[int] = REPORTS
        self.probe_steps = 0.0
        if config.eval_rounds == AUTOMATIC:
            self._spend_budget()

    def _spend_budget(self) -> None:
        """Choose which reports to evaluate, and on how many rounds."""
        config, round_steps = self.config, math.ceil(self._round_ticks() / self.env.design.ticks)
        budget = BATTLE_BUDGET * (REPLAY_FACTOR if config.replay else 1)
        affordable = budget * steps_per_row(config, round_steps) / round_steps
        if affordable < STEADY_ROUNDS * sum(self.weights.values()) and not config.report_every:
            self.reports = REPORTS[::2]
        steps = steps_per_row(config, round_steps, self.reports)
        self.probe_steps = PROBE_BUDGET * steps
        self.rounds, self.last_rounds = (
            min(max(round(weight * budget * steps / round_steps), MIN_ROUNDS), MAX_ROUNDS)
            for weight in (1, LAST_ROW_WEIGHT)
        )
        if self.env.match.has_java and not config.report_every:
            delay = ROBOCODE_DELAY * self.rounds * round_steps
            self.reports = [step for step in self.reports if not 0 < step < delay]

    def _round_ticks(self) -> float:
        """How long a round lasts, judged by a few with random actions."""
        if self.env.match.has_java:
            return ROBOCODE_ROUND_TICKS
        (random,) = built_in("random", self.env.match.robot)
        rounds, arena = math.ceil(TRIAL_ROUNDS / len(self.curves)), self.config.arena

        def trial() -> Row:
            opponents = (members[-1][0] for members in self.curves.values())
            played = [play(random, opponent, rounds, MONITOR_SERIES, **arena) for opponent in opponents]
            return {"ticks": statistics.fmean(result["ticks"] for results in played for result in results)}

        return float(
            cached(trial, ["trial", self.env.design.to_json(), rounds, arena], self.opponents)["ticks"]
        )

    def is_due(self, step: int) -> bool:
        """Whether the report at this step is evaluated."""
        return step in self.reports or step not in REPORTS

    @cached_property
    def probes(self) -> Probes:
        return Probes(self.env, self.config, self.probe_steps)

    def measure(self, agent: Agent, is_last: bool) -> Row:
        return self._play(agent, self.last_rounds if is_last else self.rounds)

    def baselines(self, agent: Agent) -> Row:
        rounds, search_rounds, options = self.rounds, 2 * self.rounds, self.config.match_options
        all_built_in = all(isinstance(each, Script) for each in mix(self.opponents)[0])
        if self.config.eval_rounds == AUTOMATIC and all_built_in:
            rounds, search_rounds = max(rounds, MIN_BASELINE_ROUNDS), max(search_rounds, MIN_SEARCH_ROUNDS)
        score = partial(self._play, rounds=rounds)
        return cached(
            lambda: score_baselines(agent, self.opponents, search_rounds, score, **options),
            ["monitor", agent.design.to_json(), rounds, search_rounds, options],
            self.opponents,
        )

    def _play(self, player: Player, rounds: int) -> Row:
        """The curves share the rounds by their `weights`. Overall, each counts by its share of the mix."""
        row: Row = {"rounds": 0}
        overall, options = [], self.config.match_options
        if robocode := self.env.match.robocode:  # one Java process serves the probes and these rounds
            robocode.end_battle()
            options = options | {"driver": robocode.driver}
        for label, members in self.curves.items():
            each = max(rounds * self.weights[label] // (sum(self.weights.values()) * len(members)), 1)
            results = [
                (share, sample(player, member, each, MONITOR_SERIES, **options).means())
                for member, share in members
            ]
            row |= {f"{name}/{label}": weighted_means(results)[name] for name in ("score_share", "win_rate")}
            row["rounds"] += each * len(members)
            overall += results
        return weighted_means(overall) | row


def _members_by_curve(opponents: Sequence[Opponent]) -> dict[str, list[tuple[Player, float]]]:
    """Each member of a mix, with its share, under the label of its curve in a plot. The samples share one."""
    members, shares = mix(opponents)
    has_samples = set(GROUPS["samples"]) <= set(map(name_of, members))
    curves: dict[str, list[tuple[Player, float]]] = {}
    for member, share in zip(members, shares, strict=True):
        label = "samples" if has_samples and name_of(member) in GROUPS["samples"] else name_of(member)
        curves.setdefault(label, []).append((member, share))
    return curves


class EpisodeMonitor:
    """Evaluates in any other env. It plays in a second `env`, whose wrappers copy those of `trained_env`."""

    def __init__(self, config: Config, trained_env: Env, env: Env) -> None:
        self.config, self.trained_env, self.env = config, trained_env, env
        self.steps = steps_per_row(config, USUAL_EPISODE_STEPS)

    def is_due(self, step: int) -> bool:
        return True

    @cached_property
    def probes(self) -> Probes:
        return Probes(self.env, self.config, PROBE_BUDGET * self.steps)

    def measure(self, agent: Agent, is_last: bool) -> Row:
        restore_wrappers(self.env, wrapper_state(self.trained_env))
        # An env may have a time limit that it does not declare, so allow twice the length seen in training.
        series = self._episodes(agent, 2 * agent.steps // agent.episodes if agent.episodes else 0)
        if self.config.eval_rounds != AUTOMATIC:
            return self._means(list(itertools.islice(series, self.config.eval_rounds)))
        budget = EPISODE_BUDGET * self.steps * (LAST_ROW_WEIGHT if is_last else 1)
        return self._means(_lasting(series, max(budget, MIN_STEPS)))

    def baselines(self, agent: Agent) -> Row:
        played = _lasting(self._episodes(None), max(EPISODE_BUDGET * self.steps, MIN_RANDOM_STEPS))
        return {f"random_{name}": value for name, value in self._means(played).items()}

    def _episodes(self, policy: Policy | None, limit: int = 0) -> Iterator[Episode]:
        budget = int(EPISODE_BUDGET * self.steps)
        battle_rounds = min(max(math.isqrt(budget // USUAL_EPISODE_STEPS), 1), ROUNDS_PER_BATTLE)
        return episodes(self.env, policy, MONITOR_SERIES, max(limit, budget, MIN_STEPS), battle_rounds)

    def _means(self, played: list[Episode]) -> Row:
        row = tally.means() if (tally := battle_tally(self.env, played)) else {}
        row |= {"return": statistics.fmean(each.total_reward for each in played), "rounds": len(played)}
        unfinished = statistics.fmean(not each.finished for each in played)
        return row | ({"unfinished": unfinished} if unfinished else {})


def _lasting(series: Iterator[Episode], steps: float) -> list[Episode]:
    """The first episodes of a series, until they have lasted this many steps."""
    played: list[Episode] = []
    while steps > 0 and len(played) < MAX_ROUNDS:
        played.append(next(series))
        steps -= played[-1].steps
    return played
