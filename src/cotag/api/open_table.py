"""A score table opened for refining: in memory here, and on disk or a cluster in subclasses."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import polars as pl

from cotag.arrays import Floats, Ints
from cotag.context.items import Items, Source
from cotag.context.windows import Step
from cotag.errors import CotagError
from cotag.tables.scores import like, write_scores
from cotag.tables.table import ScoreTable

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class OpenTable(Source):
    """A source of scores that also knows its ids and concepts, and can hand back a result."""

    given: Any
    """What the caller gave, which decides what kind of thing they get back."""
    outline: ScoreTable
    items: Items
    """Groups and times, and whichever of the scores and embeddings are in memory."""

    @property
    def shape(self) -> tuple[int, int]:
        return self.items.shape

    def take(self, rows: Ints) -> Items:
        return self.items if len(rows) == self.shape[0] else self.items.take(rows)

    def map(self, work: Callable[[Floats], T]) -> Iterable[T]:
        return self.items.map(work)

    def about(self, rows: Ints) -> Items:
        """What is in memory about these rows, without their scores."""
        return replace(self.items, scores=self.items.scores[:, :0]).take(rows)

    def refined(self, step: Step) -> Any:
        """The refined scores, as the kind of thing that was given."""
        return like(self.given, self.outline.with_values(step.whole(self.items)))

    def write(self, step: Step, path: Path, inputs: Iterable[object]) -> None:
        """Write the refined scores, and never over one of `inputs`."""
        write_scores(self.outline.with_values(step.whole(self.items)), path, inputs)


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
