"""Given the same scans and events, the Java robot and the simulator must see, choose and order alike."""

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
from tankq.env import rules
from tankq.env.battle import NO_ACTION, give_orders
from tankq.env.engine.state import Event
from tankq.env.match import Match
from tankq.env.players import built_in
from tankq.env.robot.actions import TACTICAL_ACTIONS, TICKS_PER_STEP, choose
from tankq.env.robot.senses.features import FEATURES
from tankq.experiments.players import find_player
from tankq.experiments.robocode.source import robot_source

GETTERS = {
    **{"getTime": "time", "getX": "x", "getY": "y", "getVelocity": "velocity", "getEnergy": "energy"},
    **{"getBodyHeading": "heading", "getGunHeading": "gun_heading", "getRadarHeading": "radar_heading"},
    **{"getGunTurnRemaining": "gun_turn_remaining", "getRadarTurnRemaining": "radar_turn_remaining"},
    "getGunHeat": "gun_heat",
}
SETTERS = {
    **{"setMove": "ahead", "setTurnBody": "turn", "setTurnGun": "turn_gun", "setTurnRadar": "turn_radar"},
    **{"setMaxVelocity": "max_velocity", "setFire": "fire"},
}
RULES = (
    f"getBattleFieldWidth {rules.FIELD_WIDTH};getBattleFieldHeight {rules.FIELD_HEIGHT};"
    f"getGunCoolingRate {rules.COOLING_RATE}"
)
TOLERANCE = 2e-5  # observations and Q-values are single precision in the simulator


def untrained(**settings):
    return lambda: Agent(Problem.battle("tactical"), init_range=0.3, **settings)


# Each is a player, its opponent and the rounds they play. Half the actions are random, to try them all.
CASES = {
    "champion_surfer": (lambda: find_player("champion"), "surfer", 3),
    "champion_rammer": (lambda: find_player("champion"), "rammer", 6),
    "classic_walls": (untrained(preset="classic"), "walls", 3),
    "tanh_subset": (untrained(activation="tanh", features=FEATURES[::-3], q_function="flat"), "trackfire", 2),
    "relu_large": (untrained(activation="relu", output_activation="tanh", hidden=1024), "spinbot", 1),
    "fixed": (lambda: find_player("fixed:12"), "ramfire", 1),
    "random": (lambda: find_player("random"), "crazy", 2),
}
compiled_orders = entry(give_orders)


def recorded_tick(tank, action, over):
    parts = [f"{getter} {tank[field]}" for getter, field in GETTERS.items()]
    parts += [RULES, f"getOthers {int(not over)}", f"action {action}"]
    for event in tank["events"][: tank["event_count"]]:
        numbers = (event[field] for field in ("x", "y", "power", "enemy_power", "heading"))
        parts.append(" ".join([Event(event["kind"]).name, *map(str, numbers)]))
    if tank["scanned"]:
        parts.append(" ".join(["SCAN", *map(str, tank["scan"].item())]))
    return ";".join(parts)


def coming_orders(match, action):
    """What the first seat is about to order, found on a copy of the battle."""
    battle = match.state.view(np.uint8).copy().view(match.state.dtype)[0]
    seat, tank = battle["seats"][0], battle["world"]["tanks"][0]
    if action != NO_ACTION:
        choose(seat["pilot"], seat["senses"], action)
    compiled_orders(seat, tank, battle["rng"])
    orders = {setter: tank["orders"][field] for setter, field in SETTERS.items()}
    return {setter: amount for setter, amount in orders.items() if not math.isnan(amount)}


def record(player, opponent, rounds):
    """The lines for Replay.java, and what the simulator made of each tick."""
    match, generator = Match(None, built_in(opponent)[0]), np.random.default_rng(0)
    match.start_battle(1)
    world, lines, ticks = match.battle["world"], [], []
    for number in range(1, rounds + 1):
        match.start_round()
        while not world["over"]:
            tick = {"at": f"round {number}, tick {world['time']}", "observation": match.observe()}
            action = NO_ACTION
            if world["time"] % TICKS_PER_STEP == 0:
                action = int(generator.integers(TACTICAL_ACTIONS))
                if isinstance(player, Agent):
                    tick["values"] = player.q_values(tick["observation"])
                    action = action if generator.random() < 0.5 else player.act(tick["observation"])
            lines.append(recorded_tick(world["tanks"][0], action, False))
            ticks.append(tick | {"decides": action != NO_ACTION, "orders": coming_orders(match, action)})
            match.step(action, 1)
        lines.append(recorded_tick(world["tanks"][0], NO_ACTION, True))
    return lines, ticks


