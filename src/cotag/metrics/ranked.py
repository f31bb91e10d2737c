"""Measures of one topic's ranked list against the labels of a pool, as NIST computes them.

A label is 1 for relevant, 0 for not, and NaN for pooled but unjudged.
"""

from dataclasses import dataclass

import numpy as np

from cotag.arrays import Floats, Ints, Mask
from cotag.metrics.precision import EPSILON, inferred_precision, interpolated_precision


@dataclass(frozen=True, eq=False)
class Ranking:
    """A topic's pool, and where a run put the pooled items that it returned.

    `ranks` count from 1 and ascend. `found` gives the position in the pool of the item at each.
    """

    labels: Floats
    ranks: Ints
    found: Ints

    def average_precision(self) -> float:
        """trec_eval's `map`: what is not known to be relevant counts as not relevant."""
        ranks = self.ranks[self._relevant]
        return self._per_relevant(np.arange(1, len(ranks) + 1) / ranks)

    def curve(self) -> Floats:
        """The interpolated precision at each of `RECALLS`."""
        ranks, relevant = self.ranks[self._relevant], int(np.sum(self.labels == 1))
        return interpolated_precision(np.arange(1, len(ranks) + 1) / ranks, relevant)

    def precision_at(self, k: int) -> float:
        """trec_eval's `P_k`."""
        return float(np.sum(self.ranks[self._relevant] <= k)) / k

    def inferred_average_precision(self) -> float:
        """trec_eval's `infAP` (Yilmaz and Aslam, 2006)."""
        relevant = self._relevant
        counts = np.ones_like(relevant), self._judged, relevant
        above = (_above(count)[relevant] for count in counts)
        return self._per_relevant(inferred_precision(self.ranks[relevant], *above))

    def extended_inferred_average_precision(self, strata: Ints, longest_run: int) -> float:
        """sample_eval's xinfAP (Yilmaz, Kanoulas and Aslam, 2008). Strata are numbered from 0."""
        weights = np.bincount(strata) / np.bincount(strata, ~np.isnan(self.labels)).clip(1)
        estimated_relevant = weights[strata[self.labels == 1]].sum()
        relevant, stratum = self._relevant & (self.ranks <= longest_run), strata[self.found]
        expected_above = np.zeros(np.count_nonzero(relevant))
        for number in np.unique(stratum[self.ranks <= longest_run]):
            d, j, r = (
                _above((stratum == number) & counted)[relevant]
                for counted in (True, self._judged, relevant)
            )
            expected_above += d * (r + EPSILON) / (j + 3 * EPSILON)
        total = np.sum(weights[stratum[relevant]] * (1 + expected_above) / self.ranks[relevant])
        return float(total / min(estimated_relevant, longest_run)) if estimated_relevant else 0.0

    @property
    def _relevant(self) -> Mask:
        relevant: Mask = self.labels[self.found] == 1
        return relevant

    @property
    def _judged(self) -> Mask:
        return ~np.isnan(self.labels[self.found])

    def _per_relevant(self, precisions: Floats) -> float:
        return float(precisions.sum()) / max(1, int(np.sum(self.labels == 1)))


def _above(counted: Mask) -> Ints:
    """How many counted items come before each one."""
    return np.cumsum(counted) - counted
