"""Files saved in format 1, which every later version must open. They are never made again.

Each run is `tankq train --config KIND/config.toml`, and recorded.json holds what it did when it was saved.
"""

import json
import shutil
from pathlib import Path

import pytest

from tankq.agent import Agent
from tankq.experiments.runs.folder import Run
from tankq.nets import Network

FOLDER = Path(__file__).parent.parent / "fixtures/format-1"
RECORDED = json.loads((FOLDER / "recorded.json").read_text())
KINDS = ("default", "classic", "table", "state-action", "raw", "cartpole")


@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_run_acts_as_recorded(kind):
    agent = Agent.load(FOLDER / kind)
    assert RECORDED[kind]
    for case in RECORDED[kind]:
        assert agent.act(case["observation"]) == case["action"]
        assert agent.q_values(case["observation"]).max() == pytest.approx(case["value"], abs=1e-4)


@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_run_resumes(kind, cli):
    shutil.copytree(FOLDER / kind, "run")
    before = Run.open("run").metrics()
    cli.train("--resume", "run", "--steps", 500)
    after = Run.open("run").metrics()
    assert after["td_error"][0] == before["td_error"][0]
    assert after["step"][-1] == Agent.load("run").steps == 500


def test_a_saved_network_predicts_and_trains_as_recorded():
    net, recorded = Network.load(FOLDER / "network.npz"), RECORDED["network"]
    first, second, *_ = recorded["inputs"]
    assert net.predict(recorded["inputs"]).ravel() == pytest.approx(recorded["outputs"])
    net.train_pattern(first, [-1])
    assert net.train_pattern(second, [1]) == pytest.approx(recorded["next_error"])
