"""tankq watch"""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import tyro

from tankq.agent.settings import MAX_SEED
from tankq.core.checks import check_range
from tankq.core.errors import TankqError
from tankq.experiments.cli.flags import parse
from tankq.experiments.runs.folder import Run

if TYPE_CHECKING:
    from tankq.env.players import Player
    from tankq.env.view.keyboard import Human
    from tankq.env.view.scene import Scene

MAX_ROUNDS = 1_000_000
USUAL_OPPONENT = "surfer"


@dataclass(frozen=True)
class Flags:
    """Watch greedy rounds in a window, or record them. The window lists its keys."""

    player: tyro.conf.Positional[str] = "champion"
    """A run folder, champion, human, random, fixed:N, a robot's name, or FILE.py:NAME."""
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


def main(arguments: list[str]) -> None:
    flags = parse(Flags, "watch", arguments)
    check_range("--rounds", 1 if flags.rounds is None else flags.rounds, 1, MAX_ROUNDS, whole=True)
    check_range("--seed", flags.seed, 0, MAX_SEED, whole=True)
    if _is_human(flags.player) and any(map(_is_human, flags.opponent)):
        raise TankqError("There are keys for only one human: give the other seat another player.")
    with_human = any(map(_is_human, (flags.player, *flags.opponent)))
    if flags.record and with_human:
        raise TankqError("A human needs the window, and --record opens none: leave out one of them.")

    from tankq.core.console import announce_compiling
    from tankq.env.view.keyboard import Human

    announce_compiling()
    human = Human()
    rounds = _rounds(flags, human)
    if flags.record:
        _record(rounds, flags.record, flags)
    else:
        _watch(rounds, human if with_human else None, flags)


def _is_human(name: str) -> bool:
    return name.strip().lower() == "human"


def _rounds(flags: Flags, human: "Human") -> Iterator["Scene"]:
    from tankq.experiments.players import find_player, find_players, usual_opponents
    from tankq.experiments.recording.scenes import scenes

    player = human if _is_human(flags.player) else find_player(flags.player)
    is_run = hasattr(player, "steps") and Run(Path(flags.player)).config_file.is_file()
    names = flags.opponent or (usual_opponents(flags.player) if is_run else (USUAL_OPPONENT,))
    opponents = [found for name in names for found in ([human] if _is_human(name) else find_players([name]))]
    refresh = _follower(player, flags.player) if flags.follow else lambda: None
    return scenes(player, opponents, flags.rounds or (1 if flags.record else None), flags.seed, refresh)


def _follower(player: "Player", folder: str) -> Callable[[], None]:
    """A function that gives the player the newest weights in its run folder."""
    from tankq.agent.agent import Agent
    from tankq.agent.checkpoint import Checkpoint

    file = Run(Path(folder)).agent_file
    if not (isinstance(player, Agent) and file.is_file()):
        raise TankqError(f"--follow needs a run folder, and {folder} is none: give the one that is training.")
    return lambda: player.restore(Checkpoint.read(file), file)


def _record(rounds: Iterator["Scene"], path: Path, flags: Flags) -> None:
    from tankq.core.console import results
    from tankq.experiments.recording import MAX_RECORDED_ROUNDS, record

    check_range("--rounds", flags.rounds or 1, 1, MAX_RECORDED_ROUNDS, whole=True)
    verb = "Replaced" if path.exists() else "Recorded"
    record(rounds, path, flags.overlay, results.print)
    results.print(f"{verb} {path} ({path.stat().st_size / 1e6:.1f} MB)")


def _watch(rounds: Iterator["Scene"], human: "Human | None", flags: Flags) -> None:
    from tankq.core.console import results
    from tankq.env.view.theatre import Theatre
    from tankq.env.view.window import require_display
    from tankq.experiments.recording.scenes import summary

    require_display("a human can play only on a desktop" if human else "add --record battle.gif for a file")
    theatre = Theatre(human, flags.overlay)
    with contextlib.closing(theatre.window):
        for scene in rounds:
            theatre.play(scene)
            if scene.decided:
                results.print(summary(scene))
            if theatre.window.closed:
                break
