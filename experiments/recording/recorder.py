"""Battles as GIF or MP4 files, or inline in a notebook. None of it needs a display."""

import base64
import contextlib
import html
import importlib.util
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from tankq.agent.settings import MAX_SEED
from tankq.core.checks import check_range
from tankq.core.errors import TankqError
from tankq.core.state import Array
from tankq.env.players import Player
from tankq.env.view.scene import Scene
from tankq.experiments.players import find_player, find_players, usual_arena
from tankq.experiments.recording.scenes import battle_scenes
from tankq.experiments.recording.video import write_gif, write_mp4

MAX_RECORDED_ROUNDS = 1000
SECONDS_TO_DOUBLE = 4  # the speed of a recording that speeds up
FORMATS = {".gif": (write_gif, 20), ".mp4": (write_mp4, 60)}  # and their frames a second


def record_battle(
    player: Player | str,
    opponent: Player | str,
    path: str | Path,
    rounds: int = 1,
    seed: int = 0,
    *,
    overlay: bool = False,
) -> list[str]:
    """Record rounds between players, or players' names, as a .gif or .mp4. Returns a line on each round."""
    check_range("rounds", rounds, 1, MAX_RECORDED_ROUNDS, whole=True)
    check_range("seed", seed, 0, MAX_SEED, whole=True)
    arena = usual_arena(player) if isinstance(player, str) else {}
    player = find_player(player) if isinstance(player, str) else player
    opponents = find_players([opponent]) if isinstance(opponent, str) else [opponent]
    lines: list[str] = []
    with contextlib.closing(battle_scenes([player], opponents, rounds, seed, **arena)) as scenes:
        record(scenes, Path(path), overlay, lines.append)
    return lines


def _check_destination(path: Path) -> None:
    if path.suffix.lower() not in FORMATS or path.is_dir():
        raise TankqError(f"Cannot record to {path}: give a file whose name ends in .gif or .mp4.")
    if not path.parent.is_dir():
        raise TankqError(f"There is no folder {path.parent} to record into: make it first.")
    if path.suffix.lower() == ".mp4" and not importlib.util.find_spec("imageio_ffmpeg"):
        raise TankqError("MP4 needs the mp4 extra: run `pip install imageio-ffmpeg`, or record a .gif.")


def record(
    scenes: Iterable[Scene], path: Path, overlay: bool, report: Callable[[str], None], speed_up: bool = False
) -> None:
    """The file appears only once it is complete. With `speed_up`, a round plays faster and faster."""
    _check_destination(path)
    write, rate = FORMATS[path.suffix.lower()]

    def frames() -> Iterator[Array]:
        for scene in scenes:
            due, speed = 1.0, 1.0
            while not scene.over:
                speed *= 2 ** (1 / (rate * SECONDS_TO_DOUBLE)) if speed_up else 1
                ticks, due = divmod(due + (1 if scene.decided else speed) * scene.rate / rate, 1)
                for _ in range(int(ticks)):
                    scene.tick()
                yield np.asarray(scene.draw(overlay).get_view("2")).T.copy()  # rows of 0xRRGGBB pixels
            report(scene.summary)

    with tempfile.TemporaryDirectory(prefix=".recording-", dir=path.parent) as folder:
        draft = Path(folder, "draft").with_suffix(path.suffix.lower())
        write(draft, frames(), rate)
        draft.replace(path)


@dataclass(frozen=True)
class InlineGif:
    """A recorded battle, which a notebook plays when it is the value of a cell."""

    rounds: list[str]
    gif: bytes = field(repr=False)

    def _repr_html_(self) -> str:
        source = f"data:image/gif;base64,{base64.b64encode(self.gif).decode()}"
        return f'<img src="{source}" alt="{html.escape(". ".join(self.rounds))}" style="max-width: 100%">'


def show_battle(
    player: Player | str = "champion",
    opponent: Player | str = "surfer",
    rounds: int = 1,
    seed: int = 0,
    *,
    overlay: bool = False,
) -> InlineGif:
    """A battle to show inline in a notebook. Give players, such as an `Agent`, or their names."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "battle.gif")
        return InlineGif(
            record_battle(player, opponent, path, rounds, seed, overlay=overlay), path.read_bytes()
        )
