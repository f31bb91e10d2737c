"""Average precision and its kin, one value for each column of a score matrix.

Tied scores form one threshold, as in scikit-learn, so the order of the rows never matters.
"""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from cotag.arrays import Floats, Ints
from cotag.metrics.columns import SortedColumn, by_column, reaching

EPSILON = 1e-5
"""Lidstone smoothing of an inferred precision, as in trec_eval."""
RECALLS = np.arange(101) / 100
"""Where a precision–recall curve is read."""


def average_precision(labels: ArrayLike, scores: ArrayLike) -> Floats:
    """The AP of each column over its judged items; NaN for a column with no positive.

    Parameters
    ----------
    labels : array, sparse matrix or frame
        1, 0, or NaN for unjudged; items × concepts, or one column.
    scores : array or frame
        In the same shape. Two frames are joined by column name, and by `id` or pandas' index.

    Examples
    --------
    >>> average_precision([[1, 0], [0, 1], [1, 0]], [[0.9, 0.1], [0.8, 0.7], [0.1, 0.2]]).round(3)
    array([0.833, 1.   ])
    """
    return by_column([column_ap], labels, scores)[0]


def mean_average_precision(labels: ArrayLike, scores: ArrayLike) -> float:
    """The mean AP of the columns that have a positive; NaN if none has.

    The parameters are those of `average_precision`.

    >>> mean_average_precision([[1, 0], [0, 1]], [[0.9, 0.8], [0.1, 0.2]])
    0.75
    """
    return defined_mean(average_precision(labels, scores))


def inferred_average_precision(labels: ArrayLike, scores: ArrayLike) -> Floats:
    """The infAP of each column (Yilmaz and Aslam, 2006), with every item counted as pooled.

    The parameters are those of `average_precision`.

    >>> float(inferred_average_precision([1, np.nan, 0, 1], [0.9, 0.8, 0.2, 0.1]).round(3))
    0.812
    """
    return by_column([column_infap], labels, scores)[0]


def precision_at(labels: ArrayLike, scores: ArrayLike, k: int) -> Floats:
    """The share of positives among each column's k best judged items.

    Items that tie across rank k share the places left. A column with no positive gives NaN.
    The other parameters are those of `average_precision`.

    >>> float(precision_at([1, 0, 1], [0.9, 0.8, 0.1], 2))
    0.5
    """
    return by_column([partial(column_precision_at, k=k)], labels, scores)[0]


def defined_mean(values: Floats) -> float:
    """The mean of the values that are not NaN; NaN if there is none."""
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if defined.size else np.nan


def inferred_precision(rank: Ints, pooled: Ints, judged: Ints, relevant: Ints) -> Floats:
    """The expected precision at a relevant item, from counts of the other items above it."""
    precision: Floats = (1 + pooled * (relevant + EPSILON) / (judged + 2 * EPSILON)) / rank
    return precision


def interpolated_precision(precisions: Floats, relevant: int) -> Floats:
    """The best precision at each of `RECALLS` or beyond, given that at each relevant item found."""
    best = np.maximum.accumulate(np.append(precisions, 0)[::-1])[::-1]
    needed = np.ceil(RECALLS * relevant - 1e-9).astype(int)
    return np.asarray(best[np.clip(needed - 1, 0, len(precisions))])


def column_curve(column: SortedColumn) -> Floats:
    positive, judged, _ = column
    precision = reaching(positive, positive) / reaching(judged, positive)
    return interpolated_precision(precision[::-1], len(positive))


def column_ap(column: SortedColumn) -> float:
    positive, judged, _ = column
    precision = reaching(positive, positive) / reaching(judged, positive)
    return float(precision.sum()) / len(positive)


def column_infap(column: SortedColumn) -> float:
    positive, judged, scores = column
    rank = reaching(np.sort(scores) if len(judged) < len(scores) else judged, positive)
    above = rank - 1, reaching(judged, positive) - 1, reaching(positive, positive) - 1
    return float(inferred_precision(rank, *above).mean())


def column_precision_at(column: SortedColumn, k: int) -> float:
    positive, judged, _ = column
    last = judged[-k:][0]
    places_left = min(k, len(judged)) - np.sum(judged[-k:] > last)
    share_of_tied = np.sum(positive == last) / np.sum(judged == last)
    return float(np.sum(positive > last) + places_left * share_of_tied) / k
