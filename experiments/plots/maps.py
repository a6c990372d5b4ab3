"""An agent's greedy action and its value, over two of its features."""

import math
import textwrap
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium import spaces
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from tankq.agent.inputs import Feature, branches_of, features_of
from tankq.agent.observations import UNBOUNDED
from tankq.agent.policy import Policy
from tankq.core.errors import TankqError, unknown_name
from tankq.core.state import Array
from tankq.experiments.plots.figures import (
    COLOURS,
    TITLE_SIZE,
    Entries,
    Figure,
    Style,
    new_figure,
    plain_legend,
)
from tankq.experiments.plots.panels import TICK_STEPS

CELLS = 36  # along each axis of a network's map
STATES_PER_CELL = 32
STATES_DOTTED = 400
MAX_LABELLED_COLUMNS, MAX_LABELLED_ROWS = 14, 8  # of cells across the whole plot, if they are to hold text
STEPS_PLAYED, EPSILON = 3000, 0.1  # to find states that a network really meets
OPTION_COLOURS = (*COLOURS, "#f0e442", "#9acd32", "#777777", "#222222")
CELL_TEXT: Style = {"ha": "center", "va": "center", "fontsize": 12}
CELL_TEXT["bbox"] = {"boxstyle": "round,pad=0.2", "facecolor": "white", "alpha": 0.8, "linewidth": 0}
LEGEND_BELOW: Style = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.16), "ncols": 2}
UNVISITED = "#f0f0f0"
NETWORK_NOTE = "its other inputs are as in states that it met, which are the dots"
TABLE_NOTE = "its other inputs are weighted by their visits, and blank cells were never visited"


type MakeEnv = Callable[[], gymnasium.Env[Any, Any]]


class States(NamedTuple):
    observations: Array
    cells: list[Array]  # for each of the two features, its level in every observation
    weights: Array


class Map(NamedTuple):
    """Grids with a row for each level of the first feature, and NaN where no state was visited."""

    features: list[Feature]
    options: list[Array]  # for each branch, the option chosen most often
    values: Array  # the mean of the best Q-value
    met: list[Array]  # for a network: the two features' values in some states that it met

    @property
    def has_large_cells(self) -> bool:
        columns, rows = self.values.shape
        return bool(columns * (len(self.options) + 1) <= MAX_LABELLED_COLUMNS and rows <= MAX_LABELLED_ROWS)

    @property
    def edges(self) -> list[Array]:
        return [np.linspace(*feature.bounds, feature.axis.levels + 1) for feature in self.features]


def plot_map(policy: Policy, names: Sequence[str], make_env: MakeEnv) -> Figure:
    """A panel for each branch of the action, and one for the Q-value. Only a network plays in the env."""
    found, branches = policy_map(policy, names, make_env), branches_of(policy)
    count = len(branches) + 1
    columns = 2 if count == 4 else min(count, 3)
    rows = [(columns, 5.8 if count <= 3 else 4.6)] * math.ceil(count / columns)
    figure, panels = new_figure(rows, f"{policy.name}: {NETWORK_NOTE if len(found.met[0]) else TABLE_NOTE}")
    for axes, (branch, options), chosen in zip(panels, branches.items(), found.options, strict=False):
        _draw_options(axes, found, chosen, options)
        axes.set_title(f"Greedy {branch}", fontsize=TITLE_SIZE, parse_math=False)
    axes = panels[count - 1]
    mesh = axes.pcolormesh(*found.edges, found.values.T, cmap="viridis", rasterized=True)
    axes.plot(*found.met, ".", color="white", markersize=2, alpha=0.7, scalex=False, scaley=False)
    if found.has_large_cells:
        _write_in_cells(axes, found, found.values, "{:z.3g}".format)
    axes.set_title("Its Q-value", fontsize=TITLE_SIZE)
    figure.colorbar(mesh, ax=axes).ax.tick_params(labelsize=12)
    for axes in panels[:count]:
        axes.set_xlabel(found.features[0].name, fontsize=13, parse_math=False)
        axes.set_ylabel(found.features[1].name, fontsize=13, parse_math=False)
        axes.set_facecolor(UNVISITED)
        axes.grid(False)
        axes.locator_params(nbins=5, steps=TICK_STEPS)
    for axes in panels[count:]:
        axes.remove()
    return figure


def _draw_options(axes: Axes, found: Map, chosen: Array, names: Sequence[str]) -> None:
    """Each option keeps its colour from map to map, if there are enough colours."""
    options, counts = np.unique(chosen[np.isfinite(chosen)].astype(int), return_counts=True)
    shown = sorted(options[np.argsort(-counts)[: len(OPTION_COLOURS)]].tolist())
    slots = shown if len(names) <= len(OPTION_COLOURS) else range(len(shown))
    grid = np.select([chosen == option for option in shown], list(slots), math.nan)
    colours = ListedColormap(OPTION_COLOURS)
    axes.pcolormesh(*found.edges, grid.T, cmap=colours, vmin=-0.5, vmax=colours.N - 0.5, rasterized=True)
    if found.has_large_cells:
        _write_in_cells(axes, found, chosen, lambda option: names[int(option)])
        return
    entries: Entries = [
        (names[option][:24], Patch(color=OPTION_COLOURS[slot]))
        for option, slot in zip(shown, slots, strict=True)
    ]
    plain_legend(axes, entries, **LEGEND_BELOW, columnspacing=1, handlelength=1)


