"""Refining a table piece by piece, with the result it would give in one piece."""

from dataclasses import dataclass, replace

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.context.items import Items
from cotag.context.method import HeldOut, RefinerModel
from cotag.learning.blocks import BLOCK_ROWS, row_blocks

PIECE_CELLS = 2**23
"""About how many scores a piece holds: 32 MB."""


@dataclass(frozen=True, eq=False)
class Window:
    """Some `rows` to refine, and the rows `needed` for that, which hold them; both ascending."""

    rows: Ints
    needed: Ints


@dataclass(frozen=True, eq=False)
class TableRefiner:
    """All that it takes to refine any piece of one table."""

    model: RefinerModel
    """Already adapted to the table."""
    held_out: HeldOut
    columns: Ints | None = None
    """The table's column for each of the model's concepts, if their order differs."""

    def whole(self, items: Items) -> Floats:
        """Refine all of the table."""
        return self.held_out.patch(self._apply(items), np.arange(items.shape[0]))

    def piece(self, items: Items, window: Window) -> Floats:
        """Refine a window's rows, given the items it needs."""
        refined = self._apply(items)
        if len(window.rows) < len(window.needed):
            refined = refined[window.needed.searchsorted(window.rows)]
        return self.held_out.patch(refined, window.rows)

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


@dataclass(frozen=True, eq=False)
class TimeOrder:
    """The rows of a table by group and time, and each row's place in that order."""

    order: Ints
    places: Ints
    reach: int

    @classmethod
    def of(cls, items: Items, reach: int) -> "TimeOrder":
        """Only groups and times are read. Without them or a reach, rows keep their order."""
        keys = [key for key in (items.times, items.groups) if key is not None]
        order = np.lexsort(keys) if keys and reach else np.arange(items.shape[0])
        return cls(order, np.argsort(order), reach)

    def around(self, places: slice) -> Window:
        """The window on some consecutive places of this order."""
        wider = slice(max(places.start - self.reach, 0), places.stop + self.reach)
        return Window(np.sort(self.order[places]), np.sort(self.order[wider]))


def windows(items: Items, reach: int) -> list[Window]:
    """Cover a table with windows in order of time; the scores of `items` are not read."""
    stretches = row_blocks(items.shape[0], piece_rows(items.shape[1]))
    return list(map(TimeOrder.of(items, reach).around, stretches))


def table_order(cover: list[Window]) -> Ints:
    """Where each row of the table lies among the rows of all the windows, end to end."""
    return np.argsort(np.concatenate([window.rows for window in cover]))
