"""The panels that plots of learning curves are made of."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator, NullLocator, PercentFormatter

from tankq.experiments.plots.curves import Curve, Metrics, mean_curve, measured, running_mean
from tankq.experiments.plots.figures import INK, TITLE_SIZE, Entries, Style, line_entries, line_styles

type XAxis = Literal["steps", "rounds", "seconds"]
type YScale = Literal["share", "positive", "signed"]

X_COLUMNS = {"steps": "step", "rounds": "episodes", "seconds": "seconds"}
BASELINES: dict[str, tuple[str, Style]] = {
    "random": ("random actions", {"linestyle": ":", "color": "#555555", "linewidth": 1.8}),
    "best_fixed": ("best fixed action", {"linestyle": (0, (6, 3)), "color": "#888888", "linewidth": 1.4}),
}
OVERALL: Style = {"color": INK, "linewidth": 3.0, "zorder": 3}
DASHED: Style = {"linestyle": (0, (3, 1.5)), "linewidth": 1.5}
LEGEND_ABOVE: Style = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "ncols": 2, "frameon": False}
LEGEND_ABOVE |= {
    "borderaxespad": 0,
    "borderpad": 0.1,
    "columnspacing": 1,
    "handlelength": 1.6,
    "fontsize": 10,
}
TICK_STEPS = 1, 2, 5, 10  # ticks are this far apart, times a power of ten
SECOND_COLOUR = "#8a4fc8"
MAX_GROUPS_WITH_TWO_LINES = 4
MAX_OPPONENT_RADIUS = 2  # one opponent has few of a point's rounds, so its line is a running mean
POINTS_PER_RADIUS = 8  # and a short line is smoothed less
MIN_LOG_RANGE = 50  # the ratio of the last x to the first, above which the axis can be logarithmic


class Panel(NamedTuple):
    title: str
    column: str
    y_scale: YScale
    dashed: str = ""  # a second column to draw
    names: tuple[str, ...] = ()  # of the two lines


PANELS = {
    panel.column: panel
    for panel in (
        Panel("Score share in greedy play", "eval_score_share", "share"),
        Panel("Rounds won in greedy play", "eval_win_rate", "share"),
        Panel("Return in greedy play", "eval_return", "signed"),
        Panel("Rounds won while training", "win_rate", "share"),
        Panel("Return while training", "return", "signed"),
        Panel("Mean absolute TD error", "td_error", "positive"),
        Panel("Exploration ε", "epsilon", "positive"),
        Panel("Q on fixed states", "probe_q", "signed", "probe_return", ("predicted", "obtained")),
        Panel("Change in Q", "probe_change", "positive"),
    )
}


@dataclass(frozen=True)
class Group:
    """Runs that share a line, and the baselines of their task."""

    runs: Sequence[Metrics]
    baselines: Mapping[str, float] = field(default_factory=dict)
    name: str = "agent"  # for the legend, if it has no label

    def has(self, column: str) -> bool:
        return any(measured(metrics, "step", column).size for metrics in self.runs)

    def opponents(self, column: str) -> list[str]:
        """Those that have a column of their own, named COLUMN/OPPONENT."""
        names = (name.partition("/") for metrics in self.runs for name in metrics)
        return list(dict.fromkeys(opponent for whole, _, opponent in names if whole == column and opponent))


class Painter:
    """Draws panels of some groups over one x axis, and collects the `legend` of all that it drew."""

    def __init__(self, groups: Mapping[str, Group], x: XAxis, log: bool, smooth: int) -> None:
        self.groups, self.x, self.log, self.smooth = groups, x, log, smooth
        self.styles = dict(zip(groups, line_styles() if len(groups) > 1 else [OVERALL], strict=False))
        self._opponent_lines: dict[str, Style] = {}
        self.baseline_lines: dict[str, Style] = {}
        self._opponent_radius = 0

    @property
    def legend(self) -> Entries:
        overall = "all opponents" if self._opponent_lines else next(iter(self.groups.values())).name
        group_lines = {label or overall: style for label, style in self.styles.items()}
        return (
            line_entries(group_lines) + line_entries(self._opponent_lines) + line_entries(self.baseline_lines)
        )

    @property
    def note(self) -> str:
        notes = [mean_note([len(group.runs) for group in self.groups.values()])]
        if self.smooth:
            notes.append(f"Smoothed over {2 * self.smooth + 1} points.")
        if self._opponent_radius:
            notes.append(
                f"An opponent's line is the running mean of {2 * self._opponent_radius + 1} of its dots."
            )
        return " ".join(notes).strip()

    def draw(self, axes: Axes, panel: Panel, small: bool = False) -> None:
        for label, group in self.groups.items():
            style = self.styles[label] | ({"linewidth": 1.8} if small else {})
            draw_mean(axes, self._curve(group, panel.column), style)
        if len(self.groups) <= MAX_GROUPS_WITH_TWO_LINES:
            self._draw_dashed_lines(axes, panel)
        if len(self.groups) == 1:
            self._draw_opponents(axes, next(iter(self.groups.values())), panel.column)
        self._draw_baselines(axes, panel.column, ["random"] if small else list(BASELINES))
        pad = 20 if small or panel.dashed else 8  # room for a legend of its own
        axes.set_title(panel.title, fontsize=12 if small else TITLE_SIZE, pad=pad)
        self._scale_x(axes, small)
        scale_y(axes, panel.y_scale)

    def _curve(self, group: Group, column: str) -> Curve:
        return mean_curve(group.runs, X_COLUMNS[self.x], column, self.smooth, self.log)

    def _draw_dashed_lines(self, axes: Axes, panel: Panel) -> None:
        alone = len(self.groups) == 1
        second: Style = DASHED | {"color": SECOND_COLOUR if alone else INK}
        for label, group in self.groups.items():
            if group.has(panel.dashed):
                draw_mean(
                    axes, self._curve(group, panel.dashed), second if alone else self.styles[label] | DASHED
                )
                handles = [Line2D([], [], color=INK), Line2D([], [], **second)]
                axes.legend(handles, panel.names, **LEGEND_ABOVE)

    def _draw_opponents(self, axes: Axes, group: Group, column: str) -> None:
        opponents = group.opponents(column)
        for opponent, style in zip(opponents if len(opponents) > 1 else [], line_styles(), strict=False):
            self._opponent_lines[opponent] = style | {"linewidth": 1.5}
            x, mean, _ = self._curve(group, f"{column}/{opponent}")
            radius = 0 if self.smooth else min(len(x) // POINTS_PER_RADIUS, MAX_OPPONENT_RADIUS)
            self._opponent_radius = radius
            axes.plot(x, running_mean(mean, radius, levels_off=True), **self._opponent_lines[opponent])
            if radius:
                axes.plot(x, mean, ".", color=style["color"], alpha=0.3, markeredgewidth=0, markersize=7)

    def _draw_baselines(self, axes: Axes, column: str, kinds: list[str]) -> None:
        """Groups on different tasks have different baselines, which then take their group's colour."""
        for kind in kinds:
            name, style = BASELINES[kind]
            key = baseline_key(kind, column)
            levels = {
                group.baselines[key]: label for label, group in self.groups.items() if key in group.baselines
            }
            for level, label in levels.items():
                own = {"color": self.styles[label]["color"]} if len(levels) > 1 else {}
                axes.axhline(level, **style | own)
                self.baseline_lines[name] = style

    def _scale_x(self, axes: Axes, small: bool) -> None:
        runs = (run for group in self.groups.values() for run in group.runs)
        xs = np.concatenate([measured(run, "step", X_COLUMNS[self.x])[1] for run in runs])
        first, last = xs.min(where=xs > 0, initial=np.inf), xs.max(initial=0) or 1
        if self.log and last > MIN_LOG_RANGE * first:
            last = _make_logarithmic(axes, first, last, small)
        else:
            axes.xaxis.set_major_locator(MaxNLocator(4 if small else 7, steps=TICK_STEPS))
        axes.xaxis.set_major_formatter(
            "{x:g}" if last < 10_000 and self.x != "steps" else EngFormatter(sep="")
        )
        axes.set_xlim(0, last)
        axes.set_xlabel(f"{self.x} of training", fontsize=10 if small else 12)
        axes.tick_params(labelsize=10 if small else 12)


