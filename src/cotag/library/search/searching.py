"""One search, from its request to its hits."""

import os
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from functools import reduce
from pathlib import Path

from cotag.arrays import Floats
from cotag.detectors.protocol import item_vectors
from cotag.errors import CotagError
from cotag.library.labels.rows import UNLABELLED
from cotag.library.records import Filters, Hit
from cotag.library.scoring.snapshot import Snapshot
from cotag.library.search.matching import Matches, everything, match, resemble
from cotag.library.search.query import Query
from cotag.library.search.ranking import rank


@dataclass(frozen=True)
class SearchRequest:
    """The arguments of `Library.search`."""

    query: Query
    like: str | os.PathLike[str] | None
    like_item: str | None
    filters: Filters
    _: KW_ONLY
    all: bool
    raw: bool

    def run(self, snapshot: Snapshot, offset: int, top: int | None) -> list[Hit]:
        """A page of hits."""
        if offset < 0 or any(
            count is not None and count < 1 for count in (top, self.filters.per_file)
        ):
            raise CotagError("the numbers of hits must be at least 1, and the offset at least 0")
        catalogue, judged = snapshot.catalogue, UNLABELLED
        if not len(catalogue):
            return []
        parts = [resemble(snapshot.scoring, embedding) for embedding in self._likenesses(snapshot)]
        # Every item is somewhat like a picture, so joining would lose the moment that is most.
        join = not parts
        if self.query:
            parts.append(match(snapshot.scoring, self.query, raw=self.raw))
            if isinstance(self.query, str):
                judged = snapshot.scoring.term(self.query).judged
        matches = reduce(Matches.__and__, parts) if parts else everything(catalogue.length)
        page = slice(offset, top and offset + top)
        return rank(catalogue, matches, judged, self.filters, page, all=self.all, join=join)

    def _likenesses(self, snapshot: Snapshot) -> Iterator[Floats]:
        if self.like_item is not None:
            yield snapshot.catalogue.embeddings(snapshot.catalogue.rows_of([self.like_item]))[0]
        if self.like is not None:
            from cotag.media.photos import read_photo

            detector = snapshot.detector()
            yield item_vectors(detector, [read_photo(Path(self.like), detector.side).picture])[0]
