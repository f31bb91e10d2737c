"""Bare matrices: arrays, `.npy` files and embeddings."""

import os
from collections.abc import Callable, Sized
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cotag.arrays import Floats, dense
from cotag.errors import CotagError


def as_matrix(given: Any, name: str) -> tuple[NDArray[Any], str]:
    """A two-dimensional array of numbers, not copied if it is one, and what to call it."""
    if isinstance(given, str | os.PathLike):
        given, name = _load(Path(given)), str(given)
    if hasattr(given, "filled"):
        given = given.astype(np.float64).filled(np.nan)  # A masked cell holds no value.
    try:
        matrix = dense(given)
        if matrix.dtype.kind not in "biuf":
            matrix = np.array(matrix.tolist(), np.float64)
    except (TypeError, ValueError):
        raise CotagError(f"{name} must be a table or a matrix of real numbers") from None
    if matrix.ndim != 2 or not matrix.size:
        raise CotagError(f"{name} has shape {matrix.shape}; it needs a row an item, and columns")
    return matrix, name


def finite(
    matrix: NDArray[Any], place: Callable[[int, int], str], dtype: type[np.floating[Any]]
) -> Floats:
    """The matrix as `dtype`, checked to hold no NaN and no infinity; `place` names a cell."""
    with np.errstate(all="ignore"):
        values = matrix.astype(dtype, copy=False)
        # One quick pass: a sum is finite only if all its terms are.
        if np.isfinite(values.sum()) or (is_finite := np.isfinite(values)).all():
            return values
    row, column = map(int, np.unravel_index(is_finite.argmin(), values.shape))
    value = matrix[row, column]
    fault = "missing" if np.isnan(value) else "infinite" if np.isinf(value) else "too large"
    raise CotagError(f"{place(row, column)} is {fault}")


def read_embeddings(given: Any, rows: int, name: str = "embeddings") -> Floats:
    """Checked float32 embeddings, one for each row of a table, in its order.

    Parameters
    ----------
    given : array or path of a `.npy` file
    rows : int
        How many the table has.
    name : str
        What messages call it, if it is no file.

    Examples
    --------
    >>> read_embeddings(np.ones((2, 768)), rows=2).shape
    (2, 768)
    """
    matrix, source = as_matrix(given, name)
    check_embedding_rows(matrix, source, rows)
    return finite(
        matrix, lambda row, column: f"{source}, row {row + 1}: value {column + 1}", np.float32
    )


def check_embedding_rows(embeddings: Sized, source: str, rows: int) -> None:
    """Refuse embeddings that are not one for each row of their table."""
    if len(embeddings) != rows:
        raise CotagError(f"{source} has {len(embeddings):,} rows and its score table {rows:,}")


def _load(path: Path) -> NDArray[Any]:
    # Mapped, so that a header that lies about the size allocates nothing.
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except (ValueError, OverflowError, TypeError, SyntaxError, TokenError) as error:
        raise CotagError(f"{path} is not a .npy file of numbers: {error}") from None
