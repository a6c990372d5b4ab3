import json
import math
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from tankq.agent import Agent
from tankq.core.errors import TankqError
from tankq.experiments.cli import main
from tankq.experiments.plots import plot
from tankq.experiments.runs.defaults import configure
from tankq.experiments.runs.folder import Run
from tankq.experiments.runs.metrics import metrics_csv


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def made_up_run(name, win_rates=(0.2, 0.6), **settings):
    run = Run(Path(name))
    run.folder.mkdir(parents=True)
    run.config_file.write_text(configure(settings).to_toml(), encoding="utf-8")
    rows = [
        {"step": 1000 * place, "win_rate": rate, "return": 5 * rate, "td_error": 0.3, "epsilon": 0.1}
        | {"eval_win_rate": 1 - rate}
        for place, rate in enumerate(win_rates, 1)
    ]
    run.metrics_file.write_bytes(metrics_csv(rows))
    run.baselines_file.write_text(json.dumps({"random_win_rate": 0.15, "random_return": -2}))
    return name


def legend(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


def test_seeds_share_a_line_with_a_band_above_the_baseline():
    figure = plot(made_up_run("a", (0.2, 0.6), seed=1), made_up_run("b", (0.4, 1.0), seed=2))
    mean, baseline = figure.axes[0].lines
    assert mean.get_ydata() == pytest.approx([0.7, 0.2])
    assert baseline.get_ydata() == [0.15, 0.15]
    band = figure.axes[0].collections[0].get_paths()[0].vertices[:, 1]
    assert (band.min(), band.max()) == pytest.approx((0.0, 0.8))
    assert plot("a", greedy=True).axes[0].lines[0].get_ydata() == pytest.approx([0.8, 0.4])


def test_the_legend_names_only_what_differs():
    runs = [made_up_run(f"runs/{g}-{s}", gamma=g, seed=s, hidden=7) for g in (0.5, 1) for s in (0, 1)]
    assert legend(plot(*runs)) == legend(plot("runs")) == ["gamma=0.5", "gamma=1", "random actions"]


def test_a_preset_stands_for_its_settings():
    figure = plot(made_up_run("a"), made_up_run("b", preset="classic", hidden=5))
    assert legend(figure)[:2] == ["design=duel, preset=default", "design=tactical, preset=classic, hidden=5"]


def test_another_env_has_no_win_rate():
    figure = plot(made_up_run("a", (math.nan, math.nan), env="CartPole-v1"))
    assert not any("won" in panel.get_title() for panel in figure.axes)


def test_users_text_is_not_mathtext_and_shows_in_a_notebook():
    figure = plot(made_up_run("a", opponent=r"$\oops{$"), made_up_run("$^$", opponent="_b"))
    assert legend(figure)[0] == r"opponent=$\oops{$"
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert plot({"caf\udce9": [{"step": 1, "return": 1}]})._repr_png_().startswith(b"\x89PNG")
    assert plot("$^$")._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize(("name", "start"), [("new/a.SVG", b"<?xml"), ("a.pdf", b"%PDF")])
def test_formats(name, start, tmp_path):
    assert main(["plot", made_up_run("a"), "--out", name]) == 0
    assert (tmp_path / name).read_bytes().startswith(start)


def test_only_its_own_plot_is_replaced_unasked(tmp_path):
    assert main(["plot", made_up_run("a", ())]) == main(["plot", "a"]) == 0
    (tmp_path / "curves.png").write_text("mine")
    assert main(["plot", "a", made_up_run("b")]) == 2
    assert (tmp_path / "curves.png").read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [([], "nothing to plot"), (["b"], "not a run folder"), (["a", "--out", "a/metrics.csv"], ".png, .svg")],
)
def test_bad_input(arguments, cause, capsys):
    made_up_run("a")
    assert main(["plot", *arguments]) == 2
    assert cause in capsys.readouterr().err


def test_plotting_loads_no_compiler():
    code = "import sys, tankq.experiments.plots; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def titles(figure):
    return [axes.get_title() for axes in figure.axes]


def test_a_trained_run_begins_untrained_with_its_opponents_baselines_and_convergence(cli):
    flags = "--design simple --opponent rammer circler --rounds 25 --eval-rounds 4 --out a"
    cli.train(*flags.split())
    run, figure = Run(Path("a")), plot("a")
    assert titles(figure)[:2] == ["Score share in greedy play", "Rounds won in greedy play"]
    assert {"Q on fixed states", "Size of the changes"} <= set(titles(figure))
    assert legend(figure) == ["all opponents", "rammer", "circler", "random actions", "best fixed action"]
    assert figure.axes[0].lines[0].get_xydata()[0].tolist() == [0, run.metrics()["eval_score_share"][0]]
    for x, column in (("rounds", "episodes"), ("seconds", "seconds")):
        assert plot("a", x=x).axes[0].lines[0].get_xdata()[-1] == run.metrics()[column][-1]

    rounds, rates = plot("a", x="rounds", window=10).axes[0].lines[0].get_data()
    assert rounds.tolist() == [10, 20]
    assert 10 * rates == pytest.approx(np.diff(run.rounds().wins[[0, 10, 20]]))

    assert "map.png" in cli("plot", "a@1000", "--map", "Distance", "energy").out
    assert "not for a map" in cli.refuses("plot", "a", "--map", "distance", "energy", "--greedy")


def test_a_long_run_has_an_axis_for_its_first_steps_and_its_last():
    history = [{"step": step, "return": 1.0} for step in (0, 300, 3000, 10**8)]
    axes = plot(history).axes[0]
    start, early, end = (axes.transData.transform((step, 0))[0] for step in (0, 3000, 10**8))
    assert 0.1 < (early - start) / (end - start) < 0.3
    assert plot(history, linear=True).axes[0].get_xscale() == "linear"


def test_agents_histories():
    agent = Agent(gymnasium.make("CartPole-v1")).learn(1500)
    assert plot(agent.history).axes[0].lines[0].get_ydata().tolist() == [
        row["return"] for row in agent.history
    ]
    assert legend(plot({"$a": agent.history, "_b": agent.history}, x="rounds", window=5)) == ["$a", "_b"]
    with pytest.raises(TankqError, match=r"\.history"):
        plot(agent)


@pytest.mark.parametrize("options", [{}, {"x": "seconds"}, {"x": "rounds", "window": 100}])
def test_format_1_runs(options):
    figure = plot(Path(__file__).parents[2] / "fixtures" / "format-1", **options)
    assert any(len(line.get_xdata()) for line in figure.axes[0].lines)


def test_fits_share_a_line_only_if_they_were_fitted_alike():
    for name, rate, seed in (("a", 0.1, 0), ("b", 0.1, 1), ("c", 0.5, 0)):
        folder = Path(made_up_run(name, (), seed=seed))
        (folder / "fit.csv").write_text(f"epoch,rms_error\n1,1\n2,{rate + seed}\n")
        (folder / "fit.toml").write_text(f"epochs = 2\nlearning_rate = {rate}")
    figure = plot("a", "b", "c")
    assert legend(figure) == ["fit.learning_rate=0.1", "fit.learning_rate=0.5"]
    assert [line.get_ydata()[-1] for line in figure.axes[0].lines] == pytest.approx([0.6, 0.5])
    assert "only fitted" in legend(plot("a", made_up_run("trained", gamma=0.5)))[0]
