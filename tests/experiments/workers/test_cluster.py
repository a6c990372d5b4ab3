"""Sweeps and leagues on a Dask cluster of this machine's own."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tankq.agent import Agent
from tankq.core.errors import TankqError
from tankq.experiments.cli import main
from tankq.experiments.runs.folder import Run
from tankq.experiments.workers import open_workers
from tankq.experiments.workers.tasks import Task

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.usefixtures("cli", "in_process")

CLUSTER_SWEEP = """
seeds = 1
rounds = 4
against = ["circler"]

[settings]
steps = 1500
eval_rounds = 0
opponent = "circler"

[variants.files]
opponent = ["bot.py:sitter", "rival@0"]
init = "rival"

[variants.fitted]
design = "tank.py"
table = {}
fit = {epochs = 2}
"""
# Where the file `trap` is, loading the robot holds its run up for good, after leaving word that it has.
BOT = """
import pathlib, time
import helper

if pathlib.Path("trap").exists():
    pathlib.Path("caught").touch()
    time.sleep(600)

def sitter(sight):
    return None
"""


def tankq(command, *more):
    return main([*command.split(), *map(str, more)])


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def local_cluster(workers=0):
    addresses = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    return distributed.LocalCluster(n_workers=workers, processes=False, **addresses)


@contextlib.contextmanager
def dask_worker(address, folder):
    """A process in a folder of its own, where none of the sweep's paths lead anywhere."""
    folder.mkdir(exist_ok=True)
    flags = "--host 127.0.0.1 --nthreads 1 --no-nanny --no-dashboard --local-directory ."
    command = [sys.executable, "-m", "distributed.cli.dask_worker", address, *flags.split()]
    stranger = os.environ | {"XDG_DATA_HOME": str(folder)}  # who has trusted no design
    with subprocess.Popen(command, cwd=folder, env=stranger, stderr=subprocess.DEVNULL) as worker:
        try:
            yield worker
        finally:
            worker.kill()


def test_a_cluster_that_loses_a_worker_gives_the_same_numbers(cli, tmp_path):
    Path("plan.toml").write_text(CLUSTER_SWEEP)
    Path("bot.py").write_text(BOT)
    Path("helper.py").touch()
    Path("tank.py").write_text(cli("design", "simple").out, encoding="utf-8")
    flags = "--opponent circler --steps 500 --eval-rounds 0 --design tank.py --out rival"
    cli.train(*flags.split())
    assert tankq("sweep plan.toml --out here") == 0

    (doomed := tmp_path / "doomed").mkdir()
    (doomed / "trap").touch()
    with (
        ThreadPoolExecutor() as threads,
        local_cluster() as cluster,
        dask_worker(cluster.scheduler_address, doomed) as first,
    ):
        sweep = threads.submit(tankq, "sweep plan.toml --out there --cluster", cluster.scheduler_address)
        wait_until(lambda: (doomed / "caught").exists() or sweep.done())
        with dask_worker(cluster.scheduler_address, tmp_path / "spare"):
            first.kill()
            assert sweep.result(timeout=300) == 0
            league = "league", "rival", "bot.py:sitter", "circler", "--rounds", 2, "--json"
            remote = cli(*league, "--cluster", cluster.scheduler_address, "--out", "remote")
            assert json.loads(remote.out) == json.loads(cli(*league).out)
            assert "Broken" not in cli(*league[:-1]).out

    assert (doomed / "caught").exists()
    assert Path("there/results.csv").read_bytes() == Path("here/results.csv").read_bytes()
    for run in ("files/seed-0", "fitted/seed-0", "fitted/seed-0/fitted"):
        here, there = (Agent.load(f"{place}/{run}").frozen().to_bytes() for place in ("here", "there"))
        assert here == there
        assert Run(Path("here", run)).config() == Run(Path("there", run)).config()


def test_an_unreachable_cluster_gives_one_message(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr("tankq.experiments.workers.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:  # ours, and never listening
        unused.bind(("127.0.0.1", 0))
        assert tankq(f"sweep --gamma 0.5 --cluster tcp://127.0.0.1:{unused.getsockname()[1]}") == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "Cannot reach a Dask scheduler" in line
    assert tankq("sweep --gamma 0.5 --cluster nonsense://") == 2
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("tasks_first", [0, 1])
def test_a_lost_scheduler_gives_one_true_line(monkeypatch, tasks_first):
    monkeypatch.setattr("tankq.experiments.workers.cluster.CONNECT_SECONDS", 1)
    with local_cluster(1) as cluster, open_workers(cluster=cluster.scheduler_address) as workers:

        def tasks():
            yield from [Task(lambda place: time.sleep(1), print, {})] * tasks_first
            cluster.close()
            yield Task(repr, print, {})

        with pytest.raises(TankqError, match="scheduler was lost"):
            workers(tasks())
