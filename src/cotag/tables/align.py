"""Joining tables by id and by concept name. Only a bare matrix is joined by position."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from cotag.arrays import Floats, Ints
from cotag.errors import CotagError
from cotag.names import concept_key
from cotag.tables.sheet import quoted
from cotag.tables.table import LabelTable, ScoreTable

ABSENT = -1


def align_labels(labels: LabelTable, scores: ScoreTable) -> Floats:
    """The labels in the shape and order of `scores.values`, with NaN where there is none.

    Parameters
    ----------
    labels : LabelTable
    scores : ScoreTable

    Examples
    --------
    >>> from cotag.tables import as_labels, as_scores
    >>> scores = as_scores(pl.DataFrame({"id": ["a", "b"], "car": [0.75, 0.25]}))
    >>> labels = as_labels(pl.DataFrame({"id": ["b"], "Car": [0]}))
    >>> align_labels(labels, scores).tolist()
    [[nan], [0.0]]
    """
    rows, values = match_labels(labels, scores)
    if len(rows) == len(scores.ids):
        return values
    aligned = np.full(scores.values.shape, np.nan, np.float32)
    aligned[rows] = values
    return aligned


def match_labels(labels: LabelTable, scores: ScoreTable) -> tuple[Ints, Floats]:
    """The rows of `scores` that `labels` lists, ascending, and their labels in its columns.

    Labels of other items and concepts are left out, but some must match.

    Parameters
    ----------
    labels : LabelTable
    scores : ScoreTable

    Examples
    --------
    >>> from cotag.tables import as_labels, as_scores
    >>> scores = as_scores(pl.DataFrame({"id": ["a", "b"], "car": [0.75, 0.25]}))
    >>> labels = as_labels(pl.DataFrame({"id": ["b"], "Car": [0]}))
    >>> [part.tolist() for part in match_labels(labels, scores)]
    [[1], [[0.0]]]
    """
    rows, columns = match_rows(labels, scores), match_columns(labels, scores)
    found = np.flatnonzero(rows != ABSENT)
    values = _take(_take(labels.values, rows[found], 0), columns, 1)
    if ABSENT in columns:
        values[:, columns == ABSENT] = np.nan
    return found, values


def required_columns(table: ScoreTable, concepts: Sequence[str], by_name: bool) -> Ints | None:
    """Where `table` has each of the concepts, or None if it has just those, in that order."""
    if not (by_name and table.has_names):
        if len(concepts) != len(table.concepts):
            raise CotagError(
                f"{table.source} has {len(table.concepts):,} concepts where {len(concepts):,} "
                "are needed; without names they must be alike"
            )
        return None
    columns = concept_positions(concepts, table.concepts)
    if ABSENT in columns:
        missing = [name for name, at in zip(concepts, columns, strict=True) if at == ABSENT]
        raise CotagError(f"{table.source} has no column for {some(missing)}")
    return None if np.array_equal(columns, np.arange(len(table.concepts))) else columns


def align_columns(scores: ScoreTable, concepts: Sequence[str]) -> Floats:
    """The scores of these concepts, in this order. The table must have them all.

    Parameters
    ----------
    scores : ScoreTable
    concepts : names

    Examples
    --------
    >>> from cotag.tables import as_scores
    >>> align_columns(as_scores(pl.DataFrame({"car": [0.5], "sky": [1]})), ["Sky", "car"]).tolist()
    [[1.0, 0.5]]
    """
    columns = required_columns(scores, concepts, by_name=True)
    return scores.values if columns is None else _take(scores.values, columns, 1)


def match_rows(other: LabelTable | ScoreTable, scores: ScoreTable) -> Ints:
    """For each row of `scores`, its row in `other`, or `ABSENT`."""
    if not (other.has_ids and scores.has_ids) and not _is_long(other):
        return _by_position(len(other.ids), len(scores.ids), "rows", other, scores)
    rows = id_positions(scores.ids, other.ids)
    if (rows == ABSENT).all():
        raise CotagError(
            f"no id in {other.source} ({some(other.ids)}) "
            f"matches one in {scores.source} ({some(scores.ids)})"
        )
    return rows


def match_columns(other: LabelTable | ScoreTable, scores: ScoreTable) -> Ints:
    """For each concept of `scores`, its column in `other`, or `ABSENT`."""
    if not (other.has_names and scores.has_names) and not _is_long(other):
        return _by_position(len(other.concepts), len(scores.concepts), "concepts", other, scores)
    columns = concept_positions(scores.concepts, other.concepts)
    if (columns == ABSENT).all():
        raise CotagError(
            f"no concept in {other.source} ({some(other.concepts)}) "
            f"matches one in {scores.source} ({some(scores.concepts)})"
        )
    return columns


def unmatched(labels: LabelTable, scores: ScoreTable) -> list[str]:
    """Messages naming the labelled items and concepts that have no scores, if there are any."""
    messages = []
    for what, names, used in (
        ("items", labels.ids, match_rows(labels, scores)),
        ("concepts", pl.Series(labels.concepts), match_columns(labels, scores)),
    ):
        is_left = np.ones(len(names), bool)
        is_left[used[used != ABSENT]] = False
        if is_left.any():
            messages.append(
                f"{labels.source}: {is_left.sum():,} of {len(names):,} {what} are not in "
                f"{scores.source} and were left out: {some(names.filter(is_left))}"
            )
    return messages


def id_positions(wanted: pl.Series, among: pl.Series) -> Ints:
    """Where each wanted id lies among unique others, or `ABSENT`."""
    if wanted.equals(among):
        return np.arange(len(wanted))
    positions = _positions(wanted, among)
    if positions.has_nulls():
        # macOS and Linux spell the accents of one file name differently.
        positions = positions.fill_null(_positions(wanted.str.normalize(), among.str.normalize()))
    return positions.fill_null(ABSENT).to_numpy()


def concept_positions(wanted: Sequence[str], among: Sequence[str]) -> Ints:
    """Where each wanted concept lies among others, or `ABSENT`."""
    position = {concept_key(name): number for number, name in enumerate(among)}
    return np.array([position.get(concept_key(name), ABSENT) for name in wanted], np.intp)


def some(names: Sequence[str] | pl.Series) -> str:
    """The first few names, for a message."""
    shown = ", ".join(map(quoted, names[:3]))
    return f"{shown} and {len(names) - 3:,} more" if len(names) > 3 else shown


def _positions(wanted: pl.Series, among: pl.Series) -> pl.Series:
    known = among.to_frame("id").with_row_index("position").unique("id", keep="first")
    joined = wanted.to_frame("id").join(known, on="id", how="left", maintain_order="left")
    return joined["position"].cast(pl.Int64)


def _is_long(table: LabelTable | ScoreTable) -> bool:
    return isinstance(table, LabelTable) and table.is_long


def _by_position(
    count: int, needed: int, what: str, other: LabelTable | ScoreTable, scores: ScoreTable
) -> Ints:
    if count != needed:
        raise CotagError(
            f"{other.source} has {count:,} {what} and {scores.source} has {needed:,}; "
            "without ids and names they must be alike"
        )
    return np.arange(count)


def _take(values: Floats, positions: Ints, axis: int) -> Floats:
    """`values.take`, without a copy if nothing moves."""
    if np.array_equal(positions, np.arange(values.shape[axis])):
        return values
    if values.flags.f_contiguous:
        return values.T.take(positions, 1 - axis).T
    return values.take(positions, axis)
