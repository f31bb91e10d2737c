"""One export: the items that it covers, and where it may write."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, islice
from pathlib import Path
from threading import Event
from typing import TypeVar

from cotag.errors import CotagError
from cotag.library.library import Library
from cotag.library.records import Filters, Hit, MediaFile, Tag
from cotag.media.kinds import kind_of
from cotag.media.walk import canonical
from cotag.names import plain
from cotag.output import FileKind, check_target
from cotag.progress import Progress

STAGE = "Exporting"
ITEMS_PER_REPORT = 256

T = TypeVar("T")


class ExportCancelled(CotagError):
    """The caller stopped an export. Files that were finished stay, and no half file is left."""


@dataclass(frozen=True)
class ExportedItem:
    """An item or a hit with its tags. Only a search gives it a score, and says what matched."""

    id: str
    file: MediaFile
    start: float | None
    end: float | None
    tags: tuple[Tag, ...]
    score: float | None = None
    matched: tuple[str, ...] = ()

    @property
    def keywords(self) -> list[str]:
        return [plain(tag.concept) for tag in self.tags]


@dataclass(frozen=True, kw_only=True)
class ExportJob:
    """The arguments of `export`, and the items that they select."""

    library: Library
    kind: FileKind | None
    query: str | None
    like: Path | None
    like_item: str | None
    filters: Filters
    all: bool
    collection: str | None
    top: int | None
    raw: bool
    handles: float
    rate: float | None
    dry_run: bool
    remove: bool
    progress: Progress
    cancel: Event
    notify: Callable[[str], None]

    @property
    def is_ranked(self) -> bool:
        return bool(self.query or self.like or self.like_item)

    @property
    def is_search(self) -> bool:
        return self.is_ranked or self.query is not None or self.filters != Filters()

    @property
    def is_whole_library(self) -> bool:
        return not self.is_search and self.collection is None

    @property
    def title(self) -> str:
        example = self.like_item or (self.like and self.like.name)
        like = example and f"like {example}"
        return plain(self.collection or self.query or like or "cotag library")

    def hits(self) -> list[Hit]:
        """The search's hits, or the list's entries."""
        if self.collection is not None:
            return list(self.library.collected(self.collection)[: self.top])
        return self.library.search(
            self.query or "",
            like=self.like,
            like_item=self.like_item,
            filters=self.filters,
            all=self.all,
            top=self.top,
            raw=self.raw,
            fold=False,
        )

    def entries(self) -> Iterator[ExportedItem]:
        """Hits by rank, a list in its order, or the library by file and time."""
        return self.tracked(*self._selected())

    def entries_with_copies(self) -> Iterator[ExportedItem]:
        """`entries`, each once for every copy of its file, under that copy's id."""
        for entry in self.entries():
            if not entry.file.copies:
                yield entry
                continue
            part = entry.id.removeprefix(entry.file.id)
            for copy in self.copies_of(entry.file):
                yield replace(entry, id=copy.id + part, file=copy)

    def copies_of(self, file: MediaFile) -> list[MediaFile]:
        """A file at each of its places, but for those outside the folder that was asked for."""
        if not file.copies:
            return [file]
        folder = self.filters.folder and canonical(self.filters.folder)
        return [
            replace(file, **vars(copy), copies=())
            for copy in file.copies
            if not folder or copy.path.is_relative_to(folder)
        ]

    def by_file(self) -> Iterator[tuple[MediaFile, list[ExportedItem]]]:
        """Each copy of each file, with its entries in order of time."""
        entries, total = self._selected()
        if not self.is_whole_library:
            entries = sorted(entries, key=lambda e: (e.file.number, e.start or 0))
        for _, group in groupby(self.tracked(entries, total), key=lambda entry: entry.file.number):
            members = list(group)
            yield from ((copy, members) for copy in self.copies_of(members[0].file))

    def ids(self) -> list[str] | None:
        """The ids selected, or None for every item."""
        if not self.is_whole_library:
            return list(dict.fromkeys(hit.id for hit in self.hits()))
        return None if self.top is None else [entry.id for entry in self.entries()]

    def tracked(
        self, work: Iterable[T], total: int, size: Callable[[T], int] | None = None
    ) -> Iterator[T]:
        """Pass work on with reports of progress, until the caller cancels."""
        done = due = 0
        for piece in work:
            if done >= due:
                self.progress(STAGE, done, total)
                due = done + min(ITEMS_PER_REPORT, total // 100)
            if self.cancel.is_set():
                raise ExportCancelled("the export was cancelled")
            yield piece
            done += size(piece) if size else 1
        self.progress(STAGE, total, total)

    def nothing(self, wanted: str = "items") -> CotagError:
        """The error for a selection without what the format needs."""
        source = "library" if self.is_whole_library else "search" if self.is_search else "list"
        advice = "; --all ranks everything anyway" if self.query and not self.all else ""
        return CotagError(f"nothing to export: the {source} has no {wanted}{advice}")

    def safe(self, target: Path) -> Path:
        """The target, unless it is media, a file of the library, or a file of another kind."""
        real = target.resolve()
        if kind_of(real) or self.library.owns(real):
            raise CotagError(f"{target} names media or the library itself; name another file")
        check_target(target, kind=self.kind)
        return target

    def _selected(self) -> tuple[Iterable[ExportedItem], int]:
        if self.is_whole_library:
            items = islice(self.library.items(raw=self.raw), self.top)
            entries = (ExportedItem(i.id, i.file, i.start, i.end, i.tags) for i in items)
            count = self.library.item_count()
            return entries, min(count, self.top or count)
        hits = self.hits()
        return self._tagged(hits), len(hits)

    def _tagged(self, hits: list[Hit]) -> Iterator[ExportedItem]:
        items = self.library.items(ids=[hit.id for hit in hits], raw=self.raw)
        tags = {item.id: item.tags for item in items}
        for hit in hits:
            score = hit.score if self.is_search else None
            matched = tuple(plain(f"{match.source}: {match.snippet}") for match in hit.matched)
            matched = matched or ((self.title,) if self.is_ranked else ())
            found = tags.get(hit.id, ())
            yield ExportedItem(hit.id, hit.file, hit.start, hit.end, found, score, matched)
