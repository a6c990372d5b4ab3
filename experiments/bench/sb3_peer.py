"""Stable-Baselines3 on the same env, with PyTorch on one thread."""

import contextlib
import itertools
from collections.abc import Callable
from typing import Any

import gymnasium

from tankq.core.state import Array
from tankq.experiments.bench.races import Goal, Race
from tankq.experiments.bench.sb3_recipes import ONLINE_DQN, Recipe
from tankq.experiments.bench.stepping import BATTLE
from tankq.experiments.bench.timing import Effort, Samples, rates, require


class Greedy:
    """A model's best action. `predict` gives the same, and would make the trials several times as long."""

    def __init__(self, model: Any) -> None:
        self._torch, self._normaliser, policy = require("torch"), model.get_vec_normalize_env(), model.policy
        self._scores = (
            policy.q_net.q_net
            if hasattr(policy, "q_net")
            else self._torch.nn.Sequential(policy.mlp_extractor.policy_net, policy.action_net)
        )

    def act(self, observation: Array, mask: None = None) -> int:
        if self._normaliser:
            observation = self._normaliser.normalize_obs(observation)
        with self._torch.inference_mode():
            return int(self._scores(self._torch.from_numpy(observation)).argmax())


def new_model(recipe: Recipe, make_env: Callable[[], gymnasium.Env[Any, Any]], seed: int) -> Any:
    library, torch = require("stable_baselines3"), require("torch")
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)
    envs = library.common.vec_env.DummyVecEnv([make_env] * recipe.envs)
    if recipe.normalise:
        envs = library.common.vec_env.VecNormalize(envs)
    fused_adam = {"fused": True} | ({"eps": 1e-5} if recipe.algorithm == "PPO" else {})  # PPO's usual one
    network = {"net_arch": list(recipe.layers), "optimizer_kwargs": fused_adam}
    model = getattr(library, recipe.algorithm)(
        "MlpPolicy", envs, policy_kwargs=network, seed=seed * recipe.envs, device="cpu", **recipe.settings
    )
    model.set_logger(library.common.logger.Logger(None, []))  # the default leaves a folder at each `learn`
    return model.learn(0)  # sets the envs up, which is not training


def online_steps(design: str, effort: Effort) -> Samples:
    model = new_model(ONLINE_DQN, lambda: gymnasium.make(BATTLE, design=design), seed=0)

    def train(steps: int) -> int:
        model.learn(steps, reset_num_timesteps=False)
        return steps

    yield from rates(train, effort)


def seconds_to_reach(goal: Goal, recipe: Recipe, effort: Effort) -> Samples:
    _race(goal, recipe, 0, effort.seconds)  # warms PyTorch up
    for seed in itertools.count():
        yield _race(goal, recipe, seed, effort.cap)


def _race(goal: Goal, recipe: Recipe, seed: int, cap: float) -> float:
    model = new_model(recipe, goal.make_env, seed)
    race = Race(lambda: goal.is_reached_by(Greedy(model)), cap)
    with contextlib.closing(model.env):
        while not race.is_over:  # one that uses up its steps is given as many again
            model.learn(recipe.steps, callback=race.goes_on, reset_num_timesteps=False)
    return race.seconds
