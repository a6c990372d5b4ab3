import re
from pathlib import Path

import numpy as np

from tankq.agent import Agent

PAGE = Path(__file__).parents[2] / "docs/algorithm.md"


def test_the_page_learns_the_same_weights_as_the_command_that_it_names(cli):
    text, listing = PAGE.read_text(encoding="utf-8"), {}
    exec(re.search(r"```python\n(.*?)```", text, re.DOTALL)[1], listing)
    cli.train(*re.search(r"`tankq train (.*?)`", text)[1].split(), "--eval-rounds", 0, "--out", "run")
    weights = Agent.load("run").weights
    np.testing.assert_allclose(weights["hidden_weights"], listing["mean_W"], atol=1e-4)
    np.testing.assert_allclose(weights["output_weights"].T, listing["mean_V"], atol=1e-4)
