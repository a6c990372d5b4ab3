"""The engine, the envs and drawing."""

import contextlib
import itertools
import math
from typing import Any

import gymnasium
import numpy as np

from tankq.env import Orders, Sight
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


def env_steps(env_id: str, effort: Effort, draw: bool = False, **options: Any) -> Samples:
    """Random actions, with the resets that they lead to. With `draw`, a frame follows each step."""
    with gymnasium.make(env_id, **options) as env:
        actions = itertools.cycle(map(int, _random_actions(env)))

        def play(steps: int) -> int:
            for action in itertools.islice(actions, steps):
                _, _, terminated, truncated, _ = env.step(action)
                if draw:
                    env.render()
                if terminated or truncated:
                    env.reset()
            return steps

        env.reset(seed=0)
        yield from rates(play, effort)


def vector_steps(mode: str, effort: Effort, **options: Any) -> Samples:
    envs = gymnasium.make_vec(BATTLE, VECTOR_SIZE, mode, **options)
    actions = itertools.cycle(_random_actions(envs))

    def play(steps: int) -> int:
        for batch in itertools.islice(actions, steps):
            envs.step(batch)
        return steps * VECTOR_SIZE

    envs.reset(seed=0)
    play(500)  # until the rounds no longer end together
    with contextlib.closing(envs):
        yield from rates(play, effort, by_wall_clock=True)  # which is what threads save


def python_robot(sight: Sight) -> Orders:
    """Drives side-on to the enemy, to and fro, and fires straight at it."""
    if sight.scan is None:
        return Orders(turn_radar=math.inf)
    enemy = sight.heading + sight.scan.bearing
    return Orders(
        ahead=100 if sight.time % 80 < 40 else -100,
        turn=math.remainder(sight.scan.bearing + math.pi / 2, math.tau),
        turn_gun=math.remainder(enemy - sight.gun_heading, math.tau),
        turn_radar=2 * math.remainder(enemy - sight.radar_heading, math.tau),
        fire=2,
    )


def real_time(_: Effort) -> Samples:
    while True:
        yield 60.0


def _random_actions(env: Any) -> list[np.ndarray[Any, Any]]:
    env.action_space.seed(0)
    return [env.action_space.sample() for _ in range(ACTIONS_DRAWN)]
