"""The table that `bench` prints."""

import math

from rich.table import Table

from tankq.core.console import results
from tankq.experiments.bench.comparison import Figure, Result, Row


def show(found: list[Result]) -> None:
    table = Table("row", "side", "median", "", "range", "ratio", box=None, pad_edge=False)
    table.padding = (0, 1, 0, 0)
    for place in (2, 4, 5):
        table.columns[place].justify = "right"
    for result in found:
        row = result.row
        table.add_row(row.name, *_cells(result.ours, row), _ratio(result))
        for figure in result.others:
            table.add_row("", *_cells(figure, row))
    unlimited = results.options.update_width(200)  # so that no figure is cut
    table.width = results.measure(table, options=unlimited).maximum
    results.print(table, crop=False)
    for result in found:
        for figure in (result.ours, *result.others):
            if figure.missing:
                results.print(f"{result.row.name}: {figure.name} is missing: {figure.missing}")


def short(value: float) -> str:
    """Three significant figures, as in 0.123, 45.6k and 7.89M."""
    value = float(f"{value:.3g}")
    scale, suffix = (1e6, "M") if value >= 1e6 else (1e3, "k") if value >= 1e3 else (1, "")
    return f"{value / scale:g}{suffix}"


def _cells(figure: Figure, row: Row) -> tuple[str, ...]:
    if figure.missing:
        return figure.name, "missing", "", ""
    low, median, high = (
        f">{short(figure.cap)}" if math.isinf(value) else short(value)
        for value in (min(figure.samples), math.inf if figure.capped else figure.median, max(figure.samples))
    )
    return figure.name, median, row.unit, "" if low == high else f"{low}-{high}"


def _ratio(result: Result) -> str:
    return "" if result.ratio is None else f"{'>' * result.ratio_is_lower_bound}{short(result.ratio)}×"
