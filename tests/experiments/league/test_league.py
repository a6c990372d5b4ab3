import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from tankq.experiments.evaluation.estimates import Estimate, estimates, mean_estimate
from tankq.experiments.evaluation.tally import Tally
from tankq.experiments.league.entrants import find_entrants
from tankq.experiments.league.figure import plot_league
from tankq.experiments.league.pairings import Rules
from tankq.experiments.league.running import League
from tankq.experiments.league.standings import Result, ranking
from tankq.experiments.plots.figures import render
from tankq.experiments.runs.csv_files import rows_csv

BOTS = """
import os, sys, time
from helper import POWER
from tankq.env import Orders

def gunner(sight):
    if sight.time == 1:
        print("firing")
    return Orders(turn=0.1, fire=POWER)

def late_fault(sight):
    return 1 / 0 if any(event.power for event in sight.events) else None  # never in its tryout

def wrong_type(sight):
    return "ahead"

def leaver(sight):
    sys.exit()

def killer(sight):
    os._exit(3)

def spinner(sight):
    while True:
        pass
"""


@pytest.fixture
def play(cli, in_process):
    """A league's results, and how many tasks it took."""

    def run(*names, **rules):
        in_process.tasks = 0
        league = League(find_entrants(names), Rules(2, **rules), Path())
        league.play(in_process)
        return league, in_process.tasks

    Path("bots.py").write_text(BOTS)
    Path("helper.py").write_text("POWER = 1")
    return run


def test_the_command_ranks_as_eval_measures_and_survives_a_dying_robot(cli, play):
    names = "sittingduck", "bots.py:killer", "circler", "bots.py:gunner", "nobody"
    rows = json.loads(cli("league", *names, "--rounds", 2, "--workers", 1, "--json").out)
    assert [row["rank"] for row in rows] == [1, 2, 3, None, None]
    assert (rows[0]["player"], rows[0]["pairings_won"]) == ("circler", 2)
    assert {row["player"] for row in rows if row["broken"]} == {"bots.py:killer", "nobody"}
    assert sum(row["score_share"] for row in rows[:3]) == pytest.approx(1.5)
    pairings = list(csv.DictReader(Path("runs/league/pairings.csv").read_text().splitlines()))
    (pairing,) = (row for row in pairings if (row["player"], row["opponent"]) == ("circler", "sittingduck"))
    (alone,) = json.loads(cli("eval", "circler", "--opponent", "sittingduck", "--rounds", 2, "--json").out)
    assert float(pairing["score_share"]) == pytest.approx(alone["score_share"], rel=1e-5)
    assert Path("runs/league/league.png").exists()


def test_only_the_pairings_of_a_changed_entrant_are_played_again(cli, play):
    cli.train("--opponent", "circler", "--steps", 300, "--eval-rounds", 0, "--out", "class/ann")
    first, tasks = play("class", "class/ann@0", "tracker", "bots.py:gunner")
    assert tasks == 3 + 6  # with a tryout for each that is not built in
    with first.record_file.open("a") as record:
        record.write('\n["cut short", [0.5')
    again, tasks = play("bots.py:gunner", "TRACKER", "class/ann@0", "class")
    assert (tasks, again.results()) == (0, first.results())
    Path("helper.py").write_text("POWER = 3")
    changed, tasks = play("class", "class/ann@0", "tracker", "bots.py:gunner")
    assert tasks == 1 + 3
    assert changed.results()["bots.py:gunner"] != first.results()["bots.py:gunner"]
    shutil.copytree("class/ann", "renamed")
    assert play("renamed", "tracker")[1] == 0
    cli.train("--resume", "renamed", "--steps", 600)
    assert play("renamed", "tracker")[1] == 1 + 1
    assert play("renamed", "tracker", seed=1)[1] == 1 + 1


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("bots.py:late_fault", "ZeroDivisionError"),
        ("bots.py:wrong_type", "'ahead'"),
        ("bots.py:leaver", "exit"),
        ("bots.py:spinner", "hangs"),
        ("bots.py:missing", "no function"),
        ("junk.npz", "damaged"),
        ("junk.jar", "not a jar"),
    ],
)
def test_a_broken_entry_is_named_and_counts_for_nobody(play, name, cause):
    for file in ("junk.npz", "junk.jar"):
        Path(file).write_text("junk")
    league, _ = play(name, "bots.py:gunner", "circler", turn_limit=0.5 if "spinner" in name else 30)
    assert list(league.broken) == [name]
    assert cause.lower() in league.broken[name].lower()
    assert league.results() == play("bots.py:gunner", "circler")[0].results()


def test_names_stay_text():
    names, result = ("=$^^[bold]$", "ren\udce9"), Result(Estimate(0.6, 0.5, 0.7, 34), 20, 15, 35, "sim")
    results = {names[0]: {names[1]: result}, names[1]: {names[0]: result.reversed()}}
    rows = ranking(results, {})
    assert render(plot_league(rows, results), "png")  # as maths, the first could not be drawn
    assert [line.split(b",")[1] for line in rows_csv(rows).splitlines()[1:]] == [b"'=$^^[bold]$", b"ren?"]


def test_bad_input_gets_one_line_and_writes_nothing(cli, tmp_path):
    assert "two players" in cli.refuses("league", "circler", "CIRCLER")
    assert "did you mean 'surfer'" in cli.refuses("league", "circler", "surfre")
    assert "--rounds" in cli.refuses("league", "rivals", "--rounds", 0)
    assert "not a folder" in cli.refuses("league", "rivals", "me.Bot", "--robots", "gone")
    assert not any(tmp_path.iterdir())
    Path("results.csv").write_text("mine")
    assert "in use" in cli.refuses("league", "rivals", "--out", ".")


def test_the_interval_of_an_average_covers_the_truth():
    generator, shares = np.random.default_rng(0), np.linspace(0.2, 0.9, 6)

    def pairing(share):
        battles = generator.normal(share, 0.04, (3, 1)) + generator.normal(0, 0.1, (3, 6))
        rounds = [[{"outcome": 0, "score": each, "enemy_score": 1 - each} for each in row] for row in battles]
        return estimates(Tally.of_battles(rounds))["score_share"]

    means = [mean_estimate(list(map(pairing, shares))) for _ in range(200)]
    assert 0.9 <= np.mean([mean.low < shares.mean() < mean.high for mean in means]) < 1
    assert mean_estimate([alone := pairing(0.5)]) == pytest.approx(alone)
