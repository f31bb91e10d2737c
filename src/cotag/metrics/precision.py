"""Measures of a score matrix against labels of 1, 0 and NaN for unjudged, one value a column.

Tied scores form one threshold, as in scikit-learn, so the order of the rows never matters.
No measure needs the permutation that ranks a column, only how many scores reach each positive's.
Sorting values gives that, and is many times faster than sorting indices.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cotag.arrays import Floats, Ints
from cotag.errors import CotagError

EPSILON = 1e-5
"""Lidstone smoothing of an inferred precision, as in trec_eval."""

# Columns are transposed in tiles that fit the processor's cache, a block of columns a task.
BLOCK_CELLS = 1_500_000
TILE_CELLS = 32_768


def average_precision(labels: ArrayLike, scores: ArrayLike) -> Floats:
    """The AP of each column over its judged items; NaN for a column with no positive.

    Both arguments are items × concepts, or one column.

    >>> average_precision([[1, 0], [0, 1], [1, 0]], [[0.9, 0.1], [0.8, 0.7], [0.1, 0.2]]).round(3)
    array([0.833, 1.   ])
    """
    return _by_column(_average_precision, labels, scores)


def mean_average_precision(labels: ArrayLike, scores: ArrayLike) -> float:
    """The mean AP of the columns that have a positive; NaN if none has."""
    return defined_mean(average_precision(labels, scores))


def inferred_average_precision(labels: ArrayLike, scores: ArrayLike) -> Floats:
    """The infAP of each column (Yilmaz and Aslam, 2006), with every item counted as pooled."""
    return _by_column(_inferred_average_precision, labels, scores)


def precision_at(labels: ArrayLike, scores: ArrayLike, k: int) -> Floats:
    """The share of positives among each column's k best judged items.

    Items that tie across rank k share the places left. A column with no positive gives NaN.
    """
    return _by_column(partial(_precision_at, k=k), labels, scores)


def defined_mean(values: Floats) -> float:
    """The mean of the values that are not NaN; NaN if there is none."""
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if defined.size else np.nan


def inferred_precision(rank: Ints, pooled: Ints, judged: Ints, relevant: Ints) -> Floats:
    """The expected precision at a relevant item, from counts of the other items above it."""
    precision: Floats = (1 + pooled * (relevant + EPSILON) / (judged + 2 * EPSILON)) / rank
    return precision


def _reaching(ascending: Floats, thresholds: Floats) -> Ints:
    return len(ascending) - ascending.searchsorted(thresholds)


def _average_precision(positive: Floats, judged: Floats, scores: Floats) -> float:
    precision = _reaching(positive, positive) / _reaching(judged, positive)
    return float(precision.sum()) / len(positive)


def _inferred_average_precision(positive: Floats, judged: Floats, scores: Floats) -> float:
    rank = _reaching(np.sort(scores) if len(judged) < len(scores) else judged, positive)
    above = rank - 1, _reaching(judged, positive) - 1, _reaching(positive, positive) - 1
    return float(inferred_precision(rank, *above).mean())


def _precision_at(positive: Floats, judged: Floats, scores: Floats, k: int) -> float:
    last = judged[-k:][0]
    places_left = min(k, len(judged)) - np.sum(judged[-k:] > last)
    share_of_tied = np.sum(positive == last) / np.sum(judged == last)
    return float(np.sum(positive > last) + places_left * share_of_tied) / k


def _by_column(
    measure: Callable[[Floats, Floats, Floats], float], labels: ArrayLike, scores: ArrayLike
) -> Floats:
    """Call `measure` with each column's positive and judged scores, ascending, and all of them."""
    truth, values = np.asarray(labels), np.asarray(scores)
    if truth.shape != values.shape or values.ndim not in (1, 2):
        raise CotagError(
            f"labels of shape {truth.shape} and scores of shape {values.shape} "
            "must both be items × concepts"
        )
    if truth.dtype.kind not in "biuf" or values.dtype.kind not in "biuf":
        raise CotagError("labels and scores must be plain numbers; cotag.evaluate takes any table")
    shape = values.shape[1:]
    if values.ndim == 1:
        truth, values = truth[:, None], values[:, None]
    items, concepts = values.shape
    result = np.full(concepts, np.nan)
    width = max(16, BLOCK_CELLS // max(items, 1))

    def measure_block(start: int) -> None:
        block = slice(start, start + width)
        columns = zip(_transposed(truth[:, block]), _transposed(values[:, block]), strict=True)
        for concept, (label, score) in enumerate(columns, start):
            positive = score[label > 0]
            if not len(positive):
                continue
            is_judged = label == label
            judged = score.copy() if is_judged.all() else score[is_judged]
            positive.sort()
            judged.sort()
            if judged[-1] != judged[-1]:
                raise CotagError(f"the scores in column {concept} include NaN")
            result[concept] = measure(positive, judged, score)

    if concepts <= width:
        measure_block(0)
    else:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(measure_block, range(0, concepts, width)))
    return result.reshape(shape)


def _transposed(block: NDArray[Any]) -> NDArray[Any]:
    """The block's columns as contiguous rows."""
    if block.flags.f_contiguous:
        return block.T
    columns = np.empty(block.shape[::-1], block.dtype)
    height = max(64, TILE_CELLS // block.shape[1])
    for start in range(0, len(block), height):
        columns[:, start : start + height] = block[start : start + height].T
    return columns
