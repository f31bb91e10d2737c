"""Whether a blend ranks held-out items better than the result without labels does."""

from dataclasses import dataclass

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.metrics.precision import average_precision
from cotag.metrics.significance import t_test


@dataclass(frozen=True)
class Gain:
    """A relative change in mean average precision, with its 95% confidence interval."""

    expected: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.expected:+.1%} (95% interval {self.low:+.1%} to {self.high:+.1%})"


def held_out_gain(labels: Floats, before: Floats, after: Floats, folds: Ints) -> Gain | None:
    """The gain, with a jackknife interval over folds; None if the labels are too few to tell.

    The concepts are given and the items are the sample, so it is folds of items that are left
    out in turn. That also serves a single concept, and respects groups.
    """
    count = int(folds.max()) + 1
    if count < 2 or not (labels == 1).any():
        return None

    def rise(rows: Ints | slice) -> float:
        old, new = (average_precision(labels[rows], scores[rows]) for scores in (before, after))
        return float(np.nansum(new - old))

    total = float(np.nansum(average_precision(labels, before)))
    expected = rise(slice(None)) / total
    left_out = np.array([rise(np.flatnonzero(folds != fold)) for fold in range(count)]) / total
    (low, high), _ = t_test(expected + (count - 1) * (left_out.mean() - left_out))
    return Gain(expected, low, high)
