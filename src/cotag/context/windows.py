"""Refining a table piece by piece, with the result it would give in one piece."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.context.held_out import HeldOut
from cotag.context.items import Items
from cotag.context.method import Model
from cotag.learning.blocks import BLOCK_ROWS, row_blocks

PIECE_CELLS = 2**23
"""About how many scores a piece holds: 32 MB."""


@dataclass(frozen=True, eq=False)
class Window:
    """Consecutive `rows` to refine, and the ascending rows `needed` for that, which hold them."""

    rows: slice
    needed: Ints


@dataclass(frozen=True, eq=False)
class Step:
    """All that it takes to refine any piece of one table."""

    model: Model
    """Already adapted to the table."""
    held_out: HeldOut
    columns: Ints | None = None
    """The table's column for each of the model's concepts, if their order differs."""

    def whole(self, items: Items) -> Floats:
        """Refine all of the table."""
        return self.held_out.patch(self._apply(items))

    def piece(self, items: Items, window: Window) -> Floats:
        """Refine a window's rows, given the items it needs."""
        start, stop = window.rows.start, window.rows.stop
        first = np.searchsorted(window.needed, start)
        return self.held_out.patch(self._apply(items)[first : first + stop - start], start)

    def in_model_order(self, items: Items) -> Items:
        """The items with the concepts as the model has them."""
        return (
            items if self.columns is None else replace(items, scores=items.scores[:, self.columns])
        )

    def _apply(self, items: Items) -> Floats:
        refined = self.model.apply(self.in_model_order(items))
        return refined if self.columns is None else refined[:, np.argsort(self.columns)]


def piece_rows(concepts: int) -> int:
    """Rows in a piece. It is whole blocks, so that sums round as they do in memory."""
    return BLOCK_ROWS * max(1, PIECE_CELLS // (BLOCK_ROWS * concepts))


def windows(items: Items, reach: int) -> Iterator[Window]:
    """Cover a table with windows; only the shape, groups and times of `items` are read."""
    around = Timeline.of(items, reach).around
    pending = row_blocks(items.shape[0], piece_rows(items.shape[1]))[::-1]
    while pending:
        rows = pending.pop()
        needed = around(rows)
        # In a shuffled table every row brings neighbours of its own.
        if len(needed) > 2 * piece_rows(items.shape[1]) and rows.stop - rows.start > 1:
            middle = (rows.start + rows.stop) // 2
            pending += [slice(middle, rows.stop), slice(rows.start, middle)]
        else:
            yield Window(rows, needed)


@dataclass(frozen=True, eq=False)
class Timeline:
    """The rows of a table by group and time, and each row's place in that order."""

    order: Ints
    places: Ints
    reach: int

    @classmethod
    def of(cls, items: Items, reach: int) -> "Timeline":
        keys = [key for key in (items.times, items.groups) if key is not None]
        order = np.lexsort(keys) if keys and reach else np.arange(items.shape[0])
        return cls(order, np.argsort(order), reach)

    def around(self, rows: slice) -> Ints:
        """These rows and all within `reach` of them, ascending."""
        places = self.places[rows, None] + np.arange(-self.reach, self.reach + 1)
        return np.unique(self.order[np.clip(places, 0, len(self.order) - 1)])
