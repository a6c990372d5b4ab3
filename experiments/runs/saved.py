"""What a saved agent's name stands for: `champion`, a run folder, RUN@N, or an .npz file."""

from pathlib import Path
from typing import Any

from tankq.core.archive import read_header
from tankq.core.errors import TankqError
from tankq.experiments.runs.config import Config, stored_config
from tankq.experiments.runs.folder import Run
from tankq.experiments.runs.names import CHAMPION_FILE, is_champion, split_step


def run_of(name: str) -> Run | None:
    run = Run(Path(split_step(name)[0]))
    return run if not is_champion(name) and run.config_file.is_file() else None


def agent_file(name: str) -> Path:
    """For RUN@N, that is the last snapshot by step N, or the run itself if it has got no further."""
    if is_champion(name):
        return CHAMPION_FILE
    path, step = split_step(name)
    if step is None:
        return Run(Path(path)).agent_file if Path(path).is_dir() else Path(path)
    run = Run.open(path)
    files = run.snapshots() | {int(row["step"]): run.agent_file for row in run.rows()[-1:]}
    earlier = [taken for taken in files if taken <= step]
    if not earlier:
        raise TankqError(f"{path} has no snapshot by step {step:,}: give a later step, or the run itself.")
    return files[max(earlier)]


def header_of(name: str) -> dict[str, Any]:
    return read_header("agent", agent_file(name))


def config_of(name: str) -> Config:
    """How it was trained. Of an agent that was saved from Python, only the settings and the env are known."""
    if run := run_of(name):
        return run.config()
    from tankq.agent.checkpoint import Checkpoint

    saved = Checkpoint.read(agent_file(name))
    if "config" in saved.notes:
        return stored_config(saved.notes["config"])
    problem = saved.problem
    task = {"actions": problem.actions} if problem.actions else {"env": problem.env_id, "opponent": ()}
    return Config(**vars(saved.settings)).changed(task)
