"""What a config trains on: its env, the opponents in it, and the monitor that measures progress."""

import contextlib
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tankq.agent.checkpoint import Checkpoint, describe, described, fill
from tankq.agent.policy import Policy
from tankq.agent.problem import Problem
from tankq.core.errors import TankqError
from tankq.core.state import Array
from tankq.env.gym_env import TankBattle
from tankq.env.players import Opponent, name_of
from tankq.env.robocode.robots import check_robots_folder
from tankq.env.robot.designs import find_design
from tankq.experiments.players import find_entries, named_design
from tankq.experiments.players.envs import Env, make_env, restore_wrappers, wrapper_state
from tankq.experiments.runs.config import BATTLE_SETTINGS, REWARD_SETTINGS, Config, Task
from tankq.experiments.runs.names import code_file, is_self
from tankq.experiments.runs.trust import located
from tankq.experiments.training.monitors import BattleMonitor, EpisodeMonitor

PAST_SELVES = 4
SELF_PLAY_EVALUATION = "rivals"  # the opponents that measure a run which trains only against itself
# A config of format 1 has these whatever its env.
_FORMAT_1_REWARDS = {"reward_lead": 1, "reward_dealt": 0, "reward_taken": 0, "reward_result": 2}


class BattleTask:
    """The plain battle. The envs that it opens are added to `envs`, which closes them.

    A resumed run must meet the same opponents even if they have moved or trained on, so its checkpoint has:

    - `origins`: for an opponent's name, the full path of its code, or the settings of its saved agent;
    - the weights of the `frozen` policies: the saved agents, and the `past_selves` of the opponent `self`.
    """

    def __init__(
        self,
        config: Config,
        envs: contextlib.ExitStack,
        copies: Mapping[str, Path],
        resumed: Checkpoint | None = None,
    ) -> None:
        _check_battle_settings(config)
        self.copies = copies
        self.origins: dict[str, Any] = dict(resumed.notes.get("origins", {})) if resumed else {}
        if resumed and resumed.problem.design:
            self.design = find_design(resumed.problem.design)
        else:
            self.design = named_design(config.design or config.actions, copies.get(config.design))
        self.config = config = config.changed(_reward_settings({**self.design.rewards, **config.rewards}))
        self.past_selves: list[Policy] = []
        self.frozen: dict[str, Policy] = {}
        found = {name: self._entries(name) for name in dict.fromkeys(config.opponent)}
        size = math.lcm(*map(len, found.values()))  # so that every name is met equally often
        found = {name: entries * (size // len(entries)) for name, entries in found.items()}
        self.opponents = [entry for name in config.opponent for entry in found[name]]
        self.env: Env = envs.enter_context(self._battle(self.opponents, config.battles))
        # Progress is measured only against opponents that stay the same.
        steady = [entry for name in config.opponent if not is_self(name) for entry in found[name]]
        self.steady_opponents = steady or [SELF_PLAY_EVALUATION]
        self.monitor = None
        if config.eval_rounds:
            probed = envs.enter_context(self._battle(self.steady_opponents, 1))
            self.monitor = BattleMonitor(config, self.steady_opponents, probed)

    def _battle(self, opponents: list[Opponent], battles: int) -> TankBattle:
        return TankBattle(opponents, design=self.design, battles=battles, **self.config.match_options)

    def _entries(self, name: str) -> list[Opponent]:
        """What a name adds to the env's list of opponents."""
        origin, copy = self.origins.get(name), self.copies.get(name)
        if is_self(name):
            return self._selves()
        if file := code_file(located(name, self.origins)):
            self.origins[name], copy = str(file.absolute()), copy or file
        elif isinstance(origin, dict):  # its weights come from the checkpoint, in `restore`
            return [self._freeze(name, Policy(*described(origin), name=name))]
        entries = find_entries(name, copy, Path(self.config.robots) if self.config.robots else None)
        return [
            self._freeze(name, each) if isinstance(each, Policy) and not file else each for each in entries
        ]

    def _selves(self) -> list[Opponent]:
        problem = Problem.battle(self.design)
        for slot in range(len(self.past_selves), PAST_SELVES):
            self.past_selves.append(Policy(self.config, problem, self.config.seed, f"self-{slot}"))
            self.frozen[f"self-{slot}"] = self.past_selves[slot]
        return list(self.past_selves)

    def _freeze(self, name: str, opponent: Policy) -> Policy:
        self.origins[name] = describe(opponent.settings, opponent.problem)
        return self.frozen.setdefault(f"opponent-{self.config.opponent.index(name)}", opponent.frozen())

    def env_state(self) -> dict[str, Array]:
        """What a saved agent needs of its env in order to play."""
        return {}

    def opponents_state(self) -> dict[str, Array]:
        return {
            f"{owner}.{name}": array
            for owner, policy in self.frozen.items()
            for name, array in policy.weights.items()
        }

    def restore(self, arrays: dict[str, Array], file: Path) -> None:
        fill(self.opponents_state(), arrays, file)


class GymTask:
    """Any other env. Its `config` has the env's own opponents and rules, if it is a wrapped battle."""

    def __init__(self, config: Config, envs: contextlib.ExitStack) -> None:
        self.env = envs.enter_context(make_env(config.env, **config.env_arguments))
        real = _battle_settings_of(self.env)
        for name in BATTLE_SETTINGS:
            if getattr(config, name) not in (
                getattr(Task, name),
                _FORMAT_1_REWARDS.get(name),
                real.get(name),
            ):
                raise TankqError(
                    f"The setting {name} is for the tank battle, not {config.env}: leave it out."
                )
        self.config = config.changed(dict.fromkeys(REWARD_SETTINGS) | real)
        self.origins: dict[str, Any] = {}
        self.past_selves: list[Policy] = []
        self.monitor = None
        if config.eval_rounds:
            own = envs.enter_context(make_env(config.env, **config.env_arguments))
            self.monitor = EpisodeMonitor(config, self.env, own)

    def env_state(self) -> dict[str, Array]:
        return wrapper_state(self.env)

    def opponents_state(self) -> dict[str, Array]:
        return {}

    def restore(self, arrays: dict[str, Array], file: Path) -> None:
        restore_wrappers(self.env, arrays)


def _battle_settings_of(env: Env) -> dict[str, Any]:
    if not isinstance(env.unwrapped, TankBattle):
        return {"opponent": ()}
    match = env.unwrapped.match
    *field, cooling_rate = match.arena
    weights = _reward_settings({**match.robot.rewards, **match.rewards})
    opponents = tuple(map(name_of, match.opponents))
    return weights | {"opponent": opponents, "field": tuple(field), "cooling_rate": cooling_rate}


def _reward_settings(weights: Mapping[str, float]) -> dict[str, Any]:
    return {name: weight for term, weight in weights.items() if (name := f"reward_{term}") in REWARD_SETTINGS}


def _check_battle_settings(config: Config) -> None:
    check_robots_folder(config.robots)
    if config.design and config.actions != Task.actions:
        raise TankqError("A design chooses its own actions: leave out --actions or --design.")
    if others := set(config.env_arguments) - {"max_ticks"}:
        raise TankqError(
            f"From env_kwargs the battle takes only max_ticks, not {min(others)}: "
            "see `tankq train --help` for its other settings."
        )
