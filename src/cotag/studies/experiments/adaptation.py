"""The graph before and after DASD adapts it to the test scores: figure 2 of Jiang et al."""

import numpy as np
import polars as pl
from matplotlib.axes import Axes

from cotag.arrays import Floats
from cotag.refining.graphs import concept_graph
from cotag.studies.charts import BLUE, GAIN, LOSS, label, panels
from cotag.studies.findings import Finding, Skipped
from cotag.studies.inputs import StudyInputs

LISTED = 12
DRAWN = 18
NOTICEABLE = 0.05


def run(study: StudyInputs) -> Finding:
    """Adaptation only adds weight, so an edge is measured as a share of its concept's total."""
    collection = study.collection
    graph = concept_graph(labels=collection.train.label_table)
    if not graph.weights.any():
        raise Skipped("No two concepts go together in the train labels, so there is no graph.")
    before, after = (_shares(state.weights) for state in graph.adapted(collection.test.scores))
    names, (rows, columns) = pl.Series(collection.concepts), np.nonzero(after)
    order = np.argsort(-abs(after - before)[rows, columns], kind="stable")
    rows, columns = rows[order], columns[order]
    edges = pl.DataFrame(
        {
            "concept": names[rows],
            "neighbour": names[columns],
            "share_before": before[rows, columns],
            "share_after": after[rows, columns],
            "change": (after - before)[rows, columns],
        }
    )
    drawn = list(dict.fromkeys(np.column_stack([rows, columns]).ravel().tolist()))[:DRAWN]
    part = np.ix_(drawn, drawn)
    figure, (left, right) = panels(2, height=4.4)
    _draw(left, "From the train labels", names[drawn], before[part], before[part])
    _draw(right, "Adapted to the test scores", names[drawn], before[part], after[part])

    concept, neighbour, share_before, share_after, _ = edges.row(0)
    count, added = np.count_nonzero(before) // 2, np.count_nonzero(after[before == 0]) // 2
    summary = (
        f"The train labels give {count:,} edges, and adaptation adds {added:,}. It only ever adds "
        "weight, so each edge is shown as a share of its concept's total. The largest change: "
        f"“{neighbour}” goes from {share_before:.0%} to {share_after:.0%} of the context of "
        f"“{concept}”."
    )
    caption = (
        "The concepts whose edges changed most. A thicker edge is a larger share; "
        "green ones grew and orange ones shrank."
    )
    tables = {"most-changed-edges": edges.head(LISTED), "adaptation": edges}
    return Finding([summary], {caption: figure}, tables)


def _shares(weights: Floats) -> Floats:
    totals = weights.sum(axis=1, keepdims=True)
    return np.asarray(weights / np.where(totals > 0, totals, 1))


def _draw(axes: Axes, title: str, names: pl.Series, before: Floats, after: Floats) -> None:
    """Concepts on a circle, so that both panels have them in the same places."""
    angles = 2 * np.pi * (np.arange(len(names)) + 0.5) / len(names)
    x, y = np.sin(angles), np.cos(angles)
    old, new = np.maximum(before, before.T), np.maximum(after, after.T)
    for ends in np.argwhere(np.triu(new)):
        share, change = new[*ends], new[*ends] - old[*ends]
        colour = GAIN if change > NOTICEABLE else LOSS if change < -NOTICEABLE else BLUE
        axes.plot(x[ends], y[ends], color=colour, linewidth=0.4 + 9 * share, alpha=0.7)
    axes.plot(x, y, "o", color="#111827", markersize=4)
    for name, east, north in zip(names, x, y, strict=True):
        side = "left" if east > 0 else "right"
        axes.text(1.09 * east, 1.12 * north, label(name, 18), size=9, ha=side, va="center")
    axes.set(title=title, xlim=(-1.75, 1.75), ylim=(-1.3, 1.3))
    axes.set_axis_off()
