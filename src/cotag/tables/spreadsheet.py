"""Keeping text from being run as a formula when a spreadsheet opens a CSV file."""

import re

import polars as pl

# A minus before a plain word or number, as in many video ids, can call nothing and is left alone.
# Text that already looks guarded is guarded again, so that reading undoes exactly what was added.
FORMULA = r"(?s)^('*(?:[=+@\s]|-.*[^\w.-]))"
GUARDED = FORMULA.replace("^(", "^'(", 1)
TEXT_TYPES = (pl.String, pl.Categorical, pl.Enum)


def as_text(cell: str) -> str:
    """The cell behind an apostrophe, if a spreadsheet would take it for a formula.

    >>> as_text("=1+1"), as_text("car")
    ("'=1+1", 'car')
    """
    return re.sub(FORMULA, r"'\1", cell)


def from_text(cell: str) -> str:
    """Undo `as_text`."""
    return re.sub(GUARDED, r"\1", cell)


def guarded(frame: pl.DataFrame) -> pl.DataFrame:
    """The frame with `as_text` applied to its header and its text."""
    return pl.DataFrame([_guarded(column).alias(as_text(column.name)) for column in frame])


def _guarded(column: pl.Series) -> pl.Series:
    if column.dtype not in TEXT_TYPES:
        return column
    return column.cast(pl.String).str.replace(FORMULA, "'$1")


def unguarded(cells: pl.Series) -> pl.Series:
    """`from_text` for a column."""
    return cells.str.replace(GUARDED, "$1") if cells.str.starts_with("'").any() else cells
