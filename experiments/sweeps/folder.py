"""A sweep's folder: a run folder for each case and seed, and the record that lets a later sweep carry on."""

import dataclasses
import hashlib
import itertools
import json
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tankq.core.archive import FORMAT, replace_files
from tankq.core.console import messages
from tankq.core.errors import TankqError
from tankq.experiments.evaluation.result_cache import sources_digest
from tankq.experiments.runs.config import stored_config
from tankq.experiments.runs.folder import Run
from tankq.experiments.runs.groups import INDEX_FILE
from tankq.experiments.sweeps.jobs import Job
from tankq.experiments.sweeps.plan import Values
from tankq.experiments.workers.inputs import Input

JOBS_FILE, RESULT_FILE = "jobs.json", "result.json"
OUTDATED = "outdated"  # the folder for runs that were trained on files that have since changed
MAX_NAME_LENGTH = 60
SAFE_TEXT = re.compile(r"(?:[a-z0-9=,_+-]|(?<=\d)\.(?=\d))+")
DEVICE_NAMES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?")  # no folder may have these on Windows


@dataclass(frozen=True)
class PlannedRun:
    """A run of the sweep, with the files that it depends on."""

    run: Run
    job: Job
    training_inputs: dict[str, Input]
    evaluation_inputs: dict[str, Input]

    @property
    def inputs(self) -> dict[str, Input]:
        return self.training_inputs | self.evaluation_inputs

    def training_record(self) -> Values:
        """All that its weights depend on, in the form in which it comes back from JSON."""
        record = dataclasses.asdict(self.job) | {"inputs": _digests(self.training_inputs)}
        del record["evaluation"]
        return dict(json.loads(json.dumps(record)))

    def evaluation_key(self) -> str:
        conditions = dataclasses.asdict(self.job.evaluation), self.job.config.arena
        return json.dumps([*conditions, _digests(self.evaluation_inputs), sources_digest()])

    def baselines_key(self) -> str:
        """Runs with the same design and the same evaluation have the same baselines."""
        config = self.job.config
        design = _digests(self.training_inputs).get(config.design, config.design)
        return json.dumps([design, config.actions, *json.loads(self.evaluation_key())])

    def result(self) -> Values | None:
        """Its scores, or why it diverged. None unless it has been run to its end with these very settings."""
        try:
            saved = json.loads((self.run.folder / RESULT_FILE).read_bytes())
            return dict(saved["result"]) if saved["key"] == self._result_key() else None
        except FileNotFoundError, ValueError, KeyError, TypeError:
            return None

    def save_result(self, result: Values) -> None:
        self.run.folder.mkdir(parents=True, exist_ok=True)
        replace_files({self.run.folder / RESULT_FILE: as_json({"result": result, "key": self._result_key()})})

    def _result_key(self) -> str:
        """It covers the agent's file too, which `train --resume` may have changed since."""
        agent = self.run.agent_file.read_bytes() if self.run.agent_file.exists() else b""
        return hashlib.sha256(as_json([self.training_record(), self.evaluation_key()]) + agent).hexdigest()


type Cases = dict[str, list[PlannedRun]]  # each label with its runs, one for each seed


def _digests(inputs: dict[str, Input]) -> dict[str, str]:
    return {name: files.digest for name, files in inputs.items()}


def plan_runs(folder: Path, jobs: dict[str, Job], seeds: int) -> Cases:
    """A folder's name depends on its label alone, so values can be added to a grid later."""
    cases: Cases = {}
    first_read: dict[str, Input] = {}  # so that all cases get one version of a run that is still training
    for label, job in jobs.items():
        inputs = [
            {name: first_read.setdefault(name, files) for name, files in found.items()}
            for found in (job.training_inputs(), job.evaluation_inputs())
        ]
        cases[label] = [
            PlannedRun(Run(folder / _folder_name(label) / f"seed-{seeded.config.seed}"), seeded, *inputs)
            for seeded in map(job.with_seed, range(seeds))
        ]
    return cases


def _folder_name(label: str) -> str:
    """The label if it is safe on every system, and otherwise its safe part with a hash of the whole."""
    name = label.replace(", ", ",")
    safe = "-".join(SAFE_TEXT.findall(name.lower()))[:MAX_NAME_LENGTH].strip("-")
    if safe == name and not DEVICE_NAMES.fullmatch(safe):
        return safe
    return f"{safe or 'case'}-{hashlib.sha256(label.encode()).hexdigest()[:6]}"


def require_usable(folder: Path) -> None:
    if not (folder / INDEX_FILE).is_file() and Run(folder).is_in_use:
        raise TankqError(f"{folder} is in use, and not by a sweep: choose another --out.")


def began_in_format_1(folder: Path) -> bool:
    return any(record.get("format", 1) == 1 for record in read_json(folder / JOBS_FILE).values())


def register_runs(folder: Path, cases: Cases) -> None:
    """Record what each run is for. One that was begun for other settings is refused, never overwritten."""
    records = read_json(folder / JOBS_FILE)
    version = 1 if began_in_format_1(folder) else FORMAT
    index: dict[str, list[str]] = {label: [] for label in cases}
    outdated: dict[str, str] = {}
    for label, case in cases.items():
        for planned in case:
            name, record = planned.run.folder.relative_to(folder).as_posix(), planned.training_record()
            if name in records and planned.run.folder.exists():
                _require_same(planned.run, records[name], record)
                for file, digest in records[name].get("inputs", {}).items():
                    if digest != record["inputs"].get(file):
                        outdated[name] = file
            records[name] = record | {"format": version}
            index[label].append(name)
    if outdated:
        _set_aside(folder, outdated)
    replace_files({folder / INDEX_FILE: as_json(index), folder / JOBS_FILE: as_json(records)})


def _require_same(run: Run, before: Values, now: Values) -> None:
    """The only change that a begun run can take is to be made longer."""
    old, new = _settings(before), _settings(now)
    if all((old[name] or math.inf) <= (new[name] or math.inf) for name in ("steps", "rounds")):
        old |= {name: new[name] for name in ("steps", "rounds")}
    for name in old | new:
        if old.get(name) != new.get(name):
            raise TankqError(
                f"{run.folder} was trained with {name} = {old.get(name)!r}, not {new.get(name)!r}: "
                "choose another --out for these settings."
            )


def _settings(record: Values) -> Values:
    """The settings of all a run's stages, with those of format 1 converted."""
    table = record["table"]
    settings = {"task": "train" if record.get("online", True) else "fit"}
    settings |= stored_config(record["config"]).as_dict()
    if isinstance(table, dict):
        settings |= {f"table.{name}": value for name, value in stored_config(table).as_dict().items()}
    else:
        settings["table"] = table
    return settings | {f"fit.{name}": value for name, value in (record["fit"] or {}).items()}


def _set_aside(folder: Path, outdated: dict[str, str]) -> None:
    """Moves runs into a new numbered folder. `outdated` maps each run to an input that has changed."""
    places = (folder / OUTDATED / str(number) for number in itertools.count(1))
    place = next(path for path in places if not path.exists())
    for name in outdated:
        (place / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).rename(place / name)
    changed = " and ".join(dict.fromkeys(outdated.values()))
    messages.print(
        f"{changed} has changed, so the runs trained with it start again. The old ones are in {place}"
    )


def read_json(file: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_bytes())) if file.exists() else {}
    except (ValueError, TypeError) as error:
        raise TankqError(f"{file} is damaged: restore it from a copy, or choose another --out.") from error


def as_json(record: Any) -> bytes:
    return json.dumps(record, indent=1).encode()
