"""Naive Bayes on binned scores, for all concepts at once.

Equation 2 of Xie, Yan and Yang, "Multi-concept learning with large-scale multimedia lexicons".
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.learning.blocks import map_blocks, map_rows

BINS = 15
SMOOTHING = 0.06


@dataclass(frozen=True, eq=False)
class Bayes:
    """Log-odds as a sum of one table entry for each input.

    Most items fall in an input's commonest bin. Its entry is moved into `usual_odds`, so that
    only the other bins cost anything.
    """

    usual_bins: Ints
    usual_odds: Floats
    evidence: Floats
    """Inputs × bins × concepts: the log-likelihood ratio, less that of the usual bin."""

    def decision(self, probabilities: Floats) -> Floats:
        """Log-odds, items × concepts."""
        inputs, bins, concepts = self.evidence.shape
        table = self.evidence.reshape(inputs * bins, concepts)

        def log_odds(block: Floats) -> Floats:
            indicators = _unusual(_quantise(block, bins), self.usual_bins, bins)
            return np.asarray(indicators @ table + self.usual_odds)

        return map_rows(log_odds, probabilities, concepts)


def fit_bayes(
    probabilities: Floats, labels: Floats, bins: int = BINS, smoothing: float = SMOOTHING
) -> Bayes:
    """Fit each column of `labels`, in which NaN is unjudged, on inputs that lie in 0–1.

    P(x|y) is estimated as (1 − smoothing) P(x|y) + smoothing P(x). A bin that no judged item
    fell in says nothing, and neither does any bin for a concept judged one way only.
    """
    binned = _quantise(probabilities, bins)
    overall = np.stack([np.bincount(column, minlength=bins) for column in binned.T])
    usual = overall.argmax(axis=1)
    positive = _counts(binned, labels == 1, usual, bins)
    judged = overall[:, :, None].astype(np.float32) - _counts(binned, np.isnan(labels), usual, bins)
    negative = judged - positive

    def shares(counts: Floats) -> Floats:
        return np.asarray(counts / np.maximum(counts[0].sum(axis=0), 1))

    prior = smoothing * shares(judged) + (judged == 0)
    ratio = np.log(
        ((1 - smoothing) * shares(positive) + prior) / ((1 - smoothing) * shares(negative) + prior)
    )
    positives, negatives = positive[0].sum(axis=0), negative[0].sum(axis=0)
    ratio *= (positives > 0) & (negatives > 0)
    in_usual = ratio[np.arange(len(usual)), usual]
    odds = np.log(np.maximum(positives, 0.5) / np.maximum(negatives, 0.5)) + in_usual.sum(
        axis=0, dtype=np.float64
    )
    return Bayes(usual, odds.astype(np.float32), (ratio - in_usual[:, None]).astype(np.float32))


def _quantise(probabilities: Floats, bins: int) -> Ints:
    return np.clip(probabilities * bins, 0, bins - 1).astype(np.uint8)


def _unusual(binned: Ints, usual: Ints, bins: int) -> Any:
    """Sparse indicators, items × (inputs · bins), of all bins but each input's usual one."""
    from scipy.sparse import csr_array

    kept = binned != usual.astype(np.uint8)
    columns = (binned + np.arange(len(usual), dtype=np.int32) * bins)[kept]
    starts = np.insert(np.cumsum(kept.sum(axis=1), dtype=np.int32), 0, 0)
    shape = len(binned), len(usual) * bins
    return csr_array((np.ones(len(columns), np.float32), columns, starts), shape=shape)


def _counts(binned: Ints, chosen: Any, usual: Ints, bins: int) -> Floats:
    """Inputs × bins × concepts: how many of each concept's `chosen` items fall in each bin."""
    counts = np.zeros((len(usual) * bins, chosen.shape[1]))

    def count(rows: slice) -> Any:
        return _unusual(binned[rows], usual, bins).T @ chosen[rows].astype(np.float32)

    if chosen.any():
        for part in map_blocks(count, len(binned)):
            counts += part
    cube = counts.reshape(len(usual), bins, -1)
    cube[np.arange(len(usual)), usual] = chosen.sum(axis=0) - cube.sum(axis=1)
    return cube.astype(np.float32)
