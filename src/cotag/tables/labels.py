"""Label tables, wide or long, from files, frames and arrays, and back."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cotag.arrays import Floats, Ints, Mask
from cotag.errors import CotagError
from cotag.names import concept_key
from cotag.tables.matrices import as_matrix
from cotag.tables.sheet import Sheet, check_concept_count, quoted
from cotag.tables.sources import as_sheet, write_frame
from cotag.tables.table import LabelTable, numbered

MAX_LONG_CELLS = 500_000_000
"""Items × concepts of long labels, which are spread into a matrix: 2 GB."""
CACHED = 2**17
"""Cells that stay in the processor's cache while they are checked."""
WORDS = {"true": "1", "yes": "1", "false": "0", "no": "0", "na": None, "n/a": None, "none": None}
LONG_COLUMNS = ("id", "concept", "label")


def read_labels(path: str | os.PathLike[str]) -> LabelTable:
    """Read labels, wide or long, from CSV, TSV or Parquet, or a bare matrix from `.npy`."""
    return as_labels(Path(path))


def as_labels(given: Any, name: str = "labels") -> LabelTable:
    """Checked labels from a path, an array, a pandas or Polars frame, or a table."""
    if isinstance(given, LabelTable):
        return given
    sheet = as_sheet(given, name, pl.Float32)
    if sheet is None:
        return _from_matrix(*as_matrix(given, name))
    if (concepts := sheet.column("concept")) is not None:
        return _from_long(sheet, concepts)
    ids, names = sheet.ids(), sheet.concepts()
    return LabelTable(
        numbered(sheet.frame.height) if ids is None else ids,
        names,
        label_values(sheet, names),
        sheet.source,
        has_ids=ids is not None,
    )


def write_labels(table: LabelTable, path: Path, inputs: Iterable[object] = ()) -> None:
    """Write labels in the wide form, as CSV, TSV or Parquet, and never over one of `inputs`."""
    columns = [column.cast(pl.Int8, strict=False) for column in table.concept_frame()]
    write_frame(pl.DataFrame([table.ids.alias("id"), *columns]), path, inputs)


def label_values(sheet: Sheet, names: Sequence[str]) -> Floats:
    """These columns as 1, 0 and NaN for unjudged. `true`, `yes`, `false` and `no` are read too."""
    columns = [sheet.frame[name] for name in names]
    spelled = [
        column.str.to_lowercase().replace(WORDS) if column.dtype == pl.String else column
        for column in columns
    ]
    numbers = Sheet(pl.DataFrame(spelled), sheet.source, sheet.rows).numbers(names)
    return _checked(
        numbers.to_numpy(),
        lambda row, column: f"{sheet.place(row)}: the label under {quoted(names[column])}",
    )


def _checked(matrix: NDArray[Any], place: Callable[[int, int], str]) -> Floats:
    cells = matrix.ravel("K")
    if not all(_is_label(part).all() for part in np.array_split(cells, len(cells) // CACHED + 1)):
        row, column = map(int, np.unravel_index(_is_label(matrix).argmin(), matrix.shape))
        raise CotagError(
            f"{place(row, column)} is {matrix[row, column]:g}; use 1, 0, or nothing for unjudged"
        )
    return matrix.astype(np.float32, copy=False)


def _is_label(cells: NDArray[Any]) -> Mask:
    known: Mask = (cells == 0) | (cells == 1)
    return known if known.all() else known | np.isnan(cells)


def _from_matrix(matrix: NDArray[Any], source: str) -> LabelTable:
    values = _checked(
        matrix, lambda row, column: f"{source}, row {row + 1}: the label in column {column + 1}"
    )
    rows, columns = map(numbered, matrix.shape)
    return LabelTable(rows, tuple(columns), values, source, has_ids=False, has_names=False)


def _from_long(sheet: Sheet, concept_cells: pl.Series) -> LabelTable:
    id_cells, label_cells = sheet.column("id"), sheet.column("label")
    if id_cells is None:
        raise CotagError(f'{sheet.source} has a "concept" column and no "id" column')
    ids, rows = _distinct(sheet.text(id_cells))
    if label_cells is None:
        _refuse_misnamed_labels(sheet)
        # A row without a concept lists an item that has none of them.
        rows = rows[concept_cells.is_not_null().to_numpy()]
        concept_cells = concept_cells.drop_nulls()
    concepts, columns = _distinct_concepts(sheet.text(concept_cells), sheet.source)
    if len(ids) * len(concepts) > MAX_LONG_CELLS:
        raise CotagError(
            f"{sheet.source} has {len(ids):,} items × {len(concepts):,} concepts; "
            f"the limit is {MAX_LONG_CELLS:,} pairs"
        )
    shape = len(ids), len(concepts)
    if label_cells is None:
        values = np.zeros(shape, np.float32)
        values[rows, columns] = 1
    else:
        labels = label_values(sheet, [label_cells.name])[:, 0]
        judged = ~np.isnan(labels)
        values = np.full(shape, np.nan, np.float32)
        values[rows[judged], columns[judged]] = labels[judged]
        if (overruled := judged & (values[rows, columns] != labels)).any():
            index = int(overruled.argmax())
            raise CotagError(
                f"{sheet.place(index)}: {quoted(id_cells[index])} has both 1 and 0 for "
                f"{quoted(concept_cells[index])}; keep one"
            )
    return LabelTable(ids.alias("id"), concepts, values, sheet.source, is_long=True)


def _refuse_misnamed_labels(sheet: Sheet) -> None:
    """A column of 1 and 0 under another name would be ignored, and its 0s read as positives."""
    for column in sheet.frame:
        if concept_key(column.name) in (*LONG_COLUMNS, "group", "time"):
            continue
        try:
            values = label_values(sheet, [column.name])
        except CotagError:
            continue
        if (values == 0).any():
            raise CotagError(
                f'{sheet.source}: {quoted(column.name)} seems to hold labels; name it "label"'
            )


def _distinct(cells: pl.Series) -> tuple[pl.Series, Ints]:
    """The distinct cells in order of appearance, and each cell's position among them."""
    distinct = cells.unique(maintain_order=True)
    return distinct, cells.cast(pl.Enum(distinct)).to_physical().to_numpy()


def _distinct_concepts(cells: pl.Series, source: str) -> tuple[tuple[str, ...], Ints]:
    """As `_distinct`, with the spellings of one concept merged under the first."""
    spellings, positions = _distinct(cells)
    if spellings.is_empty():
        raise CotagError(f"{source} has no concepts")
    check_concept_count(len(spellings), source)
    keys = pl.Series([concept_key(name) for name in spellings])
    return tuple(spellings.filter(keys.is_first_distinct())), _distinct(keys)[1][positions]
