"""Score tables from files, frames and arrays, and back."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cotag.arrays import Floats
from cotag.errors import CotagError
from cotag.output import replacing
from cotag.tables.matrices import as_matrix, finite
from cotag.tables.sheet import ROLES, Sheet, check_concept_count, first, quoted, role_of
from cotag.tables.sources import as_sheet, is_npy, is_pandas, read_if_text
from cotag.tables.table import ScoreTable, numbered
from cotag.tables.text import POLARS_ERRORS, TextFile, parse_sheet
from cotag.tables.writing import NPY, write_frame

ISO_DATE = r"^\d{4}-\d\d-\d\d"
ZONE = r":\d\d.*[Z+-]"
MEASUREMENT = re.compile(
    r"(?i)(\w+[ _])?(frame|shot|index|idx|row|start|end|onset|offset|duration|timestamp|seconds?"
    r"|width|height|year|fold|id)([ _]?(number|num|no|index|idx|time|s|sec|ms))?"
)
"""Names that columns of other numbers than scores usually have."""
SAMPLED_ROWS = 4096


def read_scores(path: str | os.PathLike[str]) -> ScoreTable:
    r"""Read a score table.

    Parameters
    ----------
    path : path
        CSV, TSV, `.xlsx` or Parquet with an `id` column, or a bare matrix as `.npy`.

    Examples
    --------
    >>> _ = Path("scores.csv").write_text("id;car\n007;0,5")
    >>> table = read_scores("scores.csv")
    >>> table.ids.to_list(), table.concepts, table.values.tolist()
    (['007'], ('car',), [[0.5]])
    """
    return as_scores(Path(path))


def as_scores(given: Any, name: str = "scores", *, precise: bool = False) -> ScoreTable:
    """A checked score table of float32 values. A float32 array is not copied.

    Parameters
    ----------
    given : path, array, pandas or Polars frame, or `ScoreTable`
    name : str
        What messages call it, if it is no file.
    precise : bool
        Keep double precision where it was given, so that rounding makes no ties.

    Examples
    --------
    >>> as_scores(pl.DataFrame({"id": ["a", "b"], "car": [0.9, 0.1]}))
    <ScoreTable: 2 items × 1 concepts>
    """
    if isinstance(given, ScoreTable):
        return given
    given, numbers = read_if_text(given), pl.Float64 if precise else pl.Float32
    sheet = as_sheet(given, name, numbers)
    if sheet is None:
        return _from_matrix(*as_matrix(given, name), precise)
    concepts = sheet.concepts()
    values = score_values(sheet, concepts, precise)
    if carried := other_numbers(concepts, values):
        sheet = parse_sheet(given, numbers, carried) if isinstance(given, TextFile) else sheet
        concepts = tuple(concept for concept in concepts if concept not in carried)
        values = score_values(sheet, concepts, precise)
    table = outline_of(sheet, concepts, carried).with_values(values)
    if role_of(table.ids[-1]) in ("total", "sum") and np.allclose(values[:-1].sum(0), values[-1]):
        raise CotagError(f"{sheet.place(len(values) - 1)} holds totals; delete it")
    return table


def score_values(sheet: Sheet, concepts: tuple[str, ...], precise: bool = False) -> Floats:
    """These columns as a matrix of finite numbers."""
    matrix = sheet.numbers(concepts).to_numpy()
    return finite(
        matrix,
        lambda row, column: f"{sheet.place(row)}: the score under {quoted(concepts[column])}",
        _precision(matrix, precise),
    )


def other_numbers(names: Sequence[str], values: Floats) -> tuple[str, ...]:
    """The columns that hold something else than scores, such as a frame's number or a duration.

    Such a column has no negative value and one over 1. It has two of three signs: whole numbers
    where others have fractions, a name like `frame`, and a value above all of the scores.
    """
    head = values[:SAMPLED_ROWS]
    lowest, highest = head.min(axis=0), head.max(axis=0)
    if not (possible := (lowest >= 0) & (highest > 1)).any():
        return ()
    whole = (head == np.round(head)).all(axis=0)
    named = np.array([bool(MEASUREMENT.fullmatch(name.strip())) for name in names])
    plain = ~(possible & (whole | named))
    if whole[plain].all():
        return ()
    return tuple(compress(names, ~plain & ((whole & named) | (highest > highest[plain].max()))))


def outline_of(sheet: Sheet, concepts: tuple[str, ...], carried: tuple[str, ...]) -> ScoreTable:
    """All of a sheet's score table but the scores, which are NaN and take no memory."""
    ids, groups = sheet.ids(), sheet.column("group")
    if groups is not None:
        sheet.text(groups.drop_nulls())
    rows = sheet.frame.height
    return ScoreTable(
        numbered(rows) if ids is None else ids,
        concepts,
        np.broadcast_to(np.float32(np.nan), (rows, len(concepts))),
        groups,
        _times(sheet),
        sheet.source,
        has_ids=ids is not None,
        remarks=tuple(sheet.frame[name] for name in (*sheet.remarks(), *carried)),
        carried=carried,
        schema=sheet.frame.schema,
    )


