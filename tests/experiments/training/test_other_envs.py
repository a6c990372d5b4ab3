"""Envs given by --env are judged as they were trained."""

import json
from typing import ClassVar

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces, wrappers

from tankq.env import TankBattle
from tankq.experiments.players.envs import open_env, wrapper_state
from tankq.experiments.runs.folder import Run


class Corridor(gymnasium.Env):
    """Pays for each step, refuses the action that it masks, and takes only the seeds that MinAtar does."""

    observation_space, action_space = spaces.Box(0, 1, (1,)), spaces.Discrete(3)
    log: ClassVar = []

    def __init__(self, length=5, pay=1.0):
        self.length, self.pay = length, pay
        self.log.append("open")

    def reset(self, *, seed=None, options=None):
        np.random.RandomState(seed)
        self.time = -1
        observation, *_, info = self.step(1)
        return observation, info

    def step(self, action):
        assert self.time < 0 or action == self.time % 3
        self.time += 1
        info = {"action_mask": np.int8(np.arange(3) == self.time % 3)}
        return np.float32([self.time / self.length]), self.pay, False, self.time == self.length, info

    def close(self):
        self.log.append("close")


class Centred(gymnasium.ObservationWrapper):
    def __init__(self, env):
        super().__init__(env)
        self._mean = None

    def observation(self, observation):
        self._mean = observation if self._mean is None else 0.999 * self._mean + 0.001 * observation
        return observation - self._mean


@pytest.fixture
def register(monkeypatch):
    monkeypatch.setattr(Corridor, "log", [])
    yield lambda maker: gymnasium.register("Mine-v0", maker)
    del gymnasium.registry["Mine-v0"]


def evaluate(cli, *flags):
    (row,) = json.loads(cli("eval", "run", "--json", *flags).out)
    return row


@pytest.mark.parametrize(("eval_rounds", "envs"), [(0, 1), (2, 2)])
def test_masks_and_small_seeds_are_used_and_envs_are_closed(eval_rounds, envs, register, cli):
    register(Corridor)
    cli.train("--env", "Mine-v0", "--steps", 300, "--eval-rounds", eval_rounds, "--out", "run")
    assert Corridor.log == ["open"] * envs + ["close"] * envs
    assert evaluate(cli, "--seed", 2**32 - 1)["mean_return"] == 5
    assert Corridor.log[2 * envs :] == ["open", "close"]


@pytest.mark.parametrize(
    "typed",
    [["length=12000", "pay=-4.4e-6"], ["length=12000,pay=-4.4e-6"], ['{"length": 12000, "pay": -4.4e-6}']],
)
def test_env_kwargs_long_episodes_and_small_returns(typed, register, cli):
    register(Corridor)
    cli.train("--env", "Mine-v0", "--env-kwargs", *typed, "--steps", 10, "--eval-rounds", 0, "--out", "run")
    assert Run.open("run").config().env_arguments == {"length": 12_000, "pay": -4.4e-6}
    if len(typed) > 1:
        assert "-0.0528" in cli("eval", "run", "--rounds", 1).out


def test_q_on_the_probes_meets_the_return_from_them(register, cli):
    register(Corridor)
    cli.train(
        "--env", "Mine-v0", "--env-kwargs", "length=150", "--gamma", 0.5, "--steps", 3000, "--out", "run"
    )
    metrics = Run.open("run").metrics()
    assert metrics["probe_return"][-1] == pytest.approx(2, abs=0.05)
    assert abs(metrics["probe_q"][-1] - 2) < 0.2 < abs(metrics["probe_q"][0] - 2)


@pytest.mark.parametrize("wrapper", [wrappers.NormalizeObservation, Centred])
def test_a_wrappers_statistics_go_with_the_agent(wrapper, register, cli):
    made = []
    register(lambda: made.append(wrapper(gymnasium.make("CartPole-v1").unwrapped)) or made[-1])
    cli.train("--env", "Mine-v0", "--steps", 1000, "--eval-rounds", 0, "--out", "run")
    trained = wrapper_state(made[0])
    cli.train("--resume", "run")
    for name in ("run", "run@1000"):
        with open_env(name) as env:
            np.testing.assert_equal(wrapper_state(env), trained)
    assert any("mean" in name and array.any() for name, array in trained.items())


def test_a_battle_with_another_reward_has_its_real_opponents_and_win_rates(register, cli):
    register(
        lambda: wrappers.TransformReward(TankBattle("tracker", field=(700, 700)), lambda reward: -reward)
    )
    cli.train("--env", "Mine-v0", "--steps", 1000, "--eval-rounds", 1, "--out", "run")
    cli.train("--resume", "run", "--steps", 1100)
    cli.train("--config", "run/config.toml")
    run = Run.open("run")
    assert (run.config().opponent, run.config().field) == (("tracker",), (700, 700))
    assert (
        np.isfinite(run.metrics()["eval_score_share"]).all() and np.isfinite(run.metrics()["win_rate"]).any()
    )
    assert evaluate(cli, "--rounds", 2)["opponent"] == "tracker"


def test_a_battle_with_other_actions_is_played_in_its_wrapper(register, cli):
    class Mirrored(gymnasium.Wrapper):
        def step(self, action):
            return self.env.step(69 - action)

    register(lambda: Mirrored(TankBattle("tracker")))
    cli.train("--env", "Mine-v0", "--steps", 300, "--eval-rounds", 0, "--out", "run")
    assert {"env", "win_rate", "random_score_share"} <= set(evaluate(cli, "--rounds", 2))
    assert "not the plain battle" in cli.refuses("eval", "run", "--opponent", "walls")


def test_a_plain_run_can_go_on_in_a_wrapped_battle_and_back(register, cli):
    register(lambda: wrappers.TransformReward(TankBattle("tracker"), lambda reward: 2 * reward))
    quick = ("--steps", 10, "--eval-rounds", 0)
    cli.train("--actions", "tactical", "--opponent", "walls", *quick, "--out", "a")
    cli.train("--init", "a", "--env", "Mine-v0", *quick, "--out", "b")
    cli.train("--init", "b", "--env", "TankBattle-v0", *quick, "--out", "c")
    assert Run.open("b").config().opponent == ("tracker",)
