"""Stable-Baselines3 on the same env, with PyTorch on one thread."""

import itertools
from dataclasses import dataclass
from typing import Any

from tankq.core.state import Array
from tankq.experiments.bench.learning import HIDDEN, Race, make_battle
from tankq.experiments.bench.timing import Effort, Samples, rates, require

HORIZON = 1_000_000  # steps; more than any race takes, and what `exploration_fraction` is a share of


@dataclass(frozen=True)
class Recipe:
    algorithm: str
    envs: int
    settings: dict[str, Any]


# The least work that still updates at every step.
ONLINE_DQN = Recipe("DQN", 1, {"train_freq": 1, "batch_size": 1, "learning_starts": 0, "buffer_size": 1000})
# The quickest to win of the settings tried: 9 for DQN and 18 for PPO.
TUNED_DQN = Recipe(
    "DQN",
    32,
    {
        "gamma": 0.9,
        "learning_rate": 0.01,
        "batch_size": 256,
        "train_freq": 2,
        "n_steps": 8,
        "buffer_size": 200_000,
        "learning_starts": 300,
        "target_update_interval": 200,
        "exploration_fraction": 0.003,
    },
)
TUNED_PPO = Recipe(
    "PPO",
    32,
    {"gamma": 0.9, "gae_lambda": 0.8, "learning_rate": 0.02, "n_steps": 16, "batch_size": 512, "n_epochs": 4},
)


class Greedy:
    """A model's best action. `predict` gives the same, and would make the trials several times as long."""

    def __init__(self, model: Any) -> None:
        self._torch, policy = require("torch"), model.policy
        self._scores = (
            policy.q_net.q_net
            if hasattr(policy, "q_net")
            else self._torch.nn.Sequential(policy.mlp_extractor.policy_net, policy.action_net)
        )

    def act(self, observation: Array) -> int:
        with self._torch.inference_mode():
            return int(self._scores(self._torch.from_numpy(observation)).argmax())


def new_model(recipe: Recipe, seed: int) -> Any:
    library, torch = require("stable_baselines3"), require("torch")
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)
    envs = library.common.vec_env.DummyVecEnv([make_battle] * recipe.envs)
    network = {"net_arch": [HIDDEN], "optimizer_kwargs": {"fused": True}}
    model = getattr(library, recipe.algorithm)(
        "MlpPolicy", envs, policy_kwargs=network, seed=seed * recipe.envs, device="cpu", **recipe.settings
    )
    model.set_logger(library.common.logger.Logger(None, []))  # the default leaves a folder at each `learn`
    return model


def online_steps(effort: Effort) -> Samples:
    model = new_model(ONLINE_DQN, seed=0)

    def train(steps: int) -> int:
        model.learn(steps, reset_num_timesteps=False)
        return steps

    yield from rates(train, effort)


def seconds_to_win(recipe: Recipe, effort: Effort) -> Samples:
    _race(new_model(recipe, seed=0), effort.seconds)  # compiles the env, and warms PyTorch up
    for seed in itertools.count():
        yield _race(new_model(recipe, seed), effort.cap)


def _race(model: Any, cap: float) -> float:
    model.env.reset()  # setting the envs up is not training
    race = Race(Greedy(model), cap)
    model.learn(HORIZON, callback=lambda *_: race.goes_on())
    return race.seconds
