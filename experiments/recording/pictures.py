"""The pictures that training leaves in its run folder."""

import contextlib
import itertools
from pathlib import Path

from tankq.env.players import mix
from tankq.experiments.players import load_agent
from tankq.experiments.plots import plot
from tankq.experiments.plots.figures import save_figure
from tankq.experiments.recording.recorder import record
from tankq.experiments.recording.scenes import battle_scenes, strongest_first
from tankq.experiments.runs.folder import Run
from tankq.experiments.runs.signature import may_replace
from tankq.experiments.training.loop import Training
from tankq.experiments.training.tasks import BattleTask


def draw_pictures(run: Run, training: Training) -> list[Path]:
    """The learning curves, and for a battle one round against the strongest opponent, before and after."""
    curves, battle = _free_name(run.folder / "curves.png"), _free_name(run.folder / "battle.gif")
    save_figure(plot(run.folder), curves)
    if not isinstance(training.task, BattleTask):
        return [curves]

    first = list(run.snapshots().items())[:1]  # format 1 kept none
    players = [load_agent(str(run.folder), file).frozen("before") for _, file in first]
    players.append(training.agent.frozen("after" if players else "agent"))
    opponents = strongest_first(mix(training.task.steady_opponents)[0])
    with contextlib.closing(battle_scenes(players, opponents, 1, 0, **training.config.arena)) as scenes:
        record(scenes, battle, overlay=False, report=lambda _: None, hurry=True)
    return [curves, battle]


def _free_name(path: Path) -> Path:
    """A file that the user has put under that name is left alone."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(filter(may_replace, itertools.chain([path], numbered)))
