"""The plot and the GIF that training leaves in its run folder."""

import contextlib
import itertools
import math
from collections.abc import Sequence
from pathlib import Path

from tankq.env.players import Player, mix, name_of
from tankq.experiments.players import load_agent
from tankq.experiments.plots import plot
from tankq.experiments.plots.curves import Metrics, measured
from tankq.experiments.plots.figures import save_figure
from tankq.experiments.recording.recorder import record
from tankq.experiments.recording.scenes import battle_scenes, strongest_first
from tankq.experiments.runs.folder import Run
from tankq.experiments.runs.signature import may_replace
from tankq.experiments.training.loop import Training
from tankq.experiments.training.tasks import BattleTask

LAST_ROWS = 3  # the mean of this many rows of metrics is steadier than the last alone


def draw_plot_and_gif(run: Run, training: Training) -> list[Path]:
    """The learning curves, and for a battle one round from before and after training."""
    curves, gif = _free_name(run.folder / "curves.png"), _free_name(run.folder / "battle.gif")
    save_figure(plot(run.folder), curves)
    if not isinstance(training.task, BattleTask):
        return [curves]

    first = list(run.snapshots().items())[:1]  # format 1 kept none
    players = [load_agent(str(run.folder), file).frozen("agent") for _, file in first]
    players.append(training.agent.frozen("agent"))
    opponents = [most_improved_against(mix(training.task.steady_opponents)[0], run.metrics())]
    with contextlib.closing(battle_scenes(players, opponents, 1, 0, **training.config.arena)) as scenes:
        record(scenes, gif, overlay=False, report=lambda _: None, speed_up=True)
    return [curves, gif]


def most_improved_against(opponents: Sequence[Player], metrics: Metrics) -> Player:
    """The opponent against which the score share rose most. If that was not measured, the strongest."""

    def gain(opponent: Player) -> float:
        shares = measured(metrics, "step", f"eval_score_share/{name_of(opponent)}")[1]
        return float(shares[-LAST_ROWS:].mean() - shares[0]) if len(shares) else -math.inf

    return max(strongest_first(opponents), key=gain)


def _free_name(path: Path) -> Path:
    """The path itself, or a numbered one if the user has put a file of their own there."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(filter(may_replace, itertools.chain([path], numbered)))
