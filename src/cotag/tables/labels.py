"""Label tables, wide or long, from files, frames and arrays, and back."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cotag.arrays import Floats, Ints, Mask
from cotag.errors import CotagError
from cotag.names import concept_key
from cotag.tables.matrices import as_matrix
from cotag.tables.sheet import ROLES, Sheet, check_concept_count, first, quoted, role_of
from cotag.tables.sources import as_sheet
from cotag.tables.spreadsheet import TEXT_TYPES
from cotag.tables.table import LabelTable, numbered
from cotag.tables.writing import write_frame

MAX_LONG_CELLS = 500_000_000
"""Items × concepts of long labels, which are spread into a matrix: 2 GB."""
CACHED = 2**17
"""Cells that stay in the processor's cache while they are checked."""
YES = ("true", "yes", "y", "t", "✓", "✔")
WORDS = (
    dict.fromkeys((*YES, "x"), "1")
    | dict.fromkeys(("false", "no", "n", "f", "✗", "✘"), "0")
    | dict.fromkeys(("na", "n/a", "none", "?"))
)
NO_CONCEPT = ("label", "labels", "judgement", "judgment", "relevant", "correct", "answer", "yes/no")
"""Headings that say what a column holds, and not of which concept."""
KEYWORD_SEPARATOR = r"\s*[,;|\n][\s,;|]*"
LONG_COLUMNS = ("id", "concept", "label")


def read_labels(path: str | os.PathLike[str]) -> LabelTable:
    r"""Read labels as 1, 0, and NaN for unjudged.

    Parameters
    ----------
    path : path
        CSV, TSV, `.xlsx` or Parquet, wide or long, or a bare matrix as `.npy`.

    Examples
    --------
    >>> _ = Path("labels.csv").write_text("id,concept,label\na,car,Y\nb,sky,N")
    >>> read_labels("labels.csv").values.tolist()
    [[1.0, nan], [nan, 0.0]]
    """
    return as_labels(Path(path))


def as_labels(given: Any, name: str = "labels", known: Sequence[str] = ()) -> LabelTable:
    """A checked label table.

    Parameters
    ----------
    given : path, array, sparse matrix, pandas or Polars frame, or `LabelTable`
    name : str
        What messages call it, if it is no file.
    known : names
        A cell such as "giraffe, zebra" lists two concepts, unless it is one of these.

    Examples
    --------
    >>> as_labels(pl.DataFrame({"id": ["a"], "concept": ["giraffe, zebra"]})).concepts
    ('giraffe', 'zebra')
    """
    if isinstance(given, LabelTable):
        return given
    sheet = as_sheet(given, name, pl.Float32)
    if sheet is None:
        return _from_matrix(*as_matrix(given, name))
    if (concepts := sheet.column("concept")) is not None:
        return _from_long(_one_concept_a_row(sheet, concepts, known), concepts.name)
    _refuse_unnamed_concept(sheet)
    ids, names = sheet.ids(), sheet.concepts()
    return LabelTable(
        numbered(sheet.frame.height) if ids is None else ids,
        names,
        label_values(sheet, names),
        sheet.source,
        has_ids=ids is not None,
    )


def write_labels(table: LabelTable, path: Path, inputs: Iterable[object] = ()) -> None:
    """Write labels in the wide form.

    Parameters
    ----------
    table : LabelTable
    path : path
        Its name tells the format: `.csv`, `.tsv` or `.parquet`.
    inputs : paths
        Files that must not be replaced.

    Examples
    --------
    >>> write_labels(as_labels([[1, np.nan]]), Path("labels.csv"))
    >>> Path("labels.csv").read_text().split()
    ['id,0,1', '0,1,']
    """
    columns = [column.cast(pl.Int8, strict=False) for column in table.concept_frame()]
    write_frame(pl.DataFrame([table.ids.alias("id"), *columns]), path, inputs)


def label_values(sheet: Sheet, names: Sequence[str]) -> Floats:
    """These columns as 1, 0 and NaN for unjudged. `yes`, `N`, `x` and the like are read too."""
    columns = [sheet.frame[name] for name in names]
    spelled = [
        column.str.to_lowercase().replace(WORDS) if column.dtype == pl.String else column
        for column in columns
    ]
    for column in columns:
        _refuse_doubtful_crosses(sheet, column)
    numbers = Sheet(pl.DataFrame(spelled), sheet.source, sheet.rows).numbers(names)
    return _checked(
        numbers.to_numpy(),
        lambda row, column: f"{sheet.place(row)}: the label under {quoted(names[column])}",
    )


def _refuse_doubtful_crosses(sheet: Sheet, column: pl.Series) -> None:
    """Alone, an x marks a yes. Beside ticks it may as well be their opposite."""
    if column.dtype != pl.String or not (crosses := column.is_in(["x", "X"])).any():
        return
    if column.str.to_lowercase().is_in([*YES, "1"]).any():
        raise CotagError(
            f"{sheet.place(first(crosses))}: an x under {quoted(column.name)} may mean yes or no, "
            "since other cells say yes in another way; use 1 and 0"
        )


def _refuse_unnamed_concept(sheet: Sheet) -> None:
    filled = [c.name for c in sheet.frame if role_of(c.name) not in ROLES and c.count()]
    words = sheet.remarks()
    marks = [name for name in filled if name not in words]
    if len(marks) == 1 and role_of(marks[0]) in NO_CONCEPT:
        raise CotagError(
            f"{sheet.source}: which concept is {quoted(marks[0])} about? "
            'Head that column with the concept\'s name, or add a column "concept"'
        )
    if words and not marks:
        raise CotagError(
            f"{sheet.source} has no column of numbers or other labels; "
            f'if {quoted(words[-1])} lists concepts, name it "concept"'
        )


def _one_concept_a_row(sheet: Sheet, cells: pl.Series, known: Sequence[str]) -> Sheet:
    """The sheet with a row for each of the keywords that share a cell."""
    if cells.dtype not in TEXT_TYPES:
        return sheet
    names, distinct = set(map(concept_key, known)), cells.unique().cast(pl.String)
    lists = distinct.filter(distinct.str.contains(KEYWORD_SEPARATOR))
    keywords = {
        cell: [keyword for keyword in re.split(KEYWORD_SEPARATOR, cell) if keyword] or [None]
        for cell in lists
        if concept_key(cell) not in names
    }
    if not keywords:
        return sheet
    split = [keywords.get(cell, [cell]) for cell in cells]
    rows = np.repeat(np.arange(len(cells)), list(map(len, split)))
    single = pl.Series(cells.name, chain.from_iterable(split), pl.String)
    numbers = pl.Series(rows + 1) if sheet.rows is None else sheet.rows[rows]
    return Sheet(sheet.frame[rows].with_columns(single), sheet.source, numbers)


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


def _from_long(sheet: Sheet, concept_heading: str) -> LabelTable:
    concept_cells = sheet.frame[concept_heading]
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
