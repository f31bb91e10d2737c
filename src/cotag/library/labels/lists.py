"""Lists of shots that users collect. Like labels, they are tied to content and time."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from cotag.errors import CotagError
from cotag.library.labels.batches import checked_name
from cotag.library.records import Hit, ListEntry
from cotag.library.store import lists
from cotag.library.store.catalogue import Catalogue
from cotag.library.store.database import NotFound, Store
from cotag.library.store.labels import FileStretch, stretch_of
from cotag.library.store.lists import SAME_TIME, StoredEntry


def entries(catalogue: Catalogue, name: str) -> list[ListEntry]:
    """A list's entries whose files are in the library, in its order.

    Each has the id of the item that was collected, or if it has left that, of the one it most
    lies in.
    """
    stored = [entry for entry in lists.entries(catalogue.store, name) if entry.file]
    fields = [(entry.file, entry.start, entry.end, entry.moment) for entry in stored]
    numbers, starts, ends, moments = np.array(fields, np.float64).reshape(-1, 4).T
    which, rows, shared = catalogue.covered(numbers.astype(np.int64), starts, ends)
    items = catalogue.items[rows]
    collected = (items["start"] <= moments[which]) & (moments[which] < items["end"])
    order = np.lexsort((-shared, ~collected, which))
    found, first = np.unique(which[order], return_index=True)
    hits = catalogue.hits(rows[order][first], np.ones(len(found)))
    return [
        ListEntry(hit.id, hit.file, one.start, one.end, 1, entry=one.entry)
        for one, hit in zip((stored[at] for at in found), hits, strict=True)
    ]


def entries_for(store: Store, name: str, hits: Iterable[Hit]) -> list[int | None]:
    """For each hit, the entry with its very range, or else one that was trimmed from it."""
    by_file = defaultdict(list)
    for entry in lists.entries(store, name):
        by_file[entry.file].append(entry)

    def entry_for(hit: Hit) -> int | None:
        held = by_file[hit.file.number]
        same = [one for one in held if _has_range(one, hit.start, hit.end)]
        trimmed = [one for one in held if one.trimmed and _is_from(one, hit)]
        return next((one.entry for one in same + trimmed), None)

    return [entry_for(hit) for hit in hits]


def create(store: Store, name: str) -> None:
    """Make an empty list, unless there is one of this name."""
    lists.create(store, checked_name(name, "list"))


def rename(store: Store, name: str, new: str) -> None:
    """Give a list a name that no other has."""
    with store.writing():
        require(store, name)
        if new != name and lists.exists(store, new):
            raise CotagError(f'there already is a list "{new}"')
        lists.rename(store, name, checked_name(new, "list"))


def require(store: Store, name: str) -> None:
    """Refuse the name of a list that does not exist."""
    if not lists.exists(store, name):
        raise NotFound(f'the library has no list "{name}"')


def add(store: Store, name: str, id: str, start: float | None, end: float | None) -> int:
    """Put an item, or a stretch of its video, at the end of a list, unless it is there."""
    with store.writing():
        create(store, name)
        item = stretch = stretch_of(store, id)
        if item[1] is not None:
            stretch = item[0], *_range(store, item, start, end)
        return lists.entry_of(store, name, stretch) or lists.append(
            store, name, stretch, middle(item)
        )


def middle(item: FileStretch) -> float | None:
    """The time by which an entry remembers the item that was collected."""
    _, start, end = item
    return None if start is None or end is None else (start + end) / 2


def trim(store: Store, name: str, entry: int, start: float | None, end: float | None) -> None:
    """Move an entry's start, its end or both, anywhere within its video."""
    with store.writing():
        one = _entry(store, name, entry)
        if one.start is None:
            raise CotagError("a photo has no start and end to trim")
        lists.trim(store, entry, *_range(store, (one.fingerprint, one.start, one.end), start, end))


def move(store: Store, name: str, entry: int, index: int) -> None:
    """Put an entry at an index among those that show. The others keep their order."""
    with store.writing():
        _entry(store, name, entry)
        others = [one for one in lists.entries(store, name) if one.entry != entry]
        places = [at for at, one in enumerate(others) if one.file] + [len(others)]
        if not 0 <= index < len(places):
            raise CotagError(f'the list "{name}" has only {len(places):,} entries')
        order = [one.entry for one in others]
        order.insert(places[index], entry)
        lists.reorder(store, order)


def drop(store: Store, name: str, entry: int) -> None:
    """Take one entry off a list."""
    with store.writing():
        lists.drop_entries(store, [_entry(store, name, entry).entry])


def drop_item(catalogue: Catalogue, name: str, id: str) -> None:
    """Take off the last entry with this id, or else the last that holds this item."""
    held = entries(catalogue, name)[::-1]
    found = [one for one in held if one.id == id]
    if not found and held:
        (item,) = catalogue.hits(catalogue.rows_of([id]), np.ones(1))
        found = [one for one in held if one.file == item.file and _holds(one, item)]
    lists.drop_entries(catalogue.store, [one.entry for one in found[:1]])


def _entry(store: Store, name: str, entry: int) -> StoredEntry:
    require(store, name)
    for one in lists.entries(store, name):
        if one.entry == entry and one.file:
            return one
    raise NotFound(f'the list "{name}" has no entry {entry}')


def _range(
    store: Store, stretch: FileStretch, start: float | None, end: float | None
) -> tuple[float, float]:
    """A stretch's times, with those that are given in their place, cut to its video."""
    fingerprint, first, last = stretch
    assert first is not None
    assert last is not None
    first, last = first if start is None else start, last if end is None else end
    length = lists.video_length(store, fingerprint)
    if not (0 <= first < last < np.inf and first < length):
        raise CotagError(f"{first:g} to {last:g} s is no stretch of this video of {length:g} s")
    return first, min(last, length)


def _has_range(entry: StoredEntry, start: float | None, end: float | None) -> bool:
    pairs = (entry.start, start), (entry.end, end)
    return all(abs((ours or 0) - (theirs or 0)) < SAME_TIME for ours, theirs in pairs)


def _is_from(entry: StoredEntry, hit: Hit) -> bool:
    return (hit.start or 0) <= (entry.moment or entry.start or 0) < (hit.end or 0)


def _holds(entry: Hit, item: Hit) -> bool:
    return (entry.start or 0) <= ((item.start or 0) + (item.end or 0)) / 2 <= (entry.end or 0)
