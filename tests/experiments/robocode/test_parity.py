"""Given the same scans and events, an exported robot and the simulator must see, choose and order alike."""

import json
import math
import os
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from tankq.agent.agent import Agent
from tankq.agent.problem import Problem
from tankq.core.jit import entry
from tankq.core.links import bind, link
from tankq.env.engine.state import Event
from tankq.env.engine.tick import play_tick
from tankq.env.match import Match
from tankq.env.players import built_in
from tankq.experiments.players import find_player
from tankq.experiments.robocode.identity import Identity
from tankq.experiments.robocode.source import robot_source

HERE = Path(__file__).parent
GETTERS = {
    **{"getTime": "time", "getX": "x", "getY": "y", "getVelocity": "velocity", "getEnergy": "energy"},
    **{"getBodyHeading": "heading", "getGunHeading": "gun_heading", "getRadarHeading": "radar_heading"},
    **{"getDistanceRemaining": "distance_remaining", "getBodyTurnRemaining": "turn_remaining"},
    **{"getGunTurnRemaining": "gun_turn_remaining", "getRadarTurnRemaining": "radar_turn_remaining"},
    "getGunHeat": "gun_heat",
}
SETTINGS = {
    "getBattleFieldWidth": "width",
    "getBattleFieldHeight": "height",
    "getGunCoolingRate": "cooling_rate",
}
SETTERS = {
    **{"setMove": "ahead", "setTurnBody": "turn", "setTurnGun": "turn_gun", "setTurnRadar": "turn_radar"},
    **{"setMaxVelocity": "max_velocity", "setFire": "fire"},
}
TOLERANCE = 1e-4  # the simulator adds up a Q-value in single precision, in an order of its own


def untrained(design="tactical", **settings):
    def make():
        agent = Agent(Problem.battle(design), init_range=0.3, **settings)
        table = agent.weights["table"]
        table[...] = np.random.default_rng(0).normal(size=table.shape)
        return agent

    return make


# Each is a player, its opponent, the rounds that they play and the arena.
CASES = {
    "champion": (lambda: find_player("champion"), "surfer", 2, {}),
    "classic": (untrained(preset="classic"), "rammer", 3, {"field": (500, 900), "cooling_rate": 0.3}),
    "state_action": (untrained(q_function="state-action", activation="tanh", hidden=12), "trackfire", 1, {}),
    "large": (untrained(q_function="flat", activation="relu", hidden=1024), "spinbot", 1, {}),
    "table": (untrained(preset="table"), "walls", 1, {}),
    "raw": (untrained("raw"), "ramfire", 2, {}),
    "simple_table": (untrained("simple", q_function="table"), "tracker", 1, {}),
    "own_design": (lambda: built_in("random", HERE / "odd_tank.py")[0], "ramfire", 3, {}),
    "fixed": (lambda: find_player("fixed:12"), "sittingduck", 1, {"field": (3000, 3000)}),
    "surfer": (lambda: find_player("surfer"), "guesser", 2, {}),
    "duel": (untrained("duel"), "guesser", 2, {}),
    "master": (lambda: find_player("master"), "surfer", 2, {}),
}
compiled_tick = entry(play_tick)


def as_robocode_tells_it(battle):
    tank, enemy = battle.world.tanks
    parts = [f"{getter} {tank[field]}" for getter, field in GETTERS.items()]
    parts += [f"{getter} {tank.arena[field]}" for getter, field in SETTINGS.items()]
    parts += [f"getOthers {int(enemy.alive)}", f"RNG {battle.progress.rng.state}"]
    for kind, *numbers in tank.events[: tank.event_count].tolist():
        parts.append(" ".join([Event(kind).name, *(str(float(number)) for number in numbers)]))
    parts += [" ".join(["SCAN", *map(str, tank.scan.item())])] * bool(tank.scanned)
    return ";".join(parts + ["DEATH"] * (not tank.alive))


