import gc
from typing import NamedTuple

import numpy as np
import pytest

from tankq.core.fingerprint import fingerprint_if_any
from tankq.core.jit import entry, kernel
from tankq.core.links import Link, bind, call, link
from tankq.core.state import new


@entry
def twice(record, number):
    return call(record, number) + call(record, number)


@kernel
def scaled_item(parts, index):
    table, factor, _ = parts
    if index >= len(table):
        raise IndexError
    return factor * table[index, 1]


class Inner(NamedTuple):
    table: np.ndarray
    absent: None


class Outer(NamedTuple):
    inner: Inner
    factor: float
    counts: np.ndarray


@kernel
def add_to_item(outer, row, amount):
    outer.inner.table[row, 0] += outer.factor * amount
    return outer.inner.table.size + outer.counts[0]


def test_one_caller_reaches_a_kernel_or_python_or_nothing():
    record, table = new(Link), np.arange(6, dtype=np.float32).reshape(3, 2)
    assert twice(record, 1) == 0
    owner = link(record, scaled_item, (table, 0.5, None), then=(0,))
    table[1, 1] = 7
    assert twice(record, 1) == 7
    with pytest.raises(IndexError):
        twice(record, 3)
    owner = link(record, scaled_item, (table, 0.5, None), then=(0,), fallback=lambda index: -index)
    assert (twice(record, 1), twice(record, 3)) == (7, -6)
    owner = link(record, None, fallback=lambda index: 1 / index)
    with pytest.raises(ZeroDivisionError):
        twice(record, 0)
    assert owner


def test_a_bound_kernel_reads_and_writes_through_nested_tuples():
    table = np.arange(6, dtype=np.float32).reshape(3, 2)
    add = bind(add_to_item, Outer(Inner(table[:, ::-1], None), 0.5, np.array([2])), then=(0, 0.0))
    gc.collect()
    assert add(1, 8.0) == 8
    assert table.tolist() == [[0, 1], [2, 7], [4, 5]]


def test_a_kernel_that_calls_links_can_be_cached():
    assert fingerprint_if_any(twice)
