"""Fitting a network offline to a lookup table, with the same update that it later learns by online."""

import contextlib
import dataclasses
import hashlib
import math
import shutil
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import tomli_w

from tankq.agent.agent import Agent, Diverged
from tankq.agent.defaults import preset_settings
from tankq.agent.policy import Policy
from tankq.core.archive import replace_files
from tankq.core.errors import TankqError
from tankq.core.state import Array
from tankq.experiments.course.settings import FitSettings
from tankq.experiments.course.tables import observations_at
from tankq.experiments.runs.config import Config, Task
from tankq.experiments.runs.csv_files import rows_csv
from tankq.experiments.runs.defaults import configure
from tankq.experiments.runs.folder import Run
from tankq.experiments.training.loop import Training

type Configure = Callable[[Mapping[str, Any]], Config]

WEIGHTS_PER_CALL = 100_000_000  # updated in one compiled call: a fraction of a second, so Ctrl-C is heard
FROM_THE_TABLE = (*(field.name for field in dataclasses.fields(Task)), "features", "algorithm", "decay_steps")


def network_config(table: Config, settings: Mapping[str, Any], configure: Configure = configure) -> Config:
    """A network's config with the table's task, features and discount, and otherwise these settings."""
    kept = {name: getattr(table, name) for name in FROM_THE_TABLE} | {"init": ""}
    if {"steps", "rounds"} & settings.keys():
        del kept["steps"], kept["rounds"]
    # A table's values do not split into a part per branch, and a network that assumes so can play badly.
    layout = preset_settings(str(settings.get("preset", "default"))).get("q_function", "flat")
    config = configure({**kept, "q_function": layout, **settings})
    if config.q_function == "table":
        raise TankqError("It is a network that is fitted to a table: choose another preset or q_function.")
    if any(getattr(config, name) != getattr(table, name) for name in ("design", "features", "actions")):
        raise TankqError("A fitted network has its table's features and actions: leave those settings out.")
    return config.changed({"gamma": table.gamma})


def fit_network(
    network: Agent, table: Policy, settings: FitSettings, on_epoch: Callable[[float], object] = lambda _: None
) -> list[float]:
    """Train on the table's visited entries. Returns the RMS error at their level centres after each epoch."""
    entries = table.table_entries(settings.min_visits)
    if not len(entries.values):
        raise TankqError(
            f"No entry of {table.name} has {settings.min_visits:,} visits: lower min_visits, or train on."
        )
    scale = network.settings.reward_scale / table.settings.reward_scale
    centres = observations_at(table, entries.levels)
    targets = scale * entries.values.astype(float)
    network.set_units(centres, targets)
    generator = np.random.default_rng(network.seed)
    calls = len(entries.values) * sum(map(np.size, network.weights.values())) // WEIGHTS_PER_CALL + 1
    errors: list[float] = []
    for epoch in range(settings.epochs):
        rate = settings.learning_rate * (1 - epoch / settings.epochs)
        for order in np.array_split(_sample(entries.visits**settings.visit_weight, generator), calls):
            levels = entries.levels[entries.states[order]]
            offsets = settings.spread * generator.uniform(-0.5, 0.5, levels.shape)
            observations = observations_at(table, levels, offsets)
            network.learn_targets(observations, entries.actions[order], targets[order], rate)
        differences = network.q_values(centres)[entries.states, entries.actions] - targets
        errors.append(math.sqrt(np.mean(differences**2)) / scale)
        if not math.isfinite(errors[-1]):
            raise Diverged(
                f"The weights stopped being finite in epoch {epoch + 1}: "
                f"lower the fit's learning_rate (now {settings.learning_rate:g})."
            )
        on_epoch(errors[-1])
    return errors


def _sample(weights: Array, generator: np.random.Generator) -> Array:
    """Systematic resampling: as many indices as weights, shuffled, each about as often as its weight says."""
    marks = (np.arange(len(weights)) + generator.random()) * weights.mean()
    return generator.permutation(np.searchsorted(np.cumsum(weights)[:-1], marks, "right"))


def save_fit(run: Run, training: Training, table: Policy, settings: FitSettings, errors: list[float]) -> None:
    """Saves the fitted network as a run at step 0, which can be played as it is, or carried on."""
    rows = [{"epoch": epoch, "rms_error": error} for epoch, error in enumerate(errors, 1)]
    digest = hashlib.sha256(table.weights["table"].tobytes()).hexdigest()[:16]
    source = {"table": table.name, "table_digest": digest}
    record = tomli_w.dumps(source | dataclasses.asdict(settings)).encode(errors="replace")
    replace_files({run.fit_file: rows_csv(rows), run.fit_settings_file: record})
    training.save(run)


@contextlib.contextmanager
def drafted(run: Run) -> Iterator[Run]:
    """A hidden folder whose files move into the run once all are written, since a fit cannot be resumed."""
    draft = Run(run.folder / ".draft")
    shutil.rmtree(draft.folder, ignore_errors=True)
    try:
        draft.folder.mkdir(parents=True)
        yield draft
        for path in sorted(draft.folder.iterdir(), key=lambda path: path == draft.config_file):  # config last
            path.replace(run.folder / path.name)
    finally:
        shutil.rmtree(draft.folder, ignore_errors=True)
