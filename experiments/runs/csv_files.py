"""Rows of results, as a table on the screen and as CSV."""

import csv
import io
import re
from typing import Any

from rich.table import Table

from tankq.core.console import results

type Rows = list[dict[str, Any]]


def print_rows(rows: Rows, cells: dict[str, str]) -> None:
    """`cells` has each heading with its format. An empty cell is a dash, and an empty column left out."""
    columns = {heading: [_filled(cell, row) for row in rows] for heading, cell in cells.items()}
    columns = {heading: texts for heading, texts in columns.items() if any(texts)}
    table = Table(box=None, pad_edge=False, padding=(0, 1, 0, 1), collapse_padding=True)
    for place, heading in enumerate(columns):
        table.add_column(heading, justify="right" if place else "left", no_wrap=place > 0, overflow="fold")
    for texts in zip(*columns.values(), strict=True):
        table.add_row(*(text or "-" for text in texts))
    results.print(table)


def _filled(cell: str, row: dict[str, Any]) -> str:
    return cell.format(**row) if all(row.get(key) is not None for key in re.findall(r"{(\w+)", cell)) else ""


def rows_csv(rows: Rows) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(
        text, list(dict.fromkeys(key for row in rows for key in row)), lineterminator="\n"
    )
    writer.writeheader()
    writer.writerows({key: _as_data(value) for key, value in row.items()} for row in rows)
    return text.getvalue().encode(errors="replace")


def _as_data(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return f"{value:.6g}" if isinstance(value, float) else value
