"""From the results of a sweep's runs to a ranking of its cases, each with an interval."""

import math
import statistics
from collections.abc import Mapping, Sequence

from tankq.experiments.evaluation.estimates import Estimate, mean_estimate
from tankq.experiments.evaluation.intervals import margin_of_mean
from tankq.experiments.plots.curves import running_totals
from tankq.experiments.runs.csv_files import Rows
from tankq.experiments.runs.folder import Run
from tankq.experiments.sweeps.plan import Values

SHARES = ("score_share", "win_rate")  # a run's result has each as the fields of an `Estimate`


def without_intervals(result: Values) -> Values:
    return {name: Estimate(*value).value if name in SHARES else value for name, value in result.items()}


def training_win_rate(run: Run) -> float | None:
    """The share won of all training rounds, which shows how fast it learned and what exploring cost."""
    totals = running_totals(run.metrics())
    wins, rounds = totals["wins"][-1], totals["episodes"][-1]
    return float(wins / rounds) if rounds else None


def rank_cases(results: Mapping[str, Sequence[Values]], baselines: Mapping[str, Values]) -> Rows:
    """A row for each case, the best first. A case with failed runs comes after all those with none."""
    rows = []
    for label, runs in results.items():
        scored = [run for run in runs if "failure" not in run]
        counts = {"label": label, "seeds": len(scored), "failed": len(runs) - len(scored) or None}
        rows.append(counts | (_summary(scored) if scored else {}) | baselines.get(label, {}))
    return sorted(rows, key=_rank)


def _rank(row: Values) -> tuple[float, ...]:
    """Lower is better."""
    scores = (-row.get(name, -math.inf) for name in (*SHARES, "mean_return"))
    return row["failed"] or 0, row.get("rms_error", math.inf), *scores


def _summary(runs: Sequence[Values]) -> Values:
    """Means over the seeds. An interval is the wider of those from their spread and from the rounds' luck."""

    def mean(name: str) -> float | None:
        values = [run[name] for run in runs if run[name] is not None]
        return statistics.fmean(values) if values else None

    def seed_margin(name: str) -> float:
        return margin_of_mean([without_intervals(run)[name] for run in runs]) if len(runs) > 1 else 0.0

    summary: Values = {}
    if "rms_error" in runs[0]:
        summary |= {"rms_error": mean("rms_error"), "rms_error_margin": seed_margin("rms_error") or None}
    if "mean_return" in runs[0]:
        luck = math.hypot(*(run["return_margin"] for run in runs)) / len(runs)
        return summary | {
            "mean_return": mean("mean_return"),
            "return_margin": max(seed_margin("mean_return"), luck),
            "random_return": mean("random_return"),
        }
    for name in SHARES:
        share, margin = mean_estimate([Estimate(*run[name]) for run in runs]), seed_margin(name)
        low, high = min(share.low, share.value - margin), max(share.high, share.value + margin)
        summary |= share._replace(low=max(low, 0.0), high=min(high, 1.0)).columns(name)
    return summary | {"training_win_rate": mean("training_win_rate")}
