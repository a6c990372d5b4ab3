"""One run of a sweep, from its checked settings to its final evaluation. It is the same on any worker."""

import dataclasses
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tankq.agent.agent import Agent, Diverged
from tankq.core.archive import replace_files
from tankq.core.errors import TankqError
from tankq.env.players import Opponent, Player, is_built_in, mix, plain_name
from tankq.experiments.course.fitting import fit_network, network_config, save_fit
from tankq.experiments.course.settings import FitSettings
from tankq.experiments.evaluation.battles import measure_mix
from tankq.experiments.evaluation.episodes import compare_returns
from tankq.experiments.players import find_opponent
from tankq.experiments.players.envs import open_env
from tankq.experiments.runs.config import Config
from tankq.experiments.runs.defaults import configure
from tankq.experiments.runs.folder import Run
from tankq.experiments.sweeps.plan import Options, Values, plain_keys
from tankq.experiments.training.loop import Training

RESULT_FILE = "result.json"
TABLE, FITTED = "table", "fitted"  # the folders, inside a run's own, of the stages before it
RUN_FILES = [
    f"{stage}{name}"
    for stage in (f"{TABLE}/", f"{FITTED}/", "")
    for name in ("config.toml", "agent.npz", "baselines.json", "fit.csv", "metrics.csv", RESULT_FILE)
]
FINAL_SEED = 0  # as in `tankq eval`, whose rounds training never meets

KeepGoing = Callable[[], bool]


class Stopped(Exception):
    """The job was asked to stop, and has saved what it had."""


@dataclass(frozen=True)
class Exam:
    """A final evaluation. Without opponents, it is episodes of another env."""

    opponents: tuple[str, ...]
    rounds: int

    def score(
        self, player: Player, copies: dict[str, Path], keep_going: KeepGoing = lambda: True
    ) -> dict[str, float]:
        totals = {"win_rate": 0.0, "score_share": 0.0}
        for opponent, share in zip(*mix(self.find_opponents(copies)), strict=True):
            if not keep_going():
                raise Stopped
            found = measure_mix(player, [opponent], max(round(self.rounds * share), 1), FINAL_SEED)
            totals = {name: total + share * found[name] for name, total in totals.items()}
        return totals

    def find_opponents(self, copies: dict[str, Path]) -> list[Opponent]:
        return [find_opponent(name, copies.get(name)) for name in self.opponents]


@dataclass(frozen=True)
class Job:
    """With `table`, that table is trained first, and the run starts from a network fitted to it."""

    config: Config
    exam: Exam
    table: Config | None = None
    fit: FitSettings | None = None

    @classmethod
    def of(cls, values: Values, options: Options) -> "Job":
        own = {name: value for name, value in values.items() if name not in ("table", "fit")}
        table = fit = None
        if "table" in values:
            if "init" in values:
                raise TankqError("A run starts from either init or a fitted table: remove one.")
            table = Config().updated(own | {"preset": "table"}).updated(plain_keys(values["table"], "table"))
            table = table.changed({"q_function": "table"})
            fit = FitSettings().changed(plain_keys(values.get("fit", {}), "fit"))
            config = network_config(table, own).changed({"init": FITTED})
        elif "fit" in values:
            raise TankqError("fit needs a table to fit: add the line table = {}.")
        else:
            config = configure(own)
        if options.against and not config.is_battle:
            raise TankqError(f"against is for the tank battle, not {config.env}: leave it out.")
        others = tuple(name for name in config.opponent if plain_name(name) != "self") or ("rivals",)
        return cls(
            config, Exam(options.against or others if config.is_battle else (), options.rounds), table, fit
        )

    def with_seed(self, offset: int) -> "Job":
        seed = {"seed": self.config.seed + offset}
        return dataclasses.replace(
            self, config=self.config.changed(seed), table=self.table and self.table.changed(seed)
        )

    def rehearsals(self) -> list[Training]:
        """Its stages, set up but not started. That finds the faults that the settings alone do not show."""
        self.exam.find_opponents({})
        stages = [self.table, self.config.changed({"init": ""})] if self.table else [self.config]
        return [Training(config) for config in stages]

    def needed_files(self) -> list[str]:
        """The names in its settings that stand for files of the user's."""
        configs = [self.config, self.table or self.config]
        names = {*self.exam.opponents, *(name for c in configs if c.is_battle for name in c.opponent)}
        names = {name for name in names if not is_built_in(name) and plain_name(name) != "self"}
        names |= {self.config.init} if self.config.init and not self.table else set()
        return sorted(name for name in names if plain_name(name) != "champion")

    def as_dict(self) -> Values:
        """In the form in which it comes back from JSON."""
        return dict(json.loads(json.dumps(dataclasses.asdict(self))))

    def result(self, run: Run) -> Values | None:
        """Its scores, or why it diverged, if it has been run to its end in just this form."""
        try:
            saved = json.loads((run.folder / RESULT_FILE).read_bytes())
            return dict(saved["result"]) if saved["job"] == self.as_dict() else None
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None


def attempt_job(job: Job, run: Run, copies: dict[str, Path], keep_going: KeepGoing) -> str:
    """Carry the run on to its end. `copies` say where its `needed_files` are, if not at their own paths.

    Returns the fault that the user has to mend, if any. Diverging is not one: it is the run's result.
    """
    try:
        _run_job(job, run, copies, keep_going)
    except (TankqError, OSError) as error:
        return str(error)
    except Exception as error:  # from the user's own env, say; the other runs go on
        return f"It raised {error!r}: run `tankq train --resume` on its folder to see where."
    return ""


def _run_job(job: Job, run: Run, copies: dict[str, Path], keep_going: KeepGoing) -> None:
    result: dict[str, Any]
    with run.locked():
        try:
            if job.table and job.fit:
                _fit_start(job.table, job.fit, job.config, run, copies, keep_going)
                copies = copies | {FITTED: run.folder / FITTED}
            agent = _train(job.config, run, copies, keep_going)
            if job.config.is_battle:
                result = job.exam.score(agent, copies, keep_going)
            else:
                episodes = max(job.exam.rounds // 7, 2)  # they run uncompiled
                with open_env(str(run.folder)) as env:
                    result = compare_returns(env, agent, episodes, FINAL_SEED)
        except Diverged as error:
            result = {"failure": str(error)}
        except Stopped:
            return
        saved = json.dumps({"result": result, "job": job.as_dict()}, indent=1)
        replace_files({run.folder / RESULT_FILE: saved.encode()})


def _train(config: Config, run: Run, copies: dict[str, Path], keep_going: KeepGoing) -> Agent:
    training = Training(config, run, copies)
    run.folder.mkdir(exist_ok=True)
    training.train(run, keep_going)
    if not training.finished:
        raise Stopped
    return training.agent


def _fit_start(
    table: Config, fit: FitSettings, config: Config, run: Run, copies: dict[str, Path], keep_going: KeepGoing
) -> None:
    def on_epoch(_: float) -> None:
        if not keep_going():
            raise Stopped

    fitted = Run(run.folder / FITTED)
    if not fitted.metrics_file.exists():
        source = _train(table, Run(run.folder / TABLE), copies, keep_going)
        training = Training(config.changed({"init": ""}), copies=copies)
        errors = fit_network(training.agent, source, fit, on_epoch)
        fitted.folder.mkdir(exist_ok=True)
        save_fit(fitted, training, errors)
