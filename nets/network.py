"""The network as users call it."""

import math
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from tankq.core.archive import damaged, pack, replace_files, unpack
from tankq.core.checks import check_range
from tankq.core.errors import TankqError, unknown_name
from tankq.core.jit import entry
from tankq.core.state import Array, aligned, new
from tankq.nets.activations import Activation
from tankq.nets.layers import Layers, Spec, back_to_hidden, back_to_outputs, forward, layers_around
from tankq.nets.momentum import summed_error, train_epochs

MAX_WEIGHTS = 50_000_000
WEIGHT_UPDATES_PER_CALL = 100_000_000  # a fraction of a second, so that Ctrl-C is heard
_STATE = ("hidden_weights", "output_weights", "hidden_change", "output_change")


@dataclass(frozen=True)
class Fit:
    """How training went: whether it reached the target or the epoch limit, and each epoch's errors."""

    converged: bool
    errors: Array  # E = ½ Σ (t − y)², summed over the patterns, each just before its update
    rms_errors: Array
    final_error: float  # the summed E of the finished network

    @property
    def epochs(self) -> int:
        return len(self.errors)


class Network:
    """One hidden layer, trained by backpropagation with momentum, one pattern at a time.

    The activations are `sigmoid` (between `bounds`), `tanh`, `relu`, `leaky_relu` and `linear`. The outputs
    use the hidden layer's unless `output_activation` is given. Weights start uniform within ±`init_range`.
    """

    def __init__(
        self,
        inputs: int,
        hidden: int,
        outputs: int,
        *,
        learning_rate: float = 0.2,
        momentum: float = 0.0,
        activation: str = "sigmoid",
        output_activation: str | None = None,
        bounds: tuple[float, float] = (0.0, 1.0),
        layer_norm: bool = False,
        init_range: float = 0.5,
        dtype: DTypeLike = np.float64,
        seed: int | None = None,
    ) -> None:
        for name, size in (("inputs", inputs), ("hidden", hidden), ("outputs", outputs)):
            check_range(name, size, 1, MAX_WEIGHTS, whole=True)
        check_range(
            "The number of weights", int(inputs + 1 + outputs) * int(hidden), 1, MAX_WEIGHTS, whole=True
        )
        check_range("learning_rate", learning_rate, 0, 1e6)
        check_range("momentum", momentum, 0, 0.9999)
        check_range("init_range", init_range, 0, 1e6)
        check_range("seed", 0 if seed is None else seed, 0, 2**128, whole=True)
        if np.shape(bounds) != (2,) or not -math.inf < bounds[0] < bounds[1] < math.inf:
            raise TankqError(f"bounds is {bounds!r}: give a finite (low, high), with low below high.")
        if np.dtype(dtype) not in (np.float32, np.float64):
            raise TankqError(f"dtype is {np.dtype(dtype)}: give float32 or float64.")
        self.learning_rate, self.momentum = float(learning_rate), float(momentum)
        self.shape = int(inputs), int(hidden), int(outputs)
        self._options: dict[str, Any] = {
            "activation": activation,
            "output_activation": output_activation or activation,
            "bounds": tuple(map(float, bounds)),
            "layer_norm": bool(layer_norm),
            "dtype": np.dtype(dtype).name,
            "seed": None if seed is None else int(seed),
        }

        spec = new(Spec)
        spec.layer_norm = layer_norm
        for layer, name in ((spec.hidden, activation), (spec.output, output_activation or activation)):
            layer.kind, (layer.low, layer.high) = _kind(name), bounds
        self._generator = generator = np.random.default_rng(seed)
        shapes = (inputs + 1, hidden), (outputs, hidden + 1)
        self.layers = layers_around(
            spec, *(aligned(generator.uniform(-init_range, init_range, s).astype(dtype)) for s in shapes)
        )

    @property
    def hidden_weights(self) -> Array:
        """W, (inputs + 1) × hidden, with the biases in the last row."""
        return self.layers.hidden_weights

    @hidden_weights.setter
    def hidden_weights(self, weights: ArrayLike) -> None:
        _assign(self.hidden_weights, weights)

    @property
    def output_weights(self) -> Array:
        """V, (hidden + 1) × outputs, with the biases in the last row."""
        return self.layers.output_weights.T

    @output_weights.setter
    def output_weights(self, weights: ArrayLike) -> None:
        _assign(self.output_weights, weights)

    def predict(self, x: ArrayLike) -> Array:
        """The outputs for one pattern, or for a batch with a pattern in each row."""
        patterns = self._rows(x, self.shape[0], "input")
        outputs = np.empty((len(patterns), self.shape[2]), patterns.dtype)
        _predict(self.layers, patterns, outputs)
        return outputs if np.ndim(x) == 2 else outputs[0]

    def gradient(self, x: ArrayLike, output: int = 0) -> tuple[Array, Array]:
        """The exact gradient of one output, by W and by V."""
        check_range("output", output, 0, self.shape[2] - 1, whole=True)
        self.predict(self._one(x, self.shape[0], "input"))
        net = self.layers
        net.output_delta[:] = np.arange(self.shape[2]) == output
        _backward(net)
        return np.outer(net.inputs, net.hidden_delta), np.outer(net.hidden, net.output_delta)

    def train_pattern(self, x: ArrayLike, t: ArrayLike) -> float:
        """Make one update, and return the pattern's error E from just before it."""
        inputs, targets = self._one(x, self.shape[0], "input"), self._one(t, self.shape[2], "target")
        if complaint := self._out_of_reach(targets):  # no error: a bootstrapped target may overshoot
            warnings.warn(complaint, stacklevel=2)
        return float(self._train(inputs, targets, 0.0, 1, shuffle=False)[0])

    def fit(
        self,
        X: ArrayLike,
        T: ArrayLike,
        *,
        target_error: float = 0.05,
        max_epochs: int = 20_000,
        shuffle: bool = False,
    ) -> Fit:
        """Train until the summed E is below the target, or epochs run out. `shuffle` reorders every epoch."""
        check_range("target_error", target_error, 0, math.inf)
        check_range("max_epochs", max_epochs, 1, 10**9, whole=True)
        inputs = self._rows(X, self.shape[0], "input", True)
        targets = self._rows(T, self.shape[2], "target", True)
        if len(inputs) != len(targets) or not len(inputs):
            raise TankqError(
                f"There are {len(inputs)} inputs and {len(targets)} targets: give a target per input."
            )
        if complaint := self._out_of_reach(targets):
            raise TankqError(complaint)
        work = len(inputs) * (self.hidden_weights.size + self.output_weights.size + 200)
        chunks, converged = [], False
        while max_epochs > 0 and not converged:
            epochs = min(max_epochs, WEIGHT_UPDATES_PER_CALL // work + 1)
            chunks.append(self._train(inputs, targets, target_error, epochs, shuffle))
            max_epochs -= len(chunks[-1])
            final_error = float(summed_error(self.layers, inputs, targets))
            converged = max(chunks[-1][-1], final_error) < target_error
        errors = np.concatenate(chunks)
        return Fit(bool(converged), errors, np.sqrt(2 * errors / targets.size), final_error)

    def save(self, path: str | Path) -> None:
        options = {"learning_rate": self.learning_rate, "momentum": self.momentum, **self._options}
        arrays = {name: getattr(self.layers, name) for name in _STATE}
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise TankqError(f"The weights have diverged, so {path} is left as it was: train a new network.")
        replace_files({Path(path): pack("network", {"shape": self.shape, "options": options}, arrays)})

    @classmethod
    def load(cls, path: str | Path) -> Network:
        header, arrays = unpack("network", Path(path))
        try:
            network = cls(*header["shape"], **header["options"])
            for name in _STATE:
                _assign(getattr(network.layers, name), arrays[name])
        except (KeyError, TypeError, ValueError) as error:
            raise damaged("network", Path(path)) from error
        return network

    def _out_of_reach(self, targets: Array) -> str:
        """What is wrong with targets that the outputs cannot come near, if there are any."""
        kind = _kind(self._options["output_activation"])
        ranges = {
            Activation.SIGMOID: self._options["bounds"],
            Activation.TANH: (-1, 1),
            Activation.RELU: (0, math.inf),
        }
        low, high = np.array(ranges.get(kind, (-math.inf, math.inf)), targets.dtype)
        if low <= targets.min() and targets.max() <= high:
            return ""
        return (
            f"A target is outside the bounds ({low:g}, {high:g}) of the {kind.name.lower()} outputs: "
            "scale the targets, or change bounds or output_activation."
        )

    def _train(self, inputs: Array, targets: Array, target_error: float, epochs: int, shuffle: bool) -> Array:
        errors, orders = np.empty(epochs), np.arange(len(inputs))[None]
        if shuffle:
            orders = self._generator.permuted(orders.repeat(epochs, axis=0), axis=1)
        rates = float(self.learning_rate), float(self.momentum)
        epochs = train_epochs(self.layers, inputs, targets, orders, *rates, float(target_error), errors)
        if not math.isfinite(errors[epochs - 1]):
            raise TankqError(
                "Training diverged, and the error is no longer finite: lower learning_rate or momentum."
            )
        return errors[:epochs]

    def _rows(self, values: ArrayLike, width: int, what: str, column: bool = False) -> Array:
        """As a table with a pattern in each row. With `column`, a flat list may hold patterns of width 1."""
        try:
            rows = np.array(values, self.hidden_weights.dtype, ndmin=2, order="C")
        except (TypeError, ValueError) as error:
            raise TankqError(
                f"The {what} is not an array of numbers: give rows of {width} numbers."
            ) from error
        if column and width == 1 and np.ndim(values) == 1:
            rows = rows.reshape(-1, 1)
        if rows.ndim > 2 or rows.shape[1] != width:
            raise TankqError(
                f"The {what} has shape {np.shape(values)}: give ({width},) or (patterns, {width})."
            )
        if not np.isfinite(rows).all():
            raise TankqError(f"The {what} holds NaN or infinity: give finite numbers.")
        return rows

    def _one(self, values: ArrayLike, width: int, what: str) -> Array:
        rows = self._rows(values, width, what)
        if len(rows) != 1:
            raise TankqError(
                f"The {what} has shape {np.shape(values)}: give one pattern, of shape ({width},)."
            )
        return rows


def _kind(name: str) -> Activation:
    if str(name).upper() not in Activation.__members__:
        raise unknown_name("activation", name, map(str.lower, Activation.__members__))
    return Activation[name.upper()]


def _assign(weights: Array, values: ArrayLike) -> None:
    if np.shape(values) != weights.shape:
        raise TankqError(f"The weights have shape {np.shape(values)}: give {weights.shape}.")
    if not np.isfinite(values).all():
        raise TankqError("The weights hold NaN or infinity: give finite numbers.")
    weights[:] = values


@entry
def _predict(net: Layers, patterns: Array, outputs: Array) -> None:
    for pattern in range(len(patterns)):
        for index in range(patterns.shape[1]):
            net.inputs[index] = patterns[pattern, index]
        forward(net)
        for output in range(len(net.outputs)):
            outputs[pattern, output] = net.outputs[output]


@entry
def _backward(net: Layers) -> None:
    back_to_outputs(net)
    back_to_hidden(net)
