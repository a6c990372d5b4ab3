"""The learning curve in the window of `train --watch`."""

import math
from collections.abc import Mapping, Sequence

from tankq.env.view.chart import Chart
from tankq.env.view.pen import number

HEIGHT = 250
LINEAR_STEPS = 300  # the axis is logarithmic from about here on
# The curve is of the first of these that has been measured.
TITLES = {
    "eval_score_share": "Score share in greedy play",
    "eval_return": "Return in greedy play",
    "win_rate": "Rounds won while training",
    "return": "Return while training",
}
TICKS = {
    0: "0",
    10**3: "1k",
    10**4: "10k",
    10**5: "100k",
    10**6: "1M",
    10**7: "10M",
    10**8: "100M",
    10**9: "1G",
}


def live_curve(
    rows: Sequence[Mapping[str, float]], baselines: Mapping[str, float], step: int, last_step: int
) -> Chart:
    for column in TITLES:
        if points := [(row["step"], row[column]) for row in rows if math.isfinite(row.get(column, math.nan))]:
            break
    else:
        return Chart("Nothing is measured yet", "", [], height=HEIGHT)
    names = {"random": "random", "best_fixed": "best fixed action"}
    keys = {f"{kind}_{column.removeprefix('eval_')}": name for kind, name in names.items()}
    levels = {name: baselines[key] for key, name in keys.items() if key in baselines}
    values = [*(value for _, value in points), *levels.values()]
    is_share = "return" not in column
    low, high = (0.0, 1.0) if is_share else (min(values), max(values))

    def across(at: float) -> float:
        return math.log1p(at / LINEAR_STEPS) / math.log1p(last_step / LINEAR_STEPS)

    def up(value: float) -> float:
        return (value - low) / (high - low or 1)

    return Chart(
        TITLES[column],
        f"{points[-1][1]:.0%}" if is_share else number(points[-1][1], max(-low, high)),
        [(across(at), up(value)) for at, value in points],
        [(up(level), name) for name, level in levels.items()],
        [(across(at), label) for at, label in TICKS.items() if at <= last_step],
        HEIGHT,
        across(step),
    )