def record(name, player, opponent, rounds, arena):
    """The lines for Replay.java, and what the simulator made of each tick."""
    match, lines, ticks = Match(player, opponent, **arena), [], []
    match.start_battle(1)
    battle, seat = match.battle, match.seats[0]
    play = bind(compiled_tick, battle.world, battle.progress.rng)

    def watched_tick():
        orders = battle.world.tanks[0].orders
        ticks[-1] |= {
            setter: orders[field] for setter, field in SETTERS.items() if not np.isnan(orders[field])
        }
        play()

    watching = link(battle.play_tick, None, fallback=watched_tick)
    for number in range(1, rounds + 1):
        match.start_round()
        lines += [f"{name}.Bot", as_robocode_tells_it(battle)]
        while not battle.world.over:
            ticks.append({"at": f"round {number}, tick {battle.world.time}"})
            if seat.design and battle.world.time % seat.ticks == 0:
                ticks[-1]["observation"] = match.observe()
            match.step(ticks=1)
            lines.append(as_robocode_tells_it(battle))
    del watching
    return lines, ticks


def with_skipped_turns(lines):
    def is_skipped(line):
        return "getOthers 1" in line and "DEATH" not in line and int(line.split(";")[0].split()[1]) % 50 > 46

    return [line.replace("champion.Bot", "skipping.Bot") for line in lines if not is_skipped(line)]


@pytest.fixture(scope="module")
def players(installation):
    return {name: make() for name, (make, *_) in CASES.items()}


@pytest.fixture(scope="module")
def recordings(players):
    return {name: record(name, players[name], *battle) for name, (_, *battle) in CASES.items()}


@pytest.fixture(scope="module")
def replays(installation, players, recordings, tmp_path_factory):
    """What each exported robot did at each tick."""
    folder = tmp_path_factory.mktemp("parity")
    for name, player in (players | {"skipping": players["champion"]}).items():
        (folder / name).mkdir()
        (folder / name / "Bot.java").write_text(robot_source(player, Identity(f"{name}.Bot")))
    installation.compile([*folder.glob("*/Bot.java"), HERE / "Replay.java", HERE / "Show.java"], folder)
    scripts = {name: lines for name, (lines, _) in recordings.items()}
    scripts["skipping"] = with_skipped_turns(scripts["champion"])
    command = [installation.java, "-cp", f"{installation.class_path}{os.pathsep}{folder}", "Replay"]
    text = "\n".join(line for lines in scripts.values() for line in lines)
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    printed = map(json.loads, done.stdout.splitlines())
    counts = {name: len(lines) - 2 * lines.count(f"{name}.Bot") for name, lines in scripts.items()}
    return {name: [next(printed) for _ in range(count)] for name, count in counts.items()}


def differences(player, python, java):
    """Each feature, Q-value or order on which the two sides differ."""
    triples = [(setter, python.get(setter, math.inf), java.get(setter, math.inf)) for setter in SETTERS]
    if "observation" in python:
        triples += zip(player.design.features, python["observation"], java["observation"], strict=True)
        if isinstance(player, Agent):
            values = player.q_values(python["observation"]) / player.weights["unit"]
            triples += zip(
                (f"Q({action})" for action in range(len(values))), values, java["values"], strict=True
            )
    return [
        f"{name}: Python {ours}, Java {theirs}"
        for name, ours, theirs in triples
        if not math.isclose(ours, theirs, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    ]


@pytest.mark.parametrize("name", CASES)
def test_both_sides_agree_at_every_tick(name, players, recordings, replays):
    for python, java in zip(recordings[name][1], replays[name], strict=True):
        found = differences(players[name], python, java)
        assert not found, "\n".join([f"The export first differs in {python['at']}:", *found[:8]])


def test_the_recordings_hold_every_event_and_order(recordings):
    parts = Counter(
        part.split()[0] for lines, _ in recordings.values() for line in lines for part in line.split(";")
    )
    assert all(parts[event.name] for event in Event) and parts["DEATH"], parts
    assert {key for tick in recordings["own_design"][1] for key in tick} >= SETTERS.keys()


def test_the_robot_carries_on_after_skipped_turns(replays):
    whole, skipping = replays["champion"], replays["skipping"]
    assert 0.9 * len(whole) < len(skipping) < 0.95 * len(whole)
    assert all(np.isfinite(tick["observation"]).all() for tick in skipping)
    choices = [len({tuple(tick["values"]) for tick in ticks}) for ticks in (whole, skipping)]
    assert choices[1] > 0.95 * choices[0] and any("setFire" in tick for tick in skipping)
