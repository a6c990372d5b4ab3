import copy
import math
import pickle
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from tankq.core.errors import TankqError
from tankq.env import TankBattle, rules
from tankq.env.players import GROUPS, NAMES, mix, name_of


def play_round(env, seed=None):
    """Every step of a round of seeded random actions."""
    generator, steps = np.random.default_rng(0), []
    env.reset(seed=seed)
    while not (steps and any(steps[-1][2:4])):
        observation, *rest = env.step(generator.integers(env.action_space.n))
        steps.append((observation.tolist(), *rest))
    return steps


@pytest.mark.parametrize("actions", ["tactical", "raw"])
def test_gymnasium_finds_nothing_to_warn_of(actions):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        env = gymnasium.make("tankq.env:TankBattle-v0", actions=actions)
        check_env(env.unwrapped, skip_render_check=True)
    assert len(set(env.unwrapped.feature_names)) == env.observation_space.shape[0]
    assert math.prod(env.unwrapped.action_branches) == env.action_space.n


def test_one_seed_fixes_everything_whatever_came_before():
    used, fresh = (TankBattle(["rivals", "variants", "random"]) for _ in range(2))
    other = play_round(used, 2)
    first = [play_round(fresh, 1), play_round(fresh)]
    assert [play_round(used, 1), play_round(used)] == first
    assert other != first[0] != first[1]


def test_a_death_terminates():
    *earlier, (_, _, terminated, truncated, info) = play_round(TankBattle("tracker"), 0)
    assert (terminated, truncated) == (True, False)
    assert info["outcome"] in (1, -1) and info["score"] + info["enemy_score"] > 60
    assert all(step[2:] == (False, False, {}) for step in earlier)


def test_running_out_of_time_truncates():
    *_, (_, _, terminated, truncated, info) = play_round(TankBattle(max_ticks=42), 0)
    assert (terminated, truncated, info["outcome"], info["ticks"]) == (False, True, 0, 42)


def test_rewards_add_up_to_the_lead_and_the_result():
    env = TankBattle(rewards={"lead": 3, "result": 5})
    steps = play_round(env, 0)
    mine, theirs = env.match.battle["world"]["tanks"]["energy"]
    expected = 3 * (mine - theirs) / 10 + 5 * steps[-1][4]["outcome"]
    assert sum(step[1] for step in steps) == pytest.approx(expected)


@pytest.mark.parametrize("design", ["tactical", "simple"])
def test_rewards_can_be_terminal_only(design):
    *earlier, last = play_round(TankBattle(design=design, rewards={"own": 0, "lead": 0, "result": 1}), 0)
    assert {step[1] for step in earlier} == {0}
    assert last[1] == last[4]["outcome"] != 0


