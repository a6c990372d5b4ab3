"""Training into a run folder. Reports and snapshots fall on absolute steps, so a pause changes nothing."""

import json
import time
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from tankq.agent.agent import Agent
from tankq.agent.checkpoint import Checkpoint, checkpoint_file, fill
from tankq.agent.migration import settings_from_format_1
from tankq.agent.settings import inherited_settings as learner_settings
from tankq.core.archive import replace_files
from tankq.core.errors import TankqError
from tankq.experiments.players import CHAMPION_FILE
from tankq.experiments.runs.config import Config
from tankq.experiments.runs.folder import Row, Run, metrics_csv
from tankq.experiments.training.tasks import BattleTask, GymTask, refuse_battle_settings

FIRST_REPORT = 2000  # steps; later gaps are an eighth of the steps so far, up to `report_every`
CHUNK_SECONDS, SAVE_SECONDS = 0.2, 2.0
# What may change when a run is resumed.
RESUMABLE_CHANGES = (
    "steps",
    "learning_rate",
    "final_rate_share",
    "epsilon",
    "final_epsilon",
    "decay_steps",
    "eval_rounds",
)


class Training:
    """An agent, its task and its metrics. Making one checks the config, and writes nothing.

    `copies` are read in place of the opponents' files and the `init` run that the config names.
    """

    def __init__(
        self, config: Config, resume_from: Run | None = None, copies: Mapping[str, Path] = {}
    ) -> None:
        self.config, self.copies = config, copies
        self.rows: list[Row] = []
        self.seconds = 0.0
        self.evaluating = False  # the agent is at rest, so Ctrl-C may break in
        # A run killed during its very first save has only its config, and starts again.
        saved = resume_from and (resume_from.agent_file.exists() or resume_from.metrics_file.exists())
        if resume_from and saved:
            self._resume(resume_from.agent_file)
            return
        if not config.is_battle:
            refuse_battle_settings(config)
        self._set_up({})
        if config.init:
            self._start_from(str(copies.get(config.init, config.init)))

    def _set_up(self, origins: dict[str, Any]) -> None:
        config = self.config
        self.task = BattleTask(config, self.copies, origins) if config.is_battle else GymTask(config)
        self.agent = Agent(self.task.env, config.seed, settings=config)

    @property
    def finished(self) -> bool:
        return self.agent.steps >= self.config.steps

    @cached_property
    def baselines(self) -> dict[str, float]:
        return self.task.baselines()

    def warm_up(self, run: Run | None = None) -> None:
        """Compile, and measure the baselines unless the run has them. That also tries out each opponent."""
        self.agent.learn(0)
        if not (run and run.baselines_file.exists()):
            _ = self.baselines

    def prepare(self, run: Run) -> None:
        """Fill a new run's folder."""
        self.warm_up(run)
        if not run.agent_file.exists():
            self.save(run)
        if not run.baselines_file.exists():
            replace_files({run.baselines_file: json.dumps(self.baselines, indent=1).encode()})

    def train(self, run: Run, on_progress: Callable[[], bool] = lambda: True) -> None:
        """Train to the end, or until `on_progress` returns False, saving as it goes. Hold the run's lock."""
        self.prepare(run)
        chunk, saved_at = 100, time.perf_counter()
        self._report_if_due(run)
        while not self.finished and on_progress():
            if time.perf_counter() > saved_at + SAVE_SECONDS:
                self.save(run)
                saved_at = time.perf_counter()
            started, before = time.perf_counter(), self.agent.steps
            self._advance(chunk)
            elapsed = time.perf_counter() - started
            self.seconds += elapsed
            chunk = min(int((self.agent.steps - before) * CHUNK_SECONDS / (elapsed + 1e-6)) + 1, 4 * chunk)
            self._report_if_due(run)
        self.save(run, self._evaluate(run) if self.finished and self._between_reports() else {})

    def _advance(self, steps: int) -> None:
        config, agent, selves = self.config, self.agent, self.task.past_selves
        snapshot = agent.steps // config.self_every + 1
        agent.learn(
            min(agent.steps + steps, config.steps, self._next_report(), snapshot * config.self_every)
            - agent.steps
        )
        if selves and agent.steps == snapshot * config.self_every:
            selves[snapshot % len(selves)].copy_weights_from(agent)

    def _next_report(self) -> int:
        last = int(self.rows[-1]["step"]) if self.rows else 0
        return last + min(max(last // 8000 * 1000, FIRST_REPORT), self.config.report_every)

    def _between_reports(self) -> bool:
        return bool(self.agent.statistics().steps)

    def _report_if_due(self, run: Run) -> None:
        if self.agent.steps == self._next_report():
            self.rows.append(self._measure() | self._evaluate(run))
            self.agent.clear_statistics()

    def _measure(self) -> Row:
        agent, since = self.agent, self.agent.statistics()
        row: Row = {"step": agent.steps, "episodes": agent.episodes, "seconds": round(self.seconds, 3)}
        row |= {"epsilon": agent.epsilon, "learning_rate": agent.learning_rate, "td_error": since.td_error}
        return row | ({"return": since.mean_return, "win_rate": since.win_rate} if since.episodes else {})

    def _evaluate(self, run: Run) -> Row:
        """The greedy rounds of a row. If they are cut short, the run is saved and plays them on resuming."""
        try:
            self.evaluating = True
            found = self.task.evaluate(self.agent) if self.config.eval_rounds else {}
            self.evaluating = False
        except (KeyboardInterrupt, TankqError):
            self.evaluating = False
            self.save(run)
            raise
        return {f"eval_{name}": value for name, value in found.items()}

    def save(self, run: Run, evaluation: Row | None = None) -> None:
        """The metrics end in a row for the checkpoint's own step. If that is no report, resuming drops it."""
        saved = self.agent.checkpoint()
        saved.notes.update(
            config=self.config.as_dict(), rows=self.rows, seconds=self.seconds, origins=self.task.origins
        )
        saved.arrays.update(self._frozen_weights())
        rows = [*self.rows, self._measure() | (evaluation or {})] if self._between_reports() else self.rows
        files = {run.config_file: self.config.to_toml().encode(), run.agent_file: saved.to_bytes()}
        replace_files(files | {run.metrics_file: metrics_csv(rows)})

    def _frozen_weights(self) -> dict[str, Any]:
        return {
            f"{owner}.{name}": array
            for owner, policy in self.task.frozen.items()
            for name, array in policy.weights.items()
        }

    def _resume(self, file: Path) -> None:
        saved = Checkpoint.read(file)
        try:
            before = Config(**settings_from_format_1(saved.notes["config"]))
            self.rows, self.seconds = saved.notes["rows"], saved.notes["seconds"]
        except (KeyError, TypeError) as error:
            raise TankqError(
                f"{file} holds an agent, but no training to resume: start a run from it with --init."
            ) from error
        for name, value in self.config.as_dict().items():
            if name not in RESUMABLE_CHANGES and value != getattr(before, name):
                raise TankqError(
                    f"{name} cannot change in a resumed run, where it is {getattr(before, name)!r}: "
                    "leave it as it was, or start a new run from these weights with --init."
                )
        self._set_up(saved.notes.get("origins", {}))
        fill(self._frozen_weights(), saved.arrays, file)
        self.agent.restore(saved, file)
        if self.config.steps < self.agent.steps:
            raise TankqError(
                f"The run has already made {self.agent.steps:,} steps: give --steps at least that."
            )

    def _start_from(self, name: str) -> None:
        source = Agent.load(start_file(name))
        source.name = name
        self.agent.start_from(source)
        for past in self.task.past_selves:
            past.copy_weights_from(source)


def start_file(name: str) -> Path:
    return CHAMPION_FILE if name.lower() == "champion" else checkpoint_file(name)


def inherited_settings(name: str) -> dict[str, Any]:
    """The settings that a run takes from the one named by `init`, unless it gives its own."""
    saved = Checkpoint.read(start_file(name))
    settings = learner_settings(saved.settings)
    env = saved.notes.get("config", {}).get("env", saved.problem.env_id)
    return settings | ({"actions": saved.problem.actions} if saved.problem.actions else {"env": env})
