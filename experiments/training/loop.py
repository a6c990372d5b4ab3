"""Training into a run folder. Reports and snapshots fall on absolute steps, so a pause changes nothing."""

import contextlib
import json
import math
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Self

import numpy as np

from tankq.agent.agent import Agent
from tankq.agent.checkpoint import Checkpoint, described
from tankq.core.archive import replace_files
from tankq.core.errors import TankqError
from tankq.core.state import Array
from tankq.env.robot.designs import write_design
from tankq.experiments.players import load_saved_design
from tankq.experiments.runs.config import BATTLE_SETTINGS, Config, stored_config
from tankq.experiments.runs.folder import ROUND_LOG, Run
from tankq.experiments.runs.metrics import RoundLog, Row, metrics_csv
from tankq.experiments.runs.saved import agent_file
from tankq.experiments.runs.trust import code_in, design_code, remember
from tankq.experiments.training.schedule import SNAPSHOTS, next_multiple, next_report, next_snapshot
from tankq.experiments.training.tasks import BattleTask, GymTask

SAVE_SECONDS = 2.0  # the least time between two checkpoints
SAVE_PATIENCE = 25  # training also runs this many times as long as the next checkpoint should take to save
WRITING_SPEED = 150e6  # bytes a second, to estimate that
FIRST_CHUNK_STEPS, MAX_CHUNK_GROWTH = 100, 4
PROBE_VALUES = "probe_q_values"  # their name among the checkpoint's arrays
SIZE_OF_EVALUATION = ("steps", "rounds", "eval_rounds")  # the settings that decide it
# What may change when a run is resumed.
RESUMABLE_CHANGES = (
    *SIZE_OF_EVALUATION,
    *("learning_rate", "final_rate_share", "epsilon", "final_epsilon", "half_life", "decay_steps"),
)


