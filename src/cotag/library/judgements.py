"""Labels in the database: adding them in batches, undoing those, and finding their items."""

import sqlite3
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.detectors.lexicon import MAX_CONCEPTS
from cotag.errors import CotagError
from cotag.library.catalogue import Catalogue, row_of
from cotag.library.indexing.ids import as_text
from cotag.library.records import LabelReport
from cotag.library.store import NotFound, Store
from cotag.library.vocabulary import Vocabulary
from cotag.names import concept_key

MAX_NAME = 200
ENOUGH_OVERLAP = 0.5

Stretch = tuple[str, float | None, float | None]
"""A file's fingerprint with a start and an end, which are None for a photo."""
Judgement = tuple[Stretch, bool | None]


@dataclass(frozen=True, eq=False)
class Judged:
    """The rows judged for a concept, in order, and their labels of 1 or 0."""

    rows: Ints
    labels: Floats

    def at(self, rows: Ints) -> Floats:
        """The labels of any rows, NaN where unjudged."""
        position = np.searchsorted(self.rows, rows)
        found = np.append(self.rows, -1)[position] == rows
        return np.where(found, np.pad(self.labels, (0, 1))[position], np.nan)


UNJUDGED = Judged(np.empty(0, np.int64), np.empty(0, np.float32))


def stretch_of(db: sqlite3.Connection, id: str) -> Stretch:
    """What a label of this item is tied to."""
    query = "SELECT fingerprint, start, end FROM items JOIN files ON number = file WHERE row = ?"
    stretch: Stretch = db.execute(query, (row_of(db, id),)).fetchone()
    return stretch


def judge(store: Store, id: str, concept: str, value: bool | None) -> LabelReport:
    """Store one label, or with None withdraw it."""
    if value not in (True, False, None):
        raise CotagError(f"a label is True, False or None, not {value!r}")
    with store.writing() as db:
        judged = [(stretch_of(db, id), value if value is None else bool(value))]
        return add_batch(store, "correction", [(concept, judged)])


def teach(store: Store, name: str, examples: Iterable[str]) -> LabelReport:
    """Add a concept, with the ids of any items that show it."""
    with store.writing() as db:
        judged: list[Judgement] = [(stretch_of(db, id), True) for id in examples]
        if not judged and Vocabulary.of(store).closed:
            raise CotagError("a trained model reads no names; give examples of the concept")
        return add_batch(store, "new concept", [(name, judged)])


def add_batch(
    store: Store, source: str, judgements: Iterable[tuple[str, list[Judgement]]]
) -> LabelReport:
    """Store each named concept's judgements, all or none. An unknown name becomes a concept."""
    with store.writing() as db:
        made = datetime.now(UTC).isoformat(timespec="seconds")
        (batch,) = db.execute(
            "INSERT INTO batches (source, made) VALUES (?, ?) RETURNING number",
            (as_text(source), made),
        ).fetchone()
        vocabulary, counts = Vocabulary.of(store), Counter[bool | None]()
        new: dict[str, str] = {}
        for name, judged in judgements:
            key = concept_key(_checked(name))
            if not vocabulary.named(name) and key not in new:
                new[key] = " ".join(name.split())
                db.execute("INSERT INTO taught VALUES (?, ?, ?)", (key, new[key], batch))
            db.executemany(
                "INSERT INTO labels VALUES (?, ?, ?, ?, ?, ?)",
                ((key, *stretch, value, batch) for stretch, value in judged),
            )
            store.bump(f"labels:{key}")
            counts.update(value for _, value in judged)
        if len(vocabulary.concepts) + len(new) > MAX_CONCEPTS:
            raise CotagError(f"{source}: a library may have at most {MAX_CONCEPTS:,} concepts")
        if new:
            store.bump("lexicon")
    return LabelReport(batch, counts[True], counts[False], tuple(new.values()))


def undo(store: Store, batch: int | None) -> LabelReport:
    """Take back a batch, by default the latest, and say what it held."""
    with store.writing() as db:
        numbers = {number for (number,) in db.execute("SELECT number FROM batches")}
        found = max(numbers, default=0) if batch is None else batch
        if found not in numbers:
            raise NotFound(
                "there is nothing to undo" if batch is None else f"there is no batch {batch}"
            )
        counts = db.execute(
            "SELECT concept, total(value = 1), total(value = 0) FROM labels WHERE batch = ?"
            " GROUP BY concept",
            (found,),
        ).fetchall()
        # A concept that this batch added stays for as long as another batch has labels of it.
        db.execute(
            "UPDATE taught SET batch = ifnull((SELECT min(batch) FROM labels"
            " WHERE concept = key AND batch != :batch), batch) WHERE batch = :batch",
            {"batch": found},
        )
        dropped = db.execute("SELECT name FROM taught WHERE batch = ?", (found,)).fetchall()
        db.execute("DELETE FROM batches WHERE number = ?", (found,))
        for revision in ["lexicon", *(f"labels:{key}" for key, *_ in counts)]:
            store.bump(revision)
    yes, no = (int(sum(row[kind] for row in counts)) for kind in (1, 2))
    return LabelReport(found, yes, no, tuple(name for (name,) in dropped))


def judged_rows(catalogue: Catalogue, key: str) -> Judged:
    """Lay a concept's labels on today's items, which may be cut otherwise than those judged.

    A yes holds for an item that shows half of what was judged, or half of which was judged. A no
    holds only in the second case, for the rest of a longer item may show the concept.
    """
    stored = catalogue.db.execute(
        "SELECT number, start, end, value FROM labels JOIN files USING (fingerprint)"
        " WHERE concept = ? ORDER BY batch, labels.rowid",
        (key,),
    ).fetchall()
    if not stored:
        return UNJUDGED
    numbers, starts, ends, values = np.array(stored, np.float64).T
    which, rows, shared = catalogue.covered(numbers.astype(np.int64), starts, ends)
    lengths = catalogue.items["end"][rows] - catalogue.items["start"][rows]
    needed = np.where(values[which] == 0, lengths, np.fmin(lengths, (ends - starts)[which]))
    holds = ~(shared < ENOUGH_OVERLAP * needed)
    rows, latest = np.unique(rows[holds][::-1], return_index=True)
    labels = values[which][holds][::-1][latest]
    return Judged(rows[~np.isnan(labels)], labels[~np.isnan(labels)].astype(np.float32))


def has_labels(db: sqlite3.Connection, key: str) -> bool:
    """Whether any label is stored under a concept's key."""
    return db.execute("SELECT 1 FROM labels WHERE concept = ?", (key,)).fetchone() is not None


def _checked(name: str) -> str:
    if not concept_key(name):
        raise CotagError("a concept needs a name")
    if name.encode(errors="replace").decode() != name:
        raise CotagError(f"the name {name!r} has bytes that are not UTF-8")
    if len(name) > MAX_NAME:
        raise CotagError(f'"{name[:40]}…" is over {MAX_NAME} characters, too long for a concept')
    return name
