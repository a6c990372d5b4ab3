"""Short battles in real Robocode."""

import os
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest

from tankq.core.errors import TankqError
from tankq.env.robocode.installation import zipped
from tankq.env.robocode.results import play_battle
from tankq.env.robocode.robots import BrokenRobot, java_robots, robots_in


@pytest.fixture
def fight(driver, java_folder):
    def play(first, second, rounds=3, seed=0, **settings):
        robots = [
            java_robots(each, java_folder)[0] if isinstance(each, str) else each for each in (first, second)
        ]
        return play_battle(driver, robots, rounds, seed, **settings)

    return play


def column(report, key):
    return [result[key] for result in report.rounds]


def test_the_rounds_add_up_to_robocodes_results_table(fight):
    report = fight("sample.RamFire", "sample.RamFire", 10)
    assert [sum(column(report, "score")), sum(column(report, "enemy_score"))] == report.table


def test_a_round_reports_its_damage(fight):
    (result,) = fight("sample.TrackFire", "mine.Idler", 1).rounds
    assert (result["outcome"], result["dealt"], result["taken"], result["score"]) == (1, 100, 0, 180)


def test_dying_together_is_a_draw_without_score(fight):
    (result,) = fight("mine.Idler", "mine.Idler", 1).rounds
    assert (result["outcome"], result["score"], result["enemy_score"]) == (0, 0, 0)


def test_a_seed_repeats_a_battle_and_no_memory_outlasts_one(fight):
    first, again, other = (fight("mine.Wanderer", "sample.Tracker", 4, seed) for seed in (1, 1, 2))
    assert column(first, "ticks") == column(again, "ticks") != column(other, "ticks")
    assert not again.crashes


def test_the_field_and_the_cooling_rate_are_settings(fight):
    def ticks(**settings):
        return sum(column(fight("sample.TrackFire", "mine.Idler", **settings), "ticks"))

    assert ticks(cooling_rate=0.7) < ticks() / 2
    assert ticks(field=(5000, 5000)) > 2 * ticks()


def test_a_slow_robot_loses_no_turn_but_is_told_of(fight):
    slow, quick = fight("sample.Tracker", "mine.Dawdler", 1), fight("sample.Tracker", "mine.Idler", 1)
    assert column(slow, "ticks") == column(quick, "ticks")
    assert slow.rounds[0]["enemy_skipped_turns"] > 5 + slow.rounds[0]["skipped_turns"]


def test_a_robot_is_waited_for_in_the_tick_of_its_death(fight):
    report = fight("sample.TrackFire", "mine.Lingerer", 2)
    assert not report.crashes and column(report, "outcome") == [1, 1]


def test_two_jars_may_hold_robots_of_one_name(fight, java_folder):
    def named_blind(source):
        code = (java_folder / "mine" / f"{source}.class").read_bytes().replace(source.encode(), b"Blind")
        return robots_in(
            source, zipped({"mine/Blind.class": code, "mine/Blind.properties": b"robot.classname=mine.Blind"})
        )[0]

    with pytest.raises(BrokenRobot) as broken:
        fight(named_blind("Idler"), named_blind("Blind"), 1)
    assert (broken.value.name, broken.value.seat) == ("Blind", 1)


def test_a_round_with_a_crash_is_left_out(fight):
    report = fight("sample.TrackFire", "mine.Stumbler")
    assert len(report.rounds) == 2 and report.crashes == {1: ["java.lang.IllegalStateException: oops"]}


@pytest.mark.parametrize(
    ("name", "cause"),
    [("mine.Crasher", "crashes .*oops"), ("mine.Reader", "disabled .*Preventing"), ("mine.Hanger", "hangs")],
)
def test_a_broken_robot_is_named(fight, name, cause):
    with pytest.raises(BrokenRobot, match=f"^{name} .*{cause}") as broken:
        fight("sample.Fire", name)
    assert broken.value.seat == 1


def test_a_robot_for_a_newer_java_is_named(fight):
    with pytest.raises(BrokenRobot, match=r"sample\.Fire needs Java 99"):
        fight(replace(java_robots("sample.Fire")[0], java_version=99), "sample.Fire")


def test_a_dead_java_is_reported_and_replaced(fight, driver):
    fight("sample.Fire", "mine.Idler", 1)
    driver.process.kill()
    with pytest.raises(TankqError, match="Java stopped"):
        fight("sample.Fire", "mine.Idler", 1)
    assert fight("sample.Fire", "mine.Idler", 1).rounds


ENDLESS_BATTLE = """
from tankq.env.robocode.driver import Driver
from tankq.env.robocode.installation import Installation
from tankq.env.robocode.robots import java_robots

driver = Driver(Installation.find())
driver.begin(java_robots("sample.Walls") * 2, 1_000_000, 0, (800, 600), 0.1)
driver.receive()
print(driver.process.pid, flush=True)
while True:
    driver.receive()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="looks for the process in /proc")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_nothing_outlives_tankq(installation, tmp_path, stop):
    command, environment = [sys.executable, "-c", ENDLESS_BATTLE], os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as tankq:
        java = Path(f"/proc/{int(tankq.stdout.readline())}/cmdline")
        assert b"Driver" in java.read_bytes()
        tankq.send_signal(getattr(signal, stop))
    for _ in range(3000):
        if not is_running(java):
            break
        time.sleep(0.01)
    assert not is_running(java)
    assert not list(tmp_path.iterdir())


def is_running(command_line):
    try:
        return bool(command_line.read_bytes())
    except OSError:
        return False
