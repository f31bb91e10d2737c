"""The items that `auto` reads: a bounded, repeatable sample, and each one's neighbours in time."""

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.context.items import Items, ScoreSource
from cotag.context.windows import TimeOrder
from cotag.learning.blocks import row_blocks

REACHES = 2, 16
"""Items either side: the same event, and the same scene."""
COLUMNS_AT_ONCE = 32
"""Running sums need float64, so they are taken a few concepts at a time."""

UNLABELLED_ITEMS = 10_000
LABELLED_ITEMS = 100_000
LABELLED_SCORES = 16_000_000
RUN = 256
"""Labelled rows are sampled in runs, which keeps most of them beside their neighbours in time."""
GOLDEN = np.uint64(0x9E3779B97F4A7C15)
"""2⁶⁴ over the golden ratio, the multiplier of Fibonacci hashing."""


def has_neighbours(items: Items) -> bool:
    return items.groups is not None or items.times is not None


def window_means(values: Floats, items: Items, reach: int) -> Floats:
    """The mean of each row and up to `reach` rows either side, by time within its group.

    Without times the rows of a group keep their order. Without groups too, each stands alone.
    """
    if not has_neighbours(items):
        return values
    by_time = TimeOrder.of(items, reach)
    groups = np.zeros(len(values)) if items.groups is None else items.groups
    in_order = groups[by_time.order]
    first = np.maximum(by_time.places - reach, in_order.searchsorted(groups))
    end = np.minimum(by_time.places + reach + 1, in_order.searchsorted(groups, "right"))
    means = np.empty_like(values)
    for columns in row_blocks(values.shape[1], COLUMNS_AT_ONCE):
        sums = np.cumulative_sum(
            values[by_time.order, columns], axis=0, dtype=np.float64, include_initial=True
        )
        means[:, columns] = (sums[end] - sums[first]) / (end - first)[:, None]
    return means


def unlabelled_sample(tables: list[ScoreSource]) -> Items:
    """Items of each table, chosen by their scores: the order of rows and columns has no say."""
    parts = [_by_content(table, UNLABELLED_ITEMS // len(tables)) for table in tables]
    embeddings = [part.embeddings for part in parts if part.embeddings is not None]
    return Items(
        np.concatenate([part.scores for part in parts]),
        embeddings=np.concatenate(embeddings) if len(embeddings) == len(parts) else None,
    )


def labelled_sample(rows: int, concepts: int) -> Ints:
    """Which of so many labelled rows to learn from, ascending."""
    runs = np.arange(rows) // RUN
    turn = np.random.default_rng(0).permutation(runs[-1] + 1)[runs]
    return np.sort(np.argsort(turn, kind="stable")[: _most_rows(concepts)])


def with_neighbours(table: ScoreSource, rows: Ints) -> tuple[Items, Ints, bool]:
    """Load `rows`, and the rows around them if memory allows.

    Returns the items, where `rows` lie among them, and whether their neighbours do too.
    """
    total, concepts = table.shape
    most = 2 * max(_most_rows(concepts), len(rows))
    if has_neighbours(table.load(rows[:1])):
        reach = np.arange(-max(REACHES), max(REACHES) + 1)
        near = np.arange(total) if total <= most else np.clip(rows[:, None] + reach, 0, total - 1)
        if len(needed := np.unique(near)) <= most:
            return table.load(needed), needed.searchsorted(rows), True
    return table.load(rows), np.arange(len(rows)), False


def _most_rows(concepts: int) -> int:
    return min(LABELLED_ITEMS, LABELLED_SCORES // concepts)


def _by_content(table: ScoreSource, size: int) -> Items:
    keys = np.concatenate(list(table.map(_row_hashes)))
    rows = np.sort(np.argsort(keys, kind="stable")[:size])
    return table.load(rows).take(np.argsort(keys[rows], kind="stable"))


def _row_hashes(scores: Floats) -> Ints:
    bits = np.asarray(scores, np.float32).view(np.uint32)
    hashes: Ints = bits.sum(axis=1, dtype=np.uint64) * GOLDEN
    return hashes
