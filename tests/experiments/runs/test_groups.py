"""Which runs share a line in a plot, and what the legend calls them."""

from pathlib import Path

from tankq.experiments.runs.groups import find_groups

QUICK = ("--steps", 1, "--eval-rounds", 0)
DESIGN = "from tankq.env import Design\ndesign = Design(features={})\n"


def test_a_design_stands_for_its_default_settings_and_rewards(cli):
    cases = {
        "--design duel": "design=duel",
        "--design duel --reward-taken 1": "design=duel, reward_taken=1",
        "--design simple": "design=simple",
        "--design simple --gamma 0.8": "design=simple, gamma=0.8",
        "--actions tactical": "design=tactical",
    }
    for number, flags in enumerate(cases):
        cli.train(*QUICK, *flags.split(), "--out", f"runs/{number}")
    assert list(find_groups(["runs"])) == list(cases.values())


def test_runs_from_before_and_after_an_edit_of_the_design_are_not_seeds_of_one_config(cli):
    for out, seed, features in (("a", 0, ["distance"]), ("b", 1, ["distance"]), ("c", 0, ["energy"])):
        Path("tank.py").write_text(DESIGN.format(features))
        cli.train(*QUICK, "--design", "tank.py", "--seed", seed, "--out", out)
    assert {label: len(runs) for label, runs in find_groups(["a", "b", "c"]).items()} == {"a": 2, "c": 1}
