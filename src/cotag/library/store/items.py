"""Items with their embeddings, regions and thumbnails, and the embeddings staged for them."""

import secrets
from collections.abc import Iterable, Mapping
from itertools import zip_longest

from cotag.extractors.pictures.evidence import Analysis, Embedding, Item, ModelInfo
from cotag.library.store.database import LISTED, NotFound, Store, as_list
from cotag.library.store.settings import EPOCH, MODEL, STAGED
from cotag.names import as_utf8

OF_COPIES = """
    SELECT value AS asked, row FROM json_each(?) CROSS JOIN places
    ON places.id IN (value, rtrim(rtrim(value, '0123456789'), '#'))
    JOIN files ON number = places.file
    JOIN items ON items.id = files.id || substr(value, length(places.id) + 1)
"""
"""SQL for the items that some ids of copies stand for: `backup/a.mp4#3` for `a.mp4#3`."""
UNSTAGED = "row NOT IN (SELECT row FROM staged) AND row IN (SELECT row FROM embeddings)"


def insert(store: Store, file: int, id: str, analysis: Analysis) -> None:
    """Add the items of the file with this number and id."""
    pairs = zip_longest(analysis.items, analysis.embeddings)
    with store.writing() as db:
        for count, (item, embedding) in enumerate(pairs, 1):
            item_id = id if item.shot is None else f"{id}#{count}"
            row = db.execute(
                "INSERT INTO items (id, file, shot, start, end, key_time)"
                " VALUES (?, ?, ?, ?, ?, ?)",
                (item_id, file, item.shot, item.start, item.end, item.key_time),
            ).lastrowid
            db.execute("INSERT INTO thumbnails VALUES (?, ?)", (row, item.thumbnail))
            if embedding:
                db.execute("INSERT INTO embeddings VALUES (?, ?)", (row, embedding.vector))
            if embedding and embedding.regions:
                db.execute("INSERT INTO regions VALUES (?, ?)", (row, embedding.regions))


def count(store: Store) -> int:
    """The number of items."""
    return int(store.column("SELECT count(*) FROM items")[0])


def some_ids(store: Store, count: int) -> list[str]:
    """The ids of the first few items."""
    return store.column("SELECT id FROM items LIMIT ?", (count,))


def row_of(store: Store, id: str) -> int:
    """The row of the item with this id, which may be a copy's or typed as the file's name is."""
    found = store.column("SELECT row FROM items WHERE id = ?", (as_utf8(id),))
    if found := found or store.column(f"SELECT row FROM ({OF_COPIES})", as_list([as_utf8(id)])):
        return int(found[0])
    raise NotFound(f'the library has no item "{id}"')


def items_of(store: Store, file: int) -> dict[int, Item]:
    """A file's items by their rows, in order of time."""
    stored = store.select(
        "SELECT row, jpeg, shot, start, end, key_time FROM items JOIN thumbnails USING (row)"
        " WHERE file = ? ORDER BY row",
        (file,),
    )
    return {row: Item(*item) for row, *item in stored}


def times_of(store: Store, file: int) -> tuple[tuple[float, float, float], ...]:
    """The start, end and keyframe's time of each item of a video."""
    query = "SELECT start, end, key_time FROM items WHERE file = ? ORDER BY row"
    return tuple(store.select(query, (file,)))


def thumbnails(store: Store, rows: Iterable[int]) -> dict[int, bytes]:
    """The JPEGs of those rows that hold an item."""
    return _by_row(store, "jpeg FROM thumbnails", rows)


def first_thumbnails(store: Store, files: Iterable[int]) -> dict[int, bytes]:
    """The JPEG of each file's first item, by the file's number."""
    query = f"SELECT file, min(row) AS row FROM items WHERE file IN {LISTED} GROUP BY file"
    found = f"SELECT file, jpeg FROM ({query}) JOIN thumbnails USING (row)"
    return dict(store.select(found, as_list(files)))


def vectors(store: Store, rows: Iterable[int]) -> dict[int, bytes]:
    """The stored embeddings of those rows that hold an item."""
    return _by_row(store, "vector FROM embeddings", rows)


def regions(store: Store, rows: Iterable[int]) -> dict[int, bytes]:
    """The packed regions of those rows that have them. Within an epoch, no old row gains any."""
    return _by_row(store, "packed FROM regions", rows)


def provisional_files(store: Store) -> list[int]:
    """The files that were embedded from their thumbnails."""
    return store.column("SELECT number FROM files WHERE provisional")


def unstaged_files(store: Store, among: Iterable[int] | None = None) -> list[int]:
    """The files with an item that has no staged embedding."""
    query = f"SELECT DISTINCT file FROM items WHERE {UNSTAGED}"
    if among is None:
        return store.column(query)
    return store.column(f"{query} AND file IN {LISTED}", as_list(among))


def unstaged_rows(store: Store, files: Iterable[int]) -> list[int]:
    """The items of some files that have no staged embedding."""
    query = f"SELECT row FROM items WHERE file IN {LISTED} AND {UNSTAGED}"
    return store.column(query, as_list(files))


def begin_staging(store: Store, model: ModelInfo) -> None:
    """Drop what was staged for another model."""
    with store.writing():
        if STAGED.get(store) != model.identity:
            store.change("DELETE FROM staged")
            STAGED.set(store, model.identity)


def stage(store: Store, embeddings: Mapping[int, Embedding], *, provisional: bool) -> None:
    """Note new embeddings of some items, which readers do not see yet."""
    # Selecting passes over an item that was removed meanwhile.
    store.change_many(
        "REPLACE INTO staged SELECT row, ?, ?, ? FROM items WHERE row = ?",
        [(new.vector, provisional, new.regions, row) for row, new in embeddings.items()],
    )


def adopt_staged(store: Store, model: ModelInfo) -> None:
    """Put all staged embeddings in force at once."""
    with store.writing():
        store.change(
            "UPDATE embeddings SET vector = s.vector FROM staged s WHERE s.row = embeddings.row"
        )
        store.change(
            "UPDATE files SET provisional = worst FROM (SELECT file, max(provisional) AS worst"
            " FROM staged JOIN items USING (row) GROUP BY file) WHERE file = number"
        )
        store.change("DELETE FROM regions WHERE row IN (SELECT row FROM staged)")
        store.change("INSERT INTO regions SELECT row, regions FROM staged WHERE length(regions)")
        store.change("DELETE FROM staged")
        MODEL.set(store, model)
        EPOCH.set(store, secrets.token_hex(8))


def _by_row(store: Store, what: str, rows: Iterable[int]) -> dict[int, bytes]:
    return dict(store.select(f"SELECT row, {what} WHERE row IN {LISTED}", as_list(rows)))
