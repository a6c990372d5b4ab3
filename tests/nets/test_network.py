import copy
import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tankq.core.errors import TankqError
from tankq.nets import Network
from tankq.nets.activations import LEAK

XOR = [[-1, -1], [-1, 1], [1, -1], [1, 1]], [[-1], [1], [1], [-1]]
ACTIVATIONS = ("sigmoid", "tanh", "relu", "leaky_relu", "linear")
activations, sizes, seeds = st.sampled_from(ACTIVATIONS), st.integers(1, 11), st.integers(0, 2**32)
all_bounds = st.sampled_from([(0, 1), (-1, 1), (-0.5, 2)])


def textbook(name, low, high):
    """f(x), and f′ from y."""
    return {
        "sigmoid": (
            lambda x: (high - low) / (1 + np.exp(-x)) + low,
            lambda y: (y - low) * (high - y) / (high - low),
        ),
        "tanh": (np.tanh, lambda y: 1 - y**2),
        "relu": (lambda x: np.maximum(x, 0), lambda y: 1.0 * (y > 0)),
        "leaky_relu": (lambda x: np.maximum(x, LEAK * x), lambda y: np.where(y > 0, 1, LEAK)),
        "linear": (lambda x: x, np.ones_like),
    }[name]


class Reference:
    """The article's four steps, in matrix form."""

    def __init__(self, net, hidden, output, bounds):
        self.W, self.V = net.hidden_weights.copy(), net.output_weights.copy()
        self.dW = self.dV = 0
        self.alpha, self.rho = net.learning_rate, net.momentum
        (self.f, self.df), (self.g, self.dg) = textbook(hidden, *bounds), textbook(output, *bounds)

    def train_pattern(self, x, t):
        h = self.f(np.append(x, 1) @ self.W)
        y = self.g(np.append(h, 1) @ self.V)
        delta_o = (t - y) * self.dg(y)
        self.dV = self.rho * self.dV + self.alpha * np.outer(np.append(h, 1), delta_o)
        self.V += self.dV
        delta_h = (self.V[:-1] @ delta_o) * self.df(h)
        self.dW = self.rho * self.dW + self.alpha * np.outer(np.append(x, 1), delta_h)
        self.W += self.dW
        return 0.5 * np.sum((t - y) ** 2)


def xor_net(**options):
    return Network(2, 4, 1, **{"momentum": 0.9, "bounds": (-1, 1), "seed": 0} | options)


