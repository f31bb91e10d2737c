"""One answer to a hit, and the answers given so far."""

from contextlib import suppress

import numpy as np

from cotag.arrays import Ints
from cotag.errors import CotagError
from cotag.library.labels.batches import NamedLabels, add_batch
from cotag.library.labels.rows import labelled_rows
from cotag.library.records import Hit, LabelReport
from cotag.library.scoring.snapshot import Snapshot
from cotag.library.search.matching import Matcher
from cotag.library.store import labels
from cotag.library.store.database import Store
from cotag.library.store.labels import FileStretch, stretch_of

JudgedHit = tuple[str, float | None, float | None]
"""A hit's id, with its start and end if those are known."""


def judged_stretches(
    snapshot: Snapshot, hit: JudgedHit, name: str, value: bool | None
) -> list[FileStretch]:
    """The items that an answer is about: the item itself, and others of its hit.

    Without times, a no to the id of a joined hit is about all its parts, and a withdrawal is
    about all that were judged together.
    """
    catalogue, store = snapshot.catalogue, snapshot.catalogue.store
    id, first, last = hit
    own, (row,) = stretch_of(store, id), catalogue.rows_of([id])
    if own[1] is None:
        return [own]
    rows = catalogue.rows_of_file(int(catalogue.items["file"][row]))
    if first is not None and last is not None:
        middles = (catalogue.items["start"][rows] + catalogue.items["end"][rows]) / 2
        rows = rows[(rows == row) | ((first <= middles) & (middles <= last))]
    elif value is None:
        keys = snapshot.vocabulary.keys_of(name, labels.stored_keys(store))
        return labels.judged_with(store, keys, own) or [own]
    else:
        shot = rows[catalogue.items["shot"][rows] == catalogue.items["shot"][row]]
        rows = np.array([row]) if value else _joined(snapshot, name, row, shot)
    return [(own[0], start, end) for start, end in catalogue.items[["start", "end"]][rows].tolist()]


def judge(store: Store, stretches: list[FileStretch], name: str, value: bool | None) -> LabelReport:
    """Store one answer, or with None withdraw it. It never makes a concept."""
    if value not in (True, False, None):
        raise CotagError(f"a label is True, False or None, not {value!r}")
    answers = [(stretch, value if value is None else bool(value)) for stretch in stretches]
    return add_batch(store, labels.CORRECTION, [NamedLabels(name, answers)])


def labelled(snapshot: Snapshot, name: str) -> list[Hit]:
    """The items judged for a concept or a search, the yeses first."""
    catalogue = snapshot.catalogue
    keys = snapshot.vocabulary.keys_of(name, labels.stored_keys(catalogue.store))
    answers = labelled_rows(catalogue, keys)
    order = np.argsort(-answers.labels, kind="stable")
    return catalogue.hits(answers.rows[order], answers.labels[order], answers.labels[order])


def _joined(snapshot: Snapshot, name: str, row: int, shot: Ints) -> Ints:
    """The parts of the hit that has this row as its best, or else the row alone."""
    # Words that cannot be searched for have no hits to join.
    with suppress(CotagError):
        if len(shot) > 1 and (matches := Matcher(snapshot, name).matches()).hits[row]:
            gaps_before = np.cumsum(~matches.hits[shot])
            parts: Ints = shot[matches.hits[shot] & (gaps_before == gaps_before[row - shot[0]])]
            if parts[matches.scores[parts].argmax()] == row:
                return parts
    return np.array([row])
