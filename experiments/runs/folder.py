"""A run folder: config.toml, metrics.csv, agent.npz and baselines.json."""

import contextlib
import csv
import io
import itertools
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from tankq.agent.migration import settings_from_format_1
from tankq.core.errors import TankqError
from tankq.experiments.runs.config import Config, read_config

# Rates, returns and the TD error are means since the row before; those with `eval_` are of greedy rounds.
COLUMNS = (
    *("step", "episodes", "win_rate", "return", "td_error", "epsilon", "learning_rate"),
    *("eval_win_rate", "eval_score_share", "eval_return", "seconds"),
)
Row: TypeAlias = dict[str, float]


@dataclass(frozen=True)
class Run:
    folder: Path

    @property
    def config_file(self) -> Path:
        return self.folder / "config.toml"

    @property
    def metrics_file(self) -> Path:
        return self.folder / "metrics.csv"

    @property
    def agent_file(self) -> Path:
        return self.folder / "agent.npz"

    @property
    def baselines_file(self) -> Path:
        return self.folder / "baselines.json"

    @property
    def fit_file(self) -> Path:
        """Each epoch's error, in a run made by `tankq fit`."""
        return self.folder / "fit.csv"

    @classmethod
    def open(cls, folder: str | Path) -> "Run":
        run = cls(Path(folder))
        if not run.config_file.is_file():
            raise TankqError(
                f"{folder} is not a run folder (it has no config.toml): give one made by `tankq train`."
            )
        return run

    @classmethod
    def numbered(cls, stem: str) -> "Run":
        """A new folder runs/STEM-1, or the first free one after it."""
        Path("runs").mkdir(exist_ok=True)
        for number in itertools.count(1):
            with contextlib.suppress(FileExistsError):
                (folder := Path("runs", f"{stem}-{number}")).mkdir()
                break
        return cls(folder)

    def require_unused(self) -> None:
        in_use = self.folder.exists() and (self.folder.is_file() or any(self.folder.glob("[!.]*")))
        if in_use:
            raise TankqError(
                f"{self.folder} is already in use: choose another --out, or carry a run on with --resume."
            )

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other processes from training here. The system lifts the lock however this one ends."""
        from filelock import FileLock, Timeout

        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.folder / ".lock").acquire(blocking=False)
        except Timeout as error:
            raise TankqError(
                f"Another process is training in {self.folder}: wait for it, or use another folder."
            ) from error
        with lock:
            yield

    def config(self) -> Config:
        return read_config(self.config_file, Config(**settings_from_format_1({})))

    def metrics(self) -> dict[str, list[float]]:
        """Each column, with NaN where nothing was measured."""
        try:
            lines = self.metrics_file.read_text(encoding="utf-8-sig").lower().splitlines()
            rows = [row for row in csv.DictReader(filter(str.strip, lines)) if any(row.values())]
            return {name: [float(row[name] or "nan") for row in rows] for name in COLUMNS}
        except (FileNotFoundError, KeyError, ValueError, csv.Error) as error:
            raise TankqError(
                f"{self.metrics_file} is missing or damaged: resume the run, which writes it again."
            ) from error

    def baselines(self) -> dict[str, float]:
        """The random policy's `random_return` on this run's task, and in a battle its `random_win_rate`."""
        try:
            return dict(json.loads(self.baselines_file.read_bytes())) if self.baselines_file.exists() else {}
        except (ValueError, TypeError) as error:
            raise TankqError(f"{self.baselines_file} is damaged: delete it, and resume the run.") from error


def metrics_csv(rows: list[Row]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(COLUMNS)
    writer.writerows([_cell(row.get(name, math.nan)) for name in COLUMNS] for row in rows)
    return text.getvalue().encode()


def _cell(value: float) -> str:
    return "" if math.isnan(value) else str(value) if isinstance(value, int) else f"{value:.6g}"
