"""The rounds that are shown, for `watch` and for recordings."""

import contextlib
import itertools
from collections.abc import Generator, Iterator, Sequence

from tankq.env.match import Match
from tankq.env.players import Player
from tankq.env.view.battle_scene import BattleScene, SideBySide
from tankq.env.view.scene import Scene
from tankq.env.view.scoreboard import Standing


def battle_scenes(
    players: Sequence[Player], opponents: Sequence[Player], rounds: int | None, seed: int
) -> Generator[Scene, None, None]:
    """So many rounds, or endless ones, of one player or of two side by side.

    The opponents take turns, each in the battle that `eval` plays.
    """
    with contextlib.ExitStack():
        pairings: dict[int, list[tuple[Match, Standing]]] = {}
        for number, title in enumerate(titles("Round", rounds)):
            turn = number % len(opponents)
            if turn not in pairings:
                pairings[turn] = [(Match(player, opponents[turn]), Standing()) for player in players]
                for match, _ in pairings[turn]:
                    match.start_battle(seed)
            shown = [
                BattleScene(match, title, standing, len(players) > 1) for match, standing in pairings[turn]
            ]
            yield SideBySide(*shown) if len(players) > 1 else shown[0]


def titles(word: str, count: int | None) -> Iterator[str]:
    for number in itertools.islice(itertools.count(1), count):
        yield f"{word} {number:,}" + (f" of {count:,}" if (count or 1) > 1 else "")
