import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode

from tankq.core.errors import TankqError
from tankq.env import Orders
from tankq.env.vector import TankBattles

ID = "tankq.env:TankBattle-v0"


class Twitchy:
    """A policy whose action depends on all that it sees."""

    def act(self, observation):
        return int(abs(observation.sum()) * 100) % 10


def idler(sight):
    return Orders()


def both(count, **options):
    return [gymnasium.make_vec(ID, count, mode, **options) for mode in (None, "sync")]


def step_together(first, second, steps):
    """Requires the same results of both. Returns how many rounds were terminated, and how many truncated."""
    first.action_space.seed(0)
    ends = np.zeros(2, int)
    for _ in range(steps):
        actions = first.action_space.sample()
        result = first.step(actions)
        assert data_equivalence(result, second.step(actions), exact=True)
        ends += result[2].sum(), result[3].sum()
    return ends


def test_make_vec_gives_the_native_env_with_the_usual_spaces():
    native, sync = both(3)
    assert type(native) is TankBattles
    assert native.metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP
    for space in ("action_space", "observation_space", "single_action_space", "single_observation_space"):
        assert getattr(native, space) == getattr(sync, space)


@pytest.mark.parametrize(
    "options", [{}, {"opponent": "samples", "actions": "raw", "rewards": {"dealt": 1}}], ids=["plain", "raw"]
)
def test_whole_rounds_equal_those_of_the_sync_env(options):
    native, sync = both(4, **options)
    assert data_equivalence(native.reset(seed=3), sync.reset(seed=3), exact=True)
    assert step_together(native, sync, 1000)[0] >= 4


def test_battles_that_change_between_compiled_and_python_opponents_equal_those_of_the_sync_env():
    native, sync = both(6, opponent=["tracker", Twitchy(), idler], max_ticks=10)
    native.reset(seed=0), sync.reset(seed=0)
    met = set()
    for _ in range(4):  # battles of 35 rounds, each of three steps and a reset
        met |= {(index, env.match.seats[1].is_isolated) for index, env in enumerate(native.envs)}
        assert step_together(native, sync, 35 * 4)[1] > 200
    assert len(met) > 6


def test_a_list_of_seeds_and_a_mask_reset_as_in_the_sync_env():
    native, sync = both(3, max_ticks=40)
    for envs in (native, sync):
        envs.reset(seed=[5, 1, 5])
    step_together(native, sync, 10)
    masked = (envs.reset(options={"reset_mask": np.array([True, False, True])}) for envs in (native, sync))
    assert data_equivalence(*masked, exact=True)
    step_together(native, sync, 30)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda envs: pickle.loads(pickle.dumps(envs))])
def test_a_copy_carries_on_alike(duplicate):
    envs = TankBattles(3, max_ticks=40)
    envs.reset(seed=0)
    envs.step([1, 2, 3])
    assert step_together(envs, duplicate(envs), 30)[1] > 0


def test_results_are_not_overwritten_by_later_steps():
    envs = TankBattles(2, max_ticks=8)
    results = envs.reset(seed=0), envs.step([1, 2])
    kept = copy.deepcopy(results)
    envs.step([3, 4])
    assert data_equivalence(results, kept, exact=True)


@pytest.mark.parametrize("actions", [[0], 0, [[0, 0]], [0, -1], [0, 10**6], [0.0, 1.0], [True, False]])
def test_invalid_actions_are_refused_before_any_battle_moves(actions):
    native, sync = both(2)
    native.reset(seed=0), sync.reset(seed=0)
    with pytest.raises(TankqError, match="give 2 whole numbers"):
        native.step(actions)
    step_together(native, sync, 2)


def test_bad_arguments_are_refused():
    with pytest.raises(TankqError, match="num_envs"):
        TankBattles(10**9)
    with pytest.raises(TankqError, match="did you mean 'tracker'"):
        TankBattles(2, opponent="traker")
    with pytest.raises(TankqError, match="3 seeds"):
        TankBattles(2).reset(seed=[1, 2, 3])
    with pytest.raises(TankqError, match="2 booleans"):
        TankBattles(2).reset(options={"reset_mask": [0, 1]})
    with pytest.raises(gymnasium.error.ResetNeeded):
        TankBattles(2).step([0, 0])


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_any_number_of_threads_gives_the_sync_envs_results(threads):
    native = gymnasium.make_vec(ID, 7, opponent="rivals", design="simple", threads=threads)
    sync = gymnasium.make_vec(ID, 7, "sync", opponent="rivals", design="simple")
    native.reset(seed=1), sync.reset(seed=1)
    assert step_together(native, sync, 300)[0] >= 7
    native.close()


@pytest.mark.parametrize("options", [{}, {"opponent": "rivals", "battles": 2}, {"render_mode": "rgb_array"}])
def test_a_reset_just_after_a_round_has_ended_starts_only_one_round(options):
    native, sync = both(2, max_episode_steps=3, **options)
    for seed in (0, None, None):
        assert data_equivalence(native.reset(seed=seed), sync.reset(seed=seed), exact=True)
        assert step_together(native, sync, 7)[1] == 4


def test_a_step_limit_and_seeds_work_as_in_the_sync_env():
    native, sync = both(3, max_episode_steps=7)
    assert data_equivalence(native.reset(seed=4), sync.reset(seed=4), exact=True)
    assert native.np_random_seed == sync.np_random_seed == (4, 5, 6)
    assert list(step_together(native, sync, 24)) == [0, 9]
