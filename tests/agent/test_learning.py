"""That the agent learns: the right values on problems with known answers, and to win battles."""

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

from tankq.agent import Agent
from tankq.agent.learning import begin_episode, learn
from tankq.agent.problem import Problem
from tankq.agent.q_network import centre
from tankq.agent.q_table import table_row
from tankq.env import TankBattle
from tankq.env.players import built_in
from tankq.experiments.evaluation.battles import measure
from tankq.experiments.evaluation.episodes import compare_returns

STEADY = {"gamma": 0.5, "hidden": 8, "learning_rate": 0.1, "decay_steps": 5000, "final_rate_share": 0.01}
ALWAYS_EXPLORING = {"epsilon": 1, "final_epsilon": 1}


class Lever(gymnasium.Env):
    """One state, where action 4 pays 1 and action 3 nothing. An episode is a single step, or endless."""

    observation_space, action_space = spaces.Discrete(1), spaces.Discrete(2, start=3)

    def __init__(self, terminated=False, truncated=False):
        self.ends = terminated, truncated

    def reset(self, *, seed=None, options=None):
        return 0, {}

    def step(self, action):
        return 0, {3: 0.0, 4: 1.0}[action], *self.ends, {}


def lever_values(env, **settings):
    agent = Agent(env, **STEADY | ALWAYS_EXPLORING | settings).learn(6000)
    assert agent.act(0) == 4
    return agent.q_values(0).tolist()


def test_a_truncated_episode_bootstraps_and_a_terminated_one_does_not():
    assert lever_values(Lever(truncated=True)) == pytest.approx([1, 2], abs=0.05)
    assert lever_values(Lever(terminated=True)) == pytest.approx([0, 1], abs=0.05)


@pytest.mark.parametrize("q_function", ["branches", "flat", "state-action"])
@pytest.mark.parametrize("rule", [{"rule": "intentional"}, {"rule": "momentum", "learning_rate": 0.002}])
def test_q_learning_values_the_best_policy_and_sarsa_its_own(q_function, rule):
    settings = {"q_function": q_function, "init_range": 0.5, **rule}
    assert lever_values(Lever(), **settings) == pytest.approx([1, 2], abs=0.1)
    assert lever_values(Lever(), algorithm="sarsa", **settings) == pytest.approx([0.5, 1.5], abs=0.1)


def test_rewards_are_scaled():
    assert lever_values(Lever(), reward_scale=0.1) == pytest.approx([0.1, 0.2], abs=0.01)


def test_epsilon_falls_in_a_line_and_is_the_share_of_random_actions():
    agent = Agent(Lever(), **STEADY | {"epsilon": 0.8, "final_epsilon": 0.2, "hold": 1})
    assert [agent.learn(steps).epsilon for steps in (0, 2500, 2500)] == pytest.approx([0.8, 0.5, 0.2])
    earned = agent.learner.progress.episode_return
    assert agent.learn(5000).learner.progress.episode_return - earned == pytest.approx(4500, abs=80)


def test_the_schedules_need_no_horizon():
    agent = Agent(Lever(), epsilon=0.5, final_epsilon=0.1, learning_rate=0.4, half_life=100)
    assert (agent.learn(100).epsilon, agent.learning_rate) == pytest.approx((0.3, 0.4 / 2**0.5))
    assert (agent.learn(200).epsilon, agent.learning_rate) == pytest.approx((0.2, 0.2))


def test_random_actions_are_held_without_growing_their_share():
    agent = Agent(Lever(), **STEADY | {"epsilon": 0.3, "final_epsilon": 0.3, "hold": 10}).learn(500)
    with agent.recording() as updates:
        agent.learn(3000)
    explored = np.array([update.explored for update in updates])
    assert explored.mean() == pytest.approx(0.15, abs=0.04)
    assert explored[1:][explored[:-1]].mean() > 0.55


def test_the_weights_that_play_are_an_average_of_those_that_learn():
    agent, latest = Agent(TankBattle(), averaging=1), []
    for _ in range(50):
        latest.append(agent.learn(1).learner.q.network.layers.hidden_weights.copy())
    np.testing.assert_allclose(agent.weights["hidden_weights"], np.mean(latest, axis=0), atol=1e-6)


