"""Spreadsheets: their workbooks, and keeping text from being run as a formula in them."""

import csv
import io
import re
import warnings
import zipfile
from contextlib import closing
from datetime import datetime
from typing import Any

import polars as pl

from cotag.errors import CotagError

# A minus before a plain word or number, as in many video ids, can call nothing and is left alone.
# Text that already looks guarded is guarded again, so that reading undoes exactly what was added.
FORMULA = r"(?s)^('*(?:[=+@\s]|-.*[^\w.-]))"
GUARDED = FORMULA.replace("^(", "^'(", 1)
# Where semicolons or tabs part the cells, a new cell starts in the middle of ours.
INNER_FORMULA = r"""([;\t\r\n])('*[ "]*[=+@-])"""
INNER_GUARDED = INNER_FORMULA.replace(")(", ")'(", 1)
TEXT_TYPES = (pl.String, pl.Categorical, pl.Enum)

MAX_WORKBOOK_BYTES = 2**28
"""Once unzipped. That is some five million cells, which take half a minute to read."""


def guarded_cell(cell: str) -> str:
    """The cell with an apostrophe before whatever a spreadsheet would take for a formula.

    >>> guarded_cell("=1+1"), guarded_cell("a;=2"), guarded_cell("car")
    ("'=1+1", "a;'=2", 'car')
    """
    return re.sub(INNER_FORMULA, r"\1'\2", re.sub(FORMULA, r"'\1", cell))


def unguarded_cell(cell: str) -> str:
    """Undo `guarded_cell`."""
    return re.sub(GUARDED, r"\1", re.sub(INNER_GUARDED, r"\1\2", cell)) if "'" in cell else cell


def guarded(frame: pl.DataFrame) -> pl.DataFrame:
    """The frame with `guarded_cell` applied to its header and its text."""
    return pl.DataFrame([_guarded(column).alias(guarded_cell(column.name)) for column in frame])


def _guarded(column: pl.Series) -> pl.Series:
    if column.dtype not in TEXT_TYPES:
        return column
    return (
        column.cast(pl.String).str.replace(FORMULA, "'$1").str.replace_all(INNER_FORMULA, "$1'$2")
    )


def unguarded(cells: pl.Series) -> pl.Series:
    """`unguarded_cell` for a column."""
    if not cells.str.contains("'", literal=True).any():
        return cells
    return cells.str.replace_all(INNER_GUARDED, "$1$2").str.replace(GUARDED, "$1")


def read_workbook(data: bytes, source: str) -> dict[str, bytes]:
    """Each visible sheet of an `.xlsx` file that has cells, by its name, as CSV."""
    from openpyxl import load_workbook

    try:
        unzipped = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
        if unzipped <= MAX_WORKBOOK_BYTES:
            with (
                warnings.catch_warnings(action="ignore"),
                closing(load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as book,
            ):
                visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
                return {sheet.title: text for sheet in visible if (text := _as_csv(sheet))}
    except Exception as error:  # openpyxl passes on whatever its ZIP and XML parsers raise.
        raise CotagError(
            f'{source} is not an .xlsx workbook, or is damaged; save it as .xlsx or "CSV UTF-8"'
        ) from error
    raise CotagError(
        f"{source} holds over {MAX_WORKBOOK_BYTES >> 20} MB, too much for a workbook; "
        'save it as "CSV UTF-8"'
    )


def _as_csv(sheet: Any) -> bytes:
    # A sheet's stated size may be wrong, or may reach to a cell that was only ever formatted.
    sheet.reset_dimensions()
    text, width = io.StringIO(), 0
    rows = csv.writer(text, lineterminator="\n")
    for row in sheet.values:
        cells = ["" if value is None else _spelled(value) for value in row]
        while cells and not cells[-1]:
            cells.pop()
        width = max(width, len(cells))
        rows.writerow(cells and cells + [""] * (width - len(cells)))
    return text.getvalue().encode().rstrip(b"\n")


def _spelled(value: object) -> str:
    return value.isoformat() if isinstance(value, datetime) else str(value)
