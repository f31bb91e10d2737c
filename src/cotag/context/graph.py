"""The concept graph: a symmetric concept × concept matrix whose sign tells + edges from −."""

from collections.abc import Callable

import numpy as np

from cotag.arrays import Floats, Mask
from cotag.errors import CotagError
from cotag.learning.blocks import map_blocks, map_threads, row_blocks

NEIGHBOURS = 6
"""Edges kept for each concept in Jiang et al., section 6."""
MAX_CONCEPTS = 5000
"""The graph is a dense matrix, and diffusion takes time in the cube of its side."""
COUNTED = 8192
"""Rows counted at once; each block costs a concept × concept matrix."""
CELLS_PER_PAIR = 4
"""Listing a pair of positives takes as long as a dense product does on about this many labels."""


def check_size(concepts: int) -> None:
    """Refuse a graph that would not fit in memory, before any of it is made."""
    if concepts > MAX_CONCEPTS:
        raise CotagError(f"a graph takes at most {MAX_CONCEPTS:,} concepts, not {concepts:,}")


def label_correlation(labels: Floats) -> Floats:
    """Pearson's correlation of each pair of concepts, over the items judged for both.

    It is 0 where either concept is constant over those items.
    """
    both = _summed(lambda block: _pair_counts(block == 1), labels)
    if any(map_blocks(lambda rows: np.isnan(labels[rows].max()), len(labels))):
        first, items = _summed(_judged_counts, labels)
    else:
        first, items = both.diagonal()[:, None], len(labels)
    variance = first * (items - first)
    spread = np.sqrt(variance * variance.T)
    correlation: Floats = (items * both - first * first.T) / np.where(spread > 0, spread, np.inf)
    return correlation


def strongest_edges(affinity: Floats, k: int = NEIGHBOURS) -> Floats:
    """The positive edges that either end has among its `k` strongest; the first of a tie wins."""
    if k < 1:
        raise CotagError(f"neighbours is {k}; it must be at least 1")
    weights = np.maximum(affinity, 0)
    np.fill_diagonal(weights, 0)
    weakest = np.sort(weights, axis=1)[:, -k:][:, :1]
    kept, tied = weights > weakest, weights == weakest
    kept |= tied & (tied.cumsum(axis=1) <= k - kept.sum(axis=1, keepdims=True))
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


def _summed(counts: Callable[[Floats], Floats], labels: Floats) -> Floats:
    total = counts(labels[:0]).astype(np.float64)
    for part in map_threads(lambda rows: counts(labels[rows]), row_blocks(len(labels), COUNTED)):
        total += part
    return total


def _pair_counts(positive: Mask) -> Floats:
    """PᵀP. Most items have few positives, and then it is quicker to list their pairs."""
    width = positive.shape[1]
    items, concepts = np.divmod(np.flatnonzero(positive), width)
    partners = np.bincount(items)[items]
    if partners.sum() * CELLS_PER_PAIR > positive.size:
        dense = positive.astype(np.float32)
        return dense.T @ dense
    shift = np.repeat(items.searchsorted(items) - (partners.cumsum() - partners), partners)
    pairs = np.repeat(concepts * width, partners) + concepts[np.arange(len(shift)) + shift]
    return np.bincount(pairs, minlength=width**2).reshape(width, width).astype(np.float32)


def _judged_counts(labels: Floats) -> Floats:
    """For each pair, the items judged for both: those where the first is positive, and all."""
    judged = (~np.isnan(labels)).astype(np.float32)
    return np.stack([(labels == 1).astype(np.float32).T @ judged, judged.T @ judged])
