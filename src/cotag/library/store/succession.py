"""Handing labels and list entries on to the file that succeeds an edited one."""

import os
from collections.abc import Callable
from pathlib import Path

from cotag.library.records import Stranded
from cotag.library.store.database import Store
from cotag.library.store.settings import Revision

TimeRange = tuple[float | None, float | None]
"""A start and an end in seconds, which are None for a photo."""


def is_referred_to(store: Store, fingerprint: str | None) -> bool:
    """Whether any label or list entry is tied to this content."""
    either = " UNION ALL ".join(
        f"SELECT 1 FROM {table} WHERE fingerprint = :content" for table in ("labels", "collected")
    )
    return bool(store.select(f"{either} LIMIT 1", {"content": fingerprint}))


def referred_files(store: Store) -> list[int]:
    """The files that have labels or list entries."""
    return store.column(
        "SELECT number FROM files WHERE fingerprint IN"
        " (SELECT fingerprint FROM labels UNION SELECT fingerprint FROM collected)"
    )


def hand_on(
    store: Store,
    former: str,
    successor: str,
    follow: Callable[[TimeRange], TimeRange | None],
    shift: float,
    *,
    keep_labels: bool,
) -> None:
    """Tie to the successor all that `follow` gives new times, which are `shift` seconds earlier.

    With `keep_labels`, the former content has its labels too, for a copy of it that remains.
    """
    with store.writing():
        for table in ("labels", "collected"):
            query = f"SELECT rowid, start, end FROM {table} WHERE fingerprint = ? ORDER BY rowid"
            for row, start, end in store.select(query, (former,)):
                if times := follow((start, end)):
                    if keep_labels and table == "labels":
                        copy = "INSERT INTO labels SELECT * FROM labels WHERE rowid = ?"
                        ((row,),) = store.change(f"{copy} RETURNING rowid", (row,))
                    store.change(
                        f"UPDATE {table} SET fingerprint = ?, start = ?, end = ? WHERE rowid = ?",
                        (successor, *times, row),
                    )
                    if table == "collected":
                        moved = "UPDATE collected SET moment = moment - ? WHERE rowid = ?"
                        store.change(moved, (shift, row))
        store.bump(Revision.LABELS)


def note_replaced(store: Store, fingerprint: str, path: Path) -> None:
    """Remember where this content lay, for `stranded`."""
    store.change("REPLACE INTO replaced VALUES (?, ?)", (fingerprint, os.fsencode(path)))


def stranded(store: Store) -> list[Stranded]:
    """The replaced files whose labels or list entries wait for them to return."""
    found = store.select(
        "SELECT path, (SELECT count(value) FROM (SELECT value, max(batch) FROM labels"
        "  WHERE fingerprint = replaced.fingerprint GROUP BY concept, start, end)),"
        " (SELECT count(*) FROM collected WHERE fingerprint = replaced.fingerprint)"
        " FROM replaced WHERE fingerprint NOT IN (SELECT fingerprint FROM files) ORDER BY path"
    )
    return [Stranded(Path(os.fsdecode(path)), *counts) for path, *counts in found if any(counts)]
