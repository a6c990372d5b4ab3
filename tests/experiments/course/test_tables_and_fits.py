import csv
import math
from pathlib import Path

import numpy as np
import pytest

from tankq.agent import Agent
from tankq.env.players import built_in
from tankq.experiments.cli import main
from tankq.experiments.course.fitting import fit_network
from tankq.experiments.course.settings import FitSettings
from tankq.experiments.course.tables import observations_at
from tankq.experiments.evaluation.battles import measure
from tankq.experiments.plots import plot
from tankq.experiments.runs.folder import Run


def tankq(*arguments):
    return main(list(map(str, arguments)))


def read(file):
    return list(csv.DictReader(file.read_text(encoding="utf-8").splitlines()))


def centre(agent, row):
    """The observation in the middle of a CSV row's state."""
    levels = agent.settings.levels
    return [-1 + 2 * (int(row.get(name, 0)) + 0.5) / levels for name in agent.problem.features]


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    folder = tmp_path_factory.mktemp("table")
    flags = "--preset table --opponent circler --steps 150000 --decay-steps 150000 --eval-rounds 0"
    assert tankq("train", *flags.split(), "--no-pictures", "--out", folder) == 0
    assert tankq("table", folder) == 0
    return folder


@pytest.fixture(scope="module")
def fitted(table, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fitted")
    assert tankq("fit", table, "--out", folder) == 0
    return folder


def test_the_csv_holds_the_agents_values_and_every_visit(table):
    agent, rows = Agent.load(table), read(table / "table.csv")
    assert sum(int(row["visits"]) for row in rows) == agent.steps
    for row in rows[::37]:
        assert agent.q_values(centre(agent, row))[int(row["action"])] == pytest.approx(float(row["q"]), 1e-5)


def test_the_last_error_is_the_networks_on_the_visited_entries(table, fitted):
    source, network = Agent.load(table), Agent.load(fitted)
    misses = [
        network.q_values(centre(source, row))[int(row["action"])] - float(row["q"])
        for row in read(table / "table.csv")
    ]
    errors = [float(row["rms_error"]) for row in read(fitted / "fit.csv")]
    assert errors[-1] == pytest.approx(math.sqrt(np.mean(np.square(misses))), rel=1e-3)
    assert errors[-1] < 0.8 * errors[0]


def test_the_fitted_network_plays_about_as_well_as_its_table(table, fitted):
    players = built_in("random")[0], Agent.load(table), Agent.load(fitted)
    random, source, network = (measure(player, built_in("circler")[0], 140, 0).win_rate for player in players)
    assert min(source, network) > random + 0.25
    assert network > source - 0.15


def test_only_visited_actions_carry_error(table):
    source = Agent.load(table)
    source.q.table.visits[:, 1:] = 0
    network = Agent(source.problem, q_function="flat", features=source.settings.features)
    before = network.q.network.layers.output_weights.copy()
    fit_network(network, source, FitSettings(epochs=2))
    moved = np.abs(network.q.network.layers.output_weights - before).max(axis=1) > 1e-4
    assert np.flatnonzero(moved).tolist() == [0]


def test_a_fit_is_a_run_that_other_commands_accept(fitted, tmp_path):
    assert tankq("plot", fitted, "--out", tmp_path / "fit.svg") == 0
    assert "RMS error" in (tmp_path / "fit.svg").read_text(encoding="utf-8")
    flags = "--opponent circler --steps 50 --learning-rate 0 --eval-rounds 0 --no-pictures"
    assert tankq("train", "--init", fitted, *flags.split(), "--out", tmp_path / "on") == 0
    first, second = (Agent.load(run).q.network.layers.hidden_weights for run in (fitted, tmp_path / "on"))
    assert np.array_equal(first, second)


def test_bad_input_changes_nothing(table, fitted, tmp_path, capsys):
    metrics, out = (table / "metrics.csv").read_bytes(), tmp_path / "out"
    for arguments, cause in [
        (["table", fitted], "not a table"),
        (["table", table, "--out", table / "metrics.csv"], "not a lookup table"),
        (["fit", fitted, "--out", out], "not a table"),
        (["fit", f"{table}@1000", "--out", out], "a snapshot"),
        (["fit", table, "--out", fitted], "in use"),
        (["fit", table, "--out", out, "--epochs", 0], "epochs is 0"),
        (["fit", table, "--out", out, "--preset", "table"], "another preset"),
        (["fit", table, "--out", out, "--min-visits", 10**9], "lower min_visits"),
        (["fit", table, "--out", out, "--rule", "momentum", "--learning-rate", 1000], "stopped being finite"),
    ]:
        assert tankq(*arguments) == 2
        assert cause in capsys.readouterr().err
    assert (table / "metrics.csv").read_bytes() == metrics
    assert not out.exists()


def test_fits_save_their_settings_and_are_plotted_apart(cli, table):
    for out, rate, seed in (("a", 0.1, 0), ("b", 0.1, 1), ("c", 0.02, 0)):
        cli("fit", table, "--epochs", 2, "--learning-rate", rate, "--seed", seed, "--out", out)
    figure = plot("a", "b", "c")
    labels = [text.get_text() for text in figure.legends[0].get_texts()]
    assert labels == ["fit.learning_rate=0.1", "fit.learning_rate=0.02"]
    assert list(figure.axes[0].lines[1].get_ydata()) == Run(Path("c")).fit_errors()


@pytest.mark.parametrize("last", ["fit.csv", "agent.npz", "fit.png"])
def test_a_full_disk_leaves_nothing_in_the_way_of_a_retry(cli, table, monkeypatch, last):
    def open_unless_full(path, mode="r", *arguments, open=Path.open, **options):
        if last in path.name and "w" in mode:
            raise OSError(28, "No space left on device")
        return open(path, mode, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", open_unless_full)
        assert "No space" in cli.refuses("fit", table, "--epochs", 1, "--out", "out")
    cli("fit", table, "--epochs", 1, "--out", "out")


@pytest.mark.parametrize(
    ("task", "header"),
    [
        ("--env CliffWalking-v1", "x0,action,q,visits"),
        ("--env MountainCar-v0 --levels 6", "x0,x1,action,q,visits"),
        (
            "--design simple --opponent tracker",
            "distance,energy,enemy_speed,aim_error,gun_heat,action,action_",
        ),
    ],
)
def test_tables_of_designs_and_other_envs_are_written_and_fitted(cli, task, header):
    cli.train(*f"{task} --preset table --steps 6000 --eval-rounds 0 --out table".split())
    cli("table", "table")
    assert Path("table/table.csv").read_text().startswith(header)
    table = Agent.load("table")
    entries = table.table_entries()
    offsets = np.random.default_rng(0).uniform(-0.49, 0.49, entries.levels.shape)
    values = table.q_values(observations_at(table, entries.levels, offsets))
    assert np.array_equal(values[entries.states, entries.actions], entries.values)
    cli("fit", "table", "--visit-weight", 0, "--spread", 0, "--out", "fitted")
    assert Run(Path("fitted")).fit_errors()[-1] < 0.8 * entries.values.std()
