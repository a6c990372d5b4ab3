import gc
import threading
import time

import numpy as np
import pytest

from tankq.core.jit import kernel
from tankq.core.links import Link, link
from tankq.core.threads import Threads


@kernel
def count_call(counts, index):
    if counts[index] < 0:
        raise ZeroDivisionError
    counts[index] += 1


def counting(size, threads):
    links, counts = np.zeros(size, Link.dtype), np.zeros(size, np.int64)
    owners = [link(each, count_call, counts, index) for index, each in enumerate(links)]
    return Threads(links, threads, owners), counts


@pytest.mark.parametrize(("size", "count"), [(1, 2), (64, 1), (64, 2), (7, 5)])
def test_each_run_calls_each_link_once(size, count):
    threads, counts = counting(size, count)
    for run in range(1, 2000):
        threads.run()
        assert (counts == run).all()


def test_a_link_that_another_thread_took_is_waited_for_and_its_error_passed_on():
    taken, links = threading.Event(), np.zeros(2, Link.dtype)

    def fail_late():
        taken.set()
        time.sleep(0.01)
        raise ZeroDivisionError

    owners = link(links[0], None, fallback=lambda: taken.wait(30)), link(links[1], None, fallback=fail_late)
    with pytest.raises(ZeroDivisionError):
        Threads(links, 2, owners).run()


@pytest.mark.parametrize("culprit", [0, 7])
def test_threads_carry_on_after_an_error(culprit):
    threads, counts = counting(8, 2)
    counts[culprit] = -1
    with pytest.raises(ZeroDivisionError):
        threads.run()
    counts[:] = 0
    threads.run()
    assert (counts == 1).all()


def test_threads_end_with_their_owner():
    before = set(threading.enumerate())
    threads, _ = counting(4, 2)
    threads.run()
    (thread,) = set(threading.enumerate()) - before
    del threads
    gc.collect()
    thread.join(10)
    assert not thread.is_alive()
