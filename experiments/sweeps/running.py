"""Running a sweep: check all of it, train what is left, and write its table and figure."""

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from tankq.agent.agent import Diverged
from tankq.core.archive import replace_files
from tankq.core.console import messages, results
from tankq.core.errors import TankqError, unknown_name
from tankq.experiments.course.fitting import fit_network
from tankq.experiments.course.settings import FitSettings, XorSettings
from tankq.experiments.course.xor import Trials, plot_trials, show_trials
from tankq.experiments.plots.figures import Figure, save_figure
from tankq.experiments.plots.panels import PANELS
from tankq.experiments.plots.sweeps import FINAL, plot_groups
from tankq.experiments.runs.csv_files import Sheet, print_sheet, sheet_csv
from tankq.experiments.runs.folder import Run
from tankq.experiments.runs.groups import INDEX_FILE
from tankq.experiments.sweeps.folder import Cases, as_json, enrol, lay_out, require_usable
from tankq.experiments.sweeps.jobs import Job
from tankq.experiments.sweeps.local_workers import OnDone, run_locally
from tankq.experiments.sweeps.plan import Sweep, Values
from tankq.experiments.sweeps.results import CELLS, finals_of, find_baselines, ranking, run_rows

Case = TypeVar("Case")


def run_sweep(sweep: Sweep, folder: Path, workers: int | None = None, cluster: str = "") -> None:
    require_usable(folder)
    if sweep.options.task == "xor":
        _run_xor(sweep, folder)
        return
    for name in sweep.options.panels or [""]:
        if name not in (*PANELS, FINAL):
            raise unknown_name("panel", name, (*PANELS, FINAL))
    jobs = _each_case(sweep, lambda values: _checked_job(values, sweep))
    cases = lay_out(folder, jobs, sweep.options.seeds)
    with contextlib.ExitStack() as stack:
        if cluster:
            from tankq.experiments.sweeps.cluster import connected, run_on_cluster

            client = stack.enter_context(connected(cluster))
        stack.enter_context(Run(folder).locked())
        enrol(folder, cases)
        todo = {run: job for runs in cases.values() for run, job in runs.items() if not job.result(run)}
        failures: dict[Run, str] = {}
        with _progress(folder, len(jobs) * sweep.options.seeds, len(todo), failures) as on_done:
            baselines = find_baselines(folder, cases)
            if todo and cluster:
                run_on_cluster(todo, client, on_done)
            elif todo:
                _compile_for(list(todo.values()))
                run_locally(todo, workers or _cores(), on_done)
        _conclude(sweep, folder, cases, baselines, failures)


def _each_case(sweep: Sweep, make: Callable[[Values], Case]) -> dict[str, Case]:
    made = {}
    for label, values in sweep.cases().items():
        try:
            made[label] = make(values)
        except TankqError as error:
            raise TankqError(f"In the case '{label}': {error}") from error
    return made


def _checked_job(values: Values, sweep: Sweep) -> Job:
    job = Job.of(values, sweep.options)
    job.rehearsals()
    return job


def _compile_for(jobs: list[Job]) -> None:
    """One step of each kind of learner, so that the workers do not all compile the same code."""
    kinds = {
        (job.config.env, bool(job.config.replay), bool(job.config.target_every), bool(job.table)): job
        for job in jobs
    }
    for job in kinds.values():
        with contextlib.suppress(Diverged):
            *tables, agent = (training.agent.learn(1) for training in job.rehearsals())
            for table in tables:
                fit_network(agent, table, FitSettings(epochs=1))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else min(os.cpu_count() or 1, 61)


@contextlib.contextmanager
def _progress(folder: Path, total: int, left: int, failures: dict[Run, str]) -> Iterator[OnDone]:
    messages.print(f"Sweeping in {folder}: {total - left} of {total} runs are already finished")
    columns = BarColumn(20), MofNCompleteColumn(), TextColumn("runs"), TimeRemainingColumn(compact=True)
    with Progress(*columns, console=messages, transient=True, disable=not messages.is_terminal) as bar:
        task = bar.add_task("", total=total, completed=total - left)

        def on_done(run: Run, failure: str) -> None:
            bar.advance(task)
            if failure:
                failures[run] = failure
            if not messages.is_terminal:
                messages.print(f"{bar.tasks[0].completed:.0f} of {total}: {run.folder}")

        try:
            yield on_done
        except KeyboardInterrupt:
            messages.print("Stopped, and the work so far is saved. Run the same command to carry on.")
            raise


def _conclude(sweep: Sweep, folder: Path, cases: Cases, baselines: Values, failures: dict[Run, str]) -> None:
    rows = run_rows(cases, failures)
    ranked = ranking(cases, rows, baselines)
    print_sheet(ranked, CELLS)
    groups = {label: [run for run in runs if run.metrics_file.exists()] for label, runs in cases.items()}
    groups = {label: runs for label, runs in groups.items() if runs}
    options, finals = sweep.options, finals_of(rows, ranked)
    figure = plot_groups(groups, options.panels, options.title, options.smooth, finals) if groups else None
    _write(folder, {"results.csv": ranked, "runs.csv": rows}, figure)
    for row in rows:
        if "failure" in row and Run(Path(row["folder"])) not in failures:
            messages.print(f"{row['folder']}: {row['failure']}")
    if failures:
        run, failure = next(iter(failures.items()))
        raise TankqError(
            f"{len(failures)} of the runs failed, and the others are kept. {run.folder}: {failure}"
        )


def _run_xor(sweep: Sweep, folder: Path) -> None:
    settings = _each_case(sweep, XorSettings().changed)
    if any(folder.glob("*/seed-*")):
        raise TankqError(f"{folder} holds a sweep of training runs: choose another --out.")
    with messages.status("Training"):
        cases = {label: Trials.run(one) for label, one in settings.items()}
    with Run(folder).locked():
        replace_files({folder / INDEX_FILE: as_json({})})
        _write(folder, {"results.csv": show_trials(cases)}, plot_trials(cases, sweep.options.title))


def _write(folder: Path, sheets: dict[str, Sheet], figure: Figure | None) -> None:
    replace_files({folder / name: sheet_csv(rows) for name, rows in sheets.items()})
    results.print("Wrote", " and ".join(str(folder / name) for name in sheets))
    if figure:
        results.print(save_figure(figure, folder / "curves.png"))
