import math

import numpy as np
import pytest

from tankq.core.checks import check_range
from tankq.core.errors import TankqError, unknown_name
from tankq.core.jit import entry
from tankq.core.rng import Rng, below, uniform
from tankq.core.state import new


@pytest.mark.parametrize("value", [-1, 11, 2.5, math.nan, math.inf, True, "3", None])
def test_a_bad_number_is_named_with_its_range(value):
    with pytest.raises(TankqError, match=r"size is .*whole number from 0 to 10"):
        check_range("size", value, 0, 10, whole=True)


def test_an_unknown_name_gets_the_nearest_or_else_all():
    assert "did you mean 'tracker'" in str(unknown_name("robot", "Traker", ["walls", "tracker"]))
    assert "walls, tracker" in str(unknown_name("robot", "zzz", ["walls", "tracker"]))


def test_the_generator_is_splitmix64_compiled_or_not():
    from_zero = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]
    for draw in (uniform, entry(uniform)):
        rng = new(Rng)
        assert [draw(rng) for _ in from_zero] == [(bits >> 11) / 2**53 for bits in from_zero]


def test_whole_numbers_are_drawn_evenly():
    rng = new(Rng)
    counts = np.bincount([below(rng, 5) for _ in range(5000)])
    assert counts.tolist() == pytest.approx([1000] * 5, abs=100)
