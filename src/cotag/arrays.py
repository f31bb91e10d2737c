"""The array types that cross package boundaries, and callers' frames as such arrays."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cotag.errors import CotagError
from cotag.names import concept_key

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Picture: TypeAlias = NDArray[np.uint8]
"""Height × width × 3, RGB, upright, with square pixels."""

ROLES = ("id", "group", "time")
"""The columns of a table that are not concepts."""


def dense(values: Any) -> NDArray[Any]:
    """An array, a frame or a sparse matrix as an array."""
    return np.asarray(values.toarray() if hasattr(values, "toarray") else values)


def in_order_of(concepts: Sequence[Any] | None, labels: Any) -> NDArray[Any]:
    """Labels with a column for each concept: by name if both have names, NaN for one they lack."""
    if concepts is None or not hasattr(labels, "columns"):
        return dense(labels)
    places = {concept_key(str(name)): name for name in labels.columns}
    found = [places.get(concept_key(str(name))) for name in concepts]
    if all(name is None for name in found):
        if _are_numbers(concepts) or _are_numbers(labels.columns):
            return dense(labels)
        raise CotagError("no column of the labels is named like a column of the scores")
    aligned = np.full((len(labels), len(concepts)), np.nan, np.float32)
    known = [name for name in found if name is not None]
    aligned[:, [name is not None for name in found]] = labels[known].to_numpy()
    return aligned


def joined(labels: Any, scores: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    """Labels and scores as arrays in the scores' order. Frames are joined by concept and by id."""
    if hasattr(scores, "columns"):
        concepts = [name for name in scores.columns if str(name).strip().lower() not in ROLES]
        truth, values = in_order_of(concepts, labels), dense(scores[concepts])
    else:
        truth, values = dense(labels), dense(scores)
    have, want = _ids(labels), _ids(scores)
    if have is None or want is None or have == want:
        return truth, values
    rows = {id: row for row, id in enumerate(have)}
    if rows.keys() != set(want) and (_are_numbers(have) or _are_numbers(want)):
        return truth, values
    if len(rows) < len(have) or rows.keys().isdisjoint(want):
        raise CotagError("the ids of the labels repeat, or match none of the scores")
    unjudged = np.full_like(truth[:1], np.nan, np.float64)
    return np.concatenate([truth, unjudged])[[rows.get(id, -1) for id in want]], values


def _ids(table: Any) -> list[Any] | None:
    """A frame's column `id`, or else pandas' index."""
    for name in getattr(table, "columns", ()):
        if str(name).strip().lower() == "id":
            return list(map(str, table[name].to_list()))
    index = getattr(table, "index", None)
    return list(map(str, index.to_list())) if index is not None and not callable(index) else None


def _are_numbers(names: Sequence[Any]) -> bool:
    """Whether these are the names that pandas or Polars gives where it was given none."""
    return all(str(name).removeprefix("column_") == str(at) for at, name in enumerate(names))
