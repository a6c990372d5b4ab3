"""What all of tankq's plots share: their look, their legend and their files. pyplot is never involved."""

import io
import itertools
import math
import textwrap
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import matplotlib.figure
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.text import Text

from tankq.core.archive import replace_files
from tankq.core.errors import TankqError
from tankq.experiments.runs.signature import SIGNATURE, may_replace

type Style = dict[str, Any]  # keyword arguments for matplotlib
type Entries = list[tuple[str, Artist]]  # of a legend: each label, and the sample beside it

SIGNATURE_FIELDS = {"png": "Software", "svg": "Creator", "pdf": "Creator"}  # where each format is signed
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a3d9a", "#8c564b")
INK = "#1a1a1a"
WIDTH, LEGEND_LINE_HEIGHT = 12.8, 0.26  # inches
TITLE_SIZE = 15  # of a panel, in points
NOTE: Style = {"color": "dimgrey", "fontsize": 10}
LEGEND_CHARACTERS = 130  # that fit across a plot
SAMPLE_CHARACTERS = 8  # the room that a label's sample takes
MAX_LABEL_CHARACTERS = 360


class Figure(matplotlib.figure.Figure):
    """A figure that shows in a notebook whether or not pyplot has set up a backend."""

    def _repr_png_(self) -> bytes:
        return render(self, "png")

    def savefig(self, *arguments: Any, **options: Any) -> None:
        """A folder's name may hold bytes that are no text, on which matplotlib would fail."""
        for text in self.findobj(Text):
            text.set_text(text.get_text().encode(errors="replace").decode())
        super().savefig(*arguments, **options)


def new_figure(rows: Sequence[tuple[int, float]], title: str = "") -> tuple[Figure, list[Axes]]:
    """Each row is a number of panels and their height in inches."""
    counts, heights = zip(*rows, strict=True)
    figure = Figure(figsize=(WIDTH, sum(heights)), dpi=100)
    figure.set_layout_engine("constrained", w_pad=0.12, h_pad=0.08)
    if title:
        figure.suptitle(textwrap.fill(title, 120, max_lines=2), parse_math=False, color="dimgrey")
    grid = figure.add_gridspec(len(rows), 1, height_ratios=heights)
    grids = [grid[row].subgridspec(1, count) for row, count in enumerate(counts)]
    panels = [figure.add_subplot(row[place]) for row in grids for place in range(row.ncols)]
    for panel in panels:
        panel.spines[["top", "right"]].set_visible(False)
        panel.grid(alpha=0.25)
        panel.tick_params(labelsize=12)
    return figure, panels


def line_styles() -> Iterator[Style]:
    styles = itertools.product(("-", "--", "-."), COLOURS)
    return itertools.cycle(
        {"linestyle": dashes, "color": colour, "linewidth": 2} for dashes, colour in styles
    )


def line_entries(styles: Mapping[str, Style]) -> Entries:
    return [(label, Line2D([], [], **style)) for label, style in styles.items()]


def plain_legend(owner: Figure | Axes, entries: Entries, **options: Any) -> Legend:
    """A legend whose labels stay plain text. matplotlib would read $ as maths, and drop a leading _."""
    samples = [sample for _, sample in entries]
    legend = owner.legend(samples, ["…"] * len(entries), frameon=False, fontsize=12, **options)
    for text, (label, _) in zip(legend.get_texts(), entries, strict=True):
        text.set(text=label, parse_math=False)
    return legend


def add_legend(figure: Figure, entries: Entries, note: str = "") -> None:
    """Puts it below the panels, and makes the figure taller so that they keep their size."""
    entries = [
        (textwrap.fill(label[:MAX_LABEL_CHARACTERS], LEGEND_CHARACTERS), each) for label, each in entries
    ]
    widths = [len(label) + SAMPLE_CHARACTERS for label, _ in entries]
    fits_one_row = sum(widths) + len(widths) <= LEGEND_CHARACTERS
    rows = 1 if fits_one_row else math.ceil(len(entries) / max(LEGEND_CHARACTERS // max(widths), 1))
    columns = math.ceil(len(entries) / rows)
    legend = plain_legend(figure, entries, loc="outside lower center", ncols=columns, title=note)
    legend.get_title().set(**NOTE)
    lines = sum(label.count("\n") + 1 for label, _ in entries) / columns + 1
    figure.set_figheight(figure.get_figheight() + lines * LEGEND_LINE_HEIGHT)


def render(figure: Figure, kind: str) -> bytes:
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a box in a label is warning enough
        figure.savefig(buffer, format=kind, metadata={SIGNATURE_FIELDS[kind]: SIGNATURE})
    return buffer.getvalue()


def figure_file(chosen: Path | None, default: Path) -> Path:
    """Where a plot goes. Unless the user chose the name, only tankq's own plots are replaced."""
    path = chosen or default
    if path.suffix[1:].lower() not in SIGNATURE_FIELDS or path.is_dir():
        raise TankqError(f"Cannot draw to {path}: give a file name that ends in .png, .svg or .pdf.")
    if not chosen and not may_replace(path):
        raise TankqError(f"{path} exists, and tankq did not draw it: choose a file with --out.")
    return path


def save_figure(figure: Figure, path: Path) -> str:
    """Returns a line that tells the user what was done."""
    verb = "Redrew" if path.exists() else "Drew"
    path.parent.mkdir(parents=True, exist_ok=True)
    replace_files({path: render(figure, path.suffix[1:].lower())})
    return f"{verb} {path}"
