"""A name never changes meaning: each built-in feature and order is pinned on rounds from real Robocode.

The robots watch the recorded rounds from the first seat. Their orders are noted and not obeyed, so a last bit
of rounding cannot grow. Running this file adds the names that pinned.npz lacks, and changes no other.
"""

import functools
import gzip
import json
from pathlib import Path

import numpy as np
import pytest

from tankq.core.jit import entry
from tankq.core.links import link
from tankq.env import TankBattle
from tankq.env.engine import tick
from tankq.env.engine.state import withdraw_orders

PINNED = Path(__file__).with_name("pinned.npz")
TRACES = [Path(__file__).parents[1] / f"traces/{name}.jsonl.gz" for name in ("corners-402", "jitter-401")]
DESIGNS = ("tactical", "raw", "simple", "duel")
ORDERS = ("ahead", "turn", "turn_gun", "turn_radar", "max_velocity", "fire")

obey_orders, resolve = entry(tick.obey_orders), entry(tick.resolve)


def observed_in(trace, design):
    """By name: each feature at every step, and the orders of the ticks in which each option was held."""
    header, *lines = map(json.loads, gzip.decompress(trace.read_bytes()).splitlines())
    env, orders = TankBattle("sittingduck", design=design), []
    env.match.start_battle(0)
    battle, info = env.match.battle, env.design
    world = battle.world

    def place_tanks():
        tick.start_round(world, battle.progress.rng)
        for index, start in enumerate(header["tanks"]):
            tick.place_tank(world, index, start["x"], start["y"], start["heading"])

    def replay_tick():
        line = lines[world.time]
        orders.append([env.match.seats[0].action, *(world.tanks[0].orders[name] for name in ORDERS)])
        for tank, start, recorded in zip(world.tanks, header["tanks"], line["tanks"], strict=True):
            withdraw_orders(tank.orders)
            for name in (name for name in start if name.startswith("adjust")):
                tank[name] = start[name]
            for name, amount in recorded["cmd"].items():
                tank.orders[name] = amount
        obey_orders(world)
        slots = {world.bullets[slot].id: slot for slot in world.flying[: world.bullet_count]}
        world.flying[: world.bullet_count] = [slots[bullet] for bullet in line["bullet_order"]]
        resolve(world, line["first_mover"])

    links = (
        link(battle.place_tanks, None, fallback=place_tanks),
        link(battle.play_tick, None, fallback=replay_tick),
    )
    steps = [[*env.reset()[0], 0]]
    while env.playing:
        observation, reward, *_ = env.step(len(steps) // 2 * 37 % info.size)
        steps.append([*observation, reward])
    del links
    found = dict(zip((*info.features, "reward"), np.float32(steps).T, strict=True))
    orders = np.float32(orders)
    held = np.unravel_index(orders[:, 0].astype(int), info.shape)
    for (branch, options), chosen in zip(info.branches.items(), held, strict=True):
        found |= {f"{branch}: {option}": orders[chosen == at, 1:] for at, option in enumerate(options)}
    return {f"{design}, {name}": values for name, values in found.items()}


@functools.cache
def observed(design):
    rounds = [observed_in(trace, design) for trace in TRACES]
    return {name: np.concatenate([each[name] for each in rounds]) for name in rounds[0]}


@pytest.mark.parametrize("design", DESIGNS)
def test_every_feature_and_order_is_as_it_was_pinned(design):
    with np.load(PINNED) as pinned:
        assert {name for name in pinned if name.startswith(f"{design}, ")} == set(observed(design))
        for name, values in observed(design).items():
            differs = ~np.isclose(values, pinned[name], rtol=1e-7, atol=1e-4, equal_nan=True)
            # duel picks among plans and aims by sums that each processor rounds its own way.
            assert differs.mean() <= (0.1 if design == "duel" else 0), name


def test_the_recorded_rounds_exercise_them_all():
    constant = {
        name for design in DESIGNS for name, values in observed(design).items() if len(np.unique(values)) < 2
    }
    assert constant <= {f"raw, {aim}_edge" for aim in ("circular", "habit", "recent")}  # it rates no aims


if __name__ == "__main__":
    today = {name: values for design in DESIGNS for name, values in observed(design).items()}
    np.savez_compressed(PINNED, **today | (dict(np.load(PINNED)) if PINNED.exists() else {}))
