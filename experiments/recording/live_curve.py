"""The learning curve in the window of `train --watch`."""

import math
from collections.abc import Mapping, Sequence

from matplotlib.ticker import EngFormatter

from tankq.env.view.chart import Chart
from tankq.env.view.drawing import format_number
from tankq.experiments.plots.panels import BASELINES, PANELS, baseline_key

HEIGHT = 250
LINEAR_STEPS = 300  # the axis is logarithmic from about here on
# The curve is of the first of these that has been measured.
COLUMNS = "eval_score_share", "eval_return", "win_rate", "return"
TICKS = {0: "0"} | {10**power: EngFormatter(sep="")(10**power) for power in range(3, 10)}


def live_curve(
    rows: Sequence[Mapping[str, float]], baselines: Mapping[str, float], step: int, last_step: int
) -> Chart:
    for column in COLUMNS:
        if points := [(row["step"], row[column]) for row in rows if math.isfinite(row.get(column, math.nan))]:
            break
    else:
        return Chart("Nothing is measured yet", "", [], height=HEIGHT)
    keys = {baseline_key(kind, column): name for kind, (name, _) in BASELINES.items()}
    levels = {name: baselines[key] for key, name in keys.items() if key in baselines}
    values = [*(value for _, value in points), *levels.values()]
    is_share = PANELS[column].y_scale == "share"
    low, high = (0.0, 1.0) if is_share else (min(values), max(values))

    def to_x(at: float) -> float:
        return math.log1p(at / LINEAR_STEPS) / math.log1p(last_step / LINEAR_STEPS)

    def to_y(value: float) -> float:
        return (value - low) / (high - low or 1)

    return Chart(
        PANELS[column].title,
        f"{points[-1][1]:.0%}" if is_share else format_number(points[-1][1], max(-low, high)),
        [(to_x(at), to_y(value)) for at, value in points],
        [(to_y(level), name) for name, level in levels.items()],
        [(to_x(at), label) for at, label in TICKS.items() if at <= last_step],
        HEIGHT,
        to_x(step),
    )
