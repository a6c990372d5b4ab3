"""The compile cache, tried on a copy of `core` with two tiny kernels beside it."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tankq.core import cache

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
    return lambda *numbers: python(
        RUN.format(numbers), NUMBA_CACHE_DIR=str(tmp_path / "cache"), PYTHONDONTWRITEBYTECODE="1"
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


def test_old_caches_are_pruned_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    old = [tmp_path / "tankq" / name for name in ("notes", *(f"kernels-{age}" for age in range(6)))]
    for time, folder in enumerate(old):
        folder.mkdir(parents=True)
        os.utime(folder, (time, time))
    current = cache.cache_folder.__wrapped__()
    assert set((tmp_path / "tankq").iterdir()) == {old[0], *old[1 - cache.VERSIONS_KEPT :], current}


def test_every_file_with_a_kernel_is_in_the_cache_key():
    sources = (
        file for top in ("core", "nets", "env", "agent") for file in (cache.PACKAGE / top).rglob("*.py")
    )
    with_kernels = [file for file in sources if b"kernel\ndef " in file.read_bytes().replace(b"\r", b"")]
    assert len(with_kernels) > 10
    assert {file.parent for file in with_kernels} <= {cache.PACKAGE / name for name in cache.KERNEL_FOLDERS}
