"""From the names that a user gives `watch` to who plays whom, and where."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tankq.agent.policy import Policy
from tankq.core.errors import TankqError
from tankq.env.players import Player
from tankq.env.view.keyboard import Human
from tankq.experiments import players
from tankq.experiments.recording.scenes import Scenes, battle_scenes, episode_scenes, strongest_first

DEFAULT_OPPONENT = "surfer"


class Lineup(NamedTuple):
    """With no `opponents`, the players are agents that each play in the env that they were trained on."""

    players: list[Any]
    opponents: list[Player]
    arena: Mapping[str, Any]

    @property
    def human(self) -> Human | None:
        return next((each for each in (*self.players, *self.opponents) if isinstance(each, Human)), None)

    def scenes(self, rounds: int | None, seed: int) -> Scenes:
        if not self.opponents:
            return episode_scenes(self.players, rounds, seed)
        return battle_scenes(self.players, self.opponents, rounds, seed, **self.arena)


def line_up(
    names: Sequence[str],
    opponent_names: Sequence[str] = (),
    arena: Mapping[str, Any] = {},
    design: str = "",
    robots: Path | None = None,
) -> Lineup:
    """The opponents and the arena default to those that the last run in `names` was trained with."""
    human, robot = Human(), players.named_design(design or "tactical")
    found = [human if _is_human(name) else players.find_player(name, robot, robots) for name in names]
    if design and not any(getattr(player, "robot", None) is robot for player in found):
        raise TankqError(f"--design is for random and fixed:N, and {names[0]} has its own: leave it out.")
    runs = {name: run for name in names if not _is_human(name) and (run := players.run_of(name))}
    last_run = next(reversed(runs), "")
    config = runs[last_run].config() if last_run else None

    is_other_env = config is not None and not config.is_battle
    if not (opponent_names or arena) and (is_other_env or any(map(_needs_own_env, found))):
        if not all(isinstance(player, Policy) for player in found):
            raise TankqError("A run from another env can only be shown beside another run: give two runs.")
        return Lineup(found, [], {})

    opponents: list[Player] = []
    if config and not opponent_names:
        robots = robots or (Path(config.robots) if config.robots else None)
        opponents = strongest_first(players.find_players(players.usual_opponents(last_run), robots=robots))
    else:
        for name in opponent_names or [DEFAULT_OPPONENT]:
            opponents += [human] if _is_human(name) else players.find_players([name], robots=robots)
    if human in (*found, *opponents) and (len(found) > 1 or (human in found and human in opponents)):
        raise TankqError(
            "There are keys for only one human on one field: make the other tank another player."
        )
    return Lineup(found, opponents, (config.arena if config else {}) | dict(arena))


def _is_human(name: str) -> bool:
    return name.strip().lower() == Human.name


def _needs_own_env(player: Player) -> bool:
    return isinstance(player, Policy) and (player.problem.design is None or bool(player.problem.altered_by))
