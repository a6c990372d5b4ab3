"""A sweep's folder: a run folder for each case and seed, and the record that lets a later sweep carry on."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any, TypeAlias

from tankq.core.archive import replace_files
from tankq.core.errors import TankqError
from tankq.experiments.runs.folder import Run
from tankq.experiments.runs.groups import INDEX_FILE
from tankq.experiments.sweeps.jobs import Job

Cases: TypeAlias = dict[str, dict[Run, Job]]

JOBS_FILE = "jobs.json"
MAX_NAME_LENGTH = 60
SAFE_TEXT = re.compile(r"(?:[a-z0-9=,_+-]|(?<=\d)\.(?=\d))+")
DEVICE_NAMES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?")  # no folder may have these on Windows


def lay_out(folder: Path, jobs: dict[str, Job], seeds: int) -> Cases:
    """A folder's name depends on its label alone, so values can be added to a grid later."""
    cases: Cases = {}
    for label, job in jobs.items():
        seeded = (job.with_seed(offset) for offset in range(seeds))
        cases[label] = {Run(folder / _folder_name(label) / f"seed-{one.config.seed}"): one for one in seeded}
    return cases


def _folder_name(label: str) -> str:
    """The label if it is safe on every system, and otherwise its safe part with a hash of the whole."""
    name = label.replace(", ", ",")
    safe = "-".join(SAFE_TEXT.findall(name.lower()))[:MAX_NAME_LENGTH].strip("-")
    if safe == name and not DEVICE_NAMES.fullmatch(safe):
        return safe
    return f"{safe or 'case'}-{hashlib.sha256(label.encode()).hexdigest()[:6]}"


def require_usable(folder: Path) -> None:
    if (
        not (folder / INDEX_FILE).is_file()
        and folder.exists()
        and (folder.is_file() or any(folder.glob("[!.]*")))
    ):
        raise TankqError(f"{folder} is in use, and not by a sweep: choose another --out.")


def enrol(folder: Path, cases: Cases) -> None:
    """Record what each run is for. One that was begun for other settings is refused, never overwritten."""
    jobs = read_record(folder / JOBS_FILE)
    index: dict[str, list[str]] = {label: [] for label in cases}
    for label, runs in cases.items():
        for run, job in runs.items():
            name = run.folder.relative_to(folder).as_posix()
            if name in jobs and run.folder.exists():
                _require_same(run, jobs[name], job.as_dict())
            jobs[name] = job.as_dict()
            index[label].append(name)
    replace_files({folder / INDEX_FILE: as_json(index), folder / JOBS_FILE: as_json(jobs)})


def _require_same(run: Run, before: dict[str, Any], now: dict[str, Any]) -> None:
    """A run can be made longer, or be evaluated in another way, and nothing else."""
    for part in ("config", "table", "fit"):
        old, new = before.get(part) or {}, now[part] or {}
        for name in old | new:
            was, wanted = old.get(name), new.get(name)
            if was != wanted and not ((part, name) == ("config", "steps") and old[name] < new[name]):
                where = "" if part == "config" else f"{part}."
                raise TankqError(
                    f"{run.folder} was trained with {where}{name} = {was!r}, not {wanted!r}: "
                    "choose another --out for these settings."
                )


def read_record(file: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_bytes())) if file.exists() else {}
    except (ValueError, TypeError) as error:
        raise TankqError(f"{file} is damaged: restore it from a copy, or choose another --out.") from error


def as_json(record: dict[str, Any]) -> bytes:
    return json.dumps(record, indent=1).encode()
