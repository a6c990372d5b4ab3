"""Short battles in real Robocode."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tankq.core.errors import TankqError
from tankq.env.robocode.arena import open_arena
from tankq.experiments.cli import main
from tankq.experiments.evaluation.tally import Tally
from tankq.experiments.players import find_player
from tankq.experiments.robocode.jar import robot_jar
from tankq.experiments.robocode.source import robot_source

CHAMPION, LIMIT = "test.Champion", 300
CPU_CONSTANT = 20_000_000  # generous, so that a busy machine changes no result
OWN_ROBOTS = {
    "Idler": "",
    "Crasher": 'public void run() { throw new IllegalStateException("oops"); }',
    "Dawdler": """public void run() {
        execute(); execute();
        for (long start = System.nanoTime(); System.nanoTime() - start < 200_000_000; ) {}
    }""",
    "Forgetful": """static int rounds;
        public void run() { if (rounds++ != getRoundNum()) throw new LinkageError("remembered"); }""",
}


@pytest.fixture(scope="module")
def own_folder(installation, tmp_path_factory):
    """A user's robots: loose classes, and the champion's jar."""
    folder = tmp_path_factory.mktemp("my robots")
    for name, body in OWN_ROBOTS.items():
        source = f"package mine; public class {name} extends robocode.AdvancedRobot {{ {body} }}"
        (folder / f"{name}.java").write_text(source)
    installation.compile(list(folder.glob("*.java")), folder)
    source = robot_source(find_player("champion"), CHAMPION)
    (folder / "champion.jar").write_bytes(robot_jar(source, CHAMPION, installation))
    return folder


@pytest.fixture(scope="module")
def arena(installation, own_folder):
    with open_arena(installation, [], own_folder, CPU_CONSTANT) as opened:
        yield opened


def contents(*folders):
    return {file: file.stat().st_mtime_ns for folder in folders for file in folder.rglob("*")}


def test_eval_plays_every_kind_of_opponent_and_touches_nothing(installation, own_folder, capsys):
    before = contents(installation.folder, own_folder)
    opponents = ["--opponent", "sittingDUCK", "fixed:0", "MINE.crasher", "--robots", str(own_folder)]
    assert main(["eval", "champion", "--engine", "robocode", "--rounds", "2", "--json", *opponents]) == 0
    printed = capsys.readouterr()
    rows = json.loads(printed.out)
    assert [row["opponent"] for row in rows] == ["sittingduck", "fixed:0", "MINE.crasher"]
    assert all(row["rounds"] == 2 and "skipped_turns" in row for row in rows)
    assert (rows[0]["wins"], rows[0]["score_share"]) == (2, 1.0)
    assert "MINE.crasher had trouble" in printed.err and "oops" in printed.err
    assert contents(installation.folder, own_folder) == before


def test_the_champion_beats_a_sample(arena):
    report = arena.fight([CHAMPION, "sample.Tracker"], 10, 0, LIMIT)
    tally = Tally.of(report.rounds)
    assert tally.wins >= 9 and tally.score_share > 0.85 and not report.troubles


@pytest.mark.parametrize("field", [(400, 400), (1200, 500), (2000, 2000)])
def test_it_fights_on_other_fields(arena, field):
    report = arena.fight([CHAMPION, "sample.Fire"], 4, 0, LIMIT, field)
    assert Tally.of(report.rounds).wins >= 3 and not report.troubles
    assert sum(result["score"] > 120 for result in report.rounds) >= 3  # by shooting, and not by outlasting


def test_in_a_melee_it_takes_on_one_enemy_after_another(arena):
    report = arena.fight([CHAMPION, *["mine.Idler"] * 3], 3, 0, LIMIT)
    survival, most_of_the_damage = 3 * 60, 280
    assert all(result["score"] > survival + most_of_the_damage for result in report.rounds)
    rowdy = arena.fight([CHAMPION, "sample.RamFire", "sample.Crazy", "sample.Fire", CHAMPION], 3, 0, LIMIT)
    assert not report.troubles and not rowdy.troubles


def test_dying_together_is_a_draw_without_score(arena):
    report = arena.fight(["mine.Idler", "mine.Idler"], 1, 0, LIMIT)
    tally = Tally.of(report.rounds)
    assert (tally.rounds, tally.draws, tally.score, tally.enemy_score) == (1, 1, 0, 0)


def test_skipped_turns_are_counted(arena):
    assert arena.fight(["mine.Dawdler", CHAMPION], 1, 0, LIMIT).skipped_turns > 0


def test_each_battle_starts_with_a_fresh_memory(arena):
    for seed in range(2):
        assert not arena.fight([CHAMPION, "mine.Forgetful"], 2, seed, LIMIT).troubles


def test_an_unknown_robot_is_refused_with_the_nearest(arena):
    with pytest.raises(TankqError, match=r"did you mean 'mine\.Idler'"):
        arena.find("mine.Idle")


def test_the_time_limit_stops_java(installation):
    with open_arena(installation, [], None, CPU_CONSTANT) as arena:
        with pytest.raises(TankqError, match="raise --time-limit"):
            arena.fight(["sample.Walls", "sample.Crazy"], 1_000_000, 0, 0.1)
        assert arena._process.wait(LIMIT) != 0


ENDLESS_BATTLE = f"""
import signal
from tankq.env.robocode.arena import open_arena
from tankq.env.robocode.installation import Installation

signal.signal(signal.SIGINT, signal.default_int_handler)
with open_arena(Installation.find(), [], None, {CPU_CONSTANT}) as arena:
    print(arena._process.pid, flush=True)
    arena.fight(["sample.Walls", "sample.Crazy"], 1_000_000, 0, {LIMIT})
"""


@pytest.mark.skipif(sys.platform != "linux", reason="looks for the process in /proc")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_nothing_outlives_tankq(installation, tmp_path, stop):
    command, environment = [sys.executable, "-c", ENDLESS_BATTLE], os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as tankq:
        java = Path("/proc", tankq.stdout.readline().decode().strip(), "cmdline")
        assert b"Arena" in java.read_bytes()
        tankq.send_signal(getattr(signal, stop))
    for _ in range(100 * LIMIT):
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
