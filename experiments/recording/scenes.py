"""The rounds that are shown, for `watch` and for recordings. Close each generator after use."""

import contextlib
import itertools
from collections.abc import Generator, Iterator, Sequence
from typing import Any

from tankq.agent.policy import Policy
from tankq.env.match import Match
from tankq.env.players import GROUPS, Player, name_of
from tankq.env.view.battle_scene import BattleScene
from tankq.env.view.scene import PlayerScene, Scene, SideBySide
from tankq.env.view.scoreboard import Standing
from tankq.experiments.players.envs import Env, open_env
from tankq.experiments.recording.episodes import EpisodeScene

type Scenes = Generator[Scene]


def battle_scenes(
    players: Sequence[Player],
    opponents: Sequence[Player],
    rounds: int | None,
    seed: int,
    **match_options: Any,
) -> Scenes:
    """Rounds of one player, or of two side by side. If `rounds` is None, they never end.

    The opponents take turns, each in the same battle that `eval` plays with this seed.
    """
    pairings: dict[int, list[tuple[Match, Standing]]] = {}
    with contextlib.ExitStack() as stack:

        def pairing(player: Player, opponent: Player) -> tuple[Match, Standing]:
            match = stack.enter_context(contextlib.closing(Match(player, opponent, **match_options)))
            match.start_battle(seed)
            return match, Standing()

        for number, title in enumerate(_titles("Round", rounds)):
            if (turn := number % len(opponents)) not in pairings:
                pairings[turn] = [pairing(player, opponents[turn]) for player in players]
            half = len(players) > 1
            yield _together([BattleScene(match, title, standing, half) for match, standing in pairings[turn]])


def episode_scenes(policies: Sequence[Policy], episodes: int | None, seed: int) -> Scenes:
    """Episodes of one or two saved agents, each in the env that it was trained on."""
    with contextlib.ExitStack() as stack:
        envs = [stack.enter_context(_drawing_env(policy.name)) for policy in policies]
        for number, title in enumerate(_titles("Episode", episodes)):
            episode_seed, half = (seed + number) % 2**32, len(envs) > 1
            pairs = zip(policies, envs, strict=True)
            yield _together([EpisodeScene(policy, env, title, episode_seed, half) for policy, env in pairs])


def _drawing_env(name: str) -> Env:
    """A run's env, in the render mode `rgb_array` if it has that."""
    with open_env(name) as env:
        draws = "rgb_array" in env.metadata.get("render_modes", ())
    return open_env(name, **{"render_mode": "rgb_array"} if draws else {})


def strongest_first(opponents: Sequence[Player]) -> list[Player]:
    """The built-in rivals in order of strength, and then the others in the order given."""
    strengths = {name: strength for strength, name in enumerate((*GROUPS["rivals"], "challengers", "master"))}
    return sorted(opponents, key=lambda player: -strengths.get(name_of(player), -1))


def _together(scenes: Sequence[PlayerScene]) -> Scene:
    return SideBySide(*scenes) if len(scenes) > 1 else scenes[0]


def _titles(word: str, count: int | None) -> Iterator[str]:
    for number in itertools.islice(itertools.count(1), count):
        yield f"{word} {number:,}" + (f" of {count:,}" if (count or 1) > 1 else "")
