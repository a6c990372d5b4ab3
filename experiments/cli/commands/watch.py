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

    players: tyro.conf.Positional[tuple[str, ...]] = ("champion",)
    """A run folder, RUN@STEP, champion, human, random, fixed:N, a robot's name, FILE.py:NAME or a jar. Two
    are shown side by side, as in: RUN@0 RUN."""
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
    if len(flags.players) > 2:
        raise TankqError(
            "Only two players fit side by side: give one or two, and put any others after --opponent."
        )
    with_human = any(map(_is_human, (*flags.players, *flags.opponent)))
    if with_human and (
        len(flags.players) > 1 or (_is_human(flags.players[0]) and any(map(_is_human, flags.opponent)))
    ):
        raise TankqError(
            "There are keys for only one human on one field: give the other seat another player."
        )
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
    from tankq.experiments.recording.scenes import battle_scenes

    players = [human if _is_human(name) else find_player(name) for name in flags.players]
    last = flags.players[-1]
    is_run = hasattr(players[-1], "steps") and Run(Path(last)).config_file.is_file()
    names = flags.opponent or (usual_opponents(last) if is_run else (USUAL_OPPONENT,))
    opponents = [found for name in names for found in ([human] if _is_human(name) else find_players([name]))]
    refresh = _follower(players[-1], last) if flags.follow else lambda: None
    for scene in battle_scenes(players, opponents, flags.rounds or (1 if flags.record else None), flags.seed):
        refresh()
        yield scene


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
    from tankq.experiments.recording.recorder import MAX_RECORDED_ROUNDS, record

    check_range("--rounds", flags.rounds or 1, 1, MAX_RECORDED_ROUNDS, whole=True)
    verb = "Replaced" if path.exists() else "Recorded"
    record(rounds, path, flags.overlay, results.print)
    results.print(f"{verb} {path} ({path.stat().st_size / 1e6:.1f} MB)")


def _watch(rounds: Iterator["Scene"], human: "Human | None", flags: Flags) -> None:
    from tankq.core.console import results
    from tankq.env.view.playback import Playback
    from tankq.env.view.window import require_display

    require_display("a human can play only on a desktop" if human else "add --record battle.gif for a file")
    playback = Playback(human, flags.overlay)
    with contextlib.closing(playback.window):
        for scene in rounds:
            playback.play(scene)
            if scene.decided:
                results.print(scene.summary)
            if playback.window.closed:
                break
