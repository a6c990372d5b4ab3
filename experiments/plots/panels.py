"""The panels that figures of learning are made of."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator, NullLocator, PercentFormatter

from tankq.experiments.plots.curves import Curve, Metrics, mean_curve, measured, trend
from tankq.experiments.plots.figures import INK, Style, line_styles

XAxis: TypeAlias = Literal["steps", "rounds", "seconds"]

X_COLUMNS = {"steps": "step", "rounds": "episodes", "seconds": "seconds"}
BASELINES: dict[str, tuple[str, Style]] = {
    "random": ("random actions", {"linestyle": ":", "color": "#555555", "linewidth": 1.8}),
    "best_fixed": ("best fixed action", {"linestyle": (0, (6, 3)), "color": "#888888", "linewidth": 1.4}),
}
OVERALL: Style = {"color": INK, "linewidth": 3.0, "zorder": 3}
BESIDE: Style = {"linestyle": (0, (3, 1.5)), "linewidth": 1.5}
KEY_ABOVE: Style = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "ncols": 2, "frameon": False}
KEY_ABOVE |= {"borderaxespad": 0, "borderpad": 0.1, "columnspacing": 1, "handlelength": 1.6, "fontsize": 10}
ROUND_STEPS = 1, 2, 5, 10  # between ticks
SECOND_COLOUR = "#8a4fc8"
MAX_GROUPS_WITH_TWO_LINES = 4
MAX_TREND_REACH = 2  # a rival has few of each point's rounds, so its line is drawn through several


class Panel(NamedTuple):
    title: str
    column: str
    values: Literal["share", "size", "signed"]
    beside: str = ""  # a second column, drawn dashed
    names: tuple[str, ...] = ()  # of the two lines


PANELS = {
    panel.column: panel
    for panel in (
        Panel("Score share in greedy play", "eval_score_share", "share"),
        Panel("Rounds won in greedy play", "eval_win_rate", "share"),
        Panel("Return in greedy play", "eval_return", "signed"),
        Panel("Rounds won while training", "win_rate", "share"),
        Panel("Return while training", "return", "signed"),
        Panel("Mean absolute TD error", "td_error", "size"),
        Panel("Exploration ε", "epsilon", "size"),
        Panel("Q on fixed states", "probe_q", "signed", "probe_return", ("predicted", "obtained")),
        Panel("Change in Q", "probe_change", "size"),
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

    def rivals(self, column: str) -> list[str]:
        """Those for which `column` is also given apart."""
        names = (name.partition("/") for metrics in self.runs for name in metrics)
        return list(dict.fromkeys(rival for whole, _, rival in names if whole == column and rival))


class Painter:
    """Draws panels of some groups over one x axis, and collects the `legend` of all that it drew."""

    def __init__(self, groups: Mapping[str, Group], x: XAxis, log: bool, smooth: int) -> None:
        self.groups, self.x, self.log, self.smooth = groups, x, log, smooth
        self.styles = dict(zip(groups, line_styles() if len(groups) > 1 else [OVERALL], strict=False))
        self._entries: dict[str, Style] = {}
        self._baselines: dict[str, Style] = {}
        self._trend_reach = 0

    @property
    def legend(self) -> list[tuple[str, Artist]]:
        overall = "all opponents" if self._entries else next(iter(self.groups.values())).name
        entries = {label or overall: style for label, style in self.styles.items()}
        styles = [*entries.items(), *self._entries.items(), *self._baselines.items()]
        return [(label, Line2D([], [], **style)) for label, style in styles]

    @property
    def note(self) -> str:
        notes = [mean_note([len(group.runs) for group in self.groups.values()])]
        if self.smooth:
            notes.append(f"Smoothed over {2 * self.smooth + 1} points.")
        if self._trend_reach:
            notes.append(
                f"An opponent's line is the running mean of {2 * self._trend_reach + 1} of its dots."
            )
        return " ".join(notes).strip()

    def draw(self, axes: Axes, panel: Panel, minor: bool = False) -> None:
        for label, group in self.groups.items():
            style = self.styles[label] | ({"linewidth": 1.8} if minor else {})
            draw_mean(axes, self._curve(group, panel.column), style)
        if len(self.groups) <= MAX_GROUPS_WITH_TWO_LINES:
            self._draw_second_lines(axes, panel)
        if len(self.groups) == 1:
            self._draw_rivals(axes, next(iter(self.groups.values())), panel.column)
        self._draw_baselines(axes, panel.column, ["random"] if minor else list(BASELINES))
        axes.set_title(
            panel.title,
            fontsize=12 if minor else 15,
            pad=20 if minor or panel.beside else 8,
            parse_math=False,
        )
        self._scale_x(axes, minor)
        scale_y(axes, panel)

    def _curve(self, group: Group, column: str) -> Curve:
        return mean_curve(group.runs, X_COLUMNS[self.x], column, self.smooth, self.log)

    def _draw_second_lines(self, axes: Axes, panel: Panel) -> None:
        alone = len(self.groups) == 1
        second: Style = BESIDE | {"color": SECOND_COLOUR if alone else INK}
        for label, group in self.groups.items():
            if group.has(panel.beside):
                draw_mean(
                    axes, self._curve(group, panel.beside), second if alone else self.styles[label] | BESIDE
                )
                handles = [Line2D([], [], color=INK), Line2D([], [], **second)]
                axes.legend(handles, panel.names, **KEY_ABOVE)

    def _draw_rivals(self, axes: Axes, group: Group, column: str) -> None:
        rivals = group.rivals(column)
        for rival, style in zip(rivals if len(rivals) > 1 else [], line_styles(), strict=False):
            self._entries[rival] = style | {"linewidth": 1.5}
            x, mean, _ = self._curve(group, f"{column}/{rival}")
            self._trend_reach = reach = 0 if self.smooth else min(len(x) // 8, MAX_TREND_REACH)
            axes.plot(x, trend(mean, reach), **self._entries[rival])
            if reach:
                axes.plot(x, mean, ".", color=style["color"], alpha=0.3, markeredgewidth=0, markersize=7)

    def _draw_baselines(self, axes: Axes, column: str, kinds: list[str]) -> None:
        """Groups on different tasks have different baselines, which then take their group's colour."""
        for kind in kinds:
            name, style = BASELINES[kind]
            key = f"{kind}_{column.removeprefix('eval_')}"
            levels = {
                group.baselines[key]: label for label, group in self.groups.items() if key in group.baselines
            }
            for level, label in levels.items():
                own = {"color": self.styles[label]["color"]} if len(levels) > 1 else {}
                axes.axhline(level, **style | own)
                self._baselines[name] = style

    def _scale_x(self, axes: Axes, minor: bool) -> None:
        """A logarithmic axis is straight up to its first power of ten, so that it can begin at 0."""
        column = X_COLUMNS[self.x]
        xs = np.concatenate(
            [measured(run, "step", column)[1] for g in self.groups.values() for run in g.runs]
        )
        first, last = xs.min(where=xs > 0, initial=np.inf), xs.max(initial=0) or 1
        if self.log and last > 50 * first:
            last = power if (power := 10 ** np.ceil(np.log10(last))) < 1.3 * last else last
            threshold = 10 ** np.ceil(np.log10(first))
            axes.set_xscale("symlog", linthresh=threshold, linscale=0.6)
            axes.xaxis.set_minor_locator(NullLocator())
            powers = threshold * 10 ** np.arange(np.log10(last / threshold) + 1e-9)
            ticks = [0, *powers[:: 2 if minor and len(powers) > 4 else 1]]
            round_end = float(f"{last:.2g}") == last and last >= 2.5 * ticks[-1] and not minor
            axes.set_xticks([*ticks, last] if round_end else ticks)
        else:
            axes.xaxis.set_major_locator(MaxNLocator(4 if minor else 7, steps=ROUND_STEPS))
        axes.xaxis.set_major_formatter(
            "{x:g}" if last < 10_000 and self.x != "steps" else EngFormatter(sep="")
        )
        axes.set_xlim(0, last)
        axes.set_xlabel(f"{self.x} of training", fontsize=10 if minor else 12)
        axes.tick_params(labelsize=10 if minor else 12)


def draw_mean(axes: Axes, curve: Curve, style: Style) -> None:
    x, mean, error = curve
    axes.plot(x, mean, marker="o" if len(x) == 1 else "", **style)
    if error.any():
        axes.fill_between(x, mean - error, mean + error, color=style["color"], alpha=0.18, lw=0)


def mean_note(counts: Sequence[int]) -> str:
    """What the lines are, given the number of runs behind each."""
    runs = " to ".join(map(str, sorted({min(counts), max(counts)})))
    return f"Means of {runs} runs, with bands of one standard error." if max(counts) > 1 else ""


def scale_y(axes: Axes, panel: Panel) -> None:
    if panel.values == "share":
        axes.set(ylim=(-0.02, 1.02), yticks=[0, 0.25, 0.5, 0.75, 1])
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        return
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=ROUND_STEPS))
    if panel.values == "size":
        axes.set_ylim(0, 1.05 * axes.get_ylim()[1])
