"""What a sweep ends with: a table on the screen, CSV files and a plot."""

from pathlib import Path

from tankq.core.archive import replace_files
from tankq.core.console import messages, results
from tankq.core.errors import TankqError
from tankq.experiments.plots.figures import Figure, save_figure
from tankq.experiments.runs.csv_files import Rows, print_rows, rows_csv
from tankq.experiments.runs.folder import Run
from tankq.experiments.sweeps.folder import Cases, PlannedRun
from tankq.experiments.sweeps.plan import Sweep, Values
from tankq.experiments.sweeps.plots import plot_fit_sweep, plot_sweep
from tankq.experiments.sweeps.results import rank_cases, training_win_rate, without_intervals

# Each column's heading, and the format of its cells.
COLUMNS = {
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
    "95% margin": "±{return_margin:,.4g}",
    "random return": "{random_return:.4g}",
}
FIT_COLUMNS = {
    "": "{label}",
    "failed": "{failed}",
    "RMS": "{rms_error:#.3g}",
    "±": "{rms_error_margin:.1g}",
    **{heading: COLUMNS[heading] for heading in ("score", "random", "fixed", "return", "random return")},
}


def report(
    sweep: Sweep, folder: Path, cases: Cases, baselines: dict[str, Values], failures: dict[Run, str]
) -> None:
    """If there are `failures`, it raises the first of them once the rest is written."""

    def result_of(planned: PlannedRun) -> Values:
        result = planned.result() or {"failure": failures[planned.run]}
        if "win_rate" in result:
            result["training_win_rate"] = training_win_rate(planned.run)
        return result

    found = {label: list(map(result_of, case)) for label, case in cases.items()}
    case_rows = rank_cases(found, baselines)
    run_rows: Rows = [
        {"label": label, "seed": planned.job.config.seed}
        | without_intervals(result)
        | {"folder": str(planned.run.folder)}
        for label, case in cases.items()
        for planned, result in zip(case, found[label], strict=True)
    ]
    print_rows(case_rows, FIT_COLUMNS if sweep.options.task == "fit" else COLUMNS)
    figure = _plot(sweep, cases, case_rows, run_rows)
    write_outputs(folder, {"results.csv": case_rows, "runs.csv": run_rows}, figure)
    for row in run_rows:
        if "failure" in row and Run(Path(row["folder"])) not in failures:  # it diverged
            messages.print(f"{row['folder']}: {row['failure']}")
    if failures:
        run, reason = next(iter(failures.items()))
        raise TankqError(
            f"{len(failures)} of the runs failed, and the others are kept. {run.folder}: {reason}"
        )


def _plot(sweep: Sweep, cases: Cases, case_rows: Rows, run_rows: Rows) -> Figure | None:
    groups = {
        label: runs
        for label, case in cases.items()
        if (runs := [planned.run for planned in case if planned.run.agent_file.exists()])
    }
    if not groups:
        return None
    if sweep.options.task == "fit":
        return plot_fit_sweep(sweep, groups, best=case_rows[0]["label"])
    return plot_sweep(sweep.options, groups, case_rows, run_rows)


def write_outputs(folder: Path, tables: dict[str, Rows], figure: Figure | None) -> None:
    replace_files({folder / name: rows_csv(rows) for name, rows in tables.items()})
    results.print("Wrote", " and ".join(str(folder / name) for name in tables))
    if figure:
        results.print(save_figure(figure, folder / "curves.png"))
