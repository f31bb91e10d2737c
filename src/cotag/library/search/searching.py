"""One search, from its request to its hits."""

import os
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from functools import reduce
from pathlib import Path

from cotag.arrays import Floats
from cotag.detectors.protocol import item_vectors
from cotag.errors import CotagError
from cotag.library.records import Filters, Hit
from cotag.library.scoring.snapshot import Snapshot
from cotag.library.search.matching import Matcher, Matches
from cotag.library.search.ranking import rank
from cotag.library.store.database import NotFound


@dataclass(frozen=True)
class SearchRequest:
    """The arguments of `Library.search`."""

    query: str
    like: str | os.PathLike[str] | None
    like_item: str | None
    filters: Filters
    _: KW_ONLY
    all: bool
    raw: bool
    fold: bool

    def run(self, snapshot: Snapshot, offset: int, top: int | None) -> list[Hit]:
        """A page of hits."""
        if offset < 0 or any(
            count is not None and count < 1 for count in (top, self.filters.per_file)
        ):
            raise CotagError("the numbers of hits must be at least 1, and the offset at least 0")
        matcher = Matcher(snapshot, self.query, raw=self.raw)
        if not snapshot.catalogue.is_item.any():
            return []
        if (self.like is not None or self.like_item is not None) and not len(snapshot.catalogue):
            return []
        likenesses = [matcher.resembling(embedding) for embedding in self._likenesses(snapshot)]
        matches = reduce(Matches.__and__, likenesses, matcher.matches())
        page = slice(offset, top and offset + top)
        # A listing, and a ranking of every item, leave none out.
        fold = self.fold and not self.all and bool(likenesses or self.query.strip())
        # Every item is somewhat like a picture, so joining would lose the moment that is most.
        return rank(
            matcher, matches, self.filters, page, all=self.all, join=not likenesses, fold=fold
        )

    def _likenesses(self, snapshot: Snapshot) -> Iterator[Floats]:
        if self.like_item is not None:
            yield _embedding_of(snapshot, self.like_item)
        if self.like is None:
            return
        if Path(self.like).is_file():
            from cotag.media.photos import read_photo

            detector = snapshot.detector()
            yield item_vectors(detector, [read_photo(Path(self.like), detector.side).picture])[0]
            return
        try:
            yield _embedding_of(snapshot, Path(self.like).as_posix())
        except NotFound:
            raise NotFound(f"{self.like} is neither a picture file nor an item's id") from None


def _embedding_of(snapshot: Snapshot, id: str) -> Floats:
    rows = snapshot.catalogue.rows_of([id])
    if not snapshot.catalogue.is_picture[rows].all():
        raise CotagError(f'"{id}" has only sound, so no picture is like it')
    embedding: Floats = snapshot.catalogue.embeddings(rows)[0]
    return embedding
