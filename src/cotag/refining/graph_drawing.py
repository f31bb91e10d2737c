"""A concept graph as a picture."""

from collections.abc import Iterable
from pathlib import Path

import networkx as nx
import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from scipy.optimize import linear_sum_assignment

from cotag.arrays import Floats
from cotag.errors import CotagError
from cotag.learning.kernels import squared_distances
from cotag.output import drawing_kind, replacing
from cotag.refining.graphs import ConceptGraph

MAX_DRAWN = 1000
POSITIVE, NEGATIVE = "#4477aa", "#ee6677"
LABEL_BOX = {"boxstyle": "round,pad=0.2", "facecolor": "white", "edgecolor": "0.8", "alpha": 0.9}


def draw_graph(graph: ConceptGraph) -> Figure:
    """Draw the concepts that have edges: positive ones blue, negative red, thicker if stronger."""
    linked = np.flatnonzero(graph.weights.any(axis=1))
    if not 0 < len(linked) <= MAX_DRAWN:
        raise CotagError(
            f"{len(linked):,} concepts have edges; a drawing takes 2 to {MAX_DRAWN:,}, "
            "so draw the neighbours of one concept that has some"
        )
    weights = graph.weights[np.ix_(linked, linked)]
    weights = weights / np.abs(weights).max()
    points = _layout(weights)
    side = 3 + 1.2 * np.sqrt(len(linked))
    figure = Figure(figsize=(side, 0.7 * side), layout="constrained")
    axes = figure.add_subplot()
    first, second = np.nonzero(np.triu(weights, 1))
    strengths = weights[first, second]
    axes.add_collection(
        LineCollection(
            list(np.stack([points[first], points[second]], axis=1)),
            linewidths=0.3 + 4 * np.abs(strengths),
            colors=[POSITIVE if strength > 0 else NEGATIVE for strength in strengths],
            alpha=0.6,
        )
    )
    for concept, (x, y) in zip(linked, points, strict=True):
        name = graph.concepts[concept]
        axes.text(x, y, name, size=9, ha="center", va="center", bbox=LABEL_BOX, parse_math=False)
    axes.autoscale()
    axes.set_axis_off()
    return figure


def write_drawing(graph: ConceptGraph, path: Path, inputs: Iterable[object] = ()) -> None:
    """Write PNG, SVG or PDF, by the file's name, and never over one of `inputs`."""
    with replacing(path, inputs, drawing_kind(path)) as scratch:
        draw_graph(graph).savefig(scratch)


def _layout(weights: Floats) -> Floats:
    """Positive edges pull concepts together; each then takes a cell of a grid, so none overlap."""
    pull = nx.from_numpy_array(np.maximum(weights, 0) + 0.01 * (weights != 0))
    loose = np.array(list(nx.spring_layout(pull, seed=0, iterations=200).values()))
    # Ranks spread a dense core and its far outliers evenly over the page.
    even = loose.argsort(axis=0).argsort(axis=0) / max(len(loose) - 1, 1)
    columns = int(np.ceil(np.sqrt(len(loose))))
    x, y = np.mgrid[:columns, : 2 * columns].reshape(2, -1)
    cells = np.column_stack([(x + y % 2 / 2) / columns, y / (2 * columns)])
    placed: Floats = cells[linear_sum_assignment(squared_distances(even, cells))[1]]
    return placed
