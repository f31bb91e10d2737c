"""Folds for cross-validation that keep related items together."""

import numpy as np

from cotag.arrays import Ints


def assign_folds(n_rows: int, k: int, groups: Ints | None = None) -> Ints:
    """A fold for each row, numbered from 0 without gaps: at most `k` folds of about equal size.

    Neighbouring rows are often near copies, so folds are contiguous blocks. A group goes whole to
    one fold, unless it is the only group.

    >>> assign_folds(6, 2, np.array([7, 3, 7, 5, 5, 9])).tolist()
    [0, 0, 0, 1, 1, 1]
    """
    if groups is None or len(np.unique(groups)) < 2:
        return np.arange(n_rows) * min(k, n_rows) // max(n_rows, 1)
    _, first, member, sizes = np.unique(
        groups, return_index=True, return_inverse=True, return_counts=True
    )
    order = np.argsort(first)
    middle = np.empty(len(sizes))
    middle[order] = np.cumsum(sizes[order]) - sizes[order] / 2
    return np.unique(middle * k // n_rows, return_inverse=True)[1][member]
