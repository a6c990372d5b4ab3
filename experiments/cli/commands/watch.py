"""tankq watch"""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import tyro

from tankq.agent.settings import MAX_SEED
from tankq.core.checks import check_range
from tankq.core.errors import TankqError
from tankq.experiments.cli.flags import parse
from tankq.experiments.runs.folder import Run
lazy from tankq.agent.agent import Agent
lazy from tankq.agent.policy import Policy
lazy from tankq.core.console import announce_compiling, results
lazy from tankq.env.view.keyboard import Human
lazy from tankq.env.view.playback import Playback
lazy from tankq.env.view.scene import Scene
lazy from tankq.env.view.window import require_display
lazy from tankq.experiments.recording.lineup import line_up
lazy from tankq.experiments.recording.recorder import MAX_RECORDED_ROUNDS, record

MAX_ROUNDS = 1_000_000


@dataclass(frozen=True)
class Flags:
    """Watch greedy rounds in a window, or record them. The window lists its keys."""

    players: tyro.conf.Positional[tuple[str, ...]] = ("champion",)
    """A run, RUN@N, champion, human, random, fixed:N, a robot's name, FILE.py:NAME, a jar or a Java class.
    Two are shown side by side, as in: RUN@0 RUN."""
    opponent: tuple[str, ...] = ()
    """Players or groups, who take turns round by round. By default, a run's own, or else surfer."""
    rounds: int | None = None
    """By default, until the window is closed, or one when recording."""
    record: Path | None = None
    """Write a .gif or .mp4 file, and open no window."""
    seed: int = 0
    """Picks the rounds: the same ones as in `tankq eval`."""
    follow: bool = False
    """Play each round with the run's newest checkpoint, while it trains."""
    overlay: bool = False
    """Start with what the agent senses on show."""
    design: str = ""
    """For the players random and fixed:N: FILE.py, a built-in design, or a run whose design to use."""
    field: tuple[int, int] | None = None
    """The field's width and height. By default a run's own, or else 800 600."""
    cooling_rate: float | None = None
    """The heat that a gun loses in each tick. By default a run's own, or else 0.1."""
    robots: Path | None = None
    """A folder of jars or classes, in which Java class names are looked up."""


def main(arguments: list[str]) -> None:
    flags = parse(Flags, "watch", arguments)
    check_range("--rounds", 1 if flags.rounds is None else flags.rounds, 1, MAX_ROUNDS, whole=True)
    check_range("--seed", flags.seed, 0, MAX_SEED, whole=True)
    if len(flags.players) > 2:
        raise TankqError("Only two players fit side by side: put any others after --opponent.")
    followed = Run(Path(flags.players[-1]))
    if flags.follow and not followed.agent_file.is_file():
        raise TankqError(
            f"--follow needs a run folder, and {flags.players[-1]} is none: give the one that is training."
        )

    announce_compiling()
    arena = {name: value for name in ("field", "cooling_rate") if (value := getattr(flags, name)) is not None}
    lineup = line_up(flags.players, flags.opponent, arena, flags.design, flags.robots)
    if flags.record and lineup.human:
        raise TankqError("A human needs the window, and --record opens none: leave out one of them.")
    with contextlib.closing(
        lineup.scenes(flags.rounds or (1 if flags.record else None), flags.seed)
    ) as all_scenes:
        scenes = _following(all_scenes, lineup.players[-1], followed) if flags.follow else all_scenes
        if flags.record:
            _record(scenes, flags.record, flags)
        else:
            _watch(scenes, lineup.human, flags)


def _following(scenes: Iterable[Scene], player: Policy, run: Run) -> Iterator[Scene]:
    """Gives the player the run's newest weights after each scene."""
    for scene in scenes:
        yield scene
        player.copy_weights_from(Agent.load(run.agent_file))


def _record(scenes: Iterable[Scene], path: Path, flags: Flags) -> None:
    check_range("--rounds", flags.rounds or 1, 1, MAX_RECORDED_ROUNDS, whole=True)
    verb = "Replaced" if path.exists() else "Recorded"
    record(scenes, path, flags.overlay, results.print)
    results.print(f"{verb} {path} ({path.stat().st_size / 1e6:.1f} MB)")


def _watch(scenes: Iterable[Scene], human: Human | None, flags: Flags) -> None:
    require_display("a human can play only on a desktop" if human else "add --record battle.gif for a file")
    Playback(human, flags.overlay).play_all(scenes, results.print)
