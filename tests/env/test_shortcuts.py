"""The battle skips work that can change nothing. Each shortcut is held to the long way round."""

import math

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tankq.core.jit import entry, kernel
from tankq.core.state import bytes_of, copy_into
from tankq.env.battle import _give_orders, _sense
from tankq.env.engine.state import Bullet, Event, World, total_score
from tankq.env.engine.tick import obey_orders, resolve, shuffle
from tankq.env.geometry import relative, unit_vector
from tankq.env.match import Match
from tankq.env.players import built_in


@given(st.floats(-50, 50))
@example(math.pi)
def test_relative_keeps_the_direction_and_goes_the_short_way(angle):
    assert abs(relative(angle)) <= math.pi + 1e-12
    assert math.remainder(relative(angle) - angle, math.tau) == pytest.approx(0, abs=1e-12)


@given(st.floats(0, math.tau))
@example(math.pi / 4)
def test_unit_vector_is_the_sine_and_cosine(heading):
    assert unit_vector(heading) == pytest.approx((math.sin(heading), math.cos(heading)), rel=0, abs=3e-16)


@pytest.mark.parametrize("quarters", range(5))
def test_unit_vector_rounds_as_the_library_does_along_a_wall(quarters):
    heading = quarters * (math.pi / 2)
    assert unit_vector(heading) == pytest.approx((math.sin(heading), math.cos(heading)), rel=1e-15, abs=0)


IN_USE = World.dtype.fields["bullets"][1] + 16 * Bullet.dtype.itemsize  # bytes, on the default field


@kernel
def differ(world, twin):
    found = world.bullet_count != twin.bullet_count
    for index in range(2):
        a, b = world.tanks[index], twin.tanks[index]
        found |= a.x != b.x or a.y != b.y or a.energy != b.energy or a.event_count != b.event_count
        found |= total_score(world.scores[index]) != total_score(twin.scores[index])
    return found


@entry
def round_beside_a_twin(battle, world_bytes, twin, twin_bytes):
    """The twin tests every pair of bullets, and reverses each order that was not drawn.

    Returns the ticks in which it came out differently, and the bullets that met.
    """
    world, differences, meetings = battle.world, 0, 0
    while not world.over:
        for index in range(2):
            _give_orders(battle, index)
        obey_orders(world)
        undrawn = battle.progress.rng.state
        first_mover = shuffle(world, battle.progress.rng)
        copy_into(twin_bytes, world_bytes)
        none_drawn = battle.progress.rng.state == undrawn
        for place in range(world.bullet_count):
            twin.bullets[world.flying[place]].contested = True
            twin.flying[place] = world.flying[world.bullet_count - 1 - place if none_drawn else place]
        resolve(world, first_mover)
        resolve(twin, 1 - first_mover if none_drawn else first_mover)
        differences += differ(world, twin)
        for index in range(2):
            _sense(battle, index)
        for index in range(twin.tanks[0].event_count):
            meetings += twin.tanks[0].events[index].kind == Event.BULLET_HIT_BULLET
    return differences, meetings


def test_skipped_shuffles_and_bullet_pairs_change_nothing():
    twin, totals = np.zeros(1, World.dtype), np.zeros(2, int)
    for player, opponent in ("fire", "trackfire"), ("rammer", "ramfire"), ("random", "circler"):
        match = Match(built_in(player)[0], opponent)
        world_bytes = bytes_of(match.battle.world)[:IN_USE]
        match.start_battle(0)
        for _ in range(300):
            match.start_round()
            totals += round_beside_a_twin(match.battle, world_bytes, twin[0], bytes_of(twin))
    differences, meetings = totals
    assert differences == 0
    assert meetings > 15
