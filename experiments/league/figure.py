"""The figure of a league: who beats whom, beside the ranking."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from tankq.experiments.league.standings import Results
from tankq.experiments.plots.figures import COLOURS, INK, WIDTH, Figure
from tankq.experiments.runs.csv_files import Rows

MAX_NAME_CHARACTERS = 36
MAX_WITH_NUMBERS = 40  # entrants; beyond this a cell is too small for its number


def plot_league(ranked: Rows, results: Results) -> Figure:
    names = [row["player"] for row in ranked]
    row_height = min(max(8 / len(names), 0.2), 0.6)  # inches
    height = 1.5 + row_height * len(names)
    figure = Figure(figsize=(max(WIDTH, height + 4), height), dpi=100, layout="constrained")
    matrix, means = figure.subplots(1, 2, sharey=True, width_ratios=(4, 1))
    size = min(34 * row_height, 13)
    _draw_matrix(matrix, names, results, size)
    _draw_means(means, ranked)
    labels = [f"{_shortened(name)}  {rank}" for rank, name in enumerate(names, 1)]
    matrix.set_yticks(range(len(names)), labels, parse_math=False, fontsize=max(size, 9))
    return figure


def _draw_matrix(axes: Axes, names: list[str], results: Results, size: float) -> None:
    shares = np.full((len(names), len(names)), math.nan)
    for row, player in enumerate(names):
        for opponent, result in results[player].items():
            shares[row, names.index(opponent)] = result.score_share.value
    axes.set_facecolor("#d9d9d9")
    axes.imshow(shares, cmap="RdBu", vmin=0, vmax=1, aspect="auto", interpolation="nearest")
    for (row, column), share in np.ndenumerate(shares):
        if len(names) <= MAX_WITH_NUMBERS and not math.isnan(share):
            colour = "white" if abs(share - 0.5) > 0.3 else INK
            number = axes.text(column, row, f"{100 * share:.0f}", ha="center", va="center")
            number.set(color=colour, fontsize=size, in_layout=False)
    axes.set_xticks(range(len(names)), map(str, range(1, len(names) + 1)), fontsize=size)
    axes.set_xlabel("opponent, by rank", fontsize=12)
    axes.set_title("Each row's score share (%) against each column: blue is ahead", fontsize=14)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _draw_means(axes: Axes, ranked: Rows) -> None:
    places = range(len(ranked))
    low, mean, high = ([row[f"score_share{end}"] for row in ranked] for end in ("_low", "", "_high"))
    axes.axvline(0.5, color="dimgrey", linestyle=":")
    axes.hlines(places, low, high, color=COLOURS[0], linewidth=4)
    axes.plot(mean, places, "|", color=INK, markersize=8, clip_on=False)
    axes.set(xlim=(0, 1), xticks=(0, 0.5, 1))
    axes.set_title("Average", fontsize=14)
    axes.set_xlabel("with its 95% interval", fontsize=12)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.tick_params(left=False)
    axes.grid(axis="y", alpha=0.25)
    axes.spines[["top", "right", "left"]].set_visible(False)


def _shortened(name: str) -> str:
    """Keeps the end of a long name, where paths differ most. A path need not be valid UTF-8."""
    name = name.encode(errors="replace").decode()
    return name if len(name) <= MAX_NAME_CHARACTERS else f"…{name[1 - MAX_NAME_CHARACTERS :]}"
