"""The error of networks as they were fitted to a table."""

import csv
from typing import Any

from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from tankq.core.errors import TankqError
from tankq.experiments.plots.curves import Metrics, mean_curve
from tankq.experiments.plots.figures import Figure, add_legend, line_styles, new_figure
from tankq.experiments.plots.panels import draw_mean, mean_note
from tankq.experiments.runs.config import read_toml
from tankq.experiments.runs.folder import Run
from tankq.experiments.runs.groups import Groups, describe


def plot_fits(groups: Groups, title: str = "") -> Figure:
    groups = _by_fit_settings(groups)
    figure, (axes,) = new_figure([(1, 5.0)], title)
    styles = dict(zip(groups, line_styles(), strict=False))
    for label, runs in groups.items():
        draw_mean(axes, mean_curve(list(map(_errors, runs)), "epoch", "rms_error"), styles[label])
    axes.set_title("RMS error against the table's visited entries", fontsize=15)
    axes.set_xlabel("epoch", fontsize=12)
    axes.set_ylim(0, None)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    entries = [(label or "network", Line2D([], [], **style)) for label, style in styles.items()]
    add_legend(figure, entries, mean_note([len(runs) for runs in groups.values()]))
    return figure


def _by_fit_settings(groups: Groups) -> Groups:
    """Runs with one config are only seeds of each other if they were also fitted alike."""
    settings = {run: _fit_settings(run) for runs in groups.values() for run in runs}
    names = dict.fromkeys(name for own in settings.values() for name in own)
    differing = [name for name in names if len({str(own.get(name)) for own in settings.values()}) > 1]
    if "table" in differing:
        differing = [name for name in differing if name != "table_digest"]
    split: Groups = {}
    for label, runs in groups.items():
        for run in runs:
            own = describe({name: settings[run][name] for name in differing if name in settings[run]})
            split.setdefault(", ".join(filter(None, (label, own))), []).append(run)
    return split


def _fit_settings(run: Run) -> dict[str, Any]:
    """Format 1 did not save them, so there each run stands alone."""
    file = run.folder / "fit.toml"
    return read_toml(file) if file.exists() else {"run": str(run.folder)}


def _errors(run: Run) -> Metrics:
    try:
        lines = run.fit_file.read_text(encoding="utf-8-sig").lower().split()
        errors = [float(row["rms_error"]) for row in csv.DictReader(lines)]
    except (KeyError, TypeError, ValueError, csv.Error) as error:
        raise TankqError(f"{run.fit_file} is damaged: run `tankq fit` again.") from error
    return {"epoch": range(1, len(errors) + 1), "rms_error": errors}
