"""Measuring a policy on any Gymnasium env."""

import copy
import itertools
import statistics
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from tankq.agent.policy import Policy
from tankq.env.gym_env import TankBattle
from tankq.env.rules import ROUNDS_PER_BATTLE
from tankq.experiments.evaluation.intervals import margin_of_mean
from tankq.experiments.evaluation.tally import Tally
from tankq.experiments.players.envs import Env, restore_wrappers, wrapper_state

ENDLESS = 200_000  # the steps after which an episode is given up, in an env that declares no limit
MAX_UNFINISHED = 2  # such episodes, after which an evaluation stops


class Episode(NamedTuple):
    total_reward: float
    steps: int
    finished: bool
    last_info: dict[str, Any]


def env_seed(series: int, episode: int) -> int:
    """Within 32 bits, which is all that some envs take. Training draws its seeds in another way."""
    return int(np.random.SeedSequence(series, spawn_key=(1, episode)).generate_state(1)[0])


def random_action(env: Env, generator: np.random.Generator, info: dict[str, Any]) -> int:
    space: Any = env.action_space
    allowed = np.flatnonzero(info["action_mask"]) if "action_mask" in info else ()
    choice = allowed[generator.integers(len(allowed))] if len(allowed) else generator.integers(space.n)
    return int(space.start + choice)


def episodes(
    env: Env, policy: Policy | None, series: int, limit: int = ENDLESS, battle_rounds: int = ROUNDS_PER_BATTLE
) -> Iterator[Episode]:
    """Endless episodes of a greedy policy, or of random actions if it is None.

    Each has its own seed, except in the tank env, where a seed begins a battle of `battle_rounds`.
    """
    limit = (env.spec and env.spec.max_episode_steps) or limit
    seed_every = battle_rounds if isinstance(env.unwrapped, TankBattle) else 1
    generator = np.random.default_rng(series)
    for number in itertools.count():
        observation, info = env.reset(seed=None if number % seed_every else env_seed(series, number))
        total, steps, ended = 0.0, 0, False
        while not ended and steps < limit:
            mask = info.get("action_mask")
            action = policy.act(observation, mask) if policy else random_action(env, generator, info)
            observation, reward, terminated, truncated, info = env.step(action)
            total, steps, ended = total + float(reward), steps + 1, terminated or truncated
        yield Episode(total, steps, bool(ended), copy.copy(info))


def battle_tally(env: Env, played: list[Episode]) -> Tally | None:
    """Wins and scores, if the env is a wrapped battle. A round that a wrapper ended early is a draw."""
    if not isinstance(env.unwrapped, TankBattle):
        return None
    return Tally.of([{"outcome": 0, "score": 0, "enemy_score": 0} | each.last_info for each in played])


def compare_returns(env: Env, policy: Policy, count: int, seed: int) -> dict[str, Any]:
    """A policy's mean return with its 95% margin, and that of random actions, on seeds kept from training."""
    state = wrapper_state(env)
    own = _until_endless(episodes(env, policy, seed), count)
    restore_wrappers(env, state)
    random = _until_endless(episodes(env, None, seed), count)
    returns = [each.total_reward for each in own]
    row = {
        "env": env.spec.id if env.spec else policy.problem.env_id,
        "episodes": len(own),
        "unfinished": sum(not each.finished for each in own),
        "mean_return": statistics.fmean(returns),
        "return_margin": margin_of_mean(returns) if len(own) > 1 else None,
        "random_return": statistics.fmean(each.total_reward for each in random),
    }
    if (tally := battle_tally(env, own)) and (chance := battle_tally(env, random)):
        row |= tally.as_dict() | {
            "random_win_rate": chance.win_rate,
            "random_score_share": chance.score_share,
        }
    return row


def _until_endless(series: Iterator[Episode], count: int) -> list[Episode]:
    """A policy that goes round in circles has no mean return, and playing on would take hours."""
    played: list[Episode] = []
    while len(played) < count and sum(not each.finished for each in played) < MAX_UNFINISHED:
        played.append(next(series))
    return played
