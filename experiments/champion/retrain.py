"""Trains a champion from nothing.

Each generation starts from the one before. Besides the usual opponents it meets a pool of the earlier
generations, and of exploiters: agents that were trained against one generation alone.
"""

import argparse
from pathlib import Path
from typing import Any

from tankq.core.console import results
from tankq.experiments.champion import one_line_errors
from tankq.experiments.runs.config import read_settings
from tankq.experiments.runs.defaults import configure
from tankq.experiments.runs.folder import Run
from tankq.experiments.training.loop import Training

SETTINGS_FILE = Path(__file__).parent.with_name("champion.toml")
GENERATIONS = 3
EXPLOITER_SHARE = 0.2  # of a generation's steps
EXPLOITER_LUCK = 0.5  # an exploiter is paid for real hits too, so that it can find what the senses miss


def retrain(folder: Path, seed: int, settings: dict[str, Any]) -> Run:
    """Returns the last generation. It carries on from whatever the folder already holds."""
    pool: list[str] = []
    start: dict[str, Any] = {}
    for number in range(1, GENERATIONS + 1):
        own = settings | start | {"seed": GENERATIONS * seed + number}
        run = _train(folder / f"generation-{number}", own | {"opponent": [*settings["opponent"], *pool]})
        start = {"init": str(run.folder)}
        if number < GENERATIONS:
            aim = {"opponent": [str(run.folder)], "reward_luck": EXPLOITER_LUCK}
            length = {"steps": int(EXPLOITER_SHARE * settings["steps"])}
            exploiter = _train(folder / f"exploiter-{number}", own | start | aim | length)
            pool += [str(run.folder), str(exploiter.folder)]
    return run


def _train(folder: Path, settings: dict[str, Any]) -> Run:
    run = Run(folder)
    with run.locked(), Training(configure(settings), run) as training:
        training.train(run)
    results.print(f"Trained {training.agent.steps:,} steps in {training.seconds:.0f} s, into {folder}")
    return run


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m tankq.experiments.champion.retrain", description=__doc__)
    parser.add_argument("folder", type=Path, help="for the runs of all the generations")
    parser.add_argument("seed", type=int, nargs="?", default=0)
    arguments = parser.parse_args()
    with one_line_errors():
        retrain(arguments.folder.absolute(), arguments.seed, read_settings(SETTINGS_FILE))
