"""Measures of scores as decisions and as probabilities, one value a column."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from cotag.arrays import Floats
from cotag.errors import CotagError
from cotag.metrics.columns import SortedColumn, by_column, reaching

CALIBRATION_BINS = 10


def roc_auc(labels: ArrayLike, scores: ArrayLike) -> Floats:
    """The chance that a positive outranks a negative, a tie counting half; NaN without both.

    The parameters are those of `average_precision`.

    >>> float(roc_auc([1, 0, 1, 0], [0.9, 0.8, 0.3, 0.1]))
    0.75
    """
    return by_column([column_auc], labels, scores)[0]


def f1_score(labels: ArrayLike, scores: ArrayLike, threshold: float = 0.5) -> Floats:
    """The F1 of saying yes to the judged items that score `threshold` or more.

    The other parameters are those of `average_precision`.

    >>> float(f1_score([1, 0, 1, 0], [0.9, 0.8, 0.3, 0.1]))
    0.5
    """
    return by_column([partial(column_f1, threshold=threshold)], labels, scores)[0]


def best_thresholds(labels: ArrayLike, scores: ArrayLike) -> Floats:
    """The threshold with the best F1: midway between the last score it takes and the next.

    The parameters are those of `average_precision`.

    >>> float(best_thresholds([1, 0, 1, 0], [0.9, 0.8, 0.75, 0.25]))
    0.5
    """
    return by_column([_best_threshold], labels, scores)[0]


def calibration_error(labels: ArrayLike, probabilities: ArrayLike) -> Floats:
    """The mean gap between probability and share of positives, over ten bins of equal width.

    Each bin counts by its items. The parameters are those of `average_precision`.

    >>> float(calibration_error([1, 0, 0, 0], [0.75, 0.75, 0, 0]))
    0.125
    """
    return by_column([column_calibration_error], labels, probabilities)[0]


def column_auc(column: SortedColumn) -> float:
    positive, judged = column.positive, column.judged
    if not (pairs := len(positive) * (len(judged) - len(positive))):
        return np.nan
    below = (judged.searchsorted(positive, "left") + judged.searchsorted(positive, "right")) / 2
    return float(below.sum() - len(positive) ** 2 / 2) / pairs


def column_f1(column: SortedColumn, threshold: float) -> float:
    return float(_f1(column, np.array([threshold], np.result_type(column.judged, 0.0)))[0])


def column_best_f1(column: SortedColumn) -> float:
    return float(_f1(column, column.positive).max())


def column_calibration_error(column: SortedColumn, logits: bool = False) -> float:
    positive, judged = (
        (1 + np.tanh(part / 2)) / 2 if logits else part for part in (column.positive, column.judged)
    )
    if judged[0] < 0 or judged[-1] > 1:
        raise CotagError("calibration is measured on probabilities; these scores leave 0–1")
    edges = (np.arange(1, CALIBRATION_BINS) / CALIBRATION_BINS).astype(np.result_type(judged, 0.0))
    found = map(len, np.split(positive, positive.searchsorted(edges)))
    expected = (part.sum(dtype=np.float64) for part in np.split(judged, judged.searchsorted(edges)))
    return float(sum(abs(a - b) for a, b in zip(found, expected, strict=True))) / len(judged)


def _f1(column: SortedColumn, thresholds: Floats) -> Floats:
    right, said = reaching(column.positive, thresholds), reaching(column.judged, thresholds)
    return 2 * right / (said + len(column.positive))


def _best_threshold(column: SortedColumn) -> float:
    last = column.positive[_f1(column, column.positive).argmax()]
    return float(last + column.judged[max(column.judged.searchsorted(last) - 1, 0)]) / 2
