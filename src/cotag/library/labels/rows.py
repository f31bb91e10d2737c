"""Labels laid on the rows of today's items."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.library.store.catalogue import Catalogue
from cotag.library.store.labels import of_concept

ENOUGH_OVERLAP = 0.5


@dataclass(frozen=True, eq=False)
class RowLabels:
    """The rows judged for a concept, in order, and their labels of 1 or 0."""

    rows: Ints
    labels: Floats

    def at(self, rows: Ints) -> Floats:
        """The labels of any rows, NaN where unjudged."""
        position = np.searchsorted(self.rows, rows)
        found = np.append(self.rows, -1)[position] == rows
        return np.where(found, np.pad(self.labels, (0, 1))[position], np.nan)


UNLABELLED = RowLabels(np.empty(0, np.int64), np.empty(0, np.float32))


def labelled_rows(
    catalogue: Catalogue, keys: Sequence[str], *, with_sounds: bool = False
) -> RowLabels:
    """Lay the labels under some keys on today's items, which may be cut otherwise than then.

    A yes holds for an item that shows half of what was judged, or half of which was judged. A no
    holds only in the second case, for the rest of a longer item may show the concept.
    """
    stored = of_concept(catalogue.store, keys)
    if not stored:
        return UNLABELLED
    numbers, starts, ends, values = np.array(stored, np.float64).T
    which, rows, shared = catalogue.covered(numbers.astype(np.int64), starts, ends)
    lengths = catalogue.items["end"][rows] - catalogue.items["start"][rows]
    needed = np.where(values[which] == 0, lengths, np.fmin(lengths, (ends - starts)[which]))
    holds = ~(shared < ENOUGH_OVERLAP * needed) & (catalogue.is_picture[rows] | with_sounds)
    rows, latest = np.unique(rows[holds][::-1], return_index=True)
    labels = values[which][holds][::-1][latest]
    return RowLabels(rows[~np.isnan(labels)], labels[~np.isnan(labels)].astype(np.float32))
