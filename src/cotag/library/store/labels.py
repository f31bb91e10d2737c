"""The tables `batches`, `labels`, `spellings` and `teachings`."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from cotag.library.store.database import LISTED, Store, as_list
from cotag.library.store.items import OF_COPIES, row_of
from cotag.library.store.settings import Revision, labels_revision
from cotag.names import as_utf8, concept_key

FileStretch = tuple[str, float | None, float | None]
"""A file's fingerprint with a start and an end, which are None for a photo."""
Label = tuple[FileStretch, bool | None]
NamedStretch = tuple[str, str, float | None, float | None]
"""An item's id before its stretch."""

KEYWORDS_BATCH = 0
"""It holds the labels of keywords. It is older than any other, so the user's own labels win."""
CORRECTION = "correction"
"""The source of a batch that is one answer to one hit."""
ITEMS = "SELECT items.id, fingerprint, start, end FROM items JOIN files ON number = file"
OF_KEYS = f"concept IN {LISTED}"
RANK = "3 * batch + ifnull(value + 1, 0)"
"""The later batch wins. Within one, as when a table says "dog" but not "puppy", a yes does."""
_IN_FORCE = (
    f"(SELECT *, rowid AS place, max({RANK}) FROM labels GROUP BY fingerprint, start, end,"
    " ifnull((SELECT atom FROM json_each(?) WHERE key = concept), concept)) WHERE value NOTNULL"
)


@dataclass(frozen=True)
class StoredLabel:
    """The last word on a stretch. A value of None withdrew those before it."""

    stretch: FileStretch
    value: bool | None
    batch: int


def stretch_of(store: Store, id: str) -> FileStretch:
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
    return int(store.change(statement, (as_utf8(source), made))[0][0])


def batches(store: Store) -> list[int]:
    """The numbers of the user's batches, oldest first."""
    query = "SELECT number FROM batches WHERE number != ? ORDER BY number"
    return store.column(query, (KEYWORDS_BATCH,))


def add(store: Store, batch: int, name: str, labels: Iterable[Label]) -> None:
    """Store labels under a name's key."""
    key = concept_key(name)
    with store.writing():
        store.change("REPLACE INTO spellings VALUES (?, ?)", (key, name))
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


def add_teaching(store: Store, batch: int, name: str, *, given_up: bool = False) -> None:
    """Store that a name is a concept beyond the lexicon, or that it is one no longer."""
    with store.writing():
        row = concept_key(name), None if given_up else name, batch
        store.change("INSERT INTO teachings VALUES (?, ?, ?)", row)
        store.bump(Revision.LEXICON)


def taught_names(store: Store) -> list[str]:
    """Oldest first."""
    names = dict(store.select("SELECT key, name FROM teachings ORDER BY batch, rowid"))
    return list(filter(None, names.values()))


def taught_in(store: Store, batch: int) -> list[str]:
    """The names that a batch taught."""
    return store.column("SELECT name FROM teachings WHERE batch = ? AND name NOTNULL", (batch,))


def stored_keys(store: Store) -> list[str]:
    """The keys that have ever had labels."""
    prefix = labels_revision("")
    return [name.removeprefix(prefix) for name in store.revisions() if name.startswith(prefix)]


def spellings(store: Store) -> dict[str, str]:
    """The name that each key was last given as."""
    return dict(store.select("SELECT key, name FROM spellings"))


def contents(store: Store, batch: int) -> tuple[str, list[tuple[str, bool | None, int]]]:
    """A batch's source, and how many labels it has of each key and value."""
    (source,) = store.column("SELECT source FROM batches WHERE number = ?", (batch,))
    return source, store.select(
        "SELECT concept, value, count(*) FROM labels WHERE batch = ?"
        " GROUP BY concept, value ORDER BY min(rowid)",
        (batch,),
    )


def drop_batch(store: Store, batch: int) -> None:
    """Delete a batch with its labels and teachings."""
    with store.writing():
        keys = store.column("SELECT DISTINCT concept FROM labels WHERE batch = ?", (batch,))
        for key in keys:
            store.bump(labels_revision(key))
        # A change of concepts makes every file's keywords be read again.
        if store.select("SELECT 1 FROM teachings WHERE batch = ?", (batch,)):
            store.bump(Revision.LEXICON)
        store.change("DELETE FROM batches WHERE number = ?", (batch,))


def of_concept(
    store: Store, keys: Sequence[str]
) -> list[tuple[int, float | None, float | None, int | None]]:
    """The file number, start, end and value of the labels under some keys; later ones win."""
    return store.select(
        "SELECT number, start, end, value FROM labels JOIN files USING (fingerprint)"
        f" WHERE {OF_KEYS} ORDER BY {RANK if keys[1:] else 'batch'}, labels.rowid",
        as_list(keys),
    )


def latest(store: Store, keys: Sequence[str]) -> list[StoredLabel]:
    """The last word on each stretch under any of some keys, oldest first."""
    rows = store.select(
        f"SELECT fingerprint, start, end, value, batch, max({RANK}) FROM labels WHERE {OF_KEYS}"
        " GROUP BY fingerprint, start, end ORDER BY batch, rowid",
        as_list(keys),
    )
    return [StoredLabel(row[:3], None if row[3] is None else bool(row[3]), row[4]) for row in rows]


def judged_with(store: Store, keys: Sequence[str], stretch: FileStretch) -> list[FileStretch]:
    """The stretches whose labels in force came from the same correction as this one's."""
    held = {label.stretch: label.batch for label in latest(store, keys)}
    batch = held.get(stretch)
    if batch is None or contents(store, batch)[0] != CORRECTION:
        return []
    return [other for other in held if held[other] == batch]


def in_force(
    store: Store, owners: Mapping[str, str]
) -> list[tuple[str, int, str, float | None, float | None]]:
    """The key, value and stretch of each label that counts, oldest first.

    `owners` has the key that each key counts under.
    """
    return store.select(
        f"SELECT concept, value, fingerprint, start, end FROM {_IN_FORCE} ORDER BY batch, place",
        (_others(owners),),
    )


def count_in_force(store: Store, owners: Mapping[str, str]) -> int:
    """The number of labels that no later one replaces or withdraws."""
    return int(store.column(f"SELECT count(*) FROM {_IN_FORCE}", (_others(owners),))[0])


def _others(owners: Mapping[str, str]) -> str:
    return json.dumps({key: owner for key, owner in owners.items() if key != owner})


def count_waiting(store: Store, batch: int) -> int:
    """The number of a batch's labels whose files the library lacks."""
    (count,) = store.column(
        "SELECT count(*) FROM labels WHERE batch = ?"
        " AND fingerprint NOT IN (SELECT fingerprint FROM files)",
        (batch,),
    )
    return int(count)
