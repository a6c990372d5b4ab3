"""The rounds of a show, for `watch` and for recordings."""

import itertools
from collections.abc import Callable, Iterator, Sequence

from tankq.env.match import Match
from tankq.env.players import Player, name_of
from tankq.env.view.panel import Standing
from tankq.env.view.scene import Scene


def scenes(
    player: Player,
    opponents: Sequence[Player],
    rounds: int | None,
    seed: int,
    before_round: Callable[[], None] = lambda: None,
) -> Iterator[Scene]:
    """So many rounds, or endless ones. The opponents take turns, each in the battle that `eval` plays."""
    pairings = [(Match(player, opponent), Standing()) for opponent in opponents]
    for match, _ in pairings:
        match.start_battle(seed)

    def scene(number: int) -> Scene:
        before_round()
        match, standing = pairings[(number - 1) % len(pairings)]
        return Scene(match, f"Round {number:,}" + (f" of {rounds:,}" if (rounds or 1) > 1 else ""), standing)

    return map(scene, itertools.islice(itertools.count(1), rounds))


def summary(scene: Scene) -> str:
    names = " against ".join(map(name_of, scene.match.players))
    return f"{scene.title}, {names}: {scene.verdict} after {scene.match.result()['ticks']:,} ticks"
