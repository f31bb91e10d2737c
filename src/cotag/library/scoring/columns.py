"""A stored column of log-odds for each concept, so that a search reads nothing else."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from cotag.arrays import Floats
from cotag.learning.blocks import row_blocks
from cotag.library.store.catalogue import Catalogue
from cotag.library.store.derived import AppendOnlyArray, missing_blocks

T = TypeVar("T")

STEP = np.float32(1 / 512)
"""Log-odds are stored as 16-bit multiples of this."""
CONCEPTS_PER_PASS = 1024


def stepped(log_odds: Floats) -> NDArray[np.int16]:
    return np.asarray(np.rint(log_odds / STEP).clip(-32767, 32767), "<i2", order="C")


@dataclass(frozen=True, eq=False)
class Columns(Generic[T]):
    """Columns of one kind, each with a slot and a basis, and one way to work them out."""

    catalogue: Catalogue
    place: Callable[[T], tuple[str, str]]
    log_odds: Callable[[Sequence[T], slice], Floats]
    """Rows × columns."""

    def read(self, key: T, rows: slice = slice(None)) -> Floats:
        """A copy of one column, which is brought up to date first."""
        stored = self._array(key).rows(
            self.catalogue.length, lambda rows: stepped(self.log_odds([key], rows)[:, 0])
        )
        return np.asarray(stored[rows] * STEP)

    def store(self, keys: Sequence[T]) -> None:
        """Bring many columns up to date, sharing passes among them."""
        by_length = defaultdict(list)
        for key in keys:
            by_length[len(self._array(key))].append(key)
        for length, stale in by_length.items():
            for some in (stale[part] for part in row_blocks(len(stale), CONCEPTS_PER_PASS)):
                for rows in missing_blocks(length, self.catalogue.length):
                    for key, column in zip(some, stepped(self.log_odds(some, rows).T), strict=True):
                        self._array(key).put(rows.start, column)

    def _array(self, key: T) -> AppendOnlyArray:
        return self.catalogue.derived.array(*self.place(key), np.dtype("<i2"))
