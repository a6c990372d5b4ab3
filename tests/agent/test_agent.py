import copy
import math
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.wrappers import TransformObservation, TransformReward

from tankq.agent import Agent
from tankq.agent.agent import Diverged
from tankq.agent.checkpoint import Checkpoint, state_of
from tankq.core.errors import TankqError
from tankq.env import TankBattle

REPLAY_AND_TARGET = {"replay": 500, "target_every": 100}
EXPLOSIVE = {"rule": "momentum", "layer_norm": False, "learning_rate": 100}


def battle(opponent="circler", **options):
    return gymnasium.make("tankq.env:TankBattle-v0", opponent=opponent, **options)


def state(agent):
    return {name: np.asarray(part).tobytes() for name, part in state_of(agent.learner).items()}


def weights(agent):
    return agent.learner.q.network.layers.hidden_weights.tolist()


@pytest.mark.parametrize(
    ("actions", "settings"),
    [
        ("tactical", {}),
        ("raw", {"algorithm": "sarsa"}),
        ("tactical", {"preset": "classic"}),
        ("tactical", {"preset": "table"}),
        ("tactical", {"q_function": "state-action", "hidden": 4}),
    ],
)
def test_the_compiled_and_python_loops_learn_alike(actions, settings, monkeypatch):
    def env():
        return battle(["rivals", "tracker"], actions=actions, max_ticks=400)

    in_python = Agent(gymnasium.Wrapper(env()), 1, **settings).learn(8000)
    monkeypatch.setattr(TankBattle, "step", None)  # which the compiled loop has no need of
    compiled = Agent(env(), 1, **settings).learn(8000)
    assert compiled.learner.progress.episodes > 70
    assert state(compiled) == state(in_python)


@pytest.mark.parametrize("actions", ["tactical", "raw"])
def test_both_loops_learn_alike_against_a_saved_agent(actions, tmp_path):
    Agent(battle(actions=actions), 5, hidden=16).learn(5000).save(tmp_path)
    envs = battle(Agent.load(tmp_path)), gymnasium.Wrapper(battle(Agent.load(tmp_path)))
    compiled, in_python = (Agent(env, 1).learn(2000) for env in envs)
    assert state(compiled) == state(in_python)


def test_python_robots_mix_with_compiled_opponents():
    ticks = []
    agent = Agent(battle([lambda sight: ticks.append(sight.time), "tracker"], max_ticks=8)).learn(700)
    assert 0 < len(ticks) < 4 * agent.steps


def test_a_seed_repeats_however_the_steps_are_split():
    whole = Agent(battle(), 3).learn(3000)
    assert state(Agent(battle(), 3).learn(1).learn(1234).learn(0).learn(1765)) == state(whole)
    assert weights(Agent(battle(), 4).learn(3000)) != weights(whole)


def test_reward_wrappers_are_honoured():
    def earned(env):
        return Agent(env).learn(10).learner.progress.episode_return

    assert earned(TransformReward(battle(), lambda reward: 7.0)) == 70 != earned(battle())


def test_observation_wrappers_are_honoured():
    env = battle()
    agent = Agent(TransformObservation(env, lambda seen: 0 * seen, env.observation_space))
    before = weights(agent)
    agent.learn(500)
    np.testing.assert_allclose(weights(agent)[:-1], before[:-1], atol=1e-6)
    assert weights(agent)[-1] != before[-1]  # only the biases had an input
    with pytest.raises(TankqError, match="not the plain battle"):
        battle(agent).reset()


def test_a_subclass_of_the_env_is_honoured():
    class Generous(TankBattle):
        def step(self, action):
            observation, _, *rest = super().step(action)
            return observation, 1.0, *rest

    assert Agent(Generous()).learn(10).learner.progress.episode_return == 10


@pytest.mark.parametrize("wrap", [lambda env: env, gymnasium.Wrapper])
def test_the_env_can_be_used_between_two_spells_of_learning(wrap):
    env = wrap(battle(max_ticks=400))
    agent = Agent(env).learn(10)
    observation, over = env.reset()[0], False
    while not over:
        observation, _, *ends, _ = env.step(agent.act(observation))
        over = any(ends)
    agent.learn(5)
    assert env.unwrapped.match.battle["world"]["time"] == 20


def saved_and_loaded(agent, folder):
    agent.save(folder / "saved.npz")
    return Agent.load(folder / "saved.npz", battle("surfer"))


