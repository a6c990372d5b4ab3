"""Envs of every kind, wrapped and shared."""

import math
from concurrent.futures import ThreadPoolExecutor

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces, wrappers

from tankq.agent import Agent
from tankq.agent.problem import Problem
from tankq.core.errors import TankqError
from tankq.env import TankBattle


class Sampler(gymnasium.Env):
    """Random observations. Like MinAtar, it takes only seeds of 32 bits."""

    action_space = spaces.Discrete(2)

    def __init__(self, space):
        self.observation_space = space

    def reset(self, *, seed=None, options=None):
        self.observation_space.seed(int(np.random.RandomState(seed).randint(1000)))
        return self.observation_space.sample(), {}

    def step(self, action):
        return self.observation_space.sample(), float(action), False, False, {}


SPACES = [
    spaces.Discrete(5, start=-2),
    spaces.MultiDiscrete([2, 3]),
    spaces.MultiBinary((2, 2)),
    spaces.Box(0, 1, (2, 2), np.uint8),
    spaces.Box(-5, 5, ()),
    spaces.Tuple([spaces.Discrete(3), spaces.Box(0, 1, (2,))]),
    spaces.Dict(place=spaces.Box(-9, 9, (2,), np.float64), key=spaces.Discrete(2)),
]


@pytest.mark.parametrize("q_function", ["branches", "table"])
@pytest.mark.parametrize("space", SPACES, ids=str)
def test_a_loaded_agent_takes_its_envs_own_observations(space, q_function, tmp_path):
    agent = Agent(Sampler(space), q_function=q_function, gamma=0, levels=2).learn(600)
    agent.save(tmp_path)
    loaded, batch = Agent.load(tmp_path), [space.sample() for _ in range(7)]
    assert [loaded.act(observation) for observation in batch] == [1] * 7
    flat = [agent.q_values(spaces.flatten(space, observation)) for observation in batch]
    assert np.array_equal(loaded.q_values(batch), flat)
    with pytest.raises(TankqError, match="The observation"):
        loaded.act("north")


def test_a_table_has_a_row_for_each_discrete_state():
    agent = Agent(gymnasium.make("FrozenLake-v1"), q_function="table").learn(2000)
    assert np.array_equal(agent.q_values(np.arange(16)), agent.q.table.values)
    with pytest.raises(TankqError, match="is 16"):
        agent.act(16)


def test_text_among_the_observations_gets_a_remedy():
    space = spaces.Dict(image=spaces.Box(0, 9, (7, 7, 3), np.uint8), mission=spaces.Text(9))
    with pytest.raises(TankqError, match=r"FilterObservation\(env, \['image'\]\)"):
        Agent(Sampler(space))


def test_later_seeds_fit_in_32_bits(tmp_path):
    Agent(Sampler(SPACES[0]), 2**32 - 1).learn(10).save(tmp_path)
    assert Agent.load(tmp_path, Sampler(SPACES[0])).learn(10).steps == 20


class Doors(gymnasium.Env):
    """Two rooms in turn. Action 2 pays 9 and is open only in room 0; action 1 pays 1."""

    observation_space, action_space = spaces.Discrete(2), spaces.Discrete(3)

    def reset(self, *, seed=None, options=None):
        self.room = 0
        return 0, {"action_mask": np.int8([1, 1, 1])}

    def step(self, action):
        assert (self.room, action) != (1, 2)
        self.room = 1 - self.room
        return self.room, (0, 1, 9)[action], False, False, {"action_mask": np.int8([1, 1, self.room == 0])}


@pytest.mark.parametrize("replay", [{}, {"replay": 100, "replay_steps": 3, "target_every": 10}])
def test_masked_actions_are_neither_taken_nor_bootstrapped_from(replay, tmp_path):
    agent = Agent(Doors(), q_function="table", gamma=0.5, **replay)
    agent.learner.q.table.values[1, 2] = agent.q.table.values[1, 2] = 1000
    agent.learn(5000)
    assert agent.q_values(0)[2] == pytest.approx((9 + 0.5 * 1) / (1 - 0.5**2), abs=0.01)
    assert agent.act(0, [1, 1, 0]) == 1
    agent.frozen().save(tmp_path)
    assert [Agent.load(tmp_path).act(room) for room in (0, 1)] == [2, 1]


