"""Replays rounds of real Robocode through the compiled engine, never resynchronising.

The traces were recorded from Robocode 1.9.3.9, run headless with two scripted robots that print their orders
and events, while a battle listener notes each tick's state and shuffles. Each file is gzipped JSON Lines: a
header, then a line per tick. Set TANKQ_TRACES to replay another folder.
"""

import gzip
import json
import math
import os
from pathlib import Path

import pytest

from tankq.core.jit import entry
from tankq.core.rng import Rng
from tankq.core.state import new
from tankq.env.engine import tick
from tankq.env.engine.state import Event, World

FOLDER = Path(os.environ.get("TANKQ_TRACES") or Path(__file__).parent / "traces")
TRACES = sorted(FOLDER.glob("*.jsonl.gz"))
TOLERANCE = 1e-9
STATE = ("x", "y", "heading", "gun_heading", "radar_heading", "velocity", "energy", "gun_heat", "alive")
REMAINDERS = ("distance_remaining", "turn_remaining", "gun_turn_remaining", "radar_turn_remaining")
FLAGS = ("adjust_gun_for_body", "adjust_radar_for_gun", "adjust_radar_for_body")

obey_orders, resolve = entry(tick.obey_orders), entry(tick.resolve)


def differences(actual, expected):
    found = {}
    for name, value in expected.items():
        error = float(actual[name]) - value
        if name.endswith(("heading", "bearing")):
            error = math.remainder(error, math.tau)
        if not abs(error) <= TOLERANCE:
            found[name] = (actual[name], value)
    return found


def check_tank(tank, expected):
    assert not differences(tank, {name: expected[name] for name in STATE})
    assert not differences(tank, dict(zip(REMAINDERS, expected["remaining"], strict=True)))
    assert tank.scanned == expected["scanned"]
    if tank.scanned:
        assert not differences(tank.scan, expected["scan"])
    events = list(tank.events[: tank.event_count])
    assert len(events) == len(expected["events"])
    for wanted in expected["events"]:
        wanted = {**wanted, "kind": Event[wanted["type"].upper()]}
        del wanted["type"]
        matching = [place for place, event in enumerate(events) if not differences(event, wanted)]
        assert matching, f"no event like {wanted}"
        del events[matching[0]]


def replay_tick(world, line):
    for tank, recorded in zip(world.tanks, line["tanks"], strict=True):
        for order, amount in recorded["cmd"].items():
            tank.orders[order] = amount
    obey_orders(world)
    slots = {world.bullets[slot].id: slot for slot in world.flying[: world.bullet_count]}
    assert sorted(slots) == sorted(line["bullet_order"])
    world.flying[: world.bullet_count] = [slots[bullet] for bullet in line["bullet_order"]]
    resolve(world, line["first_mover"])

    for tank, expected in zip(world.tanks, line["tanks"], strict=True):
        check_tank(tank, expected)
    bullets = sorted(world.bullets[world.flying[: world.bullet_count]], key=lambda bullet: bullet.id)
    for bullet, expected in zip(bullets, line["bullets"], strict=True):
        assert not differences(bullet, expected)
    assert world.over == ("result" in line)


def test_there_are_traces():
    assert TRACES, f"no *.jsonl.gz in {FOLDER}"


@pytest.mark.parametrize("path", TRACES, ids=lambda path: path.name)
def test_round_matches_robocode(path):
    header, *lines = map(json.loads, gzip.decompress(path.read_bytes()).splitlines())
    world = new(World)
    world["arena"] = header["width"], header["height"], header["gun_cooling_rate"]
    tick.start_round(world, new(Rng))
    for index, start in enumerate(header["tanks"]):
        tick.place_tank(world, index, start["x"], start["y"], start["heading"])
        for flag in FLAGS:
            world.tanks[index][flag] = start[flag]

    for line in lines:
        try:
            replay_tick(world, line)
        except AssertionError as error:
            error.add_note(f"at tick {line['tick']}")
            raise

    result = lines[-1]["result"]
    assert [bool(tank.alive) for tank in world.tanks] == [result["winner"] == 0, result["winner"] == 1]
    for score, expected in zip(world.scores, result["scores"], strict=True):
        assert not differences(score, expected)
