"""The panel beside the field: a bar for each option's Q-value, and the agent's inputs or a chart."""

import itertools
import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pygame

from tankq.env.view.chart import Chart
from tankq.env.view.colours import BAR, CHOSEN_BAR, FAINT, FIRE, GAUGE, PANEL, SAFE, TEXT, WELL, Colour
from tankq.env.view.decision import Decision, Input
from tankq.env.view.pen import number, write

MARGIN, GAP, HEADING_HEIGHT = 16, 10, 38
MAX_ROW_HEIGHT, MIN_ROW_HEIGHT_OVER_CHART = 50, 20
MAX_OPTIONS, MAX_INPUT_ROWS = 14, 96  # of one branch, and of all the inputs
FEW_INPUTS = 8  # that get a whole line each
MIN_PROFILE = 3  # numbered inputs that share one row


class Row(NamedTuple):
    """An option of a branch, or with no `share` the branch's heading."""

    label: str
    value: str = ""
    share: float | None = None
    chosen: bool = False


def draw_panel(
    canvas: pygame.Surface, decision: Decision, note: str, colour: Colour, foot: Chart | None, inputs: bool
) -> None:
    """The foot of the panel has the inputs if they are asked for, or else the chart."""
    canvas.fill(PANEL)
    box = canvas.get_rect().inflate(-2 * MARGIN, -2 * GAP)
    columns = option_columns(decision)
    rows = max(map(len, columns))
    free = box.height - HEADING_HEIGHT
    if inputs and decision.inputs:
        wanted = len(input_columns(decision.inputs)[0])
        height = HEADING_HEIGHT + round((free - HEADING_HEIGHT) * wanted / (wanted + 1.2 * rows))
        draw_inputs(canvas, decision.inputs, _cut_foot(box, height))
    elif foot and free - foot.height >= rows * MIN_ROW_HEIGHT_OVER_CHART:
        foot.draw(canvas, _cut_foot(box, foot.height))
    draw_heading(canvas, box, "Actions" if decision.values is None else "Q-values", colour, note)
    draw_options(canvas, columns, box)


def _cut_foot(box: pygame.Rect, height: int) -> pygame.Rect:
    box.height -= height + GAP
    return pygame.Rect(box.left, box.bottom + GAP, box.width, height)


def draw_heading(
    canvas: pygame.Surface, box: pygame.Rect, title: str, colour: Colour, note: str = ""
) -> None:
    """Takes the top off the box."""
    middle = box.top + HEADING_HEIGHT // 2 - 2
    taken = write(canvas, title, 26, colour, bold=True, midleft=(box.left, middle))
    write(canvas, note, 20, room=box.right - taken.right - GAP, midright=(box.right, middle + 2))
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
        shown = sorted(sorted(range(len(own)), key=lambda at: (at != chosen, -own[at]))[:MAX_OPTIONS])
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
    share = 0.05 + 0.95 * (value - low) / (high - low or 1)
    return Row(label, number(value, max(abs(low), abs(high))), share, chosen)


def draw_options(canvas: pygame.Surface, columns: list[list[Row]], box: pygame.Rect) -> None:
    cells, size = _cells(box, list(map(len, columns)), 22 if len(columns) > 1 else 28)
    for cell, row in zip(cells, itertools.chain(*columns), strict=True):
        if row.share is None:
            write(canvas, row.label, size, FAINT, bold=True, room=cell.width, midleft=cell.midleft)
            continue
        canvas.fill(WELL, cell)
        canvas.fill(CHOSEN_BAR if row.chosen else BAR, (cell.topleft, (row.share * cell.width, cell.height)))
        _label(canvas, cell, row.label, row.value, size)
        if row.chosen:
            pygame.draw.rect(canvas, FIRE, cell.inflate(4, 4), 3)


def input_columns(inputs: Sequence[Input]) -> list[list[list[Input]]]:
    """Inputs numbered in a series, such as `threat_0` to `threat_6`, share a row if there are many."""
    rows = [[one] for one in inputs]
    if len(rows) > 24:
        series = [list(run) for _, run in itertools.groupby(inputs, lambda one: _stem(one.name))]
        rows = [
            row for run in series for row in ([run] if len(run) >= MIN_PROFILE else [[one] for one in run])
        ]
    rows = rows[:MAX_INPUT_ROWS]
    length = math.ceil(len(rows) / (1 if len(rows) <= FEW_INPUTS else 2 if len(rows) <= 48 else 3))
    return [rows[start : start + length] for start in range(0, len(rows), length)]


def _stem(name: str) -> str:
    return re.sub(r"(?<=\w)_\d+$", "_", name)


def draw_inputs(
    canvas: pygame.Surface, inputs: Sequence[Input], box: pygame.Rect, title: str = "Inputs"
) -> None:
    columns = input_columns(inputs)
    rows = list(itertools.chain(*columns))
    shown = sum(map(len, rows))
    draw_heading(canvas, box, title, SAFE, "" if shown == len(inputs) else f"{shown} of {len(inputs):,}")
    cells, size = _cells(box, list(map(len, columns)), (24, 18, 13)[len(columns) - 1])
    for cell, row in zip(cells, rows, strict=True):
        canvas.fill(WELL, cell)
        if len(row) > 1:
            _draw_profile(canvas, cell, row, size)
            continue
        name, value, low, high = row[0]
        zero, end = (cell.left + cell.width * _share(at, low, high) for at in (0, value))
        canvas.fill(GAUGE, (min(zero, end), cell.top, abs(end - zero), cell.height))
        reach = high - low if math.isfinite(high - low) else abs(value)
        _label(canvas, cell, name, number(value, reach) if len(columns) < 3 else "", size)


def _draw_profile(canvas: pygame.Surface, cell: pygame.Rect, series: list[Input], size: int) -> None:
    width = max(cell.width // 3 // len(series), 1)
    left = cell.right - width * len(series)
    for place, (_, value, low, high) in enumerate(series):
        height = max(round(cell.height * _share(value, low, high)), 1)
        canvas.fill(SAFE, (left + place * width, cell.bottom - height, max(width - 1, 1), height))
    cell = pygame.Rect(cell.topleft, (left - cell.left, cell.height))
    _label(canvas, cell, _stem(series[0].name).removesuffix("_"), "", size)


def _share(value: float, low: float, high: float) -> float:
    """How far along its range a value is. One with no bounds has no gauge."""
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
    taken = write(
        canvas, value, min(size, cell.width // 13 + 1), TEXT, midright=(cell.right - 5, cell.centery)
    )
    write(canvas, label, size, TEXT, room=taken.left - cell.left - 10, midleft=(cell.left + 6, cell.centery))
