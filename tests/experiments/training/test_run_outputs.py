"""What `train` leaves besides the run itself: pictures, and events for TensorBoard."""

import importlib
import sys

import pytest

from tankq.core.errors import TankqError
from tankq.env.players import mix
from tankq.experiments.cli import main
from tankq.experiments.recording.scenes import strongest_first
from tankq.experiments.runs.folder import Run

SHORT = ["--opponent", "circler", "--eval-rounds", "1", "--no-pictures", "--tensorboard"]


def test_the_recorded_opponent_is_the_strongest():
    assert strongest_first(mix(["samples", "rivals", "variants"])[0])[0].name == "surfer"
    assert strongest_first(mix(["walls", "tracker"])[0])[0].name == "walls"


def test_another_env_gets_curves_and_no_battle(tmp_path):
    assert main(["train", "--env", "CartPole-v1", "--steps", "100", "--out", str(tmp_path)]) == 0
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")
    assert not (tmp_path / "battle.gif").exists()


def test_a_resumed_run_logs_each_row_of_its_metrics_once(tmp_path):
    watching = pytest.importorskip("tensorboard.backend.event_processing.directory_watcher")
    loading = pytest.importorskip("tensorboard.backend.event_processing.event_file_loader")
    assert main(["train", *SHORT, "--steps", "2000", "--out", str(tmp_path)]) == 0
    watcher = watching.DirectoryWatcher(str(tmp_path / "tensorboard"), loading.LegacyEventFileLoader)
    assert max(event.step for event in watcher.Load()) == 2000
    assert main(["train", *SHORT, "--steps", "5000", "--resume", str(tmp_path)]) == 0
    assert {event.step for event in watcher.Load() if event.HasField("summary")} == {5000}  # as it runs
    logged = [
        (event.step, value.simple_value)
        for file in sorted((tmp_path / "tensorboard").iterdir())
        for event in loading.LegacyEventFileLoader(str(file)).Load()
        for value in event.summary.value
        if value.tag == "td_error"
    ]
    assert [step for step, _ in logged] == [200, 500, 1000, 2000, 5000]
    assert [value for _, value in logged] == pytest.approx(Run(tmp_path).metrics()["td_error"][1:], rel=1e-5)


@pytest.mark.parametrize(
    ("module", "library", "extra"),
    [
        ("training.tensorboard_log", "tensorboard.compat.proto.event_pb2", "tensorboard"),
        ("workers.cluster", "distributed", "dask"),
    ],
)
def test_a_missing_extra_is_named(module, library, extra, monkeypatch):
    monkeypatch.setitem(sys.modules, library, None)
    monkeypatch.delitem(sys.modules, f"tankq.experiments.{module}", raising=False)
    with pytest.raises(TankqError, match=rf'pip install -e "\.\[{extra}\]"'):
        importlib.import_module(f"tankq.experiments.{module}")
