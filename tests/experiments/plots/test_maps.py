import gymnasium
import numpy as np
import pytest

from tankq.agent import Agent
from tankq.core.errors import TankqError
from tankq.experiments.plots.maps import plot_map, policy_map


class Grid(gymnasium.Env):
    """One choice, worth the first number if it is 0 and the second if it is 1. The first is never below 2."""

    action_space = gymnasium.spaces.Discrete(2)

    def __init__(self, discrete):
        whole = gymnasium.spaces.MultiDiscrete([6, 4, 2])
        self.observation_space = whole if discrete else gymnasium.spaces.Box(0, whole.nvec - 1, dtype=int)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.state = self.np_random.integers([2, 0, 0], [6, 4, 2])
        return self.state, {}

    def step(self, action):
        return self.state, self.state[action] + action / 2, True, False, {}


@pytest.mark.parametrize("discrete", [False, True])
@pytest.mark.parametrize("q_function", ["table", "flat"])
def test_a_map_shows_the_best_action_and_its_worth(q_function, discrete):
    agent = Agent(Grid(discrete), q_function=q_function, epsilon=1, final_epsilon=1, reward_scale=0.1).learn(
        8000
    )
    found = policy_map(agent, ["X1", "x0"], lambda: Grid(discrete))
    second, first = np.indices((4, 6))
    assert found.options[0][:, 2:].tolist() == (second >= first)[:, 2:].tolist()
    assert found.values[:, 2:] == pytest.approx(np.maximum(first, second + 0.5)[:, 2:], abs=0.4)
    assert np.isnan(found.values[:, :2]).all() == (q_function == "table")
    assert found.edges[0].tolist() == [-0.5, 0.5, 1.5, 2.5, 3.5]


def test_a_feature_with_no_bounds_is_mapped_as_far_as_it_goes():
    agent = Agent(gymnasium.make("CartPole-v1"))
    agent.name = "$\\oops{$"
    figure = plot_map(agent, ["x2", "x3"], lambda: gymnasium.make("CartPole-v1"))
    assert 0.1 < max(map(abs, figure.axes[0].get_ylim())) < 10
    assert figure._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("env", "names", "cause"),
    [
        ("CartPole-v1", ["x0", "x9"], "x9"),
        ("CartPole-v1", ["x0", "X0"], "two different"),
        ("FrozenLake-v1", ["x0", "x1"], "single input"),
    ],
)
def test_bad_features(env, names, cause):
    with pytest.raises(TankqError, match=cause):
        plot_map(Agent(gymnasium.make(env)), names, None)
