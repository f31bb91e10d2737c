"""A table's cells before they are understood, with what a message needs to name a place."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from cotag.arrays import ROLES as ROLES
from cotag.errors import CotagError
from cotag.names import concept_key, printable
from cotag.tables.spreadsheet import TEXT_TYPES

MAX_CONCEPTS = 25_000
"""ImageNet-21k, among the largest lexicons in use, has 21,841."""
UNNAMED = ("", "unnamed: 0", "__index_level_0__")
"""What pandas calls an index without a name, in CSV, in CSV saved twice, and in Parquet."""

# Either cannot be a separator of thousands: 0,125 and 12,5.
DECIMAL_COMMA = r"^[-+]?(0?,\d+|\d+,(\d{1,2}|\d{4,})|\d{4,},\d+)$|^[-+]?\d+,\d+[eE]"
WORD = r"[^\W\d_]{2}"
VALUE_WORD = r"(?i)^(#.*|[-+]?(nan|inf|infinity)|na|null|none|true|false|yes|no)$"
"""Words that stand for a value, or a spreadsheet's error, and so do not make a remark."""


@dataclass(frozen=True, eq=False)
class Sheet:
    """The cells of a file or a frame. `rows` numbers them as a spreadsheet would, for text."""

    frame: pl.DataFrame
    source: str
    rows: pl.Series | None = None

    def place(self, index: int) -> str:
        """Where a row is, for a message."""
        return f"{self.source}, row {self.row(index)}"

    def row(self, index: int) -> int:
        """The number by which the user knows a row, counted from 1."""
        return index + 1 if self.rows is None else int(self.rows[index])

    def column(self, role: str) -> pl.Series | None:
        """The column of this name, in any letter case."""
        names = [name for name in self.frame.columns if role_of(name) == role]
        return self.frame[names[0]] if names else None

    def remarks(self) -> list[str]:
        """The names of the columns of words, such as paths or notes, which are not concepts."""
        return [c.name for c in self.frame if role_of(c.name) not in ROLES and _is_remark(c)]

    def concepts(self) -> tuple[str, ...]:
        """The names of the columns that hold one concept each."""
        remarks = set(self.remarks())
        names = tuple(n for n in self.frame.columns if role_of(n) not in ROLES and n not in remarks)
        check_concepts(names, self.source)
        return names

    def text(self, column: pl.Series) -> pl.Series:
        """A column as text, with no cell left empty."""
        if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
            raise CotagError(f'{self.source}: "{column.name}" holds {column.dtype}, not text')
        if column.has_nulls():
            raise CotagError(f'{self.place(first(column.is_null()))}: "{column.name}" is empty')
        return column.cast(pl.String)

    def ids(self) -> pl.Series | None:
        """The items' ids, checked to be unique."""
        column = self.column("id")
        if column is None:
            return None
        ids = self.text(column).alias("id")
        if (again := first_repeat(ids)) is not None:
            raise CotagError(
                f"{self.place(again)}: the id {quoted(ids[again])} is also in row "
                f"{self.row(first(ids == ids[again]))}; ids must be unique"
            )
        return ids

    def numbers(self, names: Sequence[str]) -> pl.DataFrame:
        """These columns as numbers, with null for an empty cell."""
        columns = [self.frame[name] for name in names]
        text = [column for column in columns if column.dtype == pl.String]
        decimal_comma = any(column.str.contains(DECIMAL_COMMA).any() for column in text)
        return pl.DataFrame([self._numbers(column, decimal_comma) for column in columns])

    def _numbers(self, column: pl.Series, decimal_comma: bool) -> pl.Series:
        if column.dtype.is_float():
            return column
        if column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Null):
            return column.cast(pl.Float64)
        if column.dtype != pl.String:
            raise CotagError(f'{self.source}: "{column.name}" holds {column.dtype}, not numbers')
        # Swapped, a point among decimal commas is refused: it may separate thousands.
        spellings = {"−": "-"} | ({",": ".", ".": ","} if decimal_comma else {})
        numbers = column.str.replace_many(spellings).cast(pl.Float64, strict=False)
        if numbers.null_count() > column.null_count():
            index = first(numbers.is_null() & column.is_not_null())
            raise CotagError(
                f"{self.place(index)}: {quoted(column[index])} under {quoted(column.name)} is not "
                + ("a number with a decimal comma, as others are" if decimal_comma else "a number")
            )
        return numbers


