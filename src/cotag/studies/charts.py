"""The look of the report's figures, and the one chart that several experiments share."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

GAIN, LOSS, NEUTRAL, BLUE = "#1a7f5a", "#c2410c", "#6b7280", "#2563a8"
SERIES = (BLUE, "#d97706", GAIN, "#9333a8")
WIDTH = 9.0
STYLE: Any = {
    "font.size": 10,
    "axes.titlesize": 11,
    "axes.edgecolor": "#9ca3af",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "grid.color": "#e9ebee",
    "legend.frameon": False,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "cotag",
}


@contextmanager
def styled() -> Iterator[None]:
    """Figures are made and saved within this."""
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        # The browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def panels(count: int = 1, height: float = 3.6, **shared: Any) -> tuple[Figure, list[Axes]]:
    """A figure as wide as the page, with panels side by side."""
    figure = Figure(figsize=(WIDTH, height), layout="constrained")
    return figure, list(figure.subplots(1, count, squeeze=False, **shared)[0])


def label(name: str, longest: int = 36) -> str:
    """A user's name, fit for a figure: SVG cannot hold control characters."""
    text = "".join(filter(str.isprintable, name))
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def draw_baseline(axes: Axes, value: float) -> None:
    """A dashed line at the MAP before refinement."""
    axes.axhline(value, color=NEUTRAL, linestyle="--", linewidth=1, label="baseline")


def gain_chart(table: pl.DataFrame, names: Sequence[str]) -> dict[str, Figure]:
    """A captioned chart of a table of `outcome` rows, each called by the columns `names`."""
    figure, (axes,) = panels(height=0.8 + 0.32 * len(table))
    for y, (gain, low, high) in enumerate(table.select("gain", "gain_low", "gain_high").rows()):
        colour = GAIN if low > 0 else LOSS if high < 0 else NEUTRAL
        axes.plot([low, high], [y, y], color=colour, linewidth=2.5, alpha=0.45)
        axes.plot(gain, y, "o", color=colour)
        margin = axes.get_yaxis_transform()
        axes.text(1.01, y, f"{gain:+.1%}", color=colour, va="center", transform=margin)
    axes.axvline(0, color="#111827", linewidth=1)
    rows = [", ".join(map(label, row)) for row in table.select(names).rows()]
    axes.set_yticks(np.arange(len(rows)), rows)
    axes.set(ylim=(len(rows) - 0.4, -0.6), xlabel="change in MAP on the test half")
    axes.xaxis.set_major_formatter(
        lambda share, _: f"{round(100 * share, 6):+g}%" if share else "0"
    )
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)
    return {"Lines are 95% intervals over concepts; a grey one includes no change.": figure}


def as_svg(figure: Figure) -> bytes:
    """The figure as SVG, the same from run to run."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg", metadata={"Date": None, "Creator": None})
    return buffer.getvalue()
