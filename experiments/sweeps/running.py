"""Running a sweep: check all of it, train what is left, and write its table and figure."""

import contextlib
import functools
import json
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from tankq.core.archive import replace_files
from tankq.core.console import messages, results
from tankq.core.errors import TankqError, unknown_name
from tankq.experiments.course.settings import XorSettings
from tankq.experiments.course.xor import Trials, plot_trials, show_trials
from tankq.experiments.plots.figures import Figure, save_figure
from tankq.experiments.plots.panels import PANELS
from tankq.experiments.runs.csv_files import Rows, print_rows, rows_csv
from tankq.experiments.runs.defaults import configure
from tankq.experiments.runs.folder import Run
from tankq.experiments.runs.groups import INDEX_FILE
from tankq.experiments.sweeps.folder import (
    Cases,
    Entry,
    as_json,
    began_in_format_1,
    digests,
    enrol,
    lay_out,
    read_record,
    require_usable,
)
from tankq.experiments.sweeps.jobs import Job
from tankq.experiments.sweeps.migration import configure_as_format_1
from tankq.experiments.sweeps.plan import Sweep, Values
from tankq.experiments.sweeps.plots import FINAL, plot_fit_sweep, plot_sweep
from tankq.experiments.sweeps.results import CELLS, FIT_CELLS, ranking, run_row, training_win_rate
from tankq.experiments.training.loop import Training
from tankq.experiments.workers import open_workers
from tankq.experiments.workers.progress import counting
from tankq.experiments.workers.tasks import Failure, Task, Workers

Case = TypeVar("Case")

BASELINES_FILE = "baselines.json"


def run_sweep(sweep: Sweep, folder: Path, workers: int | None = None, cluster: str = "") -> None:
    require_usable(folder)
    if sweep.options.task == "xor":
        _run_xor(sweep, folder)
        return
    for name in sweep.options.panels or [""]:
        if name not in (*PANELS, FINAL):
            raise unknown_name("panel", name, (*PANELS, FINAL))
    defaults = configure_as_format_1 if began_in_format_1(folder) else configure
    jobs = _each_case(sweep, lambda values: _checked(Job.of(values, sweep.options, defaults)))
    cases = lay_out(folder, jobs, sweep.options.seeds)
    with open_workers(workers, cluster) as pool, Run(folder).locked():
        enrol(folder, cases)
        entries = [entry for case in cases.values() for entry in case]
        todo = [entry for entry in entries if entry.result() is None]
        done = len(entries) - len(todo)
        messages.print(f"Sweeping in {folder}: {done} of {len(entries)} runs are already finished")
        baselines = {label: _baselines(folder, case[0]) for label, case in cases.items()}
        if not cluster:
            _compile_for([entry.job for entry in todo])
        failures = _run_all(todo, pool)
        _conclude(sweep, folder, cases, baselines, failures)


def _each_case(sweep: Sweep, make: Callable[[Values], Case]) -> dict[str, Case]:
    made = {}
    for label, values in sweep.cases().items():
        try:
            made[label] = make(values)
        except TankqError as error:
            raise TankqError(f"In the case '{label}': {error}") from error
    return made


def _checked(job: Job) -> Job:
    """Setting it up finds the faults that its settings alone do not show."""
    job.evaluation.find_opponents(job.config, {})
    for config in job.stages:
        with Training(config):
            pass
    return job


def _baselines(folder: Path, entry: Entry) -> Values:
    known, config = read_record(folder / BASELINES_FILE), entry.job.stages[-1]
    design = digests(entry.training_inputs).get(config.design, config.design)
    key = json.dumps([design, config.actions, *json.loads(entry.evaluation_key())])
    if key not in known:
        with Training(config) as training:
            known[key] = entry.job.evaluation.baselines(training.agent, config)
        replace_files({folder / BASELINES_FILE: as_json(known)})
    return dict(known[key])


def _compile_for(jobs: list[Job]) -> None:
    """One step of each kind of learner, so that the workers do not all compile the same code."""
    configs = (config for job in jobs for config in job.stages)
    kinds = {(each.env, each.design, bool(each.replay), bool(each.target_every)): each for each in configs}
    for config in kinds.values():
        with contextlib.suppress(TankqError), Training(config) as training:  # the run itself will report it
            training.agent.learn(1)


def _run_all(entries: list[Entry], workers: Workers) -> dict[Run, str]:
    """Returns the faults that the user has to mend."""
    failures = {}

    def on_done(entry: Entry, result: Values | Failure) -> None:
        if isinstance(result, Failure):
            failures[entry.run] = result.reason
        else:
            entry.save_result(result)
        count()

    with counting("runs", len(entries)) as count:
        workers(
            Task(
                entry.job.run,
                functools.partial(on_done, entry),
                entry.training_inputs | entry.evaluation_inputs,
                entry.run.folder,
            )
            for entry in entries
        )
    return failures


def _conclude(sweep: Sweep, folder: Path, cases: Cases, baselines: Values, failures: dict[Run, str]) -> None:
    def result_of(entry: Entry) -> Values:
        result = entry.result() or {"failure": failures[entry.run]}
        return result | ({"training_win_rate": training_win_rate(entry.run)} if "win_rate" in result else {})

    found = {label: list(map(result_of, case)) for label, case in cases.items()}
    ranked = ranking(found, baselines)
    rows = [
        {"label": label, "seed": entry.job.config.seed, **run_row(result), "folder": str(entry.run.folder)}
        for label, case in cases.items()
        for entry, result in zip(case, found[label], strict=True)
    ]
    print_rows(ranked, FIT_CELLS if sweep.options.task == "fit" else CELLS)
    groups = {
        label: runs
        for label, case in cases.items()
        if (runs := [entry.run for entry in case if entry.run.agent_file.exists()])
    }
    figure = None
    if groups and sweep.options.task == "fit":
        figure = plot_fit_sweep(sweep, groups, ranked[0]["label"])
    elif groups:
        figure = plot_sweep(sweep.options, groups, ranked, rows)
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


def _write(folder: Path, tables: dict[str, Rows], figure: Figure | None) -> None:
    replace_files({folder / name: rows_csv(rows) for name, rows in tables.items()})
    results.print("Wrote", " and ".join(str(folder / name) for name in tables))
    if figure:
        results.print(save_figure(figure, folder / "curves.png"))