class Training:
    """An agent, its task and its metrics. Use it in a `with` block, which closes its envs.

    Making one checks the config and writes nothing. It executes the code that the config names, so the
    caller must have checked that this is trusted. On a worker, `copies` has the local file for each name.
    """

    chunk_seconds = 0.2  # between two calls of `on_progress`

    def __init__(
        self, config: Config, resume_from: Run | None = None, copies: Mapping[str, Path] = {}
    ) -> None:
        self.config, self.copies = config, copies
        self.rows: list[Row] = []
        self.round_log = RoundLog()
        self.baselines: Row | None = None
        self.seconds = 0.0  # of learning, measuring and saving
        self.evaluating = False  # the agent is not learning, so Ctrl-C may break in at once
        self.metrics_file_is_current = True
        self._probe_values: Array | None = None  # at the last evaluation
        self._saved_at, self._save_seconds = math.inf, 0.0
        with contextlib.ExitStack() as self._envs:  # closes them here only if setting up fails
            # A run killed during its very first save has only its config, and starts again.
            if resume_from and (resume_from.agent_file.exists() or resume_from.metrics_file.exists()):
                self._resume(resume_from)
            else:
                self._begin()
            self._envs = self._envs.pop_all()
        self.agent.on_episode = self.round_log.add

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._envs.close()

    def _set_up(self, resumed: Checkpoint | None = None) -> None:
        self.task = (
            BattleTask(self.config, self._envs, self.copies, resumed)
            if self.config.is_battle
            else GymTask(self.config, self._envs)
        )
        self.config = self.task.config
        self.agent = Agent(self.task.env, self.config.seed, settings=self.config)

    def _begin(self) -> None:
        self._set_up()
        remember(design_code(self.agent.problem.to_json()))
        remember(code_in(self.config.as_dict()))
        if name := self.config.init:
            file = agent_file(str(self.copies.get(name, name)))
            source = Agent.load(file)
            source.name = name
            self.agent.start_from(source)
            for past in self.task.past_selves:
                past.copy_weights_from(source)
            if isinstance(self.task, GymTask):
                self.task.restore(Checkpoint.read(file).arrays, file)

    def _resume(self, run: Run) -> None:
        file = run.agent_file
        saved = Checkpoint.read(file)
        try:
            before = stored_config(saved.notes["config"])
            self.rows, self.seconds = saved.notes["rows"], saved.notes["seconds"]
        except (KeyError, TypeError) as error:
            raise TankqError(
                f"{file} holds an agent, but no training to resume: start a run from it with --init."
            ) from error
        _refuse_changes(before, self.config)
        self._load_designs(saved, run)
        self._set_up(saved)
        self.task.restore(saved.arrays, file)
        self.agent.restore(saved, file)
        made = {"steps": self.agent.steps, "rounds": self.agent.episodes}
        from_now_on = np.array([[made["rounds"], made["steps"], 0, 0]])  # format 1 has no log
        self.round_log = RoundLog(saved.arrays.get(ROUND_LOG, from_now_on))
        self._probe_values = saved.arrays.get(PROBE_VALUES)
        if all(getattr(before, name) == getattr(self.config, name) for name in SIZE_OF_EVALUATION):
            self.baselines = run.baselines() or None
        for unit, count in made.items():
            if 0 < getattr(self.config, unit) < count:
                raise TankqError(f"The run has already made {count:,} {unit}: give --{unit} at least that.")

    def _load_designs(self, saved: Checkpoint, run: Run) -> None:
        """Load the agent's and its saved opponents' designs, if trusted. The config does not name these."""
        opponents = [each for each in saved.notes.get("origins", {}).values() if isinstance(each, dict)]
        for problem in (saved.problem, *(described(each)[1] for each in opponents)):
            load_saved_design(problem, run.name)

    @property
    def share_done(self) -> float:
        rounds = self.agent.episodes / self.config.rounds if self.config.rounds else 0
        return max(self.agent.steps / self.config.steps, rounds)

    @property
    def finished(self) -> bool:
        return self.share_done >= 1

    def warm_up(self) -> None:
        """Compile, and measure the baselines and the untrained agent. That also tries out each opponent."""
        self.agent.learn(0)
        if self.baselines is None:
            self.baselines = self.task.monitor.baselines(self.agent) if self.task.monitor else {}
        if not self.rows and not self.agent.steps:
            self._report()

    def prepare(self, run: Run) -> None:
        """Fill a new run's folder."""
        self.warm_up()
        if not run.agent_file.exists():
            self.save(run)
        if (design := self.agent.problem.design) and design.sources and not run.design_folder.exists():
            write_design(design, run.design_folder)
        if self.baselines:
            replace_files({run.baselines_file: json.dumps(self.baselines, indent=1).encode()})
        self._saved_at = time.perf_counter()

    def train(self, run: Run, on_progress: Callable[[], bool] = lambda: True) -> None:
        """Train to the end, or until `on_progress` returns False, saving as it goes. Hold the run's lock."""
        self.prepare(run)
        self.advance(run, 0)
        chunk = FIRST_CHUNK_STEPS
        while not self.finished and on_progress():
            started = time.perf_counter()
            self.advance(run, chunk)
            elapsed = time.perf_counter() - started + 1e-6
            chunk = min(int(chunk * self.chunk_seconds / elapsed) + 1, MAX_CHUNK_GROWTH * chunk)
        with self._timed():
            needs_last_row = self.finished and self._between_reports()
            self.save(run, self._evaluate(run)[0] if needs_last_row else {})

    def advance(self, run: Run, steps: int) -> None:
        """Learn for this many steps or to the run's end, with the reports and saves that fall due."""
        stop = self.agent.steps + steps
        while True:
            with self._timed():
                self._learn_towards(stop)
            with self._timed():
                self._report_if_due(run)
                if self._save_is_due():
                    self.save(run)
            if self.finished or self.agent.steps >= stop:
                return

    @contextlib.contextmanager
    def _timed(self) -> Iterator[None]:
        started = time.perf_counter()
        try:
            yield
        finally:
            self.seconds += time.perf_counter() - started

    def _learn_towards(self, stop: int) -> None:
        """Learn until this step, or until a report, a snapshot or a copy for self-play falls due."""
        config, agent, selves = self.config, self.agent, self.task.past_selves
        next_self = next_multiple(agent.steps, config.self_every)
        due = next_report(agent.steps, config.report_every), next_snapshot(agent.steps), next_self
        stop = min(stop, config.steps, *due)
        agent.learn(stop - agent.steps, episodes=config.rounds - agent.episodes if config.rounds else None)
        if selves and agent.steps == next_self:
            selves[next_self // config.self_every % len(selves)].copy_weights_from(agent)

    def _between_reports(self) -> bool:
        return bool(self.agent.statistics().steps)

    def _report_if_due(self, run: Run) -> None:
        steps = self.agent.steps
        if self._between_reports() and steps == next_report(steps - 1, self.config.report_every):
            self._report(run)
        if steps in SNAPSHOTS and not run.snapshot_file(steps).exists():
            self._save_snapshot(run.snapshot_file(steps))

    def _report(self, run: Run | None = None) -> None:
        evaluation, self._probe_values = self._evaluate(run)
        self.rows.append(self._training_row() | evaluation)
        self.agent.clear_statistics()

    def _training_row(self) -> Row:
        agent, since = self.agent, self.agent.statistics()
        row: Row = {"step": agent.steps, "episodes": agent.episodes, "seconds": round(self.seconds, 3)}
        row |= {"epsilon": agent.epsilon, "learning_rate": agent.learning_rate, "td_error": since.td_error}
        row |= {"return": since.mean_return, "win_rate": since.win_rate}
        return {name: value for name, value in row.items() if not math.isnan(value)}

    def _evaluate(self, run: Run | None) -> tuple[Row, Array | None]:
        """A row's `eval_` and `probe_` columns, and the probes' Q-values.

        If this is interrupted, the run is saved without the row, and evaluates again when it is resumed.
        """
        monitor = self.task.monitor
        if not (monitor and (self.finished or monitor.is_due(self.agent.steps))):
            return {}, self._probe_values
        try:
            self.evaluating = True
            probes = monitor.probes  # chosen at first use, before any other play in the monitor's env
            row = monitor.measure(self.agent, is_last=self.finished)
            probed, values = probes.measure(self.agent, self._probe_values)
            self.evaluating = False
        except KeyboardInterrupt, TankqError:
            self.evaluating = False
            if run:
                self.save(run)
            raise
        return {f"eval_{name}": value for name, value in row.items()} | probed, values

    def save(self, run: Run, evaluation: Row | None = None) -> None:
        """Save the checkpoint. Between two reports, the metrics get a last row that resuming drops again."""
        started = time.perf_counter()
        latest = [self._training_row() | (evaluation or {})] if self._between_reports() else []
        saved = self._with_task(self.agent.checkpoint())
        saved.notes.update(rows=self.rows, latest=latest, seconds=self.seconds)
        saved.arrays.update(self.task.opponents_state() | {ROUND_LOG: self.round_log.to_array()})
        if self._probe_values is not None:
            saved.arrays[PROBE_VALUES] = self._probe_values
        replace_files({run.config_file: self.config.to_toml().encode(), run.agent_file: saved.to_bytes()})
        self.metrics_file_is_current = False
        with contextlib.suppress(TankqError):  # Windows refuses while a spreadsheet has the file open
            replace_files({run.metrics_file: metrics_csv(self.rows + latest)}, patient=False)
            self.metrics_file_is_current = True
        self._saved_at = time.perf_counter()
        self._save_seconds = self._saved_at - started

    def _save_is_due(self) -> bool:
        # While the replay memory fills, each save takes longer than the one before.
        replay_bytes = 4 * self.agent.problem.observation_size * min(self.agent.steps, self.config.replay)
        expected = max(self._save_seconds, replay_bytes / WRITING_SPEED)
        return time.perf_counter() - self._saved_at > max(SAVE_SECONDS, SAVE_PATIENCE * expected)

    def _save_snapshot(self, file: Path) -> None:
        file.parent.mkdir(exist_ok=True)
        replace_files({file: self._with_task(self.agent.frozen().checkpoint()).to_bytes()})

    def _with_task(self, saved: Checkpoint) -> Checkpoint:
        """Add the config and the env's state, so that the agent can be evaluated as it was trained."""
        notes = {"config": self.config.as_dict(), "origins": self.task.origins}
        return saved._replace(notes=notes, arrays=saved.arrays | self.task.env_state())


def _refuse_changes(before: Config, now: Config) -> None:
    # Another env's battle settings were read from that env, and were never the user's to give.
    free = RESUMABLE_CHANGES if before.is_battle else (*RESUMABLE_CHANGES, *BATTLE_SETTINGS)
    for name, value in now.as_dict().items():
        if name not in free and value not in (None, getattr(before, name)):
            raise TankqError(
                f"{name} cannot change in a resumed run, where it is {getattr(before, name)!r}: "
                "leave it as it was, or start a new run from these weights with --init."
            )