def test_the_units_of_observations_and_rewards_do_not_matter():
    def trained(size, pay):
        env = wrappers.TransformReward(gymnasium.make("CartPole-v1"), lambda reward: pay * reward)
        return Agent(wrappers.TransformObservation(env, lambda seen: size * seen, None)).learn(1500)

    size, seen = np.float32([1024, 1 / 4096, 1, 64]), np.float32([0.1, -0.2, 0.03, 0.2])
    np.testing.assert_allclose(
        trained(size, 256).q_values(size * seen), 256 * trained(1, 1).q_values(seen), 1e-4
    )


@pytest.mark.filterwarnings("error")
def test_an_env_played_to_its_end_between_spells_is_reset():
    env = gymnasium.make("CartPole-v1")
    agent = Agent(env).learn(3)
    while not env.step(0)[2]:
        pass
    with agent.recording() as updates:
        agent.learn(2)
    assert [update.reward for update in updates] == [1, 1]


def test_seeding_the_battle_between_spells_leaves_the_mix_alone():
    env, met = TankBattle(["tracker", "walls", "circler"]), set()
    agent = Agent(env)
    for _ in range(20):
        env.reset(seed=1)
        agent.learn(1)
        met.add(env.match.seats[1].player.name)
    assert len(met) == 3


def test_two_agents_take_turns_in_one_env():
    env = TankBattle()
    first = Agent(env).learn(10)
    Agent(env, 1).learn(20)
    first.learn(5)
    assert env.match.battle.world.time == 20


class Remapped(gymnasium.Wrapper):
    def step(self, action):
        return self.env.step(69 - action)


class Repeated(gymnasium.Wrapper):
    def step(self, action):
        first = self.env.step(action)
        return first if first[2] else self.env.step(action)


class Blinded(TankBattle):
    def step(self, action):
        observation, *rest = super().step(action)
        observation[0] = 0
        return observation, *rest


class Shaped(gymnasium.Wrapper):
    def step(self, action):
        observation, reward, *rest = self.env.step(action)
        return observation.astype(float), reward + observation[0], *rest


@pytest.mark.parametrize(
    "make", [Remapped, Repeated, wrappers.NormalizeObservation, lambda _: Blinded()], ids=lambda f: f.__name__
)
def test_an_agent_from_an_altered_battle_is_not_seated_in_the_plain_one(make, tmp_path):
    Agent(make(TankBattle())).learn(30).save(tmp_path)
    with pytest.raises(TankqError, match=r" in (Remapped|Repeated|Normalize|Blinded).*not the plain battle"):
        TankBattle(Agent.load(tmp_path)).reset()
    assert Agent.load(tmp_path, make(TankBattle())).learn(5).steps == 35


@pytest.mark.parametrize("wrap", [Shaped, wrappers.NormalizeReward])
def test_an_agent_whose_rewards_were_shaped_plays_in_the_plain_battle(wrap):
    agent = Agent(wrap(TankBattle())).learn(episodes=2)
    TankBattle(agent).reset()
    assert not math.isnan(agent.statistics().win_rate)


def test_another_env_is_not_the_same_problem_under_a_wrapper():
    plain = Problem.of(gymnasium.make("CartPole-v1"))
    assert Problem.of(wrappers.NormalizeReward(gymnasium.make("CartPole-v1"))) == plain
    assert Problem.of(wrappers.NormalizeObservation(gymnasium.make("CartPole-v1"))) != plain


def test_threads_get_their_own_values():
    agent, batch = Agent(Problem.battle("tactical")), np.random.default_rng(0).uniform(-1, 1, (2000, 58))
    with ThreadPoolExecutor(4) as threads:
        assert np.array_equal(list(threads.map(agent.q_values, batch)), agent.q_values(batch))
