"""tankq train"""

import contextlib
import dataclasses
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tankq.core.console import announce_compiling, messages, quoted, results
from tankq.core.errors import TankqError
from tankq.experiments.cli.flags import parse, typed_flags
from tankq.experiments.runs.config import Config
from tankq.experiments.runs.defaults import configure, file_settings, reconfigure
from tankq.experiments.runs.folder import Run
lazy from tankq.agent.agent import Diverged
lazy from tankq.env.robocode.robots import BattleFailed
lazy from tankq.env.view.window import require_display
lazy from tankq.experiments.cli.progress import progress_bar, stop_requests, sudden_stop
lazy from tankq.experiments.cli.verdict import verdict
lazy from tankq.experiments.players import player_name
lazy from tankq.experiments.recording.after_training import draw_plot_and_gif
lazy from tankq.experiments.recording.live import watching
lazy from tankq.experiments.training.loop import Training


@dataclass(frozen=True)
class Options:
    out: str = ""
    """The run folder to make. By default, a new one under runs/."""
    preset: str = ""
    """Start from the settings of `default`, `classic` or `table`."""
    config: str = ""
    """Start from the settings in a TOML file, such as a run's config.toml."""
    resume: str = ""
    """Carry on with this run. A larger --steps or --rounds extends it."""
    tensorboard: bool = False
    """Also log the metrics for TensorBoard, in the run folder."""
    pictures: bool = True
    """End by drawing the learning curves, and recording a round from before and after training."""
    watch: bool = False
    """Show the agent and its curve in a window as it learns. P pauses, and S then shows one update."""
    paused: bool = False
    """As --watch, but begin paused, before the first update."""


@dataclass(frozen=True)
class Flags(Config, Options):
    """Train an agent. Flags override the config file, which overrides the preset.

    The defaults shown are for the design `duel`. Other designs, envs and presets have their own.
    """


def main(arguments: list[str]) -> None:
    options, config = _read_flags(arguments)
    run = Run(Path(options.resume or options.out))
    if options.out:
        run.require_unused()

    if options.tensorboard:  # a missing extra is refused before there is a run folder
        from tankq.experiments.training.tensorboard_log import TensorBoardLog
    if options.watch or options.paused:
        require_display("leave out --watch")
    announce_compiling()
    with contextlib.ExitStack() as stack:
        if options.resume:
            stack.enter_context(run.locked())
        with sudden_stop():  # a new run has no folder yet, so nothing is lost or left behind
            training = stack.enter_context(Training(config, run if options.resume else None))
            training.warm_up()
        if not options.resume:
            run = run if options.out else Run.numbered(_folder_stem(config))
            stack.enter_context(run.locked())
            run.require_unused()
        observers: list[Callable[[], bool | None]] = []
        if options.tensorboard:
            log = stack.enter_context(TensorBoardLog(run))
            observers.append(lambda: log.catch_up(training.rows))
        _train(training, run, observers, options)
        _report_result(training, run, options.pictures)


def _read_flags(arguments: list[str]) -> tuple[Options, Config]:
    flags = parse(Flags, "train", arguments, default=Flags(**configure({}).as_dict()))
    typed = typed_flags(arguments)
    given = {name: value for name, value in vars(flags).items() if name in typed}
    options = Options(
        **{flag.name: given.pop(flag.name, flag.default) for flag in dataclasses.fields(Options)}
    )
    if options.resume and options.out:
        raise TankqError(
            "--resume carries on in the run's own folder: leave out --out, or use --init for a new run."
        )
    given |= {"preset": options.preset} if options.preset else {}
    given = file_settings(Path(options.config), given) if options.config else given
    config = reconfigure(Run.open(options.resume), given) if options.resume else configure(given)
    if "momentum" in typed and config.rule != "momentum":
        messages.print("--momentum has no effect without --rule momentum or --preset classic.")
    return options, config


def _folder_stem(config: Config) -> str:
    opponent = config.opponent[0] if len(config.opponent) == 1 else "mix"
    name = opponent if config.is_battle else config.env
    return re.sub(r"\W+", "-", Path(name).name.lower()).strip("-") or "run"


def _train(
    training: Training, run: Run, observers: list[Callable[[], bool | None]], options: Options
) -> None:
    """An observer is called a few times a second, and stops the run by returning False."""
    carry_on = f"tankq train --resume {quoted(run.folder)}"
    messages.print(f"Training in {run.folder}")
    with stop_requests(lambda: training.evaluating) as stop:
        try:
            with progress_bar(training) as update, contextlib.ExitStack() as window:
                if options.watch or options.paused:
                    observers.append(
                        window.enter_context(watching(training, run, options.paused, stop.is_set))
                    )

                def on_progress() -> bool:
                    answers = [observe() for observe in (update, *observers)]
                    return False not in answers and not stop.is_set()

                training.train(run, on_progress)
            if not training.finished:
                raise KeyboardInterrupt
        except Diverged as error:
            raise TankqError(
                f"{error} The last good checkpoint is kept: {carry_on} --learning-rate "
                f"{training.config.learning_rate / 10:g}"
            ) from error
        except BattleFailed as error:
            raise TankqError(f"{error} The last checkpoint is kept: {carry_on}") from error
        except KeyboardInterrupt:
            messages.print(f"Stopped, and the run is saved. To carry on:\n  {carry_on}")
            raise


def _report_result(training: Training, run: Run, pictures: bool) -> None:
    agent, folder = training.agent, quoted(player_name(run.folder))
    length = f"{agent.steps:,} steps" + (f" ({agent.episodes:,} rounds)" if training.config.rounds else "")
    results.print(f"Trained {length} in {training.seconds:.1f} s, into {run.folder}")
    for line in verdict(run.rows()[-1], training.baselines or {}):
        results.print(line)
    if not training.metrics_file_is_current:
        results.print(
            f"Could not update {run.metrics_file}: close it, then run tankq train --resume {folder}"
        )
    if pictures:
        results.print("Drew", " and ".join(map(str, draw_plot_and_gif(run, training))))
    results.print(
        "Next:", *(f"  tankq {command} {folder}" for command in ("watch", "eval", "plot")), sep="\n"
    )
