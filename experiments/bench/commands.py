"""The commands that are timed, and their inputs."""

import itertools
import json
import shutil
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np

from tankq.agent.agent import Agent
from tankq.agent.checkpoint import Checkpoint
from tankq.env.robot.designs import simple
from tankq.experiments.bench.processes import Command, run
from tankq.experiments.bench.robocode_peer import require_robocode
from tankq.experiments.bench.stepping import BATTLE
from tankq.experiments.runs.config import Config
from tankq.experiments.runs.folder import ROUND_LOG, Run
from tankq.experiments.runs.metrics import COLUMNS, RoundLog, metrics_csv
from tankq.experiments.training.schedule import REPORTS

PLOTTED = list(itertools.product(range(90, 100), range(5)))  # gammas in hundredths, and seeds
PLOTTED_ROWS, STEPS_PER_ROW = 500, 10_000
LONG_RUN_STEPS, STEPS_PER_ROUND = 100_000_000, 250
JAR = "bench.Surfer_1.0.jar"


def write_runs(folder: Path) -> None:
    """Runs with long columns of random metrics, which take as long to plot as real ones."""
    generator = np.random.default_rng(0)
    for gamma, seed in PLOTTED:
        config = Config(gamma=gamma / 100, seed=seed, steps=PLOTTED_ROWS * STEPS_PER_ROW)
        rows = [
            dict(zip(COLUMNS, values, strict=True)) | {"step": number * STEPS_PER_ROW}
            for number, values in enumerate(generator.random((PLOTTED_ROWS, len(COLUMNS))).tolist(), 1)
        ]
        made = Run(folder / f"{gamma}-{seed}")
        made.folder.mkdir()
        made.config_file.write_text(config.to_toml(), encoding="utf-8")
        made.metrics_file.write_bytes(metrics_csv(rows))
        made.baselines_file.write_text(json.dumps({"random_win_rate": 0.5, "random_return": 0.5}))


def write_long_run(folder: Path) -> None:
    """A short run, with made-up metrics and rounds as many as a long one has."""
    run(f"{SHORT_RUN.line} --out long", folder)
    made, generator, log = Run(folder / "long"), np.random.default_rng(0), RoundLog()
    for step in range(STEPS_PER_ROUND, LONG_RUN_STEPS + 1, STEPS_PER_ROUND):
        log.add(step, total_reward := generator.normal(), outcome=int(total_reward > 0))
    saved, last = Checkpoint.read(made.agent_file), made.rows()[-1]
    steps = [step for step in REPORTS if step <= LONG_RUN_STEPS]
    saved.notes["rows"] = [last | {"step": step, "episodes": step // STEPS_PER_ROUND} for step in steps]
    saved.arrays[ROUND_LOG] = log.to_array()
    made.agent_file.write_bytes(saved.to_bytes())


def write_design(folder: Path) -> None:
    shutil.copy(simple.__file__, folder / "my_tank.py")


def write_players(count: int, folder: Path) -> None:
    """Briefly trained agents of the design `simple`, as a class might hand in."""
    (folder / "players").mkdir()
    with gymnasium.make(BATTLE, design="simple", opponent="tracker") as env:
        for seed in range(count):
            Agent(env, seed).learn(20_000).frozen().save(folder / "players" / f"{seed}.npz")


def write_jar(folder: Path) -> None:
    require_robocode()
    run(f"export surfer --out {JAR}", folder)


def league(players: int) -> Command:
    return Command(
        "league ../players", partial(write_players, players), "league ../players/0.npz ../players/1.npz"
    )


HELP = Command("train --help")
SHORT_RUN = Command("train --steps 1000 --no-pictures")
BARE_RUN = Command("train", warm_up="train --steps 1000")
MILLION_STEPS = Command("train --steps 1000000 --no-pictures", warm_up=SHORT_RUN.line)
DESIGN_RUN = Command(f"{SHORT_RUN.line} --design ../my_tank.py", write_design)
JAR_RUN = Command(
    f"train --steps 20000 --no-pictures --opponent ../{JAR}",
    write_jar,
    f"{SHORT_RUN.line} --opponent ../{JAR}",
)
EVAL = Command("eval champion --opponent circler")
PLOT = Command("plot --out plot.png" + "".join(f" ../{gamma}-{seed}" for gamma, seed in PLOTTED), write_runs)
LONG_PLOT = Command("plot --out plot.png --window 100 ../long", write_long_run)
