"""What holds whatever the tanks do."""

import itertools
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tankq.core.jit import entry
from tankq.core.rng import below
from tankq.env import Event, Orders, rules
from tankq.env.battle import step
from tankq.env.geometry import relative
from tankq.env.match import Match
from tankq.env.robot.python_robots import sight_reader

SLACK = 1e-9


def amounts(usual):
    return st.none() | st.floats(-usual, usual) | st.sampled_from([0.0, 1e-300, 1e18, math.inf, -math.inf])


orders = st.builds(Orders, amounts(900), amounts(7), amounts(7), amounts(7), amounts(10), amounts(4))
# Each order is given at every tick for a while, or once.
plans = st.lists(st.tuples(orders, st.integers(1, 40), st.booleans()), min_size=1, max_size=6)


def following(plan):
    spells = (
        [given_orders] + [given_orders if again else None] * ticks for given_orders, ticks, again in plan
    )
    script = itertools.cycle(itertools.chain(*spells))
    return lambda sight: next(script)


def check_tick(before, after):
    kinds = [event.kind for event in after.events]
    assert after.time == before.time + 1
    assert rules.HALF_TANK - SLACK <= after.x <= rules.FIELD_WIDTH - rules.HALF_TANK + SLACK
    assert rules.HALF_TANK - SLACK <= after.y <= rules.FIELD_HEIGHT - rules.HALF_TANK + SLACK
    assert math.dist((before.x, before.y), (after.x, after.y)) <= rules.MAX_SPEED + SLACK
    assert abs(after.velocity) <= min(abs(before.velocity) + 1, rules.MAX_SPEED) + SLACK
    if Event.HIT_WALL not in kinds and Event.HIT_ROBOT not in kinds:
        assert abs(after.velocity - before.velocity) <= 2 + SLACK

    assert all(0 <= angle <= math.tau for angle in (after.heading, after.gun_heading, after.radar_heading))
    body, gun = rules.body_turn_limit(before.velocity), rules.MAX_GUN_TURN
    assert abs(relative(after.heading - before.heading)) <= body + SLACK
    assert abs(relative(after.gun_heading - before.gun_heading)) <= body + gun + SLACK

    returned = sum(event.power for event in after.events if event.kind == Event.BULLET_HIT)
    assert 0 <= after.energy <= before.energy + rules.ENERGY_RETURN * returned + SLACK
    assert 0 <= after.gun_heat <= rules.START_HEAT
    assert after.gun_heat <= before.gun_heat or before.gun_heat == 0


@settings(max_examples=60)
@given(plans, plans, st.integers(0, 2**32), st.booleans())
def test_no_orders_break_the_rules(first_plan, second_plan, seed, face_to_face):
    match = Match(following(first_plan), following(second_plan))
    match.start_battle(seed)
    match.start_round()
    world = match.battle["world"]
    tanks = world["tanks"]
    if face_to_face:  # so that rams and hits are common
        tanks["x"], tanks["y"] = world["bodies"]["box_x"], world["bodies"]["box_y"] = (60, 60), (60, 120)
        tanks["heading"] = tanks["gun_heading"] = tanks["radar_heading"] = 0, math.pi
    notes = [seat.state.notes for seat in match.seats]
    readers = [sight_reader(tank, own, own.seen.last) for tank, own in zip(tanks, notes, strict=True)]
    sights = [read() for read in readers]
    while world["time"] < 150 and not world["over"]:
        match.step(ticks=1)
        earlier, sights = sights, [read() for read in readers]
        for own, before, after, enemy in zip(tanks, earlier, sights, sights[::-1], strict=True):
            if own["alive"]:
                check_tick(before, after)
            if after.scan:
                assert after.scan.distance == pytest.approx(math.dist(after[1:3], enemy[1:3]))
        flying = world["bullets"][world["bullets"]["live"]]
        assert len(flying) == world["bullet_count"]
        assert ((flying["power"] > 0) & (flying["power"] <= rules.MAX_POWER)).all()
        assert world["over"] == (not tanks["alive"].all())


@entry
def random_round(battle, actions, observation):
    """The number of steps, and of values in them that are out of bounds or not numbers."""
    steps = strays = 0
    while True:
        action = below(battle.progress.rng, actions)
        reward, terminated, truncated = step(battle, action, 4)
        steps += 1
        strays += not math.isfinite(reward)
        for value in observation:
            strays += not -1 <= value <= 1
        if terminated or truncated:
            return steps, strays


@pytest.mark.parametrize(("actions", "wanted"), [("tactical", 700_000), ("raw", 300_000)])
def test_a_million_random_steps_stay_inside_the_space(actions, wanted):
    match = Match(None, ["samples", "samples", "rivals", "holdouts", "variants", "random"], design=actions)
    match.start_battle(0)
    while wanted > 0:
        match.start_round()
        assert (abs(match.observe()) <= 1).all()
        steps, strays = random_round(match.battle, match.robot.design.size, match.observation)
        assert not strays, f"in battle {match.battle.progress.number}, round {match.battle.progress.round}"
        wanted -= steps
