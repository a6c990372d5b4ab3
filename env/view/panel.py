"""The panel beside the field: a bar for each option's Q-value, and the agent's inputs or a chart."""

import bisect
import itertools
import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pygame

from tankq.env.view.chart import Chart
from tankq.env.view.colours import (
    BAR,
    CHOSEN_BAR,
    DIM_TEXT,
    EMPTY_BAR,
    GREEN,
    INPUT_BAR,
    PANEL,
    YELLOW,
    Colour,
)
from tankq.env.view.decision import Decision, Input
from tankq.env.view.drawing import draw_text, format_number

MARGIN, GAP, HEADING_HEIGHT = 16, 10, 38
MAX_ROW_HEIGHT, MIN_ROW_HEIGHT_OVER_CHART = 50, 20
MAX_OPTIONS = 14  # shown for one branch of the action
COLUMN_LIMITS = 8, 48, 96  # the most rows of inputs that one, two and three columns hold
INPUT_TEXT_SIZES = 24, 18, 13  # for one, two and three columns
MANY_INPUTS = 24  # with more, a series of numbered inputs shares a row
MIN_SERIES = 3


class Row(NamedTuple):
    """An option of a branch, or with no `share` the branch's heading."""

    label: str
    value: str = ""
    share: float | None = None
    chosen: bool = False


def draw_panel(
    canvas: pygame.Surface, decision: Decision, note: str, colour: Colour, chart: Chart | None
) -> None:
    """Below the Q-values are the decision's inputs if it has any, or else the chart if there is room."""
    canvas.fill(PANEL)
    box = canvas.get_rect().inflate(-2 * MARGIN, -2 * GAP)
    columns = option_columns(decision)
    rows = max(map(len, columns))
    free = box.height - HEADING_HEIGHT
    if decision.inputs:
        input_rows = len(input_columns(decision.inputs)[0])
        share = input_rows / (input_rows + 1.2 * rows)  # an option's row is a little taller
        height = HEADING_HEIGHT + round((free - HEADING_HEIGHT) * share)
        draw_inputs(canvas, decision.inputs, _take_bottom(box, height))
    elif chart and free - chart.height >= rows * MIN_ROW_HEIGHT_OVER_CHART:
        chart.draw(canvas, _take_bottom(box, chart.height))
    draw_heading(canvas, box, "Actions" if decision.values is None else "Q-values", colour, note)
    draw_options(canvas, columns, box)


def _take_bottom(box: pygame.Rect, height: int) -> pygame.Rect:
    """Shortens the box, and returns the part that was cut off."""
    box.height -= height + GAP
    return pygame.Rect(box.left, box.bottom + GAP, box.width, height)


def draw_heading(
    canvas: pygame.Surface, box: pygame.Rect, title: str, colour: Colour, note: str = ""
) -> None:
    """Draws at the top of the box, and shortens the box to what is left."""
    middle = box.top + HEADING_HEIGHT // 2 - 2
    taken = draw_text(canvas, title, 26, colour, bold=True, midleft=(box.left, middle))
    draw_text(canvas, note, 20, max_width=box.right - taken.right - GAP, midright=(box.right, middle + 2))
    box.update(box.left, box.top + HEADING_HEIGHT, box.width, box.height - HEADING_HEIGHT)


def option_columns(decision: Decision) -> list[list[Row]]:
    """An option's value is that of the best action that includes it. Branches share two columns evenly."""
    shape = tuple(map(len, decision.branches.values()))
    if decision.values is None:
        values = [np.full(size, math.nan) for size in shape]
    else:
        grid = decision.values.reshape(shape)
        values = [np.moveaxis(grid, axis, 0).reshape(size, -1).max(axis=1) for axis, size in enumerate(shape)]
    low, high = float(min(map(min, values))), float(max(map(max, values)))
    blocks = []
    for (name, options), own, chosen in zip(
        decision.branches.items(), values, np.unravel_index(decision.action, shape), strict=True
    ):
        best_first = sorted(range(len(own)), key=lambda at: (at != chosen, -own[at]))
        shown = sorted(best_first[:MAX_OPTIONS])
        heading = name if len(shown) == len(own) else f"{name}: {len(shown)} of {len(own)}"
        rows = [_option_row(options[at], float(own[at]), low, high, at == chosen) for at in shown]
        blocks.append([Row(heading), *rows] if len(shape) > 1 or len(shown) < len(own) else rows)
    columns: list[list[Row]] = [[] for _ in blocks[:2]]
    for block in blocks:
        min(columns, key=len).extend(block)
    return columns


def _option_row(label: str, value: float, low: float, high: float, chosen: bool) -> Row:
    if not math.isfinite(value):
        return Row(label, "", float(chosen), chosen)
    share = 0.05 + 0.95 * (value - low) / (high - low or 1)  # the lowest still has a stub of a bar
    return Row(label, format_number(value, max(abs(low), abs(high))), share, chosen)


