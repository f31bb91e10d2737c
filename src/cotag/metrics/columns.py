"""Measuring each column of a score matrix against labels of 1, 0 and NaN for unjudged.

No measure needs the permutation that ranks a column, only how many scores reach each positive's.
Sorting values gives that, and is many times faster than sorting indices.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cotag.arrays import Floats, Ints, joined
from cotag.errors import CotagError

# Columns are transposed in tiles that fit the processor's cache, a block of columns a task.
BLOCK_CELLS = 1_500_000
TILE_CELLS = 32_768


class SortedColumn(NamedTuple):
    """A concept's scores: of its positive and judged items, ascending, and all as they lie."""

    positive: Floats
    judged: Floats
    scores: Floats


Measure = Callable[[SortedColumn], float]


def reaching(ascending: Floats, thresholds: Floats) -> Ints:
    """How many of the scores reach each threshold."""
    return len(ascending) - ascending.searchsorted(thresholds)


def by_column(measures: Sequence[Measure], labels: ArrayLike, scores: ArrayLike) -> list[Floats]:
    """Each measure of each column; NaN for a column with no positive."""
    truth, values = joined(labels, scores)
    result = np.full((len(measures), *values.shape[1:2]), np.nan)

    def record(concept: int, column: SortedColumn) -> None:
        result.reshape(len(measures), -1)[:, concept] = [measure(column) for measure in measures]

    visit_columns(record, truth, values)
    return [np.asarray(row) for row in result]


def visit_columns(
    visit: Callable[[int, SortedColumn], None], truth: NDArray[Any], values: NDArray[Any]
) -> None:
    """Call `visit`, from several threads, with each column that has a positive and its number."""
    if truth.shape != values.shape or values.ndim not in (1, 2):
        raise CotagError(
            f"labels of shape {truth.shape} and scores of shape {values.shape} "
            "must both be items × concepts"
        )
    if truth.dtype.kind not in "biuf" or values.dtype.kind not in "biuf":
        raise CotagError("labels and scores must be plain numbers; cotag.evaluate takes any table")
    if values.ndim == 1:
        truth, values = truth[:, None], values[:, None]
    items, concepts = values.shape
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
            visit(concept, SortedColumn(positive, judged, score))

    if concepts <= width:
        measure_block(0)
    else:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(measure_block, range(0, concepts, width)))


def _transposed(block: NDArray[Any]) -> NDArray[Any]:
    """The block's columns as contiguous rows."""
    if block.flags.f_contiguous:
        return block.T
    columns = np.empty(block.shape[::-1], block.dtype)
    height = max(64, TILE_CELLS // block.shape[1])
    for start in range(0, len(block), height):
        columns[:, start : start + height] = block[start : start + height].T
    return columns