def test_a_tables_entries_are_averaged_over_their_own_visits():
    agent = Agent(Lever(), q_function="table", averaging=1, hold=1)
    with agent.recording() as updates:
        agent.learn(40)
    means = [np.mean([update.q_after for update in updates if update.action == action]) for action in (0, 1)]
    assert agent.q_values(0) == pytest.approx(means, rel=1e-5)


def test_centring_removes_the_drift_and_keeps_the_q_values():
    agent, observation = Agent(TankBattle()), np.linspace(-1, 1, 58)
    before, weights = agent.q_values(observation), agent.weights["output_weights"]
    weights[0, -1] -= 100
    weights[1:8, -1] += 100
    centre(agent.q.network)
    np.testing.assert_allclose(agent.q_values(observation), before, atol=1e-4)
    assert np.abs(weights).max() < 1


def test_a_table_update_is_the_textbook_one():
    settings = {"features": ["distance"], "levels": 2, "learning_rate": 0.5, "gamma": 0.5, "epsilon": 0}
    agent = Agent(Problem.battle("tactical"), q_function="table", final_rate_share=1, **settings)
    learner, q = agent.learner, agent.learner.q
    near, far = (np.full_like(learner.observation, value) for value in (-0.5, 0.5))
    assert (table_row(q.table, near), table_row(q.table, far)) == (0, 1)
    q.table.values[0, 2], q.table.values[1, 5] = 1, 8
    assert begin_episode(learner, near) == 2
    assert learn(learner, 3.0, far, False) == 5
    assert q.table.values[0, 2] == 1 + 0.5 * (3 + 0.5 * 8 - 1)
    assert np.argwhere(q.table.visits).tolist() == [[0, 2]]


def test_replay_keeps_the_last_transitions_and_the_target_lags():
    agent = Agent(TankBattle("sittingduck", "raw"), replay=50, target_every=100)
    online, target = (
        agent.learner.q.network.layers.hidden_weights,
        agent.learner.target.network.layers.hidden_weights,
    )
    start = online.copy()
    agent.learn(99)
    assert np.array_equal(target, start) and not np.array_equal(online, start)
    agent.learn(1)
    assert np.array_equal(target, online)
    replay = agent.learner.replay
    assert replay.ring.filled == 51
    assert np.array_equal(replay.observations[replay.ring.newest], agent.learner.observation)


def win_rate(player, opponent):
    return measure(player, built_in(opponent)[0], 140, seed=0).win_rate


@pytest.mark.parametrize(
    ("settings", "steps"),
    [
        ({}, 60_000),
        ({"algorithm": "sarsa"}, 60_000),
        ({"rule": "momentum"}, 60_000),
        ({"trace_decay": 0.9}, 60_000),
        ({"replay": 5000, "target_every": 500}, 50_000),
        ({"q_function": "state-action", "hidden": 16}, 80_000),
        ({"preset": "classic"}, 200_000),
        ({"preset": "table"}, 250_000),
    ],
)
def test_it_learns_to_beat_circler(settings, steps):
    agent = Agent(TankBattle("circler"), **settings)
    baseline = max(win_rate(agent, "circler"), win_rate(built_in("random")[0], "circler"))
    assert win_rate(agent.learn(steps), "circler") >= baseline + 0.25


def test_it_learns_with_raw_actions():
    agent = Agent(TankBattle("tracker", "raw")).learn(250_000)
    assert win_rate(agent, "tracker") >= win_rate(built_in("random", "raw")[0], "tracker") + 0.3


@pytest.mark.parametrize(
    "choice",
    [
        {},
        {"rule": "momentum"},
        {"preset": "classic"},
        {"activation": "sigmoid"},
        {"output_activation": "tanh"},
        {"algorithm": "sarsa"},
        {"q_function": "state-action"},
    ],
    ids=str,
)
def test_every_choice_learns_cartpole_by_itself(choice):
    env = gymnasium.make("CartPole-v1")
    assert compare_returns(env, Agent(env, **choice).learn(12_000), 5, seed=0)["mean_return"] > 80


def test_it_finds_the_way_along_the_cliff():
    env = gymnasium.make("CliffWalking-v1", max_episode_steps=100)
    agent = Agent(gymnasium.make("CliffWalking-v1")).learn(30_000)
    assert compare_returns(env, agent, 1, seed=0)["mean_return"] >= -17
