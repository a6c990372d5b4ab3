import numpy as np

from tankq.agent import Agent
from tankq.agent.problem import Problem
from tankq.experiments.champion.__main__ import recentre


def test_recentring_removes_the_drift_and_keeps_the_q_values():
    agent = Agent(Problem.battle("tactical"))
    observation = np.random.default_rng(0).uniform(-1, 1, agent.problem.observation_size)
    before, net = agent.q_values(observation), agent.learner.q.net
    net.output_weights[0, -1] -= 100
    net.output_weights[1 : 1 + agent.problem.branches[0], -1] += 100

    recentre(agent)

    np.testing.assert_allclose(agent.q_values(observation), before, atol=1e-4)
    assert np.abs(net.outputs).max() < 5
