import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tankq.env.view import colours
from tankq.env.view.decision import Decision, Input
from tankq.env.view.drawing import new_canvas
from tankq.env.view.panel import MAX_OPTIONS, draw_panel, option_columns


def decision_of(shape, inputs=(), action=None):
    branches = {f"part {b}": [f"option {b}.{o}" for o in range(size)] for b, size in enumerate(shape)}
    values = np.random.default_rng(0).normal(size=math.prod(shape))
    return Decision(branches, int(values.argmax()) if action is None else action, values, inputs)


def draw(decision):
    draw_panel(new_canvas((480, 680)), decision, "", colours.TEXT, None)


def test_an_option_is_worth_its_best_action():
    decision = Decision({"move": ["go", "stop"], "gun": ["hold", "fire"]}, 1, np.array([1.0, 4, 3, 2]), [])
    rows = [(row.label, row.value, row.chosen) for column in option_columns(decision) for row in column[1:]]
    assert rows == [
        ("go", "4.00", True),
        ("stop", "3.00", False),
        ("hold", "3.00", False),
        ("fire", "4.00", True),
    ]


def test_a_long_branch_shows_its_best_options_and_the_one_taken():
    worst = int(decision_of([100]).values.argmin())
    heading, *rows = option_columns(decision_of([100], action=worst))[0]
    assert heading.label == f"part 0: {MAX_OPTIONS} of 100"
    assert [row.label for row in rows if row.chosen] == [f"option 0.{worst}"]
    assert max(row.share for row in rows) == 1


@pytest.mark.parametrize(("shape", "count"), [([8], 8), ([10, 10, 10, 10], 80), ([1], 1)])
def test_every_option_and_input_is_named_in_full(shape, count, written):
    decision = decision_of(shape, [Input(f"enemy_{n}_heat", 412, 0, 1000) for n in range(count)])
    draw(decision)
    names = [option for options in decision.branches.values() for option in options]
    assert {*names, *(one.name for one in decision.inputs)} <= set(written)


def test_a_numbered_series_shares_a_row_only_among_many_inputs(written):
    series = [Input(f"threat_{n}", 0, -1, 1) for n in range(30)]
    draw(decision_of([2], series[:4]))
    draw(decision_of([2], series))
    assert [line for line in written if "threat" in line] == [*(one.name for one in series[:4]), "threat"]


@settings(max_examples=15)
@given(
    st.lists(st.integers(1, 6), min_size=1, max_size=6),
    st.lists(st.tuples(st.text(), st.floats()), max_size=120),
)
def test_any_design_can_be_drawn_without_an_error(shape, inputs):
    draw(
        decision_of(shape, [Input(name, value, -math.inf if name < "a" else -1, 1) for name, value in inputs])
    )
