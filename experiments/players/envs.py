"""Opening a Gymnasium env as a run was trained on it."""

import contextlib
from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import Any

import gymnasium
import numpy as np

from tankq.agent.checkpoint import Checkpoint
from tankq.agent.problem import Problem, wrappers_of
from tankq.core.errors import TankqError
from tankq.core.state import Array
from tankq.env.gym_env import TankBattle
from tankq.experiments.players import find_players, load_agent, usual_opponents
from tankq.experiments.runs.config import Config
from tankq.experiments.runs.saved import agent_file, trusted_settings

type Env = gymnasium.Env[Any, Any]

_STATE_PREFIX = "wrapper."
_STATELESS = (
    gymnasium.wrappers.TimeLimit,
    gymnasium.wrappers.OrderEnforcing,
    gymnasium.wrappers.RecordEpisodeStatistics,
)


def make_env(name: str, **arguments: Any) -> Env:
    spelling = {known.lower(): known for known in gymnasium.registry}
    try:
        env = gymnasium.make(spelling.get(name.lower(), name), **{"disable_env_checker": True} | arguments)
    except Exception as error:  # from the user's own module, perhaps
        remedy = (
            "Check its id and env_kwargs."
            if arguments
            else "Give an installed env's id, such as CartPole-v1."
        )
        raise TankqError(f"Cannot make the env {name}: {str(error).rstrip('.?')}. {remedy}") from error
    with contextlib.ExitStack() as unless_usable:
        unless_usable.enter_context(env)
        Problem.of(env)
        unless_usable.pop_all()
    return env


def open_env(name: str, **arguments: Any) -> Env:
    """The env of a saved agent or run, with what its wrappers had learned. Close it after use."""
    config = Config(**trusted_settings(name, ("opponent", "robots")))
    if config.is_battle:
        opponents, design = find_players(usual_opponents(name)), load_agent(name).robot
        return TankBattle(opponents, design=design, **config.match_options | arguments)
    saved = Checkpoint.read(agent_file(name))
    with contextlib.ExitStack() as unless_usable:
        env = unless_usable.enter_context(make_env(config.env, **config.env_arguments | arguments))
        problem = Problem.of(env)
        if difference := saved.problem.difference(problem):
            raise TankqError(f"{name} was made for {difference}: use it from Python, with its own env.")
        # Only a run says what its env was wrapped in, and only from format 2 on what the wrappers held.
        lost = set() if "config" in saved.notes else set(saved.problem.altered_by)
        if not any(key.startswith(_STATE_PREFIX) for key in saved.arrays):
            lost |= {"NormalizeObservation"} & set(problem.altered_by)
        if lost:
            raise TankqError(
                f"{name} learned behind {' and '.join(sorted(lost))}, which it was saved without: "
                "use it from Python with its own env, or train it again with `tankq train --env`."
            )
        restore_wrappers(env, saved.arrays)
        unless_usable.pop_all()
    return env


def wrapper_state(env: Env) -> dict[str, Array]:
    """The numbers that wrappers hold, such as a running mean, without which an agent sees another env."""
    held = {name: vars(owner)[attribute] for name, owner, attribute in _attributes(env)}
    return {name: np.array(value) for name, value in held.items() if _is_numeric(value)}


def restore_wrappers(env: Env, state: Mapping[str, Array]) -> None:
    for name, owner, attribute in _attributes(env):
        now = vars(owner)[attribute]
        if name in state and (now is None or _is_numeric(now)):
            is_plain = type(now) in (bool, int, float, list, tuple)
            value = state[name].tolist() if is_plain else state[name].copy()[()]
            vars(owner)[attribute] = tuple(value) if type(now) is tuple else value


def _attributes(env: Env) -> Iterator[tuple[str, object, str]]:
    """The attributes of each wrapper and of the objects that it holds, as (saved name, owner, attribute)."""
    wrappers = [wrapper for wrapper in wrappers_of(env) if not isinstance(wrapper, _STATELESS)]
    for depth, wrapper in enumerate(reversed(wrappers)):
        for attribute, part in list(vars(wrapper).items()):
            name = f"{_STATE_PREFIX}{depth}.{attribute}"
            yield name, wrapper, attribute
            if not (isinstance(part, gymnasium.Env | gymnasium.Space | ModuleType) or callable(part)):
                yield from ((f"{name}.{inner}", part, inner) for inner in list(getattr(part, "__dict__", ())))


def _is_numeric(value: object) -> bool:
    if type(value) is list or type(value) is tuple:
        return bool(value) and all(type(part) in (int, float) for part in value)
    return isinstance(value, np.ndarray | np.generic | int | float) and np.asarray(value).dtype.kind in "biuf"
