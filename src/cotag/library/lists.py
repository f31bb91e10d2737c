"""Lists of shots that users collect. Like labels, they are tied to content and time."""

from dataclasses import replace

import numpy as np

from cotag.errors import CotagError
from cotag.library.catalogue import Catalogue
from cotag.library.judgements import MAX_NAME, stretch_of
from cotag.library.records import Hit
from cotag.library.store import Store


def sizes(catalogue: Catalogue) -> dict[str, int]:
    """The number of entries of each list, less those whose file has left the library."""
    return dict(
        catalogue.db.execute(
            "SELECT list, count(*) FROM collected JOIN files USING (fingerprint)"
            " GROUP BY list ORDER BY min(position)"
        )
    )


def entries(catalogue: Catalogue, name: str) -> dict[int, Hit]:
    """A list's entries by their positions, each under the id of the item that it most lies in."""
    stored = catalogue.db.execute(
        "SELECT position, number, start, end FROM collected JOIN files USING (fingerprint)"
        " WHERE list = ? ORDER BY position",
        (name,),
    ).fetchall()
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
    with store.writing() as db:
        fingerprint, first, last = stretch_of(db, id)
        if first is not None and last is not None:
            first, last = first if start is None else start, last if end is None else end
            query = "SELECT max(end) FROM items JOIN files ON number = file WHERE fingerprint = ?"
            (length,) = db.execute(query, (fingerprint,)).fetchone()
            if not (0 <= first < last < np.inf and first < length):
                raise CotagError(f"{first:g} to {last:g} s is no stretch of this video")
            last = min(last, length)
        entry = name, fingerprint, first, last
        db.execute(
            "INSERT INTO collected (list, fingerprint, start, end) SELECT ?, ?, ?, ?"
            " EXCEPT SELECT list, fingerprint, start, end FROM collected WHERE list = ?",
            (*entry, name),
        )


def drop(catalogue: Catalogue, name: str, id: str | None) -> None:
    """Take the entries with this id off a list, or without an id delete the list."""
    with catalogue.store.writing() as db:
        if id is None:
            db.execute("DELETE FROM collected WHERE list = ?", (name,))
            return
        positions = [(at,) for at, hit in entries(catalogue, name).items() if hit.id == id]
        db.executemany("DELETE FROM collected WHERE position = ?", positions)
