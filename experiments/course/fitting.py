"""Fitting a network offline to a lookup table, with the same update that it later learns by online."""

import dataclasses
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tankq.agent.agent import Agent, Diverged
from tankq.core.archive import replace_files
from tankq.core.errors import TankqError
from tankq.core.state import Array
from tankq.experiments.course.settings import FitSettings
from tankq.experiments.course.tables import level_centres
from tankq.experiments.runs.config import Config, Task
from tankq.experiments.runs.csv_files import sheet_csv
from tankq.experiments.runs.folder import Run
from tankq.experiments.training.loop import Training

WEIGHTS_PER_CALL = 100_000_000  # a fraction of a second, so that Ctrl-C is heard


def network_config(table: Config, settings: dict[str, Any]) -> Config:
    """A network's config with the table's task, features and discount, and otherwise these settings."""
    kept = [*(field.name for field in dataclasses.fields(Task)), "features", "algorithm", "decay_steps"]
    # A table's values do not split into a part per branch, and a network that assumes so can play badly.
    config = (
        Config(q_function="flat").changed({name: getattr(table, name) for name in kept}).updated(settings)
    )
    if config.q_function == "table":
        raise TankqError("It is a network that is fitted to a table: choose another preset or q_function.")
    if (config.features, config.actions) != (table.features, table.actions):
        raise TankqError("A fitted network has its table's features and actions: leave those settings out.")
    return config.changed({"gamma": table.gamma, "init": ""})


def fit_network(
    network: Agent, table: Agent, settings: FitSettings, on_epoch: Callable[[float], object] = lambda _: None
) -> list[float]:
    """Train on the table's visited entries. Returns the RMS error at their level centres after each epoch."""
    entries = table.table_entries(settings.min_visits)
    if not len(entries.values):
        raise TankqError(
            f"No entry of {table.name} has {settings.min_visits:,} visits: lower min_visits, or train on."
        )
    scale = network.settings.reward_scale / table.settings.reward_scale
    centres, reach = level_centres(table, entries.levels), settings.spread / table.table_levels
    targets = scale * entries.values.astype(float)
    places, generator = table.input_places, np.random.default_rng(network.seed)
    calls = len(entries.values) * sum(map(np.size, network.weights.values())) // WEIGHTS_PER_CALL + 1
    errors: list[float] = []
    for epoch in range(settings.epochs):
        rate = settings.learning_rate * (1 - epoch / settings.epochs)
        for order in np.array_split(_draw(entries.visits**settings.visit_weight, generator), calls):
            observations = centres[entries.states[order]]
            observations[:, places] += generator.uniform(-reach, reach, (len(order), len(places)))
            network.learn_targets(observations, entries.actions[order], targets[order], rate)
        misses = network.q_values(centres)[entries.states, entries.actions] - targets
        errors.append(math.sqrt(np.mean(misses**2)) / scale)
        if not math.isfinite(errors[-1]):
            raise Diverged(
                f"The weights stopped being finite in epoch {epoch + 1}: "
                f"lower the fit's learning_rate (now {settings.learning_rate:g})."
            )
        on_epoch(errors[-1])
    return errors


def _draw(weights: Array, generator: np.random.Generator) -> Array:
    """As many shuffled indices as there are weights, each as near to its share as whole numbers allow."""
    marks = (np.arange(len(weights)) + generator.random()) * weights.mean()
    return generator.permutation(np.searchsorted(np.cumsum(weights)[:-1], marks, "right"))


def save_fit(run: Run, training: Training, errors: list[float]) -> None:
    """As a run at step 0, which can be played as it is, or carried on."""
    rows = [{"epoch": epoch, "rms_error": error} for epoch, error in enumerate(errors, 1)]
    replace_files({run.fit_file: sheet_csv(rows)})
    training.save(run)
