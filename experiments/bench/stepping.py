"""The engine, the envs and drawing."""

import itertools
from typing import Any

import gymnasium
import numpy as np

from tankq.env.match import Match
from tankq.env.players import built_in
from tankq.experiments.bench.timing import Effort, Samples, rates

BATTLE, CARTPOLE = "tankq.env:TankBattle-v0", "CartPole-v1"
PAIRING = ("SpinBot", "Walls")  # their long rounds make little of Robocode's pause after each
VECTOR_SIZE = 64
ACTIONS_DRAWN = 1009  # beforehand, as drawing one takes longer than a step


def engine_ticks(effort: Effort) -> Samples:
    match = Match(built_in(PAIRING[0])[0], PAIRING[1])
    match.start_battle(0)

    def play(rounds: int) -> int:
        ticks = 0
        for _ in range(rounds):
            match.start_round()
            match.step(ticks=match.max_ticks)
            ticks += int(match.battle.world.time)
        return ticks

    yield from rates(play, effort)


def env_steps(env_id: str, effort: Effort, render_mode: str | None = None) -> Samples:
    """Random actions, with the resets that they lead to. With a `render_mode`, a frame follows each step."""
    with gymnasium.make(env_id, render_mode=render_mode) as env:
        actions = itertools.cycle(map(int, _random_actions(env)))

        def play(steps: int) -> int:
            for action in itertools.islice(actions, steps):
                _, _, terminated, truncated, _ = env.step(action)
                if render_mode:
                    env.render()
                if terminated or truncated:
                    env.reset()
            return steps

        env.reset(seed=0)
        yield from rates(play, effort)


def vector_steps(mode: str, effort: Effort) -> Samples:
    envs = gymnasium.make_vec(BATTLE, VECTOR_SIZE, mode)
    actions = itertools.cycle(_random_actions(envs))

    def play(steps: int) -> int:
        for batch in itertools.islice(actions, steps):
            envs.step(batch)
        return steps * VECTOR_SIZE

    envs.reset(seed=0)
    play(500)  # until the rounds no longer end together
    yield from rates(play, effort)


def real_time(_: Effort) -> Samples:
    while True:
        yield 60.0


def _random_actions(env: Any) -> list[np.ndarray[Any, Any]]:
    env.action_space.seed(0)
    return [env.action_space.sample() for _ in range(ACTIONS_DRAWN)]