@pytest.fixture(scope="module")
def replay(installation, tmp_path_factory):
    """Plays lines to the robot of a case, and returns what it did at each tick."""
    folder = tmp_path_factory.mktemp("parity")
    harness = Path(__file__).with_name("Replay.java").read_text()
    for case, (player, *_) in CASES.items():
        (folder / case).mkdir()
        (folder / case / "Bot.java").write_text(robot_source(player(), f"{case}.Bot"))
        (folder / case / "Replay.java").write_text(f"package {case};\n{harness}")
    installation.compile(list(folder.glob("*/*.java")), folder)
    java = [installation.java, *installation.engine_options(), "-cp"]
    java.append(f"{installation.class_path}{os.pathsep}{folder}")

    def play(case, lines):
        done = subprocess.run(
            [*java, f"{case}.Replay"], input="\n".join(lines), capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    return play


@pytest.fixture(scope="module")
def recordings(installation):
    return {case: record(player(), opponent, rounds) for case, (player, opponent, rounds) in CASES.items()}


def tolerance(name, value):
    """Q-values are the one single-precision quantity that exceeds 1, and their rounding grows with them."""
    return TOLERANCE * max(abs(value), 1) if name.startswith("Q(") else TOLERANCE


def differences(python, java):
    """Each feature, Q-value, action or order on which the two sides differ, as (name, Python's, Java's)."""
    pairs = list(zip(FEATURES, python["observation"], java["observation"], strict=True))
    pairs.append(("whether to decide", python["decides"], "action" in java))
    if "values" in python and "values" in java:
        values = python["values"]
        pairs += zip((f"Q({action})" for action in range(len(values))), values, java["values"], strict=True)
        pairs.append(("the Q-value of the action chosen", values.max(), values[java["action"]]))
    pairs += [(setter, python["orders"].get(setter), java.get(setter)) for setter in SETTERS]
    return [
        (name, ours, theirs)
        for name, ours, theirs in pairs
        if ours != theirs
        and (ours is None or theirs is None or not abs(ours - theirs) < tolerance(name, ours))
    ]


@pytest.mark.parametrize("case", CASES)
def test_both_sides_agree_at_every_tick(case, recordings, replay):
    lines, ticks = recordings[case]
    for python, java in zip(ticks, replay(case, lines), strict=True):
        found = [f"{name}: Python {ours}, Java {theirs}" for name, ours, theirs in differences(python, java)]
        assert not found, "\n".join([f"Template.java first differs in {python['at']}:", *found])


def test_the_recordings_hold_every_event_and_move_every_feature(recordings):
    parts = Counter(
        part.split()[0] for lines, _ in recordings.values() for line in lines for part in line.split(";")
    )
    assert all(parts[event.name] for event in Event if event != Event.HIT_WALL), parts
    observations = np.array([tick["observation"] for _, ticks in recordings.values() for tick in ticks])
    assert [name for name, spread in zip(FEATURES, np.ptp(observations, 0), strict=True) if spread == 0] == []


def test_fixed_and_random_choose_as_they_should(recordings, replay):
    fixed, random = (
        Counter(tick["action"] for tick in replay(case, recordings["champion_surfer"][0]) if "action" in tick)
        for case in ("fixed", "random")
    )
    assert set(fixed) == {12}
    assert set(random) <= set(range(TACTICAL_ACTIONS)) and len(random) > 0.7 * TACTICAL_ACTIONS


def test_the_robot_carries_on_after_skipped_turns(recordings, replay):
    lines, ticks = recordings["champion_surfer"]
    playing = [line for line in lines if "getOthers 1" in line]
    times = {line: int(line.split(";")[0].split()[1]) for line in playing}
    kept = [
        line.replace("action -1", "action 5") for line in lines if times.get(line, 0) % 50 not in (43, 44, 45)
    ]
    done = replay("champion_surfer", kept)
    assert len(done) == len(kept) - (len(lines) - len(ticks)) < len(ticks)
    assert all(np.isfinite(tick["observation"]).all() for tick in done)
    assert sum("action" in tick for tick in done) >= sum(tick["decides"] for tick in ticks) - 1
    assert any("setFire" in tick for tick in done)
