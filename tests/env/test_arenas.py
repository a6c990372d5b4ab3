"""Other fields and cooling rates."""

import math

import pytest

from tankq.env import Orders
from tankq.env.engine.state import MAX_BULLETS
from tankq.env.match import Match
from tankq.env.players import built_in


def match_of(player, opponent, **options):
    match = Match(player, opponent, **options)
    match.start_battle(0)
    return match


@pytest.mark.parametrize("field", [(5000, 5000), (5000, 400), (1500, 3000)])
@pytest.mark.parametrize("name", ["fixed:4", "surfer"])
def test_a_robot_finds_and_beats_a_sitting_duck_on_any_field(name, field):
    results = match_of(built_in(name)[0], "sittingduck", field=field).play_rounds(70)
    assert [result["outcome"] for result in results] == [1] * 70


def test_a_design_is_led_to_its_enemy_too():
    match = match_of(built_in("fixed:4", "simple")[0], "sittingduck", field=(5000, 5000))
    for _ in range(35):
        match.start_round()
        match.step(ticks=match.max_ticks)
        assert match.seats[0].state.senses.found


def test_the_quickest_guns_on_the_largest_field_have_room_for_their_bullets():
    def outwards(sight):
        return Orders(fire=0.5)

    match = match_of(outwards, outwards, field=(5000, 5000), cooling_rate=1)
    match.start_round()
    world, most = match.battle.world, 0
    for tank, x in zip(world.tanks, (20, 80), strict=True):
        tank.x, tank.y, tank.gun_heading = x, 20, math.pi / 4
    for _ in range(420):
        match.step(ticks=1)
        most = max(most, world.bullet_count)
    assert 350 < most < MAX_BULLETS


@pytest.mark.parametrize("cooling_rate", [0.1, 0.25, 0.7])
def test_every_enemy_shot_is_noticed_at_any_cooling_rate(cooling_rate):
    match = match_of(built_in("fixed:60")[0], lambda sight: Orders(fire=0.2), cooling_rate=cooling_rate)
    match.start_round()
    match.step(ticks=12)
    waves, world = match.seats[0].state.incoming.waves, match.battle.world
    unnoticed = world.shots_fired - waves.launched
    match.step(ticks=100)
    assert world.shots_fired - waves.launched == unnoticed
    assert world.shots_fired > 70 * cooling_rate
