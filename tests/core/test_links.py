import gc
import threading

import numpy as np
import pytest

from tankq.core.fingerprint import fingerprint_if_any
from tankq.core.jit import entry, kernel
from tankq.core.links import Link, call, link
from tankq.core.state import new
from tankq.core.threads import Threads


@entry
def twice(record, number):
    return call(record, number) + call(record, number)


@kernel
def scaled_item(parts, index):
    table, factor, _ = parts
    if index >= len(table):
        raise IndexError
    return factor * table[index, 1]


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


def test_threads_pass_on_an_error_and_end_with_their_owner():
    ran, before = [], set(threading.enumerate())
    threads = Threads([lambda: ran.append(0), lambda: 1 / (len(ran) < 2)])
    threads.run()
    started = set(threading.enumerate()) - before
    ran.append(0)
    try:
        threads.run()
    except ZeroDivisionError:
        ran.clear()
    assert not ran
    del threads
    gc.collect()
    (thread,) = started
    thread.join(10)
    assert not thread.is_alive()


def test_a_kernel_that_calls_links_can_be_cached():
    assert fingerprint_if_any(twice)