def _write_in_cells(axes: Axes, found: Map, grid: Array, words: Callable[[float], str]) -> None:
    xs, ys = ((edges[:-1] + edges[1:]) / 2 for edges in found.edges)
    for column, row in np.argwhere(np.isfinite(grid)):
        text = textwrap.fill(words(grid[column, row]).replace("_", " "), 9, max_lines=3, placeholder="…")
        axes.text(xs[column], ys[row], text, **CELL_TEXT, parse_math=False)


def _find_features(policy: Policy, names: Sequence[str]) -> list[Feature]:
    known = {feature.name.lower(): feature for feature in features_of(policy, CELLS)}
    if len(known) < 2:
        raise TankqError(f"{policy.name} has a single input, and a map needs two: leave out --map.")
    keys = [name.lower().replace("-", "_") for name in names]
    for name, key in zip(names, keys, strict=True):
        if key not in known:
            raise unknown_name("input", name, [feature.name for feature in known.values()])
    if len(set(keys)) != 2:
        raise TankqError("A map is over two different features: name two.")
    return [known[key] for key in keys]


def policy_map(policy: Policy, names: Sequence[str], make_env: MakeEnv) -> Map:
    features = _find_features(policy, names)
    if policy.settings.q_function == "table":
        states, cells, weights = _visited_states(policy, features)
        met = states[:0]
    else:
        met = _states_met(policy, make_env)
        features = [_bounded(feature, met) for feature in features]
        states, cells, weights = _states_in_every_cell(met, features)

    values = policy.q_values(states) / policy.settings.reward_scale
    shape, branches = tuple(feature.axis.levels for feature in features), policy.problem.branches
    totals = _summed(shape, cells, weights)
    totals[totals == 0] = math.nan
    options = [
        np.where(totals > 0, _summed((*shape, size), [*cells, chosen], weights).argmax(axis=2), math.nan)
        for size, chosen in zip(branches, np.unravel_index(values.argmax(axis=1), branches), strict=True)
    ]
    best = _summed(shape, cells, weights * values.max(axis=1)) / totals
    return Map(features, options, best, [feature.read(met[:STATES_DOTTED]) for feature in features])


def _summed(shape: tuple[int, ...], cells: Sequence[Array], weights: Array) -> Array:
    sums = np.zeros(shape)
    np.add.at(sums, tuple(cells), weights)
    return sums


def _visited_states(table: Policy, features: list[Feature]) -> States:
    entries, every = table.table_entries(), features_of(table)
    if not len(entries.values):
        raise TankqError(f"The table of {table.name} is still empty: map it after some training.")
    states = np.zeros((len(entries.levels), table.problem.observation_size), np.float32)
    for feature, levels in zip(every, entries.levels.T, strict=True):
        feature.move(states, levels)
    cells = [entries.levels[:, every.index(feature)] for feature in features]
    return States(states, cells, np.bincount(entries.states, entries.visits))


def _states_in_every_cell(met: Array, features: list[Feature]) -> States:
    """Copies of the same few states for every cell, with the two features set to that cell's values."""
    *cells, picks = np.indices([*(one.axis.levels for one in features), STATES_PER_CELL]).reshape(3, -1)
    states = met[picks]
    for feature, levels in zip(features, cells, strict=True):
        feature.move(states, levels)
    return States(states, cells, np.ones(len(states)))


def _states_met(policy: Policy, make_env: MakeEnv) -> Array:
    """The observations from some ε-greedy play, shuffled."""
    generator, states = np.random.default_rng(0), []
    with make_env() as env:
        env.action_space.seed(0)
        observation, info = env.reset(seed=0)
        for _ in range(STEPS_PLAYED):
            states.append(spaces.flatten(env.observation_space, observation))
            mask, explores = info.get("action_mask"), generator.random() < EPSILON
            action = env.action_space.sample(mask) if explores else policy.act(observation, mask)
            observation, _, terminated, truncated, info = env.step(action)
            if terminated or truncated:
                observation, info = env.reset()
    return generator.permutation(np.array(states, np.float32))


def _bounded(feature: Feature, states: Array) -> Feature:
    """A feature with no bounds of its own is mapped as far as it was seen to go."""
    if feature.axis.high - feature.axis.low < UNBOUNDED:
        return feature
    low, high = float(feature.read(states).min()), float(feature.read(states).max())
    margin = (high - low) / 10 or 1
    return feature._replace(axis=feature.axis._replace(low=low - margin, high=high + margin))
