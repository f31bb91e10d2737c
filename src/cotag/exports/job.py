"""What an export covers, and its guard against overwriting media or the library."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path

from cotag.errors import CotagError
from cotag.library.library import Library
from cotag.library.records import Filters, Hit, MediaFile, Tag
from cotag.media.kinds import kind_of
from cotag.names import plain


@dataclass(frozen=True)
class ExportedItem:
    """An item or a hit with its tags. Only a search gives it a score."""

    id: str
    file: MediaFile
    start: float | None
    end: float | None
    tags: tuple[Tag, ...]
    score: float | None = None

    @property
    def keywords(self) -> list[str]:
        return [plain(tag.concept) for tag in self.tags]


@dataclass(frozen=True)
class ExportJob:
    """The arguments of `export`, and the items that they select."""

    library: Library
    query: str | None
    like_item: str | None
    filters: Filters
    all: bool
    collection: str | None
    top: int | None
    raw: bool
    handles: float
    rate: float | None

    @property
    def is_search(self) -> bool:
        return self.query is not None or self.like_item is not None or self.filters != Filters()

    @property
    def is_whole_library(self) -> bool:
        return not self.is_search and self.collection is None

    @property
    def title(self) -> str:
        like = self.like_item and f"like {self.like_item}"
        return plain(self.collection or self.query or like or "cotag library")

    def hits(self) -> list[Hit]:
        """The search's hits, or the list's entries."""
        if self.collection is not None:
            return self.library.collected(self.collection)[: self.top]
        return self.library.search(
            self.query or "",
            like_item=self.like_item,
            filters=self.filters,
            all=self.all or not (self.query or self.like_item),
            top=self.top,
            raw=self.raw,
        )

    def entries(self) -> Iterator[ExportedItem]:
        """Hits by rank, a list in its order, or the library by file and time."""
        if self.is_whole_library:
            for item in islice(self.library.items(raw=self.raw), self.top):
                yield ExportedItem(item.id, item.file, item.start, item.end, item.tags)
            return
        hits = self.hits()
        items = self.library.items(ids=[hit.id for hit in hits], raw=self.raw)
        tags = {item.id: item.tags for item in items}
        for hit in hits:
            score = hit.score if self.is_search else None
            yield ExportedItem(hit.id, hit.file, hit.start, hit.end, tags.get(hit.id, ()), score)

    def by_file(self) -> Iterator[tuple[MediaFile, list[ExportedItem]]]:
        """Each file with its entries in order of time."""
        entries = self.entries()
        if not self.is_whole_library:
            entries = iter(sorted(entries, key=lambda entry: (entry.file.number, entry.start or 0)))
        for _, group in groupby(entries, key=lambda entry: entry.file.number):
            members = list(group)
            yield members[0].file, members

    def ids(self) -> list[str] | None:
        """The ids selected, or None for every item."""
        if not self.is_whole_library:
            return list(dict.fromkeys(hit.id for hit in self.hits()))
        return None if self.top is None else [entry.id for entry in self.entries()]

    def nothing(self, wanted: str = "items") -> CotagError:
        """The error for a selection without what the format needs."""
        source = "library" if self.is_whole_library else "search" if self.is_search else "list"
        advice = "; --all ranks everything anyway" if self.query and not self.all else ""
        return CotagError(f"nothing to export: the {source} has no {wanted}{advice}")

    def safe(self, target: Path) -> Path:
        """The target, unless it is a video, a photo or a file of the library."""
        real = target.resolve()
        if kind_of(real) or self.library.owns(real):
            raise CotagError(f"{target} names media or the library itself; name another file")
        return target