def test_both_seats_remember_for_exactly_one_battle():
    env = TankBattle("surfer", max_ticks=200)

    def memories():
        return [seat.state.outgoing.enemy_visits.tobytes() for seat in env.match.seats]

    env.reset(seed=0)
    blank = memories()
    for _ in range(rules.ROUNDS_PER_BATTLE):
        while not any(env.step(env.action_space.n // 3)[2:4]):
            pass
        learnt = memories()
        assert learnt[0] != blank[0] and learnt[1] != blank[1]
        env.reset()
        assert memories() == (learnt if env.match.battle.progress.round > 1 else blank)
    assert env.match.battle.progress.round == 1
    play_round(env)
    env.reset(seed=0)
    assert memories() == blank


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_carries_on_alike_and_apart(duplicate):
    env = gymnasium.make("tankq.env:TankBattle-v0", opponent="rivals")
    env.reset(seed=0)
    for action in range(30):
        env.step(action)
    twin = duplicate(env)
    assert np.array_equal(env.step(3)[0], twin.step(3)[0])
    assert play_round(env) == play_round(twin)


@pytest.mark.parametrize("actions", ["tactical", "raw"])
def test_observations_hold_only_what_a_robot_can_know(actions):
    """Two battles that differ in secrets look alike for as long as the robot is told the same."""
    env, generator, ticks_alike = TankBattle("guesser", actions), np.random.default_rng(0), 0
    for _ in range(20):
        env.reset(seed=int(generator.integers(1000)))
        for _ in range(generator.integers(10, 24)):
            env.step(generator.integers(env.action_space.n))
        true, altered = env.match, copy.deepcopy(env).match
        world = altered.battle["world"]
        world["tanks"]["gun_heading"][1] = generator.uniform(0, 6)
        world["tanks"]["gun_heat"][1] += 0.5
        for field in ("x", "y", "heading", "step_x", "step_y", "power"):
            world["bullets"][field][world["bullets"]["owner"] == 1] *= 0.9
        while world.tanks[0].tobytes() == true.battle.world.tanks[0].tobytes() and not world["over"]:
            assert np.array_equal(true.observe(), altered.observe())
            ticks_alike += 1
            true.step(ticks=1)
            altered.step(ticks=1)
    assert ticks_alike > 60


def test_an_enemy_that_the_radar_has_not_found_is_unknown():
    env = TankBattle("sittingduck")
    unseen, _ = env.reset(seed=0)
    env.match.battle["world"]["tanks"]["energy"][1] = 40
    assert np.array_equal(env.match.observe(), unseen)
    for _ in range(5):
        seen = env.step(0)[0]
    place = env.feature_names.index("enemy_energy")
    assert seen[place] < unseen[place]


def test_observations_are_not_overwritten_later():
    env = TankBattle()
    env.reset(seed=0)
    assert not np.shares_memory(env.step(0)[0], env.step(0)[0])


@pytest.mark.parametrize("action", [-1, 10**6, 10**30, 1.5, math.nan, True, "1", None, [1, 2]])
def test_an_invalid_action_is_refused_and_plays_nothing(action):
    env = TankBattle()
    env.reset(seed=0)
    with pytest.raises(TankqError, match=f"from 0 to {env.action_space.n - 1}"):
        env.step(action)
    assert env.match.battle["world"]["time"] == 0


def test_any_kind_of_whole_number_is_an_action():
    env, seen = TankBattle(), []
    for action in (5, np.int32(5), np.uint8(5), np.int64(5), np.array(5)):
        env.reset(seed=0)
        seen.append([env.step(action)[0].tolist() for _ in range(5)])
    assert all(each == seen[0] for each in seen)


def test_stepping_needs_a_round_in_progress():
    env = TankBattle(max_ticks=1)
    for _ in range(2):
        with pytest.raises(gymnasium.error.ResetNeeded):
            env.step(0)
        play_round(env)
    env.close()
    env.close()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"opponent": "traker"}, "did you mean 'tracker'"),
        ({"opponent": "fixed:9999"}, "give fixed:0 to"),
        ({"opponent": []}, "at least one"),
        ({"opponent": 3}, "cannot be an opponent"),
        ({"actions": "rw"}, "did you mean 'raw'"),
        ({"rewards": {"led": 1}}, "did you mean 'lead'"),
        ({"rewards": {"lead": math.nan}}, "finite"),
        ({"max_ticks": 0}, "max_ticks"),
        ({"field": (300, 600)}, "width is 300: give a whole number from 400 to 5,000"),
        ({"field": (800, 600.5)}, "height"),
        ({"field": 800}, "a width and a height"),
        ({"cooling_rate": 0}, "cooling_rate"),
        ({"design": "simpel"}, "did you mean 'simple'"),
        ({"design": "missing.py"}, "Cannot read missing.py"),
        ({"design": "simple", "actions": "raw"}, "its own actions"),
        ({"render_mode": "ansi"}, "render mode"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(TankqError, match=message):
        TankBattle(**options)


@pytest.mark.parametrize("name", [name.replace(":N", ":3") for name in NAMES])
def test_every_named_opponent_plays_a_round_out(name):
    assert play_round(TankBattle(name.upper()), 0)[-1][2]


def test_entries_of_a_mix_share_the_battles_equally():
    players, shares = mix(["sample.Tracker", "tracker", "walls", "rivals"])
    per_rival = dict.fromkeys(GROUPS["rivals"], 0.25 / len(GROUPS["rivals"]))
    assert (
        dict(zip(map(name_of, players), shares, strict=True)) == {"tracker": 0.5, "walls": 0.25} | per_rival
    )

    env, met = TankBattle(["tracker", "tracker", "tracker", "walls"]), []
    for seed in range(200):
        env.reset(seed=seed)
        met.append(name_of(env.match.players[1]))
    assert met.count("walls") == pytest.approx(50, abs=20)
