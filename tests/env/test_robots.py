"""Opponents written in Python."""

import math
import random
import sys

import pytest

from tankq.core.errors import TankqError
from tankq.env import Event, Orders, Sight, TankBattle
from tankq.env.match import Match
from tankq.env.players import built_in
from tankq.env.rules import ROUNDS_PER_BATTLE


def turret(sight):
    if not sight.scan:
        return Orders(turn_radar=math.inf)
    direction = sight.heading + sight.scan.bearing
    gun, radar = (
        math.remainder(direction - now, math.tau) for now in (sight.gun_heading, sight.radar_heading)
    )
    return Orders(turn_gun=gun, turn_radar=2 * radar, fire=3 if abs(gun) < 0.01 else None)


def play(player, opponent, ticks=20_000):
    match = Match(player, opponent)
    match.start_battle(0)
    match.start_round()
    match.step(ticks=ticks)
    return match


def test_a_function_sees_every_tick_and_its_orders_are_obeyed():
    sights = []

    def robot(sight):
        sights.append(sight)
        return turret(sight)

    result = play(robot, "sittingduck").result()
    assert (result["outcome"], result["enemy_score"]) == (1, 0)
    assert [sight.time for sight in sights] == list(range(result["ticks"]))
    assert all(isinstance(sight, Sight) for sight in sights)
    hits = [event for sight in sights for event in sight.events if event.kind == Event.BULLET_HIT]
    assert [(hit.power, hit.energy) for hit in hits[:2]] == [(3, 84), (3, 68)]


def test_an_order_left_out_carries_on():
    match = play(lambda sight: Orders(turn=0.5) if sight.time == 0 else None, "sittingduck", ticks=10)
    tank = match.battle["world"]["tanks"][0]
    assert math.remainder(tank["heading"] - tank["gun_heading"], math.tau) == pytest.approx(0.5)


def test_a_class_is_made_anew_for_each_battle():
    made = []

    class Idler:
        def __init__(self):
            made.append(self)

        def __call__(self, sight):
            return None

    env = TankBattle(Idler)
    env.reset(seed=0)
    for _ in range(ROUNDS_PER_BATTLE - 1):
        env.reset()
    assert len(made) == 1
    env.reset()
    assert len(made) == 2


def test_a_policy_plays_as_the_fixed_action_it_picks():
    class Stubborn:
        def act(self, observation):
            return 15

    assert play(turret, Stubborn()).result() == play(turret, "fixed:15").result()


def fails_in_a_library(sight):
    return random.choice([])


class NeedsArguments:
    def __init__(self, speed):
        self.speed = speed

    def __call__(self, sight):
        return None


class Gambler:
    def act(self, observation):
        return 70


class NotCallable:
    pass


@pytest.mark.parametrize(
    ("robot", "message"),
    [
        (fails_in_a_library, r"fails_in_a_library raised IndexError at .*test_robots\.py, line \d+"),
        (NeedsArguments, "NeedsArguments raised TypeError.*speed"),
        (NotCallable, "give it a __call__"),
        (lambda sight: sys.exit(), r"called sys.exit at .*test_robots\.py, line \d+"),
        (Gambler, "Gambler cannot play. Invalid action 70"),
        (lambda sight: (1, 2), r"returned \(1, 2\)"),
        (lambda sight: Orders(fire=math.nan), "fire=nan"),
        (lambda sight: Orders(ahead="far"), "ahead='far'"),
    ],
)
def test_a_faulty_robot_is_named_with_its_fault(robot, message):
    with pytest.raises(TankqError, match=message):
        play(turret, robot)


def test_a_fault_says_which_seat_it_was_in():
    for seat, players in enumerate([(fails_in_a_library, turret), (turret, fails_in_a_library)]):
        with pytest.raises(TankqError) as caught:
            play(*players)
        assert caught.value.seat == seat


def test_an_object_with_act_plays_the_design_that_it_names():
    class Charger:
        design = "simple"

        def act(self, observation):
            assert observation.shape == (5,)
            return 0

    assert play(Charger, "tracker").result() == play(built_in("fixed:0", "simple")[0], "tracker").result()
