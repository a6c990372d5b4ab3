"""A sweep's results: its cases ranked, each with an interval and beside its baselines."""

import math
import statistics
from collections.abc import Mapping, Sequence
from typing import Any

from tankq.experiments.evaluation.estimates import Estimate, mean_estimate
from tankq.experiments.evaluation.intervals import margin_of_mean
from tankq.experiments.runs.csv_files import Rows
from tankq.experiments.runs.folder import Run
from tankq.experiments.sweeps.plan import Values

CELLS = {
    "": "{label}",
    "seeds": "{seeds}",
    "failed": "{failed}",
    "score": "{score_share:.1%}",
    "95% interval": "{score_share_low:.1%}-{score_share_high:.1%}",
    "wins": "{win_rate:.0%}",
    "training": "{training_win_rate:.0%}",
    "random": "{random_score_share:.0%}",
    "fixed": "{best_fixed_score_share:.0%}",
    "return": "{mean_return:.4g}",
    "95% margin": "±{return_margin:.3g}",
    "random return": "{random_return:.4g}",
}
FIT_CELLS = {
    "": "{label}",
    "failed": "{failed}",
    "RMS": "{rms_error:#.3g}",
    "±": "{rms_error_margin:.1g}",
    **{heading: CELLS[heading] for heading in ("score", "random", "fixed", "return", "random return")},
}
SHARES = ("score_share", "win_rate")


def run_row(result: Values) -> Values:
    return {name: value[0] if name in SHARES else value for name, value in result.items()}


def training_win_rate(run: Run) -> float | None:
    """Of all its training rounds, which shows how fast it learned and what exploring cost."""
    metrics = run.metrics()
    counts = metrics["episodes"]
    parts = zip(metrics["win_rate"], [0.0, *counts], counts, strict=False)
    wins = sum(rate * (after - before) for rate, before, after in parts if after > before)
    return wins / counts[-1] if counts and counts[-1] else None


def ranking(results: Mapping[str, Sequence[Values]], baselines: Mapping[str, Values]) -> Rows:
    """A row for each case, the best first. One with failed runs comes after all those with none."""
    ranked = []
    for label, runs in results.items():
        scored = [run for run in runs if "failure" not in run]
        counts = {"label": label, "seeds": len(scored), "failed": len(runs) - len(scored) or None}
        ranked.append(counts | (_summary(scored) if scored else {}) | baselines[label])
    return sorted(ranked, key=_demerits)


def _demerits(row: Values) -> tuple[float, ...]:
    merits = (-row.get(name, -math.inf) for name in (*SHARES, "mean_return"))
    return row["failed"] or 0, row.get("rms_error", math.inf), *merits


def _summary(runs: Sequence[Values]) -> Values:
    """Means over the seeds. An interval covers both their spread and the luck of the rounds played."""

    def mean(name: str) -> float | None:
        values = [run[name] for run in runs if run[name] is not None]
        return statistics.fmean(values) if values else None

    def margin(values: list[float]) -> float:
        return margin_of_mean(values) if len(values) > 1 else 0.0

    summary: dict[str, Any] = {}
    if "rms_error" in runs[0]:
        errors = [run["rms_error"] for run in runs]
        summary |= {"rms_error": mean("rms_error"), "rms_error_margin": margin(errors) or None}
    if "mean_return" in runs[0]:
        luck = math.hypot(*(run["return_margin"] for run in runs)) / len(runs)
        spread = max(margin([run["mean_return"] for run in runs]), luck)
        means = {"mean_return": mean("mean_return"), "return_margin": spread}
        return summary | means | {"random_return": mean("random_return")}
    for name in SHARES:
        middle, low, high, _ = mean_estimate([Estimate(*run[name]) for run in runs])
        spread = margin([run[name][0] for run in runs])
        low, high = max(min(low, middle - spread), 0.0), min(max(high, middle + spread), 1.0)
        summary |= {name: middle, f"{name}_low": low, f"{name}_high": high}
    return summary | {"training_win_rate": mean("training_win_rate")}
