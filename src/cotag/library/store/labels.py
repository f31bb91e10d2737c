"""The tables `batches`, `labels` and `taught`."""

from collections.abc import Iterable
from datetime import UTC, datetime

from cotag.library.store.database import Store, as_list, as_text
from cotag.library.store.items import OF_COPIES, row_of
from cotag.library.store.settings import Revision, labels_revision

Stretch = tuple[str, float | None, float | None]
"""A file's fingerprint with a start and an end, which are None for a photo."""
Label = tuple[Stretch, bool | None]
NamedStretch = tuple[str, str, float | None, float | None]
"""An item's id before its stretch."""

KEYWORDS_BATCH = 0
"""It holds the labels of keywords. It is older than any other, so the user's own labels win."""
ITEMS = "SELECT items.id, fingerprint, start, end FROM items JOIN files ON number = file"


def stretch_of(store: Store, id: str) -> Stretch:
    """What a label of this item is tied to."""
    with store.reading():
        ((_, fingerprint, start, end),) = store.select(
            f"{ITEMS} WHERE row = ?", (row_of(store, id),)
        )
    return fingerprint, start, end


def stretches_named(store: Store, ids: Iterable[str]) -> list[NamedStretch]:
    """The items with some ids, which may be those of copies. A photo also answers to its name."""
    asked = as_list(ids)
    return store.select(
        f"WITH asked AS (SELECT value FROM json_each(?)) {ITEMS} WHERE items.id IN asked"
        f" UNION ALL SELECT asked, fingerprint, start, end FROM ({OF_COPIES})"
        " JOIN items USING (row) JOIN files ON number = file"
        " UNION ALL SELECT name, fingerprint, NULL, NULL FROM places"
        " JOIN files ON number = file WHERE kind = 'photo' AND name IN asked"
        " GROUP BY name HAVING count(DISTINCT file) = 1",
        asked * 2,
    )


def stretches_labelled(store: Store) -> list[NamedStretch]:
    """The items of the files that have labels."""
    return store.select(f"{ITEMS} WHERE fingerprint IN (SELECT fingerprint FROM labels)")


def new_batch(store: Store, source: str) -> int:
    """Begin a batch, and return its number."""
    made = datetime.now(UTC).isoformat(timespec="seconds")
    statement = "INSERT INTO batches (source, made) VALUES (?, ?) RETURNING number"
    return int(store.change(statement, (as_text(source), made))[0][0])


def batches(store: Store) -> list[int]:
    """The numbers of the user's batches, oldest first."""
    query = "SELECT number FROM batches WHERE number != ? ORDER BY number"
    return store.column(query, (KEYWORDS_BATCH,))


def add(store: Store, batch: int, key: str, labels: Iterable[Label]) -> None:
    """Store labels of the concept with this key."""
    with store.writing():
        store.change_many(
            "INSERT INTO labels VALUES (?, ?, ?, ?, ?, ?)",
            ((key, *stretch, value, batch) for stretch, value in labels),
        )
        store.bump(labels_revision(key))


def set_from_keywords(
    store: Store, wanted: set[tuple[str, str, float | None, float | None]]
) -> bool:
    """Make these keys and stretches the yeses of `KEYWORDS_BATCH`; True if that changes it."""
    with store.writing():
        query = "SELECT rowid, concept, fingerprint, start, end FROM labels WHERE batch = ?"
        held = {row[1:]: row[:1] for row in store.select(query, (KEYWORDS_BATCH,))}
        gone, new = held.keys() - wanted, wanted - held.keys()
        if new:
            store.change(
                "INSERT OR IGNORE INTO batches VALUES (?, 'keywords', '')", (KEYWORDS_BATCH,)
            )
        store.change_many("DELETE FROM labels WHERE rowid = ?", (held[label] for label in gone))
        store.change_many(
            f"INSERT INTO labels VALUES (?, ?, ?, ?, 1, {KEYWORDS_BATCH})", sorted(new, key=str)
        )
        for key in {label[0] for label in gone | new}:
            store.bump(labels_revision(key))
    return bool(gone or new)


def add_taught(store: Store, batch: int, key: str, name: str) -> None:
    """Store a concept beyond the lexicon."""
    with store.writing():
        store.change("INSERT INTO taught VALUES (?, ?, ?)", (key, name, batch))
        store.bump(Revision.LEXICON)


def taught_names(store: Store) -> list[str]:
    """Oldest first."""
    return store.column("SELECT name FROM taught ORDER BY batch, rowid")


def drop_batch(store: Store, batch: int) -> tuple[int, int, list[str]]:
    """Delete a batch; return its numbers of yeses and noes, and the concepts that go with it."""
    with store.writing():
        counts = store.select(
            "SELECT concept, total(value = 1), total(value = 0) FROM labels WHERE batch = ?"
            " GROUP BY concept",
            (batch,),
        )
        # A concept that this batch added stays for as long as another batch has labels of it.
        store.change(
            "UPDATE taught SET batch = ifnull((SELECT min(batch) FROM labels"
            " WHERE concept = key AND batch NOT IN (:batch, :keywords)), batch)"
            " WHERE batch = :batch",
            {"batch": batch, "keywords": KEYWORDS_BATCH},
        )
        dropped = store.column("SELECT name FROM taught WHERE batch = ?", (batch,))
        store.change("DELETE FROM batches WHERE number = ?", (batch,))
        for revision in [Revision.LEXICON, *(labels_revision(key) for key, *_ in counts)]:
            store.bump(revision)
    yes, no = (int(sum(row[kind] for row in counts)) for kind in (1, 2))
    return yes, no, dropped


def of_concept(store: Store, key: str) -> list[tuple[int, float | None, float | None, int | None]]:
    """The file number, start, end and value of a concept's labels, oldest first."""
    return store.select(
        "SELECT number, start, end, value FROM labels JOIN files USING (fingerprint)"
        " WHERE concept = ? ORDER BY batch, labels.rowid",
        (key,),
    )


def history(store: Store) -> list[tuple[str, int | None, str, float | None, float | None]]:
    """The concept's key, the value and the stretch of every label, oldest first."""
    return store.select(
        "SELECT concept, value, fingerprint, start, end FROM labels ORDER BY batch, rowid"
    )


def has_labels(store: Store, key: str) -> bool:
    """Whether any label is stored under a concept's key."""
    return bool(store.select("SELECT 1 FROM labels WHERE concept = ? LIMIT 1", (key,)))


def count_in_force(store: Store) -> int:
    """The number of labels that no later one replaces or withdraws."""
    (count,) = store.column(
        "SELECT count(value) FROM (SELECT value, max(batch) FROM labels"
        " GROUP BY concept, fingerprint, start, end)"
    )
    return int(count)


def count_waiting(store: Store, batch: int) -> int:
    """The number of a batch's labels whose files the library lacks."""
    (count,) = store.column(
        "SELECT count(*) FROM labels WHERE batch = ?"
        " AND fingerprint NOT IN (SELECT fingerprint FROM files)",
        (batch,),
    )
    return int(count)
