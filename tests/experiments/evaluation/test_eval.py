import json
from pathlib import Path

import pytest

from tankq.agent import Agent
from tankq.env import TankBattle
from tankq.env.players import GROUPS, built_in, name_of
from tankq.experiments.evaluation import baselines, result_cache
from tankq.experiments.evaluation import battles as evaluation
from tankq.experiments.players import find_player, find_players, usual_opponents

CHATTY = "print('loading')\nclass Bot:\n    def __call__(self, sight):\n        print('tick')\n"


@pytest.fixture
def evaluate(cli):
    return lambda *arguments: json.loads(cli("eval", *arguments, "--json").out)


def test_json_has_a_consistent_object_per_opponent(evaluate):
    rows = evaluate("surfer", "--opponent", "sample.Tracker", "circler", "TRACKER", "--rounds", 40)
    assert [row["opponent"] for row in rows] == ["tracker", "circler"]
    for row in rows:
        assert row["wins"] + row["losses"] + row["draws"] == row["rounds"] == 40
        assert row["win_rate_low"] <= row["win_rate"] == row["wins"] / 40 <= row["win_rate_high"]
        assert 0.5 < row["score_share"] <= 1


def test_baselines_are_what_those_players_score(evaluate):
    flags = ("--opponent", "circler", "--rounds", 20, "--seed", 3)
    (row,) = evaluate("champion", *flags)
    for label, player in (("random", "random"), ("best_fixed", f"fixed:{row['best_fixed_action']}")):
        (own,) = evaluate(player, *flags, "--design", "duel")
        assert (own["win_rate"], own["score_share"]) == (
            row[f"{label}_win_rate"],
            row[f"{label}_score_share"],
        )
    assert row["win_rate"] > row["random_win_rate"]


def test_the_seed_picks_the_rounds():
    first, again, other = (
        evaluation.measure(*find_players(["random", "circler"]), 5, seed) for seed in (1, 1, 2)
    )
    assert first == again != other


def test_the_best_fixed_action_beats_nearly_all_others():
    (rammer,) = built_in("rammer")
    best = baselines.best_fixed_action([rammer], "tactical", 1000)
    others = find_players([f"fixed:{action}" for action in range(0, TankBattle().action_space.n, 3)])
    best_rate, *rates = (evaluation.measure(each, rammer, 105, 0).win_rate for each in (best, *others))
    assert best_rate >= sorted(rates)[-3]


def test_compiled_evaluation_plays_as_act_does():
    class Uncompiled(Agent):
        def act(self, observation):
            return super().act(observation)

    compiled, uncompiled = (kind(TankBattle(), 1).learn(3000) for kind in (Agent, Uncompiled))
    for opponent in ("surfer", compiled):
        assert evaluation.play(compiled, opponent, 3, 0) == evaluation.play(uncompiled, opponent, 3, 0)


def test_the_table_shows_the_interval_and_the_baselines(cli):
    heading, row = cli("eval", "walls", "--opponent", "tracker", "--rounds", 10).out.splitlines()
    assert all(word in heading for word in ("won", "lost", "95%", "score", "random", "best fixed"))
    assert row.startswith("tracker") and "-" in row


def test_what_a_robot_prints_stays_out_of_the_json(evaluate):
    Path("chatty.py").write_text(CHATTY)
    (row,) = evaluate("chatty.py:Bot", "--opponent", "tracker", "--rounds", 1)
    assert row["losses"] == 1


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def Bot(sight):\n    raise KeyError('oops')", "Bot raised KeyError at bot.py, line 2: 'oops'"),
        ("\ndef Bot(sight)\n", "bot.py raised SyntaxError at bot.py, line 2"),
        ("import no_such_module", "bot.py raised ModuleNotFoundError at bot.py, line 1"),
        ("from math import sin\ndef Other(sight): pass", "no function or class Bot: choose from Other."),
    ],
)
def test_a_faulty_robot_file_is_explained(source, message, cli):
    Path("bot.py").write_text(source)
    assert message in cli.refuses("eval", "random", "--opponent", "bot.py:Bot", "--json")


def test_a_run_is_a_player_and_knows_its_opponents(cli):
    cli.train("--opponent", "tracker", "self", "--steps", 10, "--eval-rounds", 0, "--out", "walls")
    assert isinstance(find_player("./walls"), Agent)
    assert isinstance(find_player("walls/agent.npz"), Agent)
    assert find_player("walls") == built_in("walls")[0]
    assert usual_opponents("./walls") == ("tracker",)
    assert usual_opponents("walls") == ("samples", "rivals")


def test_groups_are_spelt_out():
    assert tuple(map(name_of, find_players(["Rivals", "Champion"]))) == (*GROUPS["rivals"], "champion")


def test_several_opponents_end_with_the_mean_score_share(cli, evaluate):
    flags = ("random", "--opponent", "walls,circler", "--rounds", 4)
    mean = sum(row["score_share"] for row in evaluate(*flags)) / 2
    assert cli("eval", *flags).out.splitlines()[-1].startswith(f"Mean score share: {mean:.1%}")


def test_baselines_are_measured_once_and_only_for_the_same_conditions(evaluate, monkeypatch, tmp_path):
    monkeypatch.setattr(result_cache, "cache_folder", lambda: tmp_path / "compiled")
    flags = ("walls", "--opponent", "circler", "--rounds", 3)
    first = evaluate(*flags)
    assert evaluate(*flags, "--field", 1000, 1000)[0]["random_score_share"] != first[0]["random_score_share"]
    monkeypatch.delattr(baselines, "score_baselines")
    assert evaluate(*flags) == first


def test_a_run_is_judged_in_its_own_arena_beside_baselines_on_its_own_design(cli, evaluate):
    arena = ("--field", "1000x500", "--cooling-rate", 0.3)
    cli.train(
        *arena, "--actions", "raw", "--opponent", "walls", "--steps", 1, "--eval-rounds", 0, "--out", "a"
    )
    (row,) = evaluate("a", "--rounds", 3)
    (own,) = evaluate("random", *arena, "--design", "a", "--opponent", "walls", "--rounds", 3)
    assert row["random_score_share"] == own["score_share"]


@pytest.mark.parametrize("name", ["Model", "model"])
def test_an_object_with_act_is_a_player(name, evaluate):
    Path("sb.py").write_text(
        "class Model:\n    def act(self, observation):\n        return 47\nmodel = Model()"
    )
    flags = ("--opponent", "circler", "--rounds", 2)
    assert evaluate(f"sb.py:{name}", *flags) == evaluate("fixed:47", *flags)
