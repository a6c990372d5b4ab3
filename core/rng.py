"""SplitMix64 random numbers. The state is a record, so it is saved and restored with everything else."""

import numpy as np

from tankq.core.jit import kernel
from tankq.core.state import Record

_INCREMENT = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MIX, _SECOND_MIX = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


class Rng(Record):
    state: np.uint64


def seed_from(rng: Rng, source: np.random.Generator) -> None:
    rng.state = source.integers(2**64, dtype=np.uint64)


@kernel
def uniform(rng: Rng) -> float:
    """A number in [0, 1)."""
    rng.state = np.add(rng.state, _INCREMENT)  # the ufuncs wrap around quietly, with or without the JIT
    bits = np.multiply(rng.state ^ (rng.state >> np.uint64(30)), _FIRST_MIX)
    bits = np.multiply(bits ^ (bits >> np.uint64(27)), _SECOND_MIX)
    return float((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@kernel
def below(rng: Rng, limit: int) -> int:
    """A whole number in [0, limit)."""
    return int(uniform(rng) * limit)