@pytest.mark.parametrize("settings", [{}, {"preset": "classic"}, {"preset": "table"}, REPLAY_AND_TARGET])
@pytest.mark.parametrize(
    "duplicate",
    [
        saved_and_loaded,
        lambda agent, _: copy.deepcopy(agent),
        lambda agent, _: pickle.loads(pickle.dumps(agent)),
    ],
)
def test_a_copy_learns_on_exactly_and_apart(duplicate, settings, tmp_path):
    agent = Agent(battle("surfer"), 2, **settings).learn(1111)
    twin, before = duplicate(agent, tmp_path), state(agent)
    twin.learn(900)
    assert state(agent) == before
    assert state(agent.learn(900)) == state(twin)


def test_a_loaded_agent_acts_without_an_env_but_needs_its_own_to_learn(tmp_path):
    agent, observation = Agent(battle()).learn(500), battle().reset(seed=0)[0]
    agent.save(tmp_path)
    loaded = Agent.load(tmp_path)
    assert np.array_equal(loaded.q_values(observation), agent.q_values(observation))
    assert loaded.act(observation) == agent.q_values(observation).argmax()
    with pytest.raises(TankqError, match="no env"):
        loaded.learn(1)
    with pytest.raises(TankqError, match=r"agent\.npz was made for TankBattle-v0.*not CartPole-v1"):
        Agent.load(tmp_path, gymnasium.make("CartPole-v1"))
    assert Agent.load(tmp_path, battle("walls")).learn(100).steps == 600


def test_a_battle_saved_by_another_version_gives_way_to_a_new_one(tmp_path):
    file = tmp_path / "agent.npz"
    Agent(battle()).learn(10).save(file)
    saved = Checkpoint.read(file)
    saved.arrays["battle"] = saved.arrays["battle"][8:]
    file.write_bytes(saved.to_bytes())
    agent = Agent.load(file, battle()).learn(5)
    assert (agent.steps, agent.env.match.battle["world"]["time"]) == (15, 20)


def test_divergence_says_what_to_lower_and_is_never_saved(tmp_path):
    agent = Agent(battle(), **EXPLOSIVE)
    agent.save(tmp_path)
    with pytest.raises(Diverged, match="lower learning_rate"):
        agent.learn(10**9)
    with pytest.raises(Diverged):
        agent.save(tmp_path)
    assert Agent.load(tmp_path).steps == 0


def test_an_env_that_gives_nan_stops_training():
    with pytest.raises(Diverged, match="NaN"):
        Agent(TransformReward(battle(), lambda reward: math.nan)).learn(10**9)


def with_images():
    env = gymnasium.make("CartPole-v1")
    return TransformObservation(env, None, spaces.Box(0, 255, (84, 84, 3), np.uint8))


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: Agent(gymnasium.make("Pendulum-v1")), "Pendulum-v1 has continuous actions"),
        (lambda: Agent(with_images()), "image-like"),
        (lambda: Agent(gymnasium.make_vec("CartPole-v1", 2)), "single Gymnasium env"),
        (lambda: Agent("CartPole-v1"), r"gymnasium\.make"),
        (lambda: Agent(gymnasium.make("CartPole-v1"), q_function="table"), "use a network"),
        (lambda: Agent(gymnasium.make("CartPole-v1"), features=["distance"]), "named features"),
        (lambda: Agent(battle(), features=["distanse"]), "did you mean 'distance'"),
        (lambda: Agent(battle(), gama=0.9), "did you mean 'gamma'"),
        (lambda: Agent(battle(), preset="clasic"), "did you mean 'classic'"),
        (lambda: Agent(battle(), q_function="table", levels=100), "fewer features"),
        (lambda: Agent(battle(), hidden=10**9), "hidden"),
        (lambda: Agent(battle(), seed=-1), "seed"),
        (lambda: Agent(battle()).learn(-1), "steps"),
        (lambda: Agent(battle()).act([1, 2]), r"shape \(2,\)"),
        (lambda: Agent(gymnasium.make("CartPole-v1")).act([math.nan] * 4), "NaN"),
        (lambda: Agent.load("nowhere"), "no saved agent at nowhere"),
    ],
)
def test_misuse_is_explained(misuse, message):
    with pytest.raises(TankqError, match=message):
        misuse()


def test_it_runs_alike_with_the_jit_off(python):
    code = (
        "import warnings; warnings.simplefilter('error', RuntimeWarning)\n"
        "from tankq.agent import Agent; from tankq.env import TankBattle\n"
        "for opponent in ('surfer', 'tracker'):\n"
        "    agent = Agent(TankBattle(opponent, max_ticks=80), hidden=4).learn(30)\n"
        "    print(*agent.learner.q.network.layers.hidden_weights.ravel())"
    )
    plain = np.array(python(code, NUMBA_DISABLE_JIT="1").split(), float)
    agents = (Agent(TankBattle(name, max_ticks=80), hidden=4).learn(30) for name in ("surfer", "tracker"))
    np.testing.assert_allclose(plain, np.ravel([weights(agent) for agent in agents]), atol=1e-3)
