"""The compile cache, tried on a copy of `core` with two tiny kernels beside it."""

import enum
import math
import os
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType

import numba
import numpy as np
import pytest
from numba.extending import overload

from tankq.core import cache
from tankq.core.fingerprint import fingerprint
from tankq.core.jit import entry, kernel, vector_kernel

CALLEE = "from tinyq.core.jit import kernel\n@kernel\ndef offset():\n    return {}\n"
CALLER = (
    "from tinyq.core.jit import entry\nfrom tinyq.nets.callee import offset\n"
    "@entry\ndef shifted(x):\n    return x + offset()\n"
)
RUN = (
    "from tinyq.nets.caller import shifted\n"
    "print(*map(shifted, {}), 'compiled' if shifted.stats.cache_misses else 'cached')"
)


@pytest.fixture
def package(tmp_path):
    for folder in ("core", "nets"):
        (tmp_path / "tinyq" / folder).mkdir(parents=True)
    for source in Path(cache.__file__).parent.glob("*.py"):
        text = source.read_text(encoding="utf-8").replace("from tankq.", "from tinyq.")
        (tmp_path / "tinyq/core" / source.name).write_text(text, encoding="utf-8")
    (tmp_path / "tinyq/nets/callee.py").write_text(CALLEE.format(1))
    (tmp_path / "tinyq/nets/caller.py").write_text(CALLER)
    return tmp_path / "tinyq"


@pytest.fixture
def run(package, python, tmp_path):
    return lambda *numbers, before="": python(
        before + RUN.format(numbers), NUMBA_CACHE_DIR=str(tmp_path / "cache"), PYTHONDONTWRITEBYTECODE="1"
    )


def test_editing_a_callee_never_runs_stale_code(package, run):
    assert [run(10), run(10)] == ["11 compiled", "11 cached"]
    (package / "nets/callee.py").write_text(CALLEE.format(2))
    assert run(10) == "12 compiled"


def test_it_runs_with_nowhere_to_write(package, run, tmp_path):
    (tmp_path / "cache").touch()  # a file in the way stops even root, as permissions would not
    (package / "nets/__pycache__").touch()
    assert run(10) == "11 compiled"


def test_parallel_first_runs_leave_a_sound_cache(run):
    with ThreadPoolExecutor() as pool:
        first_runs = list(pool.map(run, (1, 1.5, 1j)))
    assert [line.split()[0] for line in first_runs] == ["2", "2.5", "(1+1j)"]
    assert run(1, 1.5, 1j) == "2 2.5 (1+1j) cached"


def test_a_numba_with_other_internals_is_used_through_its_public_interface(package, run):
    later = "import numba.core.codegen\nnumba.__version__ = '0.99.0'\n"
    changed = later + "del numba.core.codegen.JITCodeLibrary\n"
    assert [run(10, before=later), run(10, before=later)] == ["11 compiled", "11 cached"]
    (package / "nets/callee.py").write_text(CALLEE.format(2))
    assert run(10, before=changed) == "12 compiled"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    return cache.cache_folder()


def add(amount, number=10):
    """The sum by a new entry, and whether it came from the cache."""
    adder = entry(lambda number: number + amount)
    return adder(number), not adder.stats.cache_misses


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:999] + bytes(64) + data[1063:]]
)
def test_a_damaged_file_heals(folder, damage):
    add(1)
    (file,) = folder.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert [add(1), add(1)] == [(11, False), (11, True)]


def test_a_failed_write_leaves_nothing_and_mixes_nothing_up(folder, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", full_disk)
        assert add(1) == (11, False)
    assert not list(folder.iterdir())
    assert [add(1, 0.5), add(1), add(2), add(1)] == [(1.5, False), (11, False), (12, False), (11, True)]


def test_the_files_used_longest_ago_are_pruned_and_nothing_else(folder, monkeypatch):
    monkeypatch.setattr(cache, "MAX_FILES", 2)
    files = [folder / name for name in ("notes", *(f"{age}.kernel" for age in range(4)))]
    folder.mkdir(parents=True)
    for time, file in enumerate(files):
        file.touch()
        os.utime(file, (time, time))
    cache.prune()
    assert set(folder.iterdir()) == {files[0], *files[-2:]}


def module_with(value):
    module = ModuleType("rules")
    module.LIMIT = value
    return module


def overloaded(value):
    def stub():
        pass

    overload(stub)(lambda: lambda: value)
    return stub


@pytest.mark.parametrize(
    "make",
    [
        lambda n: n / 2,
        lambda n: (0, (n,)),
        lambda n: np.arange(5000) == 2500 + n,
        lambda n: np.dtype([("x", float, n)]),
        lambda n: enum.IntEnum("Kind", {"A": n}),
        lambda n: namedtuple("Pair", "x y"[:: 3 - 2 * n]),
        lambda n: numba.typeof(namedtuple("Pair", "x y"[:: 3 - 2 * n])(0, 0)),
        lambda n: kernel(lambda x=n: x),
        lambda n: (kernel, vector_kernel)[n - 1](lambda: 0),
        lambda n: numba.njit(lambda: n),
        lambda n: (math.sin, math.cos)[n - 1],
        module_with,
        overloaded,
    ],
)
def test_the_key_follows_all_that_a_kernel_reads(make):
    def key(n):
        return fingerprint(eval("lambda: read.LIMIT", {"read": make(n), "unread": object()}))

    assert key(1) == key(1) != key(2)


def test_every_file_that_extends_numba_is_in_the_cache_key():
    sources = (
        file for top in (*cache.KERNEL_FOLDERS, "experiments") for file in (cache.PACKAGE / top).rglob("*.py")
    )
    extensions = {file for file in sources if b"numba.extending" in file.read_bytes()}
    assert cache.PACKAGE / "core/state.py" in extensions
    assert extensions <= set(cache.numba_extensions())
