"""The pictures that training leaves in its run folder."""

from pathlib import Path

from tankq.env.players import GROUPS, Player, mix, name_of
from tankq.experiments.plots import plot
from tankq.experiments.plots.figures import save_figure
from tankq.experiments.runs.folder import Run
from tankq.experiments.training.loop import Training
from tankq.experiments.training.tasks import BattleTask


def draw_pictures(run: Run, training: Training) -> list[Path]:
    """The learning curves, and for a battle a round against the strongest opponent."""
    curves, battle = run.folder / "curves.png", run.folder / "battle.gif"
    save_figure(plot(run.folder), curves)
    if not isinstance(training.task, BattleTask):
        return [curves]

    from tankq.experiments.recording import record_battle

    record_battle(training.agent, strongest(mix(training.task.opponents)[0]), battle, rounds=1, seed=0)
    return [curves, battle]


def strongest(players: list[Player]) -> Player:
    """The highest on the ladder of rivals, or else the first."""
    rungs = {name: rung for rung, name in enumerate(GROUPS["rivals"])}
    return max(players, key=lambda player: rungs.get(name_of(player), -1))
