"""The duel robot's predictions, held against the engine and against brute force."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tankq.core.state import new
from tankq.env import TankBattle, rules
from tankq.env.geometry import segment_meets_square
from tankq.env.match import Match
from tankq.env.players import built_in
from tankq.env.robot.duel import bins, danger, neighbours, shadows, waves
from tankq.env.robot.duel.launching import launch
from tankq.env.robot.duel.orbit import position_after
from tankq.env.robot.duel.overlay import overlay
from tankq.env.robot.duel.reward import DEFAULT_WEIGHTS
from tankq.env.robot.duel.waves import NEVER, Shot

STEADY_FIRE = 2 * 24 + 5 * 3  # the middle move, a power of 1.95, and an aim to hit
powers, angles = st.floats(0.1, 3), st.floats(-math.pi, math.pi)


def shot_at(x, y, time, power, target_x, target_y):
    shot = new(Shot)
    launch(shot.wave, x, y, time, power, SimpleNamespace(x=target_x, y=target_y, direction=1.0))
    shot.end_time = NEVER
    return shot


def path(wave, east, north, tick):
    """Where a bullet starts this tick, and its step."""
    step = np.array([east, north]) * wave.speed
    return np.array([wave.x, wave.y]) + (tick - wave.time) * step, step


def cross(first, second):
    try:
        shares = np.linalg.solve(np.column_stack([first[1], -second[1]]), second[0] - first[0])
    except np.linalg.LinAlgError:
        return False
    return bool(np.all((shares >= 0) & (shares <= 1)))


@settings(max_examples=10)
@given(powers, powers, st.floats(0.25, 0.6), st.integers(0, 12))
def test_a_shadow_is_as_dark_as_the_chance_of_a_collision(ours, theirs, angle, delay):
    shot, own = shot_at(0, 0, 0, theirs, 0, 500), shot_at(0, 500, delay, ours, 0, 0)
    own.east, own.north = math.sin(angle), -math.cos(angle)
    shadows.cast_shadow(own, shot)
    assume(shot.shadow.any())
    crossing = int(shadows.crossing_time(own.wave, own.east, own.north, shot.wave))

    def chance(factor):
        east, north = waves.direction_of(shot.wave, factor)
        return sum(
            weight
            * cross(path(own.wave, own.east, own.north, tick), path(shot.wave, east, north, tick + lag))
            for tick in range(crossing - 2, crossing + 3)
            for lag, weight in ((-1, 0.5), (0, 1), (1, 0.5))
        )

    darkest = int(shot.shadow.argmax())
    for place in range(max(darkest - 2, 0), min(darkest + 3, bins.BINS - 1)):
        factors = bins.bin_factor(place) + np.linspace(-0.45, 0.45, 10) / bins.BINS_PER_FACTOR
        assert shot.shadow[place] == pytest.approx(np.mean([chance(f) for f in factors]), abs=0.11)


@settings(max_examples=25)
@given(powers, angles, angles, st.floats(0, 8), st.floats(300, 600))
def test_the_covered_factors_are_where_a_bullet_would_hit(power, bearing, heading, speed, distance):
    centre = distance * np.array([math.sin(bearing), math.cos(bearing)])
    motion = speed * np.array([math.sin(heading), math.cos(heading)])
    wave = shot_at(0, 0, 0, power, *centre).wave
    passing = waves.arrival_time(wave, *centre)

    def hits(factor):
        for tick in range(int(passing) - 5, int(passing) + 7):
            start, step = path(wave, *waves.direction_of(wave, factor), tick)
            if segment_meets_square(*(start - centre - (tick - passing) * motion), *step, rules.HALF_TANK):
                return True
        return False

    low, high = waves.covered_factors(wave, *centre, *motion)
    slack = 0.17 * (high - low)  # the tank moves in whole ticks
    assert hits(low + slack) and hits(high - slack)
    assert not hits(low - slack) and not hits(high + slack)


@given(st.integers(-8, 8), st.integers(1, 30))
def test_the_furthest_run_is_that_of_the_rules(speed, ticks):
    velocity, run = float(speed), 0.0
    for _ in range(ticks):
        velocity = rules.next_velocity(velocity, 1000, rules.MAX_SPEED)
        run += velocity
    assert danger.max_travel(float(speed), float(ticks)) == pytest.approx(run, abs=1.5)


def test_the_nearest_neighbours_count_most():
    log, search, wave = (
        new(neighbours.WaveLog),
        new(neighbours.SearchSettings),
        shot_at(0, 0, 0, 2, 0, 400).wave,
    )
    search.weights[0], search.sharpness, wave.reach_ahead, wave.reach_behind = 4, 2, 1, 1
    for number in range(200):
        wave.attributes[0] = 10 if number % 5 else 100
        neighbours.log_wave(log, wave, -0.5 if number % 5 else 0.7)
    wave.attributes[0], votes = 95, np.zeros(bins.BINS, np.float32)
    neighbours.add_neighbours(votes, log, search, wave, new(neighbours.Search))
    assert bins.bin_factor(int(votes.argmax())) == pytest.approx(0.7, abs=0.03)


def battle(player, opponent, **options):
    match = Match(built_in(player, "duel")[0], opponent, **options)
    match.start_battle(1)
    return match


def test_the_tank_meets_a_wave_where_its_plan_says():
    match, errors = battle("random", "guesser"), []
    for _ in range(3):
        match.start_round()
        duel, tank = match.seats[0].state, match.battle.world.tanks[0]
        while not any(match.step(ticks=1)[1:]):
            plan = duel.surfing.plans[duel.choice.plan]
            if duel.surfing.wave_count and tank.time - 1 <= plan.end_time < tank.time and tank.time % 4:
                late = (tank.time - plan.end_time) * tank.velocity
                real = tank.x - late * tank.east, tank.y - late * tank.north
                errors.append(math.dist(real, position_after(duel.surfing.orbit, plan.travel)[:2]))
    assert len(errors) > 30
    assert np.quantile(errors, 0.9) < 3


def share(results):
    return sum(r["score"] for r in results) / sum(r["score"] + r["enemy_score"] for r in results)


@pytest.mark.parametrize("opponent", ["surfer", "challengers"])
def test_master_is_far_ahead_of_random_actions(opponent):
    master, random = (share(battle(name, opponent).play_rounds(20)) for name in ("master", "random"))
    assert master > max(random + 0.15, 0.65)


def test_the_strangers_fight_in_several_styles():
    match, styles, results = Match(built_in("strangers")[0], "spinbot"), set(), []
    for seed in range(12):
        match.start_battle(seed)
        results += match.play_rounds(10)
        styles.add((match.seats[0].state.movement, match.seats[0].state.gun))
    assert len(styles) > 2 and share(results) > 0.6


@pytest.mark.parametrize("opponent", ["walls", "circler"])
def test_a_simple_gun_is_learned_and_hardly_hits(opponent):
    assert share(battle("master", opponent).play_rounds(10)) > 0.98


@pytest.mark.parametrize("arena", [{}, {"field": (400, 400), "cooling_rate": 0.7}, {"field": (5000, 5000)}])
def test_features_and_rewards_stay_in_bounds(arena):
    env = TankBattle(["master", "rammer", "strangers"], design="duel", battles=3, **arena)
    env.reset(seed=0)
    for action in np.random.default_rng(0).integers(env.action_space.n, size=4000):
        observation, reward, terminated, truncated, _ = env.step(action)
        assert np.all(np.abs(observation) <= 1) and math.isfinite(reward)
        if terminated or truncated:
            env.reset()


def rewarded_round(**weights):
    """The match after one round, and the sum of its rewards with only these terms."""
    env = TankBattle("guesser", design="duel", rewards=dict.fromkeys(DEFAULT_WEIGHTS, 0) | weights)
    env.reset(seed=0)
    total, over = 0.0, False
    while not over:
        _, reward, over, _, _ = env.step(STEADY_FIRE)
        total += reward
    return env.match, total


def test_with_all_the_luck_the_rewards_sum_to_the_damage_dealt():
    match, total = rewarded_round(dealt=1, luck=1)
    assert total * 10 == pytest.approx(match.battle.world.scores[0].dealt)
    assert total > 0


@pytest.mark.parametrize("luck", [0, 1])
def test_the_real_outcome_is_paid_only_with_luck(luck):
    match, total = rewarded_round(result=1, luck=luck)
    assert (total == pytest.approx(match.result()["outcome"], abs=0.01)) == bool(luck)


def test_the_overlay_is_given_waves_and_moves():
    match = battle("master", "guesser")
    match.start_round()
    match.step(ticks=150)
    labels = {
        mark.label.partition(":")[0] for mark in overlay(match.seats[0].state, match.battle.world.tanks[0])
    }
    assert labels == {"our wave", "its wave", "where each move meets the wave"}
