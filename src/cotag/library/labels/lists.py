"""Lists of shots that users collect. Like labels, they are tied to content and time."""

from dataclasses import replace

import numpy as np

from cotag.errors import CotagError
from cotag.library.labels.batches import MAX_NAME
from cotag.library.records import Hit
from cotag.library.store import lists
from cotag.library.store.catalogue import Catalogue
from cotag.library.store.database import Store
from cotag.library.store.labels import stretch_of


def entries(catalogue: Catalogue, name: str) -> dict[int, Hit]:
    """A list's entries by their positions, each under the id of the item that it most lies in."""
    stored = lists.entries(catalogue.store, name)
    _, numbers, starts, ends = np.array(stored, np.float64).reshape(-1, 4).T
    which, rows, shared = catalogue.covered(numbers.astype(np.int64), starts, ends)
    order = np.lexsort((-shared, which))
    found, first = np.unique(which[order], return_index=True)
    hits = catalogue.hits(rows[order][first], np.ones(len(found)))
    return {
        stored[at][0]: replace(hit, start=stored[at][2], end=stored[at][3])
        for at, hit in zip(found, hits, strict=True)
    }


def add(store: Store, name: str, id: str, start: float | None, end: float | None) -> None:
    """Put an item, or a stretch of its video, at the end of a list, unless it is there."""
    if not name.strip() or len(name) > MAX_NAME:
        raise CotagError(f"a list needs a name of at most {MAX_NAME} characters")
    with store.writing():
        fingerprint, first, last = stretch_of(store, id)
        if first is not None and last is not None:
            first, last = first if start is None else start, last if end is None else end
            length = lists.video_length(store, fingerprint)
            if not (0 <= first < last < np.inf and first < length):
                raise CotagError(f"{first:g} to {last:g} s is no stretch of this video")
            last = min(last, length)
        lists.append(store, name, (fingerprint, first, last))


def drop(catalogue: Catalogue, name: str, id: str | None) -> None:
    """Take the entries with this id off a list, or without an id delete the list."""
    if id is None:
        lists.drop_list(catalogue.store, name)
    else:
        held = entries(catalogue, name)
        lists.drop_entries(catalogue.store, [at for at, hit in held.items() if hit.id == id])
