"""The tables `lists` and `collected`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from cotag.library.store.database import Store
from cotag.library.store.labels import FileStretch
from cotag.names import as_utf8

SAME_TIME = 1e-3
"""Times closer than this many seconds are equal: a spreadsheet or a user rounds them."""


@dataclass(frozen=True)
class StoredEntry:
    """A row of `collected`. `file` is None while the library lacks the entry's file."""

    entry: int
    file: int | None
    fingerprint: str
    start: float | None
    end: float | None
    moment: float | None
    trimmed: bool


def sizes(store: Store) -> dict[str, int]:
    """The number of entries of each list, less those whose file has left the library."""
    return dict(
        store.select(
            "SELECT name, (SELECT count(*) FROM collected JOIN files USING (fingerprint)"
            " WHERE list = name) FROM lists ORDER BY rowid"
        )
    )


def exists(store: Store, name: str) -> bool:
    """Whether there is a list of this name."""
    return bool(store.select("SELECT 1 FROM lists WHERE name = ?", (as_utf8(name),)))


def entries(store: Store, name: str) -> list[StoredEntry]:
    """All entries of a list, in its order."""
    rows = store.select(
        "SELECT entry, number, fingerprint, start, end, moment, trimmed FROM collected"
        " LEFT JOIN files USING (fingerprint) WHERE list = ? ORDER BY position, entry",
        (as_utf8(name),),
    )
    return [StoredEntry(*row) for row in rows]


def video_length(store: Store, fingerprint: str) -> float:
    """Where the last item of a video ends."""
    query = "SELECT max(end) FROM items JOIN files ON number = file WHERE fingerprint = ?"
    return float(store.column(query, (fingerprint,))[0])


def create(store: Store, name: str) -> None:
    """Add an empty list, unless there is one of this name."""
    store.change("INSERT OR IGNORE INTO lists VALUES (?)", (name,))


def rename(store: Store, name: str, new: str) -> None:
    """Give a list a name that no other has."""
    with store.writing():
        store.change("UPDATE lists SET name = ? WHERE name = ?", (new, name))
        store.change("UPDATE collected SET list = ? WHERE list = ?", (new, name))


def delete(store: Store, name: str) -> None:
    """Delete a list with its entries."""
    with store.writing():
        store.change("DELETE FROM collected WHERE list = ?", (as_utf8(name),))
        store.change("DELETE FROM lists WHERE name = ?", (as_utf8(name),))


def entry_of(store: Store, name: str, stretch: FileStretch) -> int | None:
    """The entry of a list that is this very stretch."""
    found = store.column(
        "SELECT entry FROM collected INDEXED BY collected_by_fingerprint"
        " WHERE list = ? AND fingerprint = ?"
        " AND ifnull(max(abs(start - ?), abs(end - ?)), 0) < ?",
        (name, *stretch, SAME_TIME),
    )
    return found[0] if found else None


def append(store: Store, name: str, stretch: FileStretch, moment: float | None) -> int:
    """Put a stretch at the end of a list, and return the new entry."""
    ((entry,),) = store.change(
        "INSERT INTO collected (list, fingerprint, start, end, moment, position)"
        " SELECT ?, ?, ?, ?, ?, ifnull(max(position), 0) + 1 FROM collected WHERE list = ?"
        " RETURNING entry",
        (name, *stretch, moment, name),
    )
    return int(entry)


def trim(store: Store, entry: int, start: float, end: float) -> None:
    """Give an entry another range."""
    statement = "UPDATE collected SET start = ?, end = ?, trimmed = 1 WHERE entry = ?"
    store.change(statement, (start, end, entry))


def reorder(store: Store, order: Sequence[int]) -> None:
    """Put all entries of a list in this order."""
    store.change_many("UPDATE collected SET position = ? WHERE entry = ?", enumerate(order, 1))


def drop_entries(store: Store, dropped: Iterable[int]) -> None:
    """Take entries off their lists."""
    store.change_many("DELETE FROM collected WHERE entry = ?", [(entry,) for entry in dropped])
