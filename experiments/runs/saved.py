"""What a saved agent's name stands for: `champion`, a run folder, RUN@N, or an .npz file."""

from collections.abc import Container
from pathlib import Path
from typing import Any

from tankq.core.archive import read_header
from tankq.core.errors import TankqError
from tankq.experiments.runs.config import Config, stored_config
from tankq.experiments.runs.folder import Run
from tankq.experiments.runs.names import CHAMPION_FILE, is_champion, split_step
from tankq.experiments.runs.trust import Code, code_in, design_code, located, require_trust
lazy from tankq.agent.checkpoint import Checkpoint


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
    saved = Checkpoint.read(agent_file(name))
    if "config" in saved.notes:
        return stored_config(saved.notes["config"])
    design = saved.problem.design
    task = {"design": design.name} if design else {"env": saved.problem.env_id, "opponent": ()}
    return Config(**vars(saved.settings)).changed(task)


def saved_settings(name: str) -> dict[str, Any]:
    """Its config, for use from any folder: with its opponents' full paths, and its own design."""
    config, header = config_of(name), _any_header(name)
    values = config.as_dict() | {
        "opponent": tuple(located(each, _origins(header)) for each in config.opponent)
    }
    if config.is_battle and design_code(header.get("problem", {})):
        values["design"] = name if Path(name).name != name else f"./{name}"
    return values


def trusted_settings(name: str, unwanted: Container[str] = ()) -> dict[str, Any]:
    """The `saved_settings` that are wanted, if the code that they name is trusted."""
    values = {key: value for key, value in saved_settings(name).items() if key not in unwanted}
    require_trust(code_in(values), name)
    return values


def saved_code(name: str) -> list[Code]:
    """All the code that resuming it could execute."""
    header = _any_header(name)
    agents = [header, *(origin for origin in _origins(header).values() if isinstance(origin, dict))]
    return [
        *code_in(saved_settings(name)),
        *(code for agent in agents for code in design_code(agent.get("problem", {}))),
    ]


def _any_header(name: str) -> dict[str, Any]:
    """Its header, or an empty one for a run that was killed during its very first save."""
    return {} if run_of(name) and not agent_file(name).exists() else header_of(name)


def _origins(header: dict[str, Any]) -> dict[str, Any]:
    return dict(header.get("notes", {}).get("origins", {}))