def draw_options(canvas: pygame.Surface, columns: list[list[Row]], box: pygame.Rect) -> None:
    cells, size = _cells(box, list(map(len, columns)), 22 if len(columns) > 1 else 28)
    for cell, row in zip(cells, itertools.chain(*columns), strict=True):
        if row.share is None:
            draw_text(
                canvas, row.label, size, DIM_TEXT, bold=True, max_width=cell.width, midleft=cell.midleft
            )
            continue
        canvas.fill(EMPTY_BAR, cell)
        canvas.fill(CHOSEN_BAR if row.chosen else BAR, (cell.topleft, (row.share * cell.width, cell.height)))
        _label(canvas, cell, row.label, row.value, size)
        if row.chosen:
            pygame.draw.rect(canvas, YELLOW, cell.inflate(4, 4), 3)


def input_columns(inputs: Sequence[Input]) -> list[list[list[Input]]]:
    """Columns of rows. A row is one input, or among many a series such as `threat_0` to `threat_6`."""
    rows = [[one] for one in inputs]
    if len(rows) > MANY_INPUTS:
        series = [list(run) for _, run in itertools.groupby(inputs, lambda one: _stem(one.name))]
        rows = [
            row for run in series for row in ([run] if len(run) >= MIN_SERIES else [[one] for one in run])
        ]
    rows = rows[: COLUMN_LIMITS[-1]]
    length = math.ceil(len(rows) / (1 + bisect.bisect_left(COLUMN_LIMITS, len(rows))))
    return [rows[start : start + length] for start in range(0, len(rows), length)]


def _stem(name: str) -> str:
    return re.sub(r"(?<=\w)_\d+$", "_", name)


def draw_inputs(
    canvas: pygame.Surface, inputs: Sequence[Input], box: pygame.Rect, title: str = "Inputs"
) -> None:
    columns = input_columns(inputs)
    rows = list(itertools.chain(*columns))
    shown = sum(map(len, rows))
    draw_heading(canvas, box, title, GREEN, "" if shown == len(inputs) else f"{shown} of {len(inputs):,}")
    cells, size = _cells(box, list(map(len, columns)), INPUT_TEXT_SIZES[len(columns) - 1])
    for cell, row in zip(cells, rows, strict=True):
        canvas.fill(EMPTY_BAR, cell)
        if len(row) > 1:
            _draw_series(canvas, cell, row, size)
            continue
        name, value, low, high = row[0]
        zero, end = (cell.left + cell.width * _share(at, low, high) for at in (0, value))
        canvas.fill(INPUT_BAR, (min(zero, end), cell.top, abs(end - zero), cell.height))
        magnitude = high - low if math.isfinite(high - low) else abs(value)
        _label(canvas, cell, name, format_number(value, magnitude) if len(columns) < 3 else "", size)


def _draw_series(canvas: pygame.Surface, cell: pygame.Rect, series: list[Input], size: int) -> None:
    width = max(cell.width // 3 // len(series), 1)
    left = cell.right - width * len(series)
    for place, (_, value, low, high) in enumerate(series):
        height = max(round(cell.height * _share(value, low, high)), 1)
        canvas.fill(GREEN, (left + place * width, cell.bottom - height, max(width - 1, 1), height))
    cell = pygame.Rect(cell.topleft, (left - cell.left, cell.height))
    _label(canvas, cell, _stem(series[0].name).removesuffix("_"), "", size)


def _share(value: float, low: float, high: float) -> float:
    """How far along its range a value is. One with no bounds gets no bar."""
    return min(max(0.0, (value - low) / (high - low)), 1.0) if 0 < high - low < math.inf else 0.0


def _cells(box: pygame.Rect, lengths: list[int], largest: int) -> tuple[list[pygame.Rect], int]:
    """Boxes for columns of these lengths, and the size of text that fits them."""
    width = (box.width + GAP) // len(lengths)
    height = min(box.height // max(lengths), MAX_ROW_HEIGHT)
    gap = height // 8
    cells = [
        pygame.Rect(box.left + column * width, box.top + row * height, width - GAP, height - gap)
        for column, length in enumerate(lengths)
        for row in range(length)
    ]
    return cells, min(round(0.78 * height), largest)


def _label(canvas: pygame.Surface, cell: pygame.Rect, label: str, value: str, size: int) -> None:
    """Writes the value at the right of a cell, and the label in the room that is left."""
    value_size = min(size, cell.width // 13 + 1)
    room = draw_text(canvas, value, value_size, midright=(cell.right - 5, cell.centery)).left - cell.left - 10
    draw_text(canvas, label, size, max_width=room, midleft=(cell.left + 6, cell.centery))