def to_frame(table: ScoreTable) -> pl.DataFrame:
    """The table as a Polars frame, with its columns as they were read."""
    schema = table.schema or pl.Schema()
    spelling = {role_of(name): name for name in schema}
    ids = table.ids if table.has_ids else None
    if ids is not None and "id" in spelling and schema[spelling["id"]].is_numeric():
        ids = ids.cast(schema[spelling["id"]])
    columns = [
        pl.Series(spelling.get(role, role), column)
        for role, column in zip(ROLES, (ids, table.groups, table.times), strict=True)
        if column is not None
    ]
    columns += [*table.remarks, *table.concept_frame()]
    position = {name: number for number, name in enumerate(schema)}
    return pl.DataFrame(sorted(columns, key=lambda c: position.get(c.name, len(position))))


def write_scores(table: ScoreTable, path: Path, inputs: Iterable[object] = ()) -> None:
    """Write a score table with the columns that it was read with.

    Parameters
    ----------
    table : ScoreTable
    path : path
        Its name tells the format: `.csv`, `.tsv`, `.parquet` or `.npy`.
    inputs : paths
        Files that must not be replaced.

    Examples
    --------
    >>> write_scores(as_scores([[0.5, 0.25]]), Path("scores.csv"))
    >>> Path("scores.csv").read_text().split()
    ['id,0,1', '0,0.5,0.25']
    """
    if is_npy(path):
        with replacing(path, inputs, NPY) as scratch, scratch.open("wb") as file:
            np.save(file, table.values)
    else:
        write_frame(identified(table), path, inputs)


def identified(table: ScoreTable) -> pl.DataFrame:
    """`to_frame`, with row numbers as ids if the table has none, for a file to be read back."""
    frame = to_frame(table)
    return frame if table.has_ids else frame.insert_column(0, table.ids)


def like(original: Any, table: ScoreTable) -> Any:
    """The table as the kind of thing that `original` is; a Polars frame for a table's path.

    Parameters
    ----------
    original : array, frame, path or `ScoreTable`
        What the table was read from.
    table : ScoreTable

    Examples
    --------
    >>> table = as_scores(frame := pl.DataFrame({"id": ["a"], "car": [0.25]}))
    >>> like(frame, table.with_values(2 * table.values)).rows()
    [('a', 0.5)]
    """
    if isinstance(original, ScoreTable):
        return table
    if is_pandas(original):
        return _like_pandas(original, table)
    if not table.has_names:
        return table.values
    frame = to_frame(table)
    return frame.lazy() if isinstance(original, pl.LazyFrame) else frame


def _like_pandas(original: Any, table: ScoreTable) -> Any:
    concepts = set(table.concepts)
    is_concept = np.array([str(label) in concepts for label in original.columns])
    frame = type(original)(table.values, original.index, original.columns[is_concept], copy=False)
    for position in np.flatnonzero(~is_concept):
        frame.insert(int(position), original.columns[position], original.iloc[:, position])
    return frame


def _times(sheet: Sheet) -> pl.Series | None:
    times = sheet.column("time")
    if times is None or times.dtype.is_integer() or times.dtype.is_temporal():
        return times
    if times.dtype == pl.String and times.str.contains(ISO_DATE).any():
        with suppress(*POLARS_ERRORS):
            return times.str.to_datetime(
                time_zone="UTC" if times.str.contains(ZONE).any() else None
            )
    times = sheet.numbers([times.name]).to_series()
    if times.is_infinite().any():
        raise CotagError(f"{sheet.place(first(times.is_infinite()))}: the time is infinite")
    return times


def _from_matrix(matrix: NDArray[Any], source: str, precise: bool) -> ScoreTable:
    rows, columns = matrix.shape
    check_concept_count(columns, source)
    values = finite(
        matrix,
        lambda row, column: f"{source}, row {row + 1}: the score in column {column + 1}",
        _precision(matrix, precise),
    )
    concepts = tuple(numbered(columns))
    return ScoreTable(
        numbered(rows), concepts, values, source=source, has_ids=False, has_names=False
    )


def _precision(matrix: NDArray[Any], precise: bool) -> type[np.floating[Any]]:
    return np.float64 if precise and matrix.dtype != np.float32 else np.float32
