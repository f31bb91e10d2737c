"""Putting files into the library. Each function joins the caller's transaction."""

import functools
import os
import sqlite3
from collections.abc import Container, Iterable, Mapping, Sequence
from pathlib import Path

from cotag.library.indexing.ids import as_text, free_id
from cotag.library.indexing.results import Analysis
from cotag.library.places import UNDER, disk_of, drop_placeless, places_of, under
from cotag.library.store import Store
from cotag.media.walk import MediaPath


def add_file(store: Store, copies: Sequence[MediaPath], analysis: Analysis) -> None:
    """Store a file, found at one or more paths, with all its items.

    It succeeds a file that lay at these paths alone: it takes that file's id and, if it looks the
    same, its labels.
    """
    with store.writing() as db:
        mark = analysis.description.fingerprint
        if known := db.execute(
            "SELECT number FROM files WHERE fingerprint = ?", (mark,)
        ).fetchone():
            add_places(store, dict.fromkeys(copies, known[0]))
            return
        id = None
        for number in _vacate(db, copies):
            former = db.execute(
                "SELECT id, fingerprint FROM files WHERE number = ?"
                " AND NOT EXISTS (SELECT 1 FROM places WHERE file = number)",
                (number,),
            ).fetchone()
            if former:
                id = id or former[0]
                if _looks_the_same(db, number, analysis):
                    _hand_on(store, former[1], mark)
                drop_placeless(store, [number])
        number = _insert(db, id or free_id(db, copies[0]), analysis)
        _occupy(store, dict.fromkeys(copies, number))


def add_places(store: Store, numbers: Mapping[MediaPath, int]) -> None:
    """Note where known files lie now, and forget the places that they have moved from."""
    with store.writing() as db:
        displaced = _vacate(db, numbers)
        is_mounted = functools.cache(os.path.ismount)
        left = [
            (place.path,)
            for places in places_of(db, set(numbers.values())).values()
            for place in places
            if is_mounted(place.disk) and not place.state()[0]
        ]
        db.executemany("DELETE FROM places WHERE path = ?", left)
        _occupy(store, numbers)
        drop_placeless(store, displaced)


def add_failure(store: Store, path: Path, cause: str) -> None:
    """Note why a file could not be read. What the library had at that path stays."""
    with store.writing() as db:
        db.execute("REPLACE INTO failures VALUES (?, ?)", (os.fsencode(path), as_text(cause)))


def clear_failures(store: Store, roots: Iterable[Path], pending: Container[Path]) -> None:
    """Forget the failures under some paths, but for those that are yet to be tried again."""
    with store.writing() as db:
        for root in roots:
            failed = db.execute(f"SELECT path FROM failures WHERE {UNDER}", under(root))
            settled = [(path,) for (path,) in failed if Path(os.fsdecode(path)) not in pending]
            db.executemany("DELETE FROM failures WHERE path = ?", settled)


def _vacate(db: sqlite3.Connection, files: Iterable[MediaPath]) -> list[int]:
    """Delete the places at some paths, and return the files that lay there."""
    return [
        number
        for media in files
        for (number,) in db.execute(
            "DELETE FROM places WHERE path = ? RETURNING file", (os.fsencode(media.path),)
        )
    ]


def _occupy(store: Store, numbers: Mapping[MediaPath, int]) -> None:
    disk = functools.cache(disk_of)
    rows = [
        (os.fsencode(m.path), as_text(m.name), disk(m.path.parent), m.size, m.modified_ns, number)
        for m, number in numbers.items()
    ]
    with store.writing() as db:
        # Selecting passes over a file that was removed after it was recognised.
        db.executemany(
            "INSERT INTO places (path, name, disk, size, modified_ns, file)"
            " SELECT ?, ?, ?, ?, ?, number FROM files WHERE number = ?",
            rows,
        )
        db.executemany("DELETE FROM failures WHERE path = ?", [row[:1] for row in rows])
        store.bump("places")


def _insert(db: sqlite3.Connection, id: str, analysis: Analysis) -> int:
    columns = vars(analysis.description) | {"id": id}
    names, marks = ", ".join(columns), ", ".join("?" * len(columns))
    insert = f"INSERT INTO files ({names}) VALUES ({marks}) RETURNING number"
    number: int = db.execute(insert, list(columns.values())).fetchone()[0]
    pairs = zip(analysis.items, analysis.embeddings, strict=True)
    for count, (item, vector) in enumerate(pairs, 1):
        item_id = id if item.shot is None else f"{id}#{count}"
        row = db.execute(
            "INSERT INTO items (id, file, shot, start, end, key_time) VALUES (?, ?, ?, ?, ?, ?)",
            (item_id, number, item.shot, item.start, item.end, item.key_time),
        ).lastrowid
        db.execute("INSERT INTO embeddings VALUES (?, ?)", (row, vector.tobytes()))
        db.execute("INSERT INTO thumbnails VALUES (?, ?)", (row, item.thumbnail))
    return number


def _looks_the_same(db: sqlite3.Connection, number: int, analysis: Analysis) -> bool:
    """True after an edit of a file's metadata, which leaves even its thumbnails as they were."""
    stored = db.execute(
        "SELECT start, jpeg FROM items JOIN thumbnails USING (row) WHERE file = ? ORDER BY row",
        (number,),
    )
    return stored.fetchall() == [(item.start, item.thumbnail) for item in analysis.items]


def _hand_on(store: Store, former: str, mark: str) -> None:
    with store.writing() as db:
        move = "SET fingerprint = ? WHERE fingerprint = ?"
        db.execute(f"UPDATE collected {move}", (mark, former))
        if db.execute(f"UPDATE labels {move}", (mark, former)).rowcount:
            store.bump("labels")
