"""The best of many scores, without sorting them all."""

import numpy as np

from cotag.arrays import Floats, Ints


def best(scores: Floats, count: int | None) -> Ints:
    """The positions of the highest scores, in order; ties go by position."""
    least = np.partition(scores, -count)[-count] if count and count < len(scores) else -np.inf
    chosen = np.flatnonzero(scores >= least)
    return chosen[np.argsort(-scores[chosen], kind="stable")][:count]


def best_capped(scores: Floats, files: Ints, cap: int, count: int | None) -> Ints:
    """As `best`, with at most `cap` from a file. Looks no further down than it must."""
    depth = count or len(scores)
    while True:
        depth *= 8
        order = best(scores, depth)
        by_file = np.argsort(files[order], kind="stable")
        sorted_files = files[order][by_file]
        place = np.arange(len(order)) - np.searchsorted(sorted_files, sorted_files)
        kept = order[np.sort(by_file[place < cap])]
        if depth >= len(scores) or len(kept) >= (count or 0):
            return kept
