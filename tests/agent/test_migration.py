"""The file is format 1's Agent(FrozenLake, hidden=4, replay=40, target_every=20, epsilon=1).learn(70)."""

from pathlib import Path

import gymnasium
import numpy as np

from tankq.agent import Agent

FILE = Path(__file__).parents[1] / "fixtures/format-1/lake-replay.npz"


def test_an_old_agent_takes_a_discrete_state_though_it_saved_no_space():
    assert np.array_equal(Agent.load(FILE).q_values(3), Agent.load(FILE).q_values(np.eye(16)[3]))


def test_an_old_replay_keeps_its_latest_transitions_and_learns_on():
    agent, old = Agent.load(FILE, gymnasium.make("FrozenLake-v1")), np.load(FILE)
    replay = agent.learner.replay
    slots = np.flatnonzero(replay.steps["complete"])
    were = np.arange(70 - len(slots), 70) % 40
    assert len(slots) > 30
    assert np.array_equal(replay.observations[slots], old["replay.observations"][were])
    assert np.array_equal(replay.observations[slots + 1], old["replay.next_observations"][were])
    for field in ("action", "reward", "terminated"):
        assert np.array_equal(replay.steps[field][slots], old["replay.transitions"][field][were])
    assert agent.learn(50).steps == 120
