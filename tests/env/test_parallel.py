import warnings

import numpy as np
import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test

from tankq.core.errors import TankqError
from tankq.env import TankBattle, parallel_env


@pytest.mark.parametrize("design", ["tactical", "simple"])
def test_pettingzoo_finds_nothing_to_warn_of(design):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        parallel_api_test(parallel_env(design=design), num_cycles=500)
        parallel_seed_test(lambda: parallel_env(design=design))


def test_the_second_agent_plays_as_an_opponent_would_and_gets_the_opposite_result():
    both, single = parallel_env(), TankBattle("fixed:15")
    assert np.array_equal(both.reset(seed=2)[0]["tank_0"], single.reset(seed=2)[0])
    returns = np.zeros(2)
    while both.agents:
        observations, rewards, _, _, infos = both.step({"tank_0": 8, "tank_1": 15})
        assert np.array_equal(observations["tank_0"], single.step(8)[0])
        returns += list(rewards.values())
    first, second = infos.values()
    assert (first["outcome"], first["score"]) == (-second["outcome"], second["enemy_score"])
    assert returns == pytest.approx([first["return"], -first["return"]])


def test_both_agents_need_a_valid_action():
    env = parallel_env()
    env.reset(seed=0)
    for actions in ({"tank_0": 1}, {"tank_0": 1, "tank_1": 70}):
        with pytest.raises(TankqError):
            env.step(actions)
