"""The items that stand for a whole library, and when they are chosen again."""

from dataclasses import dataclass

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.context.embedded.fit import EmbeddingSpread
from cotag.library.store.catalogue import Catalogue
from cotag.library.store.derived import digest
from cotag.library.store.lock import activity

SAMPLE_ITEMS = 8192
GROWTH = 1.2
"""A library past `SAMPLE_ITEMS` is sampled again each time its size has changed by this factor."""


@dataclass(frozen=True, eq=False)
class LibrarySample:
    """Evenly spaced rows, some of which may since have been removed, and how they are spread."""

    rows: Ints
    spread: EmbeddingSpread

    def rows_in(self, catalogue: Catalogue) -> Ints:
        """Those that have not been removed."""
        return np.asarray(self.rows[catalogue.is_picture[self.rows]])


def sample_rows(rows: Ints) -> Ints:
    """They depend on the items alone, not on how those were added."""
    if len(rows) <= SAMPLE_ITEMS:
        return rows
    reach = int(SAMPLE_ITEMS * GROWTH ** _steps(len(rows)))
    return rows[np.arange(SAMPLE_ITEMS) * reach // SAMPLE_ITEMS]


def current_sample(
    catalogue: Catalogue, usual: Floats | float, *, refreshing: bool
) -> LibrarySample:
    """While an `index` adds items, readers take the sample that it made last."""
    derived, rows, epoch = catalogue.derived, catalogue.picture_rows, digest(catalogue.epoch)
    size = rows if len(rows) <= SAMPLE_ITEMS else (_steps(len(rows)), _steps(catalogue.length))
    basis = f"{epoch}-{digest(size)}"
    kept = [name for name in derived.kept("sample") if name.startswith(epoch)]
    if kept and basis not in kept and not refreshing and activity(catalogue.store):
        basis = kept[0]

    def make() -> LibrarySample:
        chosen = sample_rows(rows)
        return LibrarySample(chosen, EmbeddingSpread.of(catalogue.embeddings(chosen), usual))

    sample = derived.keep("sample", basis, LibrarySample, make)
    # The `index` may have sampled rows that came after this reader's transaction began.
    return sample if sample.rows.max() < catalogue.length else make()


def _steps(items: int) -> int:
    return int(np.log(items / SAMPLE_ITEMS) / np.log(GROWTH))
