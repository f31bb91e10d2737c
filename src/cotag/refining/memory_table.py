"""A score table in memory."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from cotag.arrays import Floats
from cotag.context.items import Items
from cotag.context.windows import TableRefiner
from cotag.errors import CotagError
from cotag.tables.matrices import read_embeddings
from cotag.tables.scores import as_scores, like, write_scores
from cotag.tables.table import ScoreTable


@dataclass(frozen=True, eq=False)
class MemoryTable:
    """The methods read its items directly."""

    given: Any
    """What the caller gave, which decides what kind of thing they get back."""
    outline: ScoreTable
    items: Items

    @property
    def source(self) -> Items:
        return self.items

    def refined(self, refiner: TableRefiner) -> Any:
        return like(self.given, self.outline.with_values(refiner.whole(self.items)))

    def write(self, refiner: TableRefiner, path: Path, inputs: Iterable[object]) -> None:
        write_scores(self.outline.with_values(refiner.whole(self.items)), path, inputs)


def open_in_memory(given: Any, name: str, groups: Any, times: Any, embeddings: Any) -> MemoryTable:
    """Read a path, an array or a frame whole."""
    table = as_scores(given, name)
    vectors = None if embeddings is None else read_embeddings(embeddings, len(table.ids))
    return MemoryTable(given, table, items_of(table, groups, times, vectors))


def items_of(table: ScoreTable, groups: Any, times: Any, embeddings: Floats | None) -> Items:
    """A table's items; `groups` and `times`, where given, stand in for its own columns."""
    for name, cells in (("groups", groups), ("times", times)):
        if cells is None:
            continue
        if np.shape(cells) != (len(table.ids),):
            raise CotagError(f"{name} needs one value for each of the rows of {table.source}")
        column: Any = pl.Series(np.asarray(cells), nan_to_null=True)
        table = replace(table, **{name: column})
    if table.times is not None and not table.times.to_physical().dtype.is_numeric():
        raise CotagError("times must be numbers or dates")
    times = None if table.times is None else table.times.to_physical().cast(pl.Float64).to_numpy()
    return Items(table.values, table.group_codes(), times, embeddings)
