import runpy
import sys
from pathlib import Path

import pytest

from tankq.agent import Agent
from tankq.core.errors import TankqError
from tankq.env.players import built_in
from tankq.experiments.champion import champion_bytes, retrain
from tankq.experiments.evaluation.battles import measure
from tankq.experiments.players import find_player
from tankq.experiments.runs import defaults
from tankq.experiments.runs.config import read_settings
from tankq.experiments.runs.names import CHAMPION_FILE

FIRST_CHAMPION = Path(__file__).parents[1] / "fixtures/format-1/champion.npz"


def share(player, opponent, rounds=70):
    return measure(player, built_in(opponent)[0], rounds, 0).score_share


def test_the_champion_is_small_and_strong():
    champion = find_player("champion")
    assert CHAMPION_FILE.stat().st_size < 1_000_000
    assert share(champion, "surfer") > 0.78
    assert share(champion, "rammer") > 0.78
    assert share(champion, "walls", 35) > 0.98


def test_another_designs_observation_is_refused_with_the_remedy():
    with pytest.raises(TankqError, match="design='duel'"):
        find_player("champion").act([0.0] * 58)


def test_the_first_champion_still_plays_as_it_did():
    assert share(Agent.load(FIRST_CHAMPION), "surfer", 350) == pytest.approx(0.73, abs=0.03)


def test_a_short_bare_run_learns_the_duel_design(cli, monkeypatch):
    monkeypatch.setattr(defaults, "DEFAULT_DESIGN", "duel")
    cli.train("--steps", 60_000, "--eval-rounds", 0, "--out", "run")
    agent = Agent.load("run")
    assert agent.design.name == "duel"
    assert share(agent, "surfer") > 0.7 > 0.55 > share(built_in("random", "duel")[0], "surfer")


def test_a_short_run_from_the_champion_keeps_its_settings_and_its_strength(cli):
    cli.train("--init", "champion", "--steps", 20_000, "--eval-rounds", 0, "--out", "run")
    champion, agent = find_player("champion"), Agent.load("run")
    assert (agent.settings.learning_rate, agent.design) == (champion.settings.learning_rate, champion.design)
    assert "challengers" in Path("run/config.toml").read_text()
    assert share(agent, "surfer") > 0.78


def test_a_missing_run_gets_one_line_and_leaves_the_champion(tmp_path, monkeypatch):
    before = CHAMPION_FILE.read_bytes()
    monkeypatch.setattr(sys, "argv", ["champion", str(tmp_path / "gone")])
    with pytest.raises(SystemExit, match=r"^tankq: There is no .*gone"):
        runpy.run_module("tankq.experiments.champion", run_name="__main__")
    assert CHAMPION_FILE.read_bytes() == before


def test_each_generation_meets_the_earlier_ones_and_their_exploiters(tmp_path):
    settings = read_settings(retrain.SETTINGS_FILE) | {"steps": 500, "replay": 500, "battles": 2}
    last = retrain.retrain(tmp_path, 0, settings)
    met = {Path(name).name for name in last.config().opponent} - set(settings["opponent"])
    assert met == {"generation-1", "exploiter-1", "generation-2", "exploiter-2"}
    assert retrain.retrain(tmp_path, 0, settings).rows() == last.rows()

    shipped = tmp_path / "shipped.npz"
    shipped.write_bytes(champion_bytes(str(last.folder)))
    config = defaults.configure({"init": str(shipped)})
    assert config.opponent == tuple(settings["opponent"])
    assert Agent.load(shipped).q_values([0.0] * 44) == pytest.approx(
        Agent.load(last.folder).q_values([0.0] * 44)
    )
