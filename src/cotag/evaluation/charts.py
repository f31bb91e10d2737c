"""An evaluation as a picture: precision–recall curves, and a bar for each concept."""

import warnings
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cotag.arrays import Ints
from cotag.evaluation.results import Evaluation
from cotag.metrics.precision import RECALLS
from cotag.output import drawing_kind, replacing

GAIN, LOSS, PLAIN, FAINT = "#1a7f5a", "#c2410c", "#2563a8", "#9ca3af"
COLOURED_CURVES, FAINT_CURVES = 10, 200
NAMED_BARS = 100
"""Of more concepts, the bars show this many from the two ends."""


def write_charts(evaluation: Evaluation, path: Path, inputs: Iterable[object] = ()) -> None:
    """Write PNG, SVG or PDF, by the file's name, and never over one of `inputs`."""
    with (
        replacing(path, inputs, drawing_kind(path)) as scratch,
        rc_context({"text.parse_math": False, "axes.spines.top": False}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing")
        draw_charts(evaluation).savefig(scratch)


def draw_charts(evaluation: Evaluation) -> Figure:
    """The curves above; below, each concept's gain over the baseline, or without one its AP."""
    measured = np.flatnonzero(~np.isnan(evaluation.measures["ap"]))
    width = max(8, 1.5 + 0.15 * min(len(measured), NAMED_BARS))
    figure = Figure(figsize=(width, 9), layout="constrained")
    above, below = figure.subplots(2, height_ratios=[3, 2])
    _draw_curves(above, evaluation, measured)
    _draw_bars(below, evaluation)
    for axes in (above, below):
        axes.spines["right"].set_visible(False)
    return figure


def _draw_curves(axes: Axes, evaluation: Evaluation, measured: Ints) -> None:
    curves = evaluation.curves
    if len(measured) <= COLOURED_CURVES:
        for concept in measured:
            axes.plot(RECALLS, curves[concept], linewidth=1, label=_name(evaluation, concept))
    else:
        some = measured[:: 1 + len(measured) // FAINT_CURVES]
        lines = axes.plot(RECALLS, curves[some].T, color=FAINT, linewidth=0.5, alpha=0.4)
        lines[0].set_label("a concept")
    axes.plot(RECALLS, curves[measured].mean(axis=0), "k", linewidth=2.5, label="mean")
    if (before := evaluation.baseline_curves) is not None:
        axes.plot(RECALLS, np.nanmean(before[measured], axis=0), "k--", label="baseline's mean")
    axes.set(xlabel="recall", ylabel="interpolated precision", xlim=(0, 1), ylim=(0, 1.02))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def _draw_bars(axes: Axes, evaluation: Evaluation) -> None:
    main, compared = evaluation.main_measure, evaluation.baseline is not None
    values = evaluation.columns()[f"gain_{main}" if compared else main]
    order = np.argsort(-values, kind="stable")[: np.count_nonzero(~np.isnan(values))]
    if len(order) > NAMED_BARS:
        axes.set_title(f"The {NAMED_BARS // 2} highest and lowest of {len(order):,} concepts")
        order = np.append(order[: NAMED_BARS // 2], order[-NAMED_BARS // 2 :])
    colours = np.where(values[order] < 0, LOSS, GAIN).tolist() if compared else PLAIN
    axes.bar(np.arange(len(order)), values[order], color=colours)
    axes.set_xticks(range(len(order)), [_name(evaluation, at) for at in order], rotation=90, size=8)
    axes.axhline(0, color="black", linewidth=0.8)
    axes.set(ylabel=f"gain in {main}" if compared else main, xlim=(-1, len(order)))


def _name(evaluation: Evaluation, concept: int) -> str:
    """Short, and without the control characters that SVG cannot hold."""
    return "".join(filter(str.isprintable, evaluation.concepts[concept]))[:24]
