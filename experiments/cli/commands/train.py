"""tankq train"""

import argparse
import contextlib
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tankq.agent.settings import Settings, default_settings
from tankq.core.errors import TankqError
from tankq.experiments.cli.flags import parse, plain_arguments
from tankq.experiments.runs.config import Config, read_config
from tankq.experiments.runs.folder import Run

if TYPE_CHECKING:
    from tankq.experiments.training.loop import Training
    from tankq.experiments.training.tensorboard_log import TensorBoardLog


@dataclass(frozen=True)
class Sources:
    out: str = ""
    """The run folder to make. By default, a new one under runs/."""
    preset: str = ""
    """Start from the settings of `default`, `classic` or `table`."""
    config: str = ""
    """Start from the settings in a TOML file, such as a run's config.toml."""
    resume: str = ""
    """Carry on with this run. A larger --steps extends it."""
    tensorboard: bool = False
    """Also log the metrics for TensorBoard, in the run folder."""
    pictures: bool = True
    """End by drawing the learning curves and recording a battle."""


@dataclass(frozen=True)
class Flags(Config, Sources):
    """Train an agent. Flags override the config file, which overrides the preset."""


def main(arguments: list[str]) -> None:
    flags = _read_flags(arguments)
    config = Config(**{name: getattr(flags, name) for name in Config().as_dict()})
    if flags.resume and flags.out:
        raise TankqError(
            "--resume carries on in the run's own folder: leave out --out, or use --init for a new run."
        )
    run = Run(Path(flags.resume or flags.out))
    if flags.out:
        run.require_unused()

    from tankq.core.console import announce_compiling
    from tankq.experiments.cli.progress import sudden_stop
    from tankq.experiments.training.loop import Training

    announce_compiling()
    with contextlib.ExitStack() as stack:
        if flags.resume:
            stack.enter_context(run.locked())
        training = Training(config, run if flags.resume else None)
        if flags.tensorboard:
            from tankq.experiments.training.tensorboard_log import TensorBoardLog
        with sudden_stop():  # a new run has no folder yet, so nothing is lost or left behind
            training.warm_up(run if flags.resume else None)
        if not flags.resume:
            run = run if flags.out else Run.numbered(_stem(config))
            stack.enter_context(run.locked())
            run.require_unused()
        log = stack.enter_context(TensorBoardLog(run)) if flags.tensorboard else None
        _train(training, run, log)
    _conclude(training, run, flags.pictures)


def _read_flags(arguments: list[str]) -> Flags:
    """The sources of settings are read first, since they give the other flags their defaults."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    for name in ("preset", "config", "resume", "init"):
        parser.add_argument(f"--{name}", nargs="?")
    given = parser.parse_known_args(plain_arguments(Flags, arguments))[0]

    def layered(base: Config) -> Config:
        if given.preset and given.resume:  # the whole preset, or `default` would go unheard
            base = base.changed(asdict(Settings()))
        base = base.changed(default_settings({"preset": given.preset})) if given.preset else base
        return read_config(Path(given.config), base) if given.config else base

    defaults = layered(Run.open(given.resume).config() if given.resume else Config())
    if (given.init or defaults.init) and not given.resume:
        from tankq.experiments.training.loop import inherited_settings

        defaults = layered(Config().changed(inherited_settings(given.init or defaults.init)))
    return parse(Flags, "train", arguments, default=Flags(**defaults.as_dict()))


def _stem(config: Config) -> str:
    name = config.env if not config.is_battle else config.opponent[0] if len(config.opponent) == 1 else "mix"
    return re.sub(r"\W+", "-", Path(name).name.lower()).strip("-") or "run"


def _train(training: "Training", run: Run, log: "TensorBoardLog | None") -> None:
    from tankq.agent.agent import Diverged
    from tankq.core.console import messages, quoted
    from tankq.experiments.cli.progress import progress_bar, stop_requests

    carry_on = f"tankq train --resume {quoted(run.folder)}"
    messages.print(f"Training in {run.folder}")
    with stop_requests(lambda: training.evaluating) as stop:
        try:
            with progress_bar(training) as update:

                def on_progress() -> bool:
                    update()
                    if log:
                        log.catch_up(training.rows)
                    return not stop.is_set()

                training.train(run, on_progress)
            if not training.finished:
                raise KeyboardInterrupt
        except Diverged as error:
            raise TankqError(
                f"{error} The last good checkpoint is kept: {carry_on} --learning-rate "
                f"{training.config.learning_rate / 10:g}"
            ) from error
        except KeyboardInterrupt:
            messages.print(f"Stopped, and the run is saved. To carry on:\n  {carry_on}")
            raise


def _conclude(training: "Training", run: Run, pictures: bool) -> None:
    from tankq.core.console import quoted, results
    from tankq.experiments.players import player_name

    config, folder = training.config, quoted(player_name(run.folder))
    results.print(f"Trained {training.agent.steps:,} steps in {training.seconds:.0f} s, into {run.folder}")
    if pictures:
        from tankq.experiments.plots.pictures import draw_pictures

        results.print("Drew", " and ".join(map(str, draw_pictures(run, training))))
    commands = ("watch", "eval", "plot") if config.is_battle else ("eval", "plot")
    results.print("Next:", *(f"  tankq {command} {folder}" for command in commands), sep="\n")
