"""Running a sweep: check every case, measure the baselines, train the runs that are left, and report."""

import contextlib
import functools
from collections.abc import Callable
from pathlib import Path

from tankq.core.archive import replace_files
from tankq.core.console import messages
from tankq.core.errors import TankqError, unknown_name
from tankq.experiments.course.settings import XorSettings
from tankq.experiments.course.xor import Trials, plot_trials, show_trials
from tankq.experiments.runs.defaults import configure
from tankq.experiments.runs.folder import Run
from tankq.experiments.runs.groups import INDEX_FILE
from tankq.experiments.sweeps.folder import (
    Cases,
    PlannedRun,
    as_json,
    began_in_format_1,
    plan_runs,
    read_json,
    register_runs,
    require_usable,
)
from tankq.experiments.sweeps.jobs import Job
from tankq.experiments.sweeps.migration import configure_as_format_1
from tankq.experiments.sweeps.plan import Sweep, Values
from tankq.experiments.sweeps.plots import PANEL_NAMES
from tankq.experiments.sweeps.report import report, write_outputs
from tankq.experiments.training.loop import Training
from tankq.experiments.workers import open_workers
from tankq.experiments.workers.progress import counting
from tankq.experiments.workers.tasks import Failure, Task, Workers

BASELINES_FILE = "baselines.json"


def run_sweep(sweep: Sweep, folder: Path, worker_count: int | None = None, cluster: str = "") -> None:
    require_usable(folder)
    if sweep.options.task == "xor":
        _run_xor(sweep, folder)
        return
    for name in sweep.options.panels or [""]:
        if name not in PANEL_NAMES:
            raise unknown_name("panel", name, PANEL_NAMES)
    with_defaults = configure_as_format_1 if began_in_format_1(folder) else configure
    jobs = _for_each_case(sweep, lambda values: _checked(Job.of(values, sweep.options, with_defaults)))
    cases = plan_runs(folder, jobs, sweep.options.seeds)
    with open_workers(worker_count, cluster) as workers, Run(folder).locked():
        register_runs(folder, cases)
        runs = [planned for case in cases.values() for planned in case]
        unfinished = [planned for planned in runs if planned.result() is None]
        finished = len(runs) - len(unfinished)
        messages.print(f"Sweeping in {folder}: {finished} of {len(runs)} runs are already finished")
        if not cluster:
            _compile_learners([planned.job for planned in unfinished])
        baselines = _measure_baselines(folder, cases, workers)
        failures = _train(unfinished, workers)
        report(sweep, folder, cases, baselines, failures)


def _for_each_case[Case](sweep: Sweep, make: Callable[[Values], Case]) -> dict[str, Case]:
    made = {}
    for label, values in sweep.cases().items():
        try:
            made[label] = make(values)
        except TankqError as error:
            raise TankqError(f"In the case '{label}': {error}") from error
    return made


def _checked(job: Job) -> Job:
    """Sets the job up once, to find the faults that its settings alone do not show."""
    job.evaluation.find_opponents(job.config, {})
    for config in job.stages:
        with Training(config):
            pass
    return job


def _compile_learners(jobs: list[Job]) -> None:
    """Takes one step with each kind of learner, so that the workers do not all compile the same code."""
    configs = (config for job in jobs for config in job.stages)
    kinds = {(each.env, each.design, bool(each.replay), bool(each.target_every)): each for each in configs}
    for config in kinds.values():
        with contextlib.suppress(TankqError), Training(config) as training:  # the run itself will report it
            training.agent.learn(1)


def _measure_baselines(folder: Path, cases: Cases, workers: Workers) -> dict[str, Values]:
    """Each battle case's baselines. Cases share them where they can, and the folder keeps them."""
    saved = read_json(folder / BASELINES_FILE)
    battles = {label: case[0] for label, case in cases.items() if case[0].job.evaluation.opponents}
    keys = {label: planned.baselines_key() for label, planned in battles.items()}
    missing = {key: battles[label] for label, key in keys.items() if key not in saved}

    def on_done(key: str, result: Values | Failure) -> None:
        if isinstance(result, Failure):
            raise TankqError(result.reason)
        saved[key] = result
        replace_files({folder / BASELINES_FILE: as_json(saved)})

    with messages.status("Measuring the baselines"):
        workers(
            Task(planned.job.baselines, functools.partial(on_done, key), planned.inputs)
            for key, planned in missing.items()
        )
    return {label: saved[key] for label, key in keys.items()}


def _train(runs: list[PlannedRun], workers: Workers) -> dict[Run, str]:
    """Saves each run's result. Returns the runs that failed, each with the reason."""
    failures = {}

    def on_done(planned: PlannedRun, result: Values | Failure) -> None:
        if isinstance(result, Failure):
            failures[planned.run] = result.reason
        else:
            planned.save_result(result)
        count()

    with counting("runs", len(runs)) as count:
        workers(
            Task(planned.job.run, functools.partial(on_done, planned), planned.inputs, planned.run.folder)
            for planned in runs
        )
    return failures


def _run_xor(sweep: Sweep, folder: Path) -> None:
    settings = _for_each_case(sweep, XorSettings().changed)
    if any(folder.glob("*/seed-*")):
        raise TankqError(f"{folder} holds a sweep of training runs: choose another --out.")
    with messages.status("Training"):
        cases = {label: Trials.run(one) for label, one in settings.items()}
    with Run(folder).locked():
        replace_files({folder / INDEX_FILE: as_json({})})
        write_outputs(folder, {"results.csv": show_trials(cases)}, plot_trials(cases, sweep.options.title))
