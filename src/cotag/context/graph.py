"""The concept graph: a symmetric concept × concept matrix whose sign tells + edges from −."""

import numpy as np

from cotag.arrays import Floats
from cotag.errors import CotagError
from cotag.learning.blocks import map_blocks

NEIGHBOURS = 6
"""Edges kept for each concept in Jiang et al., section 6."""
MAX_CONCEPTS = 5000
"""The graph is a dense matrix, and diffusion takes time in the cube of its side."""


def check_size(concepts: int) -> None:
    """Refuse a graph that would not fit in memory, before any of it is made."""
    if concepts > MAX_CONCEPTS:
        raise CotagError(f"a graph takes at most {MAX_CONCEPTS:,} concepts, not {concepts:,}")


def label_correlation(labels: Floats) -> Floats:
    """Pearson's correlation of each pair of concepts, over the items judged for both.

    It is 0 where either concept is constant over those items.
    """

    def counts(rows: slice) -> Floats:
        positive = (labels[rows] == 1).astype(np.float32)
        judged = ~np.isnan(labels[rows])
        sums = np.empty((3, labels.shape[1], labels.shape[1]))
        sums[0] = positive.T @ positive
        if judged.all():
            sums[1], sums[2] = sums[0].diagonal()[:, None], len(judged)
        else:
            known = judged.astype(np.float32)
            sums[1], sums[2] = positive.T @ known, known.T @ known
        return sums

    nothing = np.zeros((3, labels.shape[1], labels.shape[1]))
    both, first, items = sum(map_blocks(counts, len(labels)), nothing)
    variance = first * (items - first)
    spread = np.sqrt(variance * variance.T)
    correlation: Floats = (items * both - first * first.T) / np.where(spread > 0, spread, np.inf)
    return correlation


def strongest_edges(affinity: Floats, k: int = NEIGHBOURS) -> Floats:
    """The positive edges that either end has among its `k` strongest."""
    if k < 1:
        raise CotagError(f"neighbours is {k}; it must be at least 1")
    weights = np.maximum(affinity, 0)
    np.fill_diagonal(weights, 0)
    kept = np.zeros(weights.shape, bool)
    np.put_along_axis(kept, np.argsort(-weights, axis=1, kind="stable")[:, :k], True, axis=1)
    return np.where(kept | kept.T, np.maximum(weights, weights.T), 0)


def signed_edges(correlation: Floats, k: int = NEIGHBOURS) -> Floats:
    """The positive graph minus the negative graph, each cut to `k` edges a concept."""
    return strongest_edges(correlation, k) - strongest_edges(-correlation, k)


def checked_graph(graph: Floats, concepts: int) -> Floats:
    """A caller's matrix as a graph; an edge given in one direction holds in both."""
    weights = np.asarray(graph, np.float64)
    if weights.shape != (concepts, concepts):
        raise CotagError(f"the graph's shape is {weights.shape}, but there are {concepts} concepts")
    if not np.isfinite(weights).all():
        raise CotagError("the graph holds a missing or infinite weight")
    given = (weights != 0).astype(np.int8)
    symmetric: Floats = (weights + weights.T) / np.maximum(given + given.T, 1)
    return symmetric


def normalised(graph: Floats) -> Floats:
    """D^(−½) W D^(−½) for the positive edges W of `graph`."""
    weights = np.maximum(graph, 0, dtype=np.float64)
    np.fill_diagonal(weights, 0)
    degrees = weights.sum(axis=1)
    inverse = 1 / np.sqrt(np.where(degrees > 0, degrees, np.inf))
    return np.asarray(weights * np.outer(inverse, inverse))
