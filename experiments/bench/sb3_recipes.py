"""The settings that Stable-Baselines3 is given."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Recipe:
    algorithm: str
    settings: dict[str, Any]
    envs: int = 1
    layers: tuple[int, ...] = (64, 64)
    steps: int = 1_000_000  # what its schedules are shares of
    normalise: bool = False


# The least work that still updates at every step.
ONLINE_DQN = Recipe(
    "DQN", {"train_freq": 1, "batch_size": 1, "learning_starts": 0, "buffer_size": 1000}, layers=(64,)
)

# The quickest to each goal against `surfer` in a random search, on seeds that the races do not use.
_BATTLE_DQN = {"buffer_size": 200_000, "learning_starts": 300, "target_update_interval": 1000}
_BATTLE_PPO = {"learning_rate": 0.01, "n_steps": 32, "ent_coef": 0.01}
TACTICAL = (
    Recipe(
        "DQN",
        _BATTLE_DQN
        | {"gamma": 0.9, "learning_rate": 0.003, "batch_size": 512, "train_freq": 4}
        | {"exploration_fraction": 0.01, "exploration_final_eps": 0.1},
        envs=64,
        layers=(32,),
    ),
    Recipe(
        "PPO",
        _BATTLE_PPO
        | {"gamma": 0.9, "gae_lambda": 0.5, "batch_size": 256, "n_epochs": 2}
        | {"clip_range": 0.1, "max_grad_norm": 5},
        envs=32,
        layers=(64,),
        normalise=True,
    ),
)
DUEL = (
    Recipe(
        "DQN",
        _BATTLE_DQN
        | {"gamma": 0.5, "learning_rate": 0.01, "batch_size": 256, "train_freq": 2, "n_steps": 8}
        | {"exploration_fraction": 0.02, "exploration_final_eps": 0.2},
        envs=32,
        layers=(64,),
    ),
    Recipe(
        "PPO",
        _BATTLE_PPO | {"gamma": 0.7, "gae_lambda": 0.8, "batch_size": 128, "n_epochs": 4, "clip_range": 0.4},
        envs=8,
        layers=(32,),
    ),
)

# The rest are RL Baselines3 Zoo's, from hyperparams/dqn.yml and ppo.yml at its commit 22e3ff2.
CARTPOLE = (
    Recipe(
        "DQN",
        {
            "learning_rate": 2.3e-3,
            "batch_size": 64,
            "buffer_size": 100_000,
            "learning_starts": 1000,
            "target_update_interval": 10,
            "train_freq": 256,
            "gradient_steps": 128,
            "exploration_fraction": 0.16,
            "exploration_final_eps": 0.04,
        },
        layers=(256, 256),
        steps=50_000,
    ),
    Recipe(
        "PPO",
        {
            "gamma": 0.98,
            "gae_lambda": 0.8,
            "n_steps": 32,
            "batch_size": 256,
            "n_epochs": 20,
            "learning_rate": lambda share_left: 0.001 * max(share_left, 0),
            "clip_range": lambda share_left: 0.2 * max(share_left, 0),
        },
        envs=8,
        steps=100_000,
    ),
)
_ACROBOT_AND_LANDER_DQN = Recipe(
    "DQN",
    {
        "learning_rate": 6.3e-4,
        "batch_size": 128,
        "buffer_size": 50_000,
        "learning_starts": 0,
        "target_update_interval": 250,
        "train_freq": 4,
        "gradient_steps": -1,
        "exploration_fraction": 0.12,
        "exploration_final_eps": 0.1,
    },
    layers=(256, 256),
    steps=100_000,
)
ACROBOT = (
    _ACROBOT_AND_LANDER_DQN,
    Recipe("PPO", {"gae_lambda": 0.94, "n_steps": 256, "n_epochs": 4}, envs=16, normalise=True),
)
LANDER = (
    _ACROBOT_AND_LANDER_DQN,
    Recipe(
        "PPO", {"gamma": 0.999, "gae_lambda": 0.98, "n_steps": 1024, "n_epochs": 4, "ent_coef": 0.01}, envs=16
    ),
)