def role_of(name: str) -> str:
    """A column's name as it is compared with `ROLES`."""
    return name.strip().casefold()


def concept_column(concept: str) -> str:
    """The heading of a concept's column: `group_` for `group`, which `concept_key` equates."""
    return f"{concept}_" if role_of(concept) in (*ROLES, "concept") else concept


def make_sheet(columns: Iterable[pl.Series], source: str, rows: pl.Series | None = None) -> Sheet:
    """A sheet of these columns. An unnamed index is the id if there is no other, or is dropped."""
    every = list(columns)
    named = [column for column in every if role_of(column.name) not in UNNAMED]
    unnamed = [
        column
        for column in every
        if role_of(column.name) in UNNAMED and column.null_count() < len(column)
    ]
    for number, column in enumerate(every, 1):
        if number > 1 and not column.name.strip() and column.null_count() < len(column):
            raise CotagError(f"{source}: column {number} has values and no name")
        # Polars would take such a name for a pattern that selects other columns.
        if column.name.startswith("^") and column.name.endswith("$"):
            raise CotagError(f"{source}: rename column {number}; a name cannot lie between ^ and $")
    _check_distinct([column.name for column in named], map(role_of, _names(named)), source)
    if unnamed and "id" not in map(role_of, _names(named)):
        named.insert(0, unnamed[-1].alias("id"))
    frame = pl.DataFrame(named)
    if frame.is_empty():
        raise CotagError(f"{source} has no rows")
    return Sheet(frame, source, rows)


def check_concepts(names: Sequence[str], source: str) -> None:
    """Refuse a list of concepts that is empty, too long, or names one twice."""
    if not names:
        raise CotagError(f"{source} has no column of numbers")
    check_concept_count(len(names), source)
    _check_distinct(names, map(concept_key, names), source)


def check_concept_count(count: int, source: str) -> None:
    """Refuse more concepts than `MAX_CONCEPTS`."""
    if count > MAX_CONCEPTS:
        raise CotagError(f"{source} has {count:,} concepts; the limit is {MAX_CONCEPTS:,}")


def first(mask: pl.Series) -> int:
    """The position of the first true value."""
    return int(mask.arg_true()[0])


def first_repeat(cells: pl.Series) -> int | None:
    """The position of the first cell that equals an earlier one, if any does."""
    # Sorting hashes takes a fraction of the time and memory of comparing the text.
    hashes = np.sort(cells.hash().to_numpy())
    if (hashes[1:] != hashes[:-1]).all() or (is_first := cells.is_first_distinct()).all():
        return None
    return first(~is_first)


def quoted(cell: object) -> str:
    """A cell as a message shows it: short, and with all that is invisible spelled out."""
    text = printable(str(cell)[:80], kept="")
    return f'"{text}…"' if len(str(cell)) > 80 else f'"{text}"'


def _is_remark(column: pl.Series) -> bool:
    if column.dtype not in TEXT_TYPES:
        return False
    cells = column.drop_nulls().cast(pl.String)
    return len(cells) > 0 and all(
        part.str.contains(WORD).all() and not part.str.contains(VALUE_WORD).any()
        for part in (cells.head(1), cells)
    )


def _names(columns: Iterable[pl.Series]) -> list[str]:
    return [column.name for column in columns]


def _check_distinct(names: Sequence[str], keys: Iterable[str], source: str) -> None:
    seen: dict[str, str] = {}
    for name, key in zip(names, keys, strict=True):
        if key in seen:
            raise CotagError(
                f"{source}: the columns {quoted(seen[key])} and {quoted(name)} have the same name"
            )
        seen[key] = name