@pytest.mark.filterwarnings("ignore:A target is outside")
@pytest.mark.parametrize("hidden", ACTIVATIONS)
@given(sizes, sizes, sizes, activations, all_bounds, st.floats(0, 0.1), st.floats(0, 0.9), seeds)
def test_train_pattern_follows_the_article(hidden, n, p, m, output, bounds, rate, momentum, seed):
    options = {"activation": hidden, "output_activation": output, "bounds": bounds, "seed": seed}
    net = Network(n, p, m, learning_rate=rate, momentum=momentum, **options)
    reference, generator = Reference(net, hidden, output, bounds), np.random.default_rng(seed + 1)
    for _ in range(4):
        x, t = generator.uniform(-1, 1, n), generator.uniform(-1, 1, m)
        assert net.train_pattern(x, t) == pytest.approx(reference.train_pattern(x, t), rel=1e-9)
    np.testing.assert_allclose(net.hidden_weights, reference.W, rtol=1e-9, atol=1e-12)
    np.testing.assert_allclose(net.output_weights, reference.V, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("layer_norm", [False, True])
@pytest.mark.parametrize("output", ["linear", "sigmoid"])
@pytest.mark.parametrize("hidden", ACTIVATIONS)
def test_the_gradient_matches_finite_differences(hidden, output, layer_norm):
    net = Network(5, 7, 3, activation=hidden, output_activation=output, layer_norm=layer_norm, seed=1)
    x, nudge = np.random.default_rng(2).uniform(-1, 1, 5), 1e-6
    for weights, gradient in zip((net.hidden_weights, net.output_weights), net.gradient(x, 1), strict=True):
        for place in np.ndindex(weights.shape):
            weights[place] += nudge
            above = net.predict(x)[1]
            weights[place] -= 2 * nudge
            below = net.predict(x)[1]
            weights[place] += nudge
            assert gradient[place] == pytest.approx((above - below) / (2 * nudge), abs=1e-7)


def test_weights_start_within_a_half_and_follow_the_seed():
    net = Network(30, 40, 20, seed=3)
    assert (net.hidden_weights.shape, net.output_weights.shape) == ((31, 40), (41, 20))
    for weights in (net.hidden_weights, net.output_weights):
        assert weights.dtype == np.float64
        assert -0.5 <= weights.min() < -0.49 and 0.49 < weights.max() <= 0.5
    assert np.array_equal(net.hidden_weights, Network(30, 40, 20, seed=3).hidden_weights)
    assert not np.array_equal(net.hidden_weights, Network(30, 40, 20, seed=4).hidden_weights)


def test_written_weights_are_used_with_the_biases_last():
    net = Network(1, 1, 1, activation="linear")
    net.hidden_weights = [[2], [3]]
    net.output_weights[:] = [[5], [7]]
    assert net.predict([1]).tolist() == [32]
    assert net.predict([[1], [0]]).tolist() == [[32], [22]]


def test_fit_is_train_pattern_until_the_target():
    fitted, by_hand = xor_net(), xor_net()
    fit = fitted.fit(*XOR, target_error=0.05)
    errors = [sum(map(by_hand.train_pattern, *XOR, strict=True)) for _ in range(fit.epochs)]
    assert fit.converged and errors[-1] < 0.05 <= min(errors[:-1])
    np.testing.assert_allclose(fit.errors, errors)
    np.testing.assert_allclose(fit.rms_errors, np.sqrt(2 * fit.errors / 4))
    assert np.sign(fitted.predict(XOR[0])).tolist() == XOR[1]


def test_fit_stops_at_the_epoch_limit_however_it_is_chunked(monkeypatch):
    whole = xor_net().fit(*XOR, target_error=0, max_epochs=25)
    monkeypatch.setattr("tankq.nets.network.WEIGHT_UPDATES_PER_CALL", 3000)
    chunked = xor_net().fit(*XOR, target_error=0, max_epochs=25)
    assert (whole.converged, whole.epochs) == (False, 25)
    assert np.array_equal(whole.errors, chunked.errors)


def test_following_sorted_patterns_is_not_convergence_and_shuffling_mends_it():
    X = np.linspace(0, 1, 2000)[:, None]
    in_order, shuffled, again = (Network(1, 8, 1, seed=0, output_activation="linear") for _ in range(3))
    fit = in_order.fit(X, X, max_epochs=1)
    assert fit.errors[-1] < 0.05 and not fit.converged
    assert fit.final_error == pytest.approx(0.5 * np.sum((in_order.predict(X) - X) ** 2))
    assert fit.final_error > 100
    assert shuffled.fit(X, X, shuffle=True).converged
    assert 0.5 * np.sum((shuffled.predict(X) - X) ** 2) < 0.05
    again.fit(X, X, shuffle=True)
    assert np.array_equal(again.hidden_weights, shuffled.hidden_weights)


def test_one_pattern_beyond_the_bounds_trains_with_a_warning():
    with pytest.warns(UserWarning, match=r"bounds \(-1, 1\)"):
        assert xor_net().train_pattern([1, 1], [1.2]) > 0


def test_float32_learns_as_float64_does():
    single, double = (xor_net(dtype=dtype).fit(*XOR) for dtype in (np.float32, np.float64))
    np.testing.assert_allclose(single.errors, double.errors, rtol=1e-2)


def test_divergence_says_what_to_lower_and_is_never_saved(tmp_path):
    net, file = xor_net(activation="linear", learning_rate=50), tmp_path / "net.npz"
    net.save(file)
    with pytest.raises(TankqError, match="lower learning_rate"):
        net.fit(*XOR)
    with pytest.raises(TankqError, match="diverged"):
        net.save(file)
    assert np.array_equal(Network.load(file).hidden_weights, xor_net().hidden_weights)


def saved_and_loaded(net, folder):
    net.save(folder / "net.npz")
    return Network.load(folder / "net.npz")


@pytest.mark.parametrize(
    "duplicate",
    [saved_and_loaded, lambda net, _: copy.deepcopy(net), lambda net, _: pickle.loads(pickle.dumps(net))],
)
def test_a_copy_trains_on_exactly_and_apart(duplicate, tmp_path):
    net = xor_net(activation="tanh", output_activation="sigmoid", layer_norm=True, learning_rate=0.05)
    net.fit(*XOR, max_epochs=3)
    twin = duplicate(net, tmp_path)
    first, second = (each.fit(*XOR, target_error=0, max_epochs=5) for each in (net, twin))
    assert np.array_equal(first.errors, second.errors)
    assert np.array_equal(net.output_weights, twin.output_weights)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda net: net.predict([1, 2, 3]), r"shape \(3,\)"),
        (lambda net: net.predict(np.zeros((2, 2, 2))), r"shape \(2, 2, 2\)"),
        (lambda net: net.predict([[1, 2], [3]]), "not an array"),
        (lambda net: net.predict([1, math.nan]), "NaN"),
        (lambda net: net.train_pattern([1, 2], [1, 2]), "target has shape"),
        (lambda net: net.train_pattern(*XOR), "one pattern"),
        (lambda net: net.fit(XOR[0], XOR[1][:3]), "4 inputs and 3 targets"),
        (lambda net: net.fit(*XOR, max_epochs=0), "max_epochs"),
        (lambda net: net.fit(XOR[0], [0, 1, 2, 3]), r"bounds \(-1, 1\) of the sigmoid"),
        (lambda net: Network(2, 4, 1).fit(*XOR), r"bounds \(0, 1\)"),
        (lambda net: xor_net(activation="relu").fit(*XOR), r"bounds \(0, inf\)"),
        (lambda net: net.gradient([1, 2], 1), "output is 1"),
        (lambda net: setattr(net, "hidden_weights", np.zeros((2, 4))), r"give \(3, 4\)"),
        (lambda net: Network.load("nowhere.npz"), r"no saved network at nowhere\.npz"),
        (lambda net: Network(2, 0, 1), "hidden is 0"),
        (lambda net: Network(10**6, 10**6, 1), "number of weights"),
        (lambda net: xor_net(activation="sigmod"), "did you mean 'sigmoid'"),
        (lambda net: xor_net(bounds=(1, 0)), "low below high"),
        (lambda net: xor_net(momentum=1), "momentum"),
        (lambda net: xor_net(learning_rate=math.nan), "learning_rate"),
        (lambda net: xor_net(seed=-1), "seed"),
    ],
)
def test_misuse_is_explained_and_changes_nothing(misuse, message):
    net = xor_net()
    with pytest.raises(TankqError, match=message):
        misuse(net)
    assert np.array_equal(net.hidden_weights, xor_net().hidden_weights)
