"""Exported players and jars in real Robocode."""

import json
from pathlib import Path

import pytest

from tankq.core.errors import TankqError
from tankq.env.robocode.driver import Driver
from tankq.env.robocode.results import play_battle
from tankq.env.robocode.robots import java_robots
from tankq.experiments.cli import main
from tankq.experiments.evaluation.tally import Tally
from tankq.experiments.players import find_player
from tankq.experiments.robocode.judge import Judge


@pytest.fixture(scope="module")
def champion_jar(installation, tmp_path_factory):
    jar = tmp_path_factory.mktemp("exported") / "Champion.jar"
    assert main(["export", "champion", "--out", str(jar)]) == 0
    return jar


@pytest.fixture(scope="module")
def fight(installation, java_folder, champion_jar):
    """A battle of the exported champion."""
    driver = Driver(installation)

    def play(enemies, rounds, **settings):
        robots = [java_robots(name, java_folder)[0] for name in (str(champion_jar), *enemies)]
        report = play_battle(driver, robots, rounds, 0, **settings)
        assert not report.crashes
        return report.rounds

    yield play
    driver.close()


def contents(*folders):
    return {file: file.stat().st_mtime_ns for folder in folders for file in folder.rglob("*")}


def test_eval_plays_every_kind_of_opponent_and_touches_nothing(installation, java_folder, champion_jar, cli):
    before = contents(installation.folder, java_folder, champion_jar.parent)
    Path("bot.py").write_text("from tankq.env import Orders\ndef spin(sight): return Orders(turn=1)")
    opponents = [
        "sittingDUCK",
        "fixed:0",
        "bot.py:spin",
        "MINE.crasher",
        "mine.Stumbler",
        champion_jar.parent,
    ]
    printed = cli(
        "eval", champion_jar, "--rounds", 3, "--json", "--robots", java_folder, "--opponent", *opponents
    )
    rows = json.loads(printed.out)
    assert [row["opponent"] for row in rows] == [
        "sittingduck",
        "fixed:0",
        "spin",
        "mine.Stumbler",
        str(champion_jar),
    ]
    assert [row["rounds"] for row in rows] == [3, 3, 3, 2, 3]
    assert (rows[0]["wins"], rows[0]["score_share"], rows[0]["dealt"]) == (3, 1, pytest.approx(100))
    assert "MINE.crasher crashes" in printed.err and "mine.Stumbler crashed in 1 of 3" in printed.err
    assert contents(installation.folder, java_folder, champion_jar.parent) == before


def test_the_number_of_workers_changes_no_result(installation):
    def lengths(workers):
        with Judge(workers) as judge:
            verdict = judge.play(find_player("ramfire"), find_player("tracker"), 38, seed=5)
        assert list(map(len, verdict.battles)) == [35, 3]
        return [result["ticks"] for battle in verdict.battles for result in battle]

    assert lengths(1) == lengths(2)


def test_the_time_limit_stops_a_battle(installation):
    with Judge(time_limit=0.01) as judge, pytest.raises(TankqError, match="raise --time-limit"):
        judge.play(find_player("walls"), find_player("crazy"), 35)


def test_the_champion_beats_a_sample(fight):
    tally = Tally.of(fight(["sample.Tracker"], 10))
    assert tally.wins >= 9 and tally.score_share > 0.85


@pytest.mark.parametrize("field", [(400, 400), (1200, 500), (2000, 2000)])
def test_it_fights_on_other_fields(fight, field):
    rounds = fight(["sample.Fire"], 4, field=field)
    assert sum(result["score"] > 120 for result in rounds) >= 3  # by shooting, and not by outlasting


def test_it_finds_a_sitting_duck_on_the_largest_field(fight):
    rounds = fight(["sample.SittingDuck"], 3, field=(5000, 5000))
    assert all(result["outcome"] == 1 and result["dealt"] > 0 for result in rounds)


def test_in_a_melee_it_takes_on_one_enemy_after_another(fight, champion_jar):
    survival, most_of_the_damage = 3 * 60, 280
    assert all(result["score"] > survival + most_of_the_damage for result in fight(["mine.Idler"] * 3, 3))
    fight(["sample.RamFire", "sample.Crazy", "sample.Fire", str(champion_jar)], 3)
