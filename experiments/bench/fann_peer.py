"""FANN's incremental training in float32, called through ctypes and looping in C."""

import contextlib
import ctypes.util
from collections.abc import Callable, Iterator
from ctypes import CDLL, POINTER, Structure, c_float, c_int, c_uint, c_void_p, memmove

from tankq.experiments.bench.networks import Patterns
from tankq.experiments.bench.timing import Effort, Missing, Samples, rates

INCREMENTAL, LINEAR_ERROR, SYMMETRIC_SIGMOID = 0, 0, 5  # from the enums in fann_data.h
BIPOLAR_STEEPNESS = 0.5


class TrainData(Structure):
    """struct fann_train_data"""

    _fields_ = (
        ("error_code", c_int),
        ("error_log_and_text", c_void_p * 2),
        ("sizes", c_uint * 3),
        ("inputs", POINTER(c_void_p)),
        ("targets", POINTER(c_void_p)),
    )


@contextlib.contextmanager
def trainer(task: Patterns) -> Iterator[Callable[[int], float]]:
    """A function that trains one network for more epochs, and returns the last one's mean squared error."""
    library = ctypes.util.find_library("floatfann")
    if library is None:
        raise Missing("install the FANN library, as with apt install libfann2 or brew install fann")
    fann = CDLL(library)
    fann.fann_create_standard_array.restype = c_void_p
    fann.fann_create_train.restype = POINTER(TrainData)
    fann.fann_get_MSE.restype = c_float

    (count, inputs), outputs = task.inputs.shape, task.targets.shape[1]
    data = fann.fann_create_train(count, inputs, outputs)
    for rows, values in ((data.contents.inputs, task.inputs), (data.contents.targets, task.targets)):
        for index, row in enumerate(values):
            memmove(rows[index], row.tobytes(), row.nbytes)

    net = c_void_p(fann.fann_create_standard_array(3, (c_uint * 3)(inputs, task.hidden, outputs)))
    fann.fann_randomize_weights(net, c_float(-0.5), c_float(0.5))
    fann.fann_set_training_algorithm(net, INCREMENTAL)
    fann.fann_set_train_error_function(net, LINEAR_ERROR)  # the default takes a logarithm of each error
    fann.fann_set_learning_rate(net, c_float(task.learning_rate))
    fann.fann_set_learning_momentum(net, c_float(task.momentum))
    for layer in ("hidden", "output"):
        fann[f"fann_set_activation_function_{layer}"](net, SYMMETRIC_SIGMOID)
        fann[f"fann_set_activation_steepness_{layer}"](net, c_float(BIPOLAR_STEEPNESS))

    def train(epochs: int) -> float:
        fann.fann_train_on_data(net, data, epochs, 0, c_float(-1))  # no reports, and an error never reached
        return float(fann.fann_get_MSE(net))

    try:
        yield train
    finally:
        fann.fann_destroy(net)
        fann.fann_destroy_train(data)


def fitted_patterns(task: Patterns, effort: Effort) -> Samples:
    with trainer(task) as train:

        def fit(epochs: int) -> int:
            train(epochs)
            return epochs * len(task.inputs)

        yield from rates(fit, effort)
