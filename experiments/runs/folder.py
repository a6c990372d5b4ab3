"""A run folder. The checkpoint, agent.npz, holds everything; metrics.csv is a copy for people to read."""

import contextlib
import csv
import itertools
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

lazy from filelock import FileLock, Timeout

from tankq.core.archive import damaged, read_header, unpack
from tankq.core.errors import TankqError
from tankq.experiments.runs.config import Config, read_settings, stored_config
from tankq.experiments.runs.metrics import RoundLog, Row, columns_of

ROUND_LOG = "round_log"  # its name among the checkpoint's arrays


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
    def design_folder(self) -> Path:
        """A copy, for reading, of the user's design that is in the checkpoint."""
        return self.folder / "design"

    @property
    def name(self) -> str:
        """As a player's name, which cannot be taken for a built-in one."""
        return str(self.folder) if len(self.folder.parts) != 1 else f"./{self.folder}"

    @property
    def fit_file(self) -> Path:
        """Each epoch's error, in a run made by `tankq fit`."""
        return self.folder / "fit.csv"

    @property
    def fit_settings_file(self) -> Path:
        return self.folder / "fit.toml"

    @property
    def is_in_use(self) -> bool:
        return self.folder.is_file() or any(self.folder.glob("[!.]*"))

    @classmethod
    def open(cls, folder: str | Path) -> Run:
        run = cls(Path(folder))
        if not run.config_file.is_file():
            raise TankqError(
                f"{folder} is not a run folder (it has no config.toml): give one made by `tankq train`."
            )
        return run

    @classmethod
    def numbered(cls, stem: str) -> Run:
        """A new folder runs/STEM-1, or the first free one after it."""
        Path("runs").mkdir(exist_ok=True)
        for number in itertools.count(1):
            with contextlib.suppress(FileExistsError):
                (folder := Path("runs", f"{stem}-{number}")).mkdir()
                break
        return cls(folder)

    def require_unused(self) -> None:
        if self.is_in_use:
            raise TankqError(
                f"{self.folder} is already in use: choose another --out, or carry a run on with --resume."
            )

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other processes from training here. The system lifts the lock however this one ends."""
        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder / ".lock", fallback_to_soft=False)
        try:
            lock.acquire(blocking=False)
        except Timeout as error:
            raise TankqError(
                f"Another process is training in {self.folder}: wait for it, or use another folder."
            ) from error
        except OSError:  # some network drives have no locks, which is no reason not to train
            pass
        try:
            yield
        finally:
            lock.release()

    def config(self) -> Config:
        return stored_config(read_settings(self.config_file))

    def snapshot_file(self, step: int) -> Path:
        return self.folder / "snapshots" / f"{step}.npz"

    def snapshots(self) -> dict[int, Path]:
        """The agent as it was at a few steps, the earliest first."""
        files = self.snapshot_file(0).parent.glob("*.npz")
        return dict(sorted((int(file.stem), file) for file in files if file.stem.isdecimal()))

    def rows(self) -> list[Row]:
        """The metrics. The last row is for the checkpoint's own step, even if that is between two reports."""
        if not self.agent_file.exists():  # a run may be handed in without its agent
            return self._csv_rows()
        notes = read_header("agent", self.agent_file).get("notes", {})
        try:
            rows = list(map(dict, notes["rows"] + notes.get("latest", [])))
        except (KeyError, TypeError, ValueError) as error:
            raise damaged("run", self.agent_file) from error
        if "latest" not in notes:  # format 1 kept it only in metrics.csv, which may have been rewritten
            with contextlib.suppress(TankqError):
                rows += self._csv_rows()[len(rows) :]
        return rows

    def _csv_rows(self) -> list[Row]:
        try:
            lines = self.metrics_file.read_text(encoding="utf-8-sig").lower().splitlines()
            rows = [row for row in csv.DictReader(filter(str.strip, lines)) if any(row.values())]
            numbers = [{name: float(cell) for name, cell in row.items() if cell} for row in rows]
            return [row | {"step": int(row["step"])} for row in numbers]
        except (FileNotFoundError, KeyError, TypeError, ValueError, csv.Error) as error:
            raise TankqError(
                f"{self.metrics_file} is missing or damaged, and there is no agent.npz: restore either."
            ) from error

    def metrics(self) -> dict[str, list[float]]:
        """Each column, with NaN where nothing was measured."""
        return columns_of(self.rows())

    def rounds(self) -> RoundLog:
        arrays = unpack("agent", self.agent_file, ROUND_LOG)[1] if self.agent_file.exists() else {}
        return RoundLog(arrays.get(ROUND_LOG))

    def fit_errors(self) -> list[float]:
        try:
            lines = self.fit_file.read_text(encoding="utf-8-sig").lower().split()
            return [float(row["rms_error"]) for row in csv.DictReader(lines)]
        except (KeyError, TypeError, ValueError, csv.Error) as error:
            raise TankqError(f"{self.fit_file} is damaged: run `tankq fit` again.") from error

    def baselines(self) -> dict[str, float]:
        """The `eval_` columns for the baselines, as in `random_return` or `best_fixed_score_share/surfer`."""
        try:
            return dict(json.loads(self.baselines_file.read_bytes())) if self.baselines_file.exists() else {}
        except (ValueError, TypeError) as error:
            raise TankqError(f"{self.baselines_file} is damaged: delete it, and resume the run.") from error
