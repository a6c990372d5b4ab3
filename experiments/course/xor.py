"""The course's first step: the network on XOR, over many random starts."""

import statistics
from dataclasses import dataclass
from typing import Any

from tankq.experiments.course.settings import MAX_TRIALS, XorSettings
from tankq.experiments.evaluation.intervals import margin_of_mean
from tankq.experiments.plots.figures import Figure, Style, add_legend, line_entries, line_styles, new_figure
from tankq.experiments.runs.csv_files import Rows, print_rows
from tankq.nets import Fit, Network

FAINT_TRIALS = 12  # drawn behind the median one
TARGET_LINE: Style = {"linestyle": ":", "color": "dimgrey"}
COLUMNS = {
    "": "{label}",
    "trials": "{trials:,}",
    "converged": "{converged:,}",
    "mean epochs": "{mean_epochs:,.1f}",
    "95% margin": "±{mean_epochs_margin:,.1f}",
    "s.d.": "{sd_epochs:,.1f}",
}


def run_trial(settings: XorSettings, trial: int) -> Fit:
    low = -1 if settings.encoding == "bipolar" else 0
    network = Network(
        2,
        settings.hidden,
        1,
        learning_rate=settings.learning_rate,
        momentum=settings.momentum,
        bounds=(low, 1),
        seed=settings.seed * MAX_TRIALS + trial,
    )
    inputs, targets = [[low, low], [low, 1], [1, low], [1, 1]], [low, 1, 1, low]
    return network.fit(inputs, targets, target_error=settings.target_error, max_epochs=settings.max_epochs)


@dataclass(frozen=True)
class Trials:
    settings: XorSettings
    epochs: list[int]
    converged: list[bool]

    @classmethod
    def run(cls, settings: XorSettings) -> Trials:
        trials = cls(settings, [], [])
        for trial in range(settings.trials):
            fit = run_trial(settings, trial)
            trials.epochs.append(fit.epochs)
            trials.converged.append(fit.converged)
        return trials

    def summary(self) -> dict[str, Any]:
        """The epochs are those of the trials that converged, and None if there are none."""
        epochs = [count for count, converged in zip(self.epochs, self.converged, strict=True) if converged]
        spread = statistics.stdev(epochs) if len(epochs) > 1 else None
        return {
            "encoding": self.settings.encoding,
            "momentum": self.settings.momentum,
            "trials": len(self.epochs),
            "converged": len(epochs),
            "mean_epochs": statistics.fmean(epochs) if epochs else None,
            "mean_epochs_margin": None if spread is None else margin_of_mean(epochs),
            "sd_epochs": spread,
        }

    def median_trial(self) -> int:
        return self.epochs.index(statistics.median_low(self.epochs))


def show_trials(cases: dict[str, Trials]) -> Rows:
    """Print a row for each case, and return the rows."""
    rows = [{"label": label} | trials.summary() for label, trials in cases.items()]
    print_rows(rows, COLUMNS)
    return rows


def plot_trials(cases: dict[str, Trials], title: str = "") -> Figure:
    """Error against epoch. The few trials that are drawn are run again, so that none has to be kept."""
    figure, (axes,) = new_figure([(1, 5.0)], title)
    styles = dict(zip(cases, line_styles(), strict=False))

    def draw(settings: XorSettings, trial: int, style: Style) -> None:
        fit = run_trial(settings, trial)
        axes.plot(range(1, fit.epochs + 1), fit.errors, **style)

    for label, trials in cases.items():
        for trial in range(min(FAINT_TRIALS, len(trials.epochs))):
            draw(trials.settings, trial, {"color": styles[label]["color"], "alpha": 0.2, "linewidth": 0.8})
        draw(trials.settings, trials.median_trial(), styles[label])
    for target in {trials.settings.target_error for trials in cases.values()}:
        axes.axhline(target, **TARGET_LINE)
    axes.set(xscale="log", xlabel="epoch", ylabel="summed error E", ylim=(0, None))
    note = "Bold: the trial of median length. Faint: the first few."
    add_legend(figure, line_entries(styles) + line_entries({"target": TARGET_LINE}), note)
    return figure
