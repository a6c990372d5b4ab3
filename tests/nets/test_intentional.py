import numpy as np
import pytest

from tankq.nets import Network
from tankq.nets.intentional import POWER_FLOOR, POWER_MEMORY, intentional_update, new_scales


def new_net():
    return Network(4, 6, 3, activation="leaky_relu", output_activation="linear", layer_norm=True, seed=0)


def update(net, scales, x, output, *arguments):
    net.predict(x)
    net.layers.output_delta[:] = np.arange(3) == output
    intentional_update(net.layers, scales, *arguments)


def flat(matrices):
    return np.concatenate([matrix.ravel() for matrix in matrices])


def test_the_rule_is_its_formula():
    net, generator, rate, decay = new_net(), np.random.default_rng(0), 0.2, 0.7
    scales, powers, z, sigma = new_scales(net.layers), [0, 0, 0, 0], 0, 0
    for count in range(1, 40):
        x, output, error = generator.uniform(-1, 1, 4), generator.integers(3), generator.normal()
        cut = count % 7 == 0
        by_w, by_v = net.gradient(x, output)
        factors = np.append(x, 1), by_w[-1], by_v[:, output], by_v[-1]  # the bias rows hold the deltas
        powers = [
            power + (factor**2 + POWER_FLOOR - power) / min(count, POWER_MEMORY)
            for power, factor in zip(powers, factors, strict=True)
        ]
        g, r = flat([by_w, by_v]), flat([np.outer(*powers[:2]), np.outer(*powers[2:])]) ** -0.5
        z = g if cut else decay * z + g
        sigma += (r @ g**2 - sigma) * max(1 / count, 1 - decay)
        expected = flat([net.hidden_weights, net.output_weights])
        expected += rate * error * r * z / np.sqrt(sigma * (r @ z**2))

        update(net, scales, x, output, error, rate, decay, cut)
        np.testing.assert_allclose(flat([net.hidden_weights, net.output_weights]), expected, atol=1e-8)


@pytest.mark.parametrize("input_size", [0.1, 1, 100])
def test_an_update_corrects_its_share_of_the_error_at_any_scale(input_size):
    net, x = new_net(), input_size * np.array([0.3, -0.8, 0.5, 0.9])
    before = net.predict(x)[0]
    update(net, new_scales(net.layers), x, 0, 1e-5, 0.25, 0.0, True)
    assert net.predict(x)[0] - before == pytest.approx(0.25 * 1e-5, rel=0.02)
