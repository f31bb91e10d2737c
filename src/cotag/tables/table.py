"""Score and label tables in memory."""

from dataclasses import dataclass, field, replace
from html import escape
from typing import Self

import numpy as np
import polars as pl

from cotag.arrays import Floats, Ints
from cotag.tables.sheet import concept_column

SHOWN_ROWS = 10


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """A value for each item and concept. Ids are unique text; `values` is items × concepts."""

    ids: pl.Series
    concepts: tuple[str, ...]
    values: Floats
    has_ids: bool = field(default=True, kw_only=True)
    """False where the caller gave none, and the ids are row numbers."""
    has_names: bool = field(default=True, kw_only=True)
    """False for a bare matrix, whose concepts are column numbers."""

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self.ids):,} items × {len(self.concepts):,} concepts>"

    def _repr_html_(self) -> str:
        head = replace(self, values=self.values[:SHOWN_ROWS]).concept_frame()
        return notebook_table(repr(self), head.insert_column(0, self.ids[:SHOWN_ROWS].alias("id")))

    def concept_frame(self) -> pl.DataFrame:
        """The values, with a column for each concept."""
        return pl.from_numpy(self.values, list(map(concept_column, self.concepts)), orient="row")


@dataclass(frozen=True, eq=False, repr=False)
class ScoreTable(Table):
    """Finite scores. Items may lie in groups (videos, artists, patients) and have times."""

    groups: pl.Series | None = None
    times: pl.Series | None = None
    source: str = "scores"
    """What messages call the table."""
    remarks: tuple[pl.Series, ...] = field(default=(), kw_only=True)
    """Columns of words, or of other numbers than scores, which are carried through unchanged."""
    carried: tuple[str, ...] = field(default=(), kw_only=True)
    """The names of those that hold numbers."""
    schema: pl.Schema | None = field(default=None, kw_only=True)
    """The columns as they were read, so that they are written in the same order and spelling."""

    def with_values(self, values: Floats) -> Self:
        """The same items and concepts with other scores."""
        return replace(self, values=values)

    def take(self, rows: Ints | slice) -> Self:
        """The table of these rows."""
        return replace(
            self,
            ids=self.ids[rows],
            values=self.values[rows],
            groups=None if self.groups is None else self.groups[rows],
            times=None if self.times is None else self.times[rows],
            remarks=tuple(column[rows] for column in self.remarks),
        )

    def group_codes(self) -> Ints | None:
        """A number for each item's group. An item without a group is alone in one."""
        if self.groups is None:
            return None
        codes = self.groups.rank("dense").fill_null(0).to_numpy().astype(np.int64)
        return np.where(codes > 0, codes - 1, codes.max() + np.cumsum(codes == 0) - 1)


@dataclass(frozen=True, eq=False, repr=False)
class LabelTable(Table):
    """Labels of 1, 0, or NaN for unjudged."""

    source: str = "labels"
    is_long: bool = field(default=False, kw_only=True)
    """Read from a list of pairs, so that the order of rows and columns means nothing."""


def numbered(count: int) -> pl.Series:
    """Ids for rows that have none."""
    return pl.int_range(count, eager=True).cast(pl.String).alias("id")


def notebook_table(caption: str, frame: pl.DataFrame) -> str:
    """A result as a notebook shows it: some lines of text over a table."""
    with pl.Config(
        tbl_hide_dataframe_shape=True, tbl_hide_column_data_types=True, float_precision=3
    ):
        return f"<p>{'<br>'.join(escape(caption).splitlines())}</p>{frame._repr_html_()}"