def _make_logarithmic(axes: Axes, first: float, last: float, small: bool) -> float:
    """The x axis is linear up to its first power of ten, so that it can begin at 0. Returns where it ends."""
    first_power, last_power = 10 ** np.ceil(np.log10([first, last]))
    if last_power < 1.3 * last:  # near enough to end on
        last = last_power
    axes.set_xscale("symlog", linthresh=first_power, linscale=0.6)
    axes.xaxis.set_minor_locator(NullLocator())
    powers = first_power * 10 ** np.arange(np.log10(last / first_power) + 1e-9)
    ticks = [0, *powers[:: 2 if small and len(powers) > 4 else 1]]
    is_round, has_room = float(f"{last:.2g}") == last, last >= 2.5 * ticks[-1] and not small
    axes.set_xticks([*ticks, last] if is_round and has_room else ticks)
    return last


def baseline_key(kind: str, column: str) -> str:
    """The name under which a run keeps a baseline for a column, such as `random_win_rate`."""
    return f"{kind}_{column.removeprefix('eval_')}"


def draw_mean(axes: Axes, curve: Curve, style: Style) -> None:
    x, mean, error = curve
    axes.plot(x, mean, marker="o" if len(x) == 1 else "", **style)
    if error.any():
        axes.fill_between(x, mean - error, mean + error, color=style["color"], alpha=0.18, lw=0)


def mean_note(counts: Sequence[int]) -> str:
    """What the lines are, given the number of runs behind each."""
    runs = " to ".join(map(str, sorted({min(counts), max(counts)})))
    return f"Means of {runs} runs, with bands of one standard error." if max(counts) > 1 else ""


def scale_y(axes: Axes, scale: YScale) -> None:
    if scale == "share":
        axes.set(ylim=(-0.02, 1.02), yticks=[0, 0.25, 0.5, 0.75, 1])
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        return
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=TICK_STEPS))
    if scale == "positive":
        axes.set_ylim(0, 1.05 * axes.get_ylim()[1])
