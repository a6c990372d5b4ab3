"""What an agent tells of its learning, and hands on to others."""

import dataclasses

import numpy as np
import pytest

from tankq.agent import Agent
from tankq.agent.defaults import inherited_settings
from tankq.core.errors import TankqError
from tankq.env import TankBattle

SEEN = np.linspace(-1, 1, 58)


def test_it_stops_at_an_episodes_end_and_reports_each():
    agent, ends = Agent(TankBattle("circler")), []
    agent.on_episode = lambda *end: ends.append(end)
    agent.learn(episodes=2).clear_statistics()
    since = agent.learn(episodes=5).statistics()
    steps, returns, outcomes = np.array(ends[2:]).T
    assert (agent.episodes, agent.steps) == (7, steps[-1])
    assert since[:2] == (agent.steps - ends[1][0], 5)
    assert since[3:] == pytest.approx((returns.mean(), np.mean(outcomes == 1)))
    assert agent.learn(3, episodes=1).steps == steps[-1] + 3


def test_a_callback_can_end_the_training_and_the_history_covers_it():
    calls = []

    def callback(agent):
        calls.append(agent.steps)
        return agent.steps < 1200

    agent = Agent(TankBattle()).learn(10**9, callback=callback, every=400)
    assert calls == [400, 800, 1200]
    assert [row["step"] for row in agent.history] == [500, 1000, 1200]
    errors = [row["td_error"] for row in agent.history]
    assert np.average(errors, weights=[5, 5, 2]) == pytest.approx(agent.statistics().td_error)


def test_recorded_updates_are_the_real_ones():
    settings = {"preset": "table", "learning_rate": 0.5, "final_rate_share": 1}
    watched, alone = (Agent(TankBattle(), **settings).learn(2000) for _ in range(2))
    with watched.recording() as updates:
        watched.learn(300)
    assert np.array_equal(watched.q.table.values, alone.learn(300).q.table.values)
    assert len(updates) == 300 and 10 < sum(update.explored for update in updates) < 100
    for update in updates:
        assert update.q_before == pytest.approx(update.values_before[update.action], abs=1e-6)
        assert update.td_error == pytest.approx(update.target - update.q_before, abs=1e-6)
        assert update.q_after == pytest.approx(update.q_before + update.td_error / 2, abs=1e-6)


def test_a_frozen_copy_stays_as_it_was_and_saves_small(tmp_path):
    agent = Agent(TankBattle(), replay=500, target_every=100).learn(1000)
    frozen, values = agent.frozen(), agent.q_values(SEEN)
    agent.learn(100)
    frozen.save(tmp_path)
    assert np.array_equal(Agent.load(tmp_path).q_values(SEEN), values)
    assert (tmp_path / "agent.npz").stat().st_size < 30_000
    assert Agent.load(tmp_path, TankBattle()).learn(5).steps == 1005


def test_only_the_filled_part_of_a_replay_is_saved():
    agent = Agent(TankBattle(), replay=1_000_000, target_every=100).learn(100)
    assert len(agent.checkpoint().arrays["replay.observations"]) < 110


def test_a_start_from_another_agent_carries_on_its_schedules():
    source = Agent(TankBattle(), half_life=500).learn(2000)
    agent = Agent(TankBattle("walls"), 1, **inherited_settings(source.settings))
    agent.start_from(source)
    assert np.array_equal(agent.q_values(SEEN), source.q_values(SEEN))
    assert (agent.steps, agent.epsilon, agent.learning_rate) == (0, source.epsilon, source.learning_rate)
    with pytest.raises(TankqError, match="hidden = 64"):
        Agent(TankBattle(), hidden=8).start_from(source)


def test_an_agent_whose_features_have_changed_places_is_refused(tmp_path):
    saved, file = Agent(TankBattle()).checkpoint(), tmp_path / "agent.npz"
    first, second, *rest = saved.problem.features
    design = dataclasses.replace(saved.problem.design, features=(second, first, *rest))
    file.write_bytes(saved._replace(problem=dataclasses.replace(saved.problem, design=design)).to_bytes())
    with pytest.raises(TankqError, match="'closeness' where there is now 'distance'"):
        Agent.load(file, TankBattle())
    with pytest.raises(TankqError):
        TankBattle(Agent.load(file)).reset()
