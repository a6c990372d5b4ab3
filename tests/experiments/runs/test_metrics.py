import math
import shutil
from pathlib import Path

import numpy as np
import pytest

from tankq.experiments.runs.folder import Run
from tankq.experiments.runs.metrics import RoundLog
from tankq.experiments.runs.names import split_step

FORMAT_1 = Path(__file__).parents[2] / "fixtures/format-1/default"


def test_the_log_of_rounds_thins_out_and_keeps_its_totals_exact():
    log = RoundLog()
    for number in range(1, 123_457):
        log.add(7 * number, 0.5, 1 if number % 4 == 0 else -1)
    assert len(log.rounds) < 20_000
    assert log.rounds[:10_001].tolist() == list(range(10_001))
    assert log.rounds[-3:].tolist() == [123_300, 123_400, 123_456]
    assert np.array_equal(log.wins, log.rounds // 4) and np.array_equal(log.steps, 7 * log.rounds)
    assert log.recent() == pytest.approx((0.25, 0.5))
    assert all(map(math.isnan, RoundLog().recent()))


def test_a_format_1_run_opens_whole_and_survives_a_spreadsheet(tmp_path):
    run = Run(shutil.copytree(FORMAT_1, tmp_path / "run"))
    assert run.metrics()["step"] == [100, 130]
    assert run.metrics()["eval_score_share"] == pytest.approx([0.389462, 0.234244], abs=1e-6)
    run.metrics_file.write_text(run.metrics_file.read_text().replace(",", ";").replace(".", ","))
    assert run.metrics()["eval_score_share"] == pytest.approx([0.389462], abs=1e-6)


@pytest.mark.parametrize("step", ["50000", "50,000", "50_000", "5e4", "50k", "0.05M"])
def test_a_step_is_written_in_any_usual_way(step):
    assert split_step(f"me@home/run@{step}") == ("me@home/run", 50_000)
