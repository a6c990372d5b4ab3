"""A sweep's results: its cases ranked, each with an interval and beside its baselines."""

import itertools
import math
import statistics
from pathlib import Path
from typing import Any

from tankq.core.archive import replace_files
from tankq.env.players import built_in
from tankq.experiments.evaluation.baselines import best_fixed_action
from tankq.experiments.evaluation.intervals import margin_of_mean, wilson
from tankq.experiments.plots.sweeps import Final
from tankq.experiments.runs.csv_files import Sheet
from tankq.experiments.runs.folder import Run
from tankq.experiments.sweeps.folder import Cases, as_json, read_record
from tankq.experiments.sweeps.jobs import Job

BASELINES_FILE = "baselines.json"
CELLS = {
    "": "{label}",
    "seeds": "{seeds}",
    "failed": "{failed}",
    "wins": "{win_rate:.1%}",
    "95% interval": "{win_rate_low:.1%}-{win_rate_high:.1%}",
    "score": "{score_share:.0%}",
    "training": "{training_win_rate:.0%}",
    "random": "{random_win_rate:.0%}",
    "fixed": "{best_fixed_win_rate:.0%}",
    "return": "{mean_return:.1f}",
    "95% margin": "±{return_margin:.1f}",
    "random return": "{random_return:.1f}",
}


def find_baselines(folder: Path, cases: Cases) -> dict[str, dict[str, float]]:
    """For each case that is a battle, the random policy and the best fixed action in its final evaluation."""
    known, found = read_record(folder / BASELINES_FILE), {}
    for label, runs in cases.items():
        job = next(iter(runs.values()))
        if job.config.is_battle:
            exam, actions = job.exam, job.config.actions
            key = f"{exam.rounds} rounds against {', '.join(exam.opponents)} with {actions} actions"
            if key not in known:
                fixed = best_fixed_action(exam.find_opponents({}), actions, exam.rounds)
                known[key] = {
                    "random_win_rate": exam.score(built_in("random", actions)[0], {})["win_rate"],
                    "best_fixed_win_rate": exam.score(fixed, {})["win_rate"],
                    "best_fixed_action": fixed.number,
                }
                replace_files({folder / BASELINES_FILE: as_json(known)})
            found[label] = known[key]
    return found


def run_rows(cases: Cases, failures: dict[Run, str]) -> Sheet:
    """A row for each run, with its scores or else its `failure`."""
    rows = []
    for label, runs in cases.items():
        for run, job in runs.items():
            result = job.result(run) or {"failure": failures[run]}
            if "win_rate" in result:
                result["training_win_rate"] = _training_win_rate(run)
            rows.append({"label": label, "seed": job.config.seed, **result, "folder": str(run.folder)})
    return rows


def ranking(cases: Cases, rows: Sheet, baselines: dict[str, dict[str, float]]) -> Sheet:
    """A row for each case, the best first. One with failed runs comes after all those with none."""
    ranked = []
    for label, runs in cases.items():
        scored = [row for row in rows if row["label"] == label and "failure" not in row]
        counts = {"label": label, "seeds": len(scored), "failed": len(runs) - len(scored) or None}
        summary = _summary(scored, next(iter(runs.values()))) if scored else {}
        ranked.append(counts | summary | baselines.get(label, {}))
    merits = ("win_rate", "score_share", "mean_return")
    return sorted(ranked, key=lambda row: (row["failed"] or 0, *(-row.get(key, -math.inf) for key in merits)))


def finals_of(rows: Sheet, ranked: Sheet) -> dict[str, Final]:
    """For the figure, in the order of the cases."""
    summaries, finals = {case["label"]: case for case in ranked if case["seeds"]}, {}
    for label, runs in itertools.groupby(rows, lambda row: row["label"]):
        case, scored = summaries.get(label, {}), [run for run in runs if "failure" not in run]
        if "win_rate" in case:
            interval = case["win_rate_low"], case["win_rate_high"]
            finals[label] = Final([run["win_rate"] for run in scored], interval, case["random_win_rate"])
        elif case:
            interval = (
                case["mean_return"] - case["return_margin"],
                case["mean_return"] + case["return_margin"],
            )
            finals[label] = Final([run["mean_return"] for run in scored], interval, case["random_return"])
    return finals


def _summary(rows: Sheet, job: Job) -> dict[str, Any]:
    """Means over the seeds. The interval covers both their spread and the luck of the rounds played."""

    def mean(key: str) -> float | None:
        values = [row[key] for row in rows if row[key] is not None]
        return statistics.fmean(values) if values else None

    scores = [row["win_rate" if job.config.is_battle else "mean_return"] for row in rows]
    middle, margin = statistics.fmean(scores), margin_of_mean(scores) if len(rows) > 1 else 0.0
    if not job.config.is_battle:
        luck = math.hypot(*(row["return_margin"] for row in rows)) / len(rows)
        return {
            "mean_return": middle,
            "return_margin": max(margin, luck),
            "random_return": mean("random_return"),
        }
    rounds = len(rows) * job.exam.rounds
    low, high = wilson(middle, rounds)
    return {
        "win_rate": middle,
        "win_rate_low": max(min(low, middle - margin), 0.0),
        "win_rate_high": min(max(high, middle + margin), 1.0),
        "score_share": mean("score_share"),
        "training_win_rate": mean("training_win_rate"),
    }


def _training_win_rate(run: Run) -> float | None:
    """Of all its training rounds, which shows how fast it learned and what exploring cost."""
    metrics = run.metrics()
    counts = metrics["episodes"]
    parts = zip(metrics["win_rate"], [0.0, *counts], counts, strict=False)
    wins = sum(rate * (after - before) for rate, before, after in parts if after > before)
    return wins / counts[-1] if counts and counts[-1] else None
