"""Embedding a library's items again, for another model. Items, ids and labels stay as they are.

New embeddings gather in the table `staged` and replace the old ones in one transaction, so a
reader never sees two models, and a change that was interrupted goes on where it stopped.
"""

import os
import secrets
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

import numpy as np

from cotag.arrays import Floats
from cotag.library.indexing.results import Analysis, Model, Outcome
from cotag.library.indexing.tracker import Tracker
from cotag.library.indexing.workers import Workers, analyse_in_order
from cotag.library.places import places_of
from cotag.library.store import Store
from cotag.media.walk import MediaPath
from cotag.progress import Progress

UNSTAGED = (
    "EXISTS (SELECT 1 FROM items WHERE file = number AND row NOT IN (SELECT row FROM staged))"
)
THUMBNAILS_AT_ONCE = 256


def returned_files(store: Store) -> dict[MediaPath, int]:
    """The files whose embeddings come from thumbnails, and that can be read again."""
    return _reachable(store, "provisional")


def use_model(store: Store, workers: Workers, progress: Progress) -> int:
    """Make the workers' model the library's, and embed again the files that have returned.

    Returns how many files a change of model had to embed from their thumbnails.
    """
    current = store.setting("model")
    if current and current["identity"] != workers.model.identity:
        _begin(store, workers.model)
        _stage_files(store, workers, _reachable(store, UNSTAGED), progress)
        _stage_thumbnails(store, workers, progress)
        return _swap(store, workers.model)
    store.set_setting("model", asdict(workers.model))
    if files := returned_files(store):
        _begin(store, workers.model)
        _stage_files(store, workers, files, progress)
        if len(_reachable(store, f"provisional AND {UNSTAGED}")) < len(files):
            _swap(store, workers.model)
    return 0


def _reachable(store: Store, condition: str) -> dict[MediaPath, int]:
    with store.reading() as db:
        kinds = dict(db.execute(f"SELECT number, kind FROM files WHERE {condition}"))
        places = places_of(db, kinds)
    files = {}
    for number, kind in kinds.items():
        if place := next((place for place in places[number] if place.state()[1]), None):
            path = Path(os.fsdecode(place.path))
            files[MediaPath(path, place.name, kind, place.size, place.modified_ns)] = number
    return files


def _begin(store: Store, model: Model) -> None:
    with store.writing() as db:
        if store.setting("staged") != model.identity:
            db.execute("DELETE FROM staged")
            store.set_setting("staged", model.identity)


def _stage_files(
    store: Store, workers: Workers, numbers: dict[MediaPath, int], progress: Progress
) -> None:
    tracker = Tracker(store, "Embedding again", numbers, progress)

    def stage(outcomes: list[tuple[MediaPath, Outcome]]) -> None:
        for media, outcome in outcomes:
            if isinstance(outcome, Analysis):
                _stage_analysis(store, numbers[media], outcome)
        tracker.finish(media for media, _ in outcomes)

    analyse_in_order(workers, numbers, tracker.on_share, stage)


def _stage_analysis(store: Store, number: int, analysis: Analysis) -> None:
    """Each item takes the part that spans its keyframe, in case the parts now differ."""
    with store.reading() as db:
        items = db.execute("SELECT row, key_time FROM items WHERE file = ?", (number,)).fetchall()
    starts = [item.start or 0 for item in analysis.items[1:]]
    parts = np.searchsorted(starts, [time or 0 for _, time in items], side="right")
    _stage(store, [row for row, _ in items], analysis.embeddings[parts], provisional=False)


def _stage_thumbnails(store: Store, workers: Workers, progress: Progress) -> None:
    with store.reading() as db:
        rows = [row for (row,) in db.execute("SELECT row FROM items EXCEPT SELECT row FROM staged")]
    for start in range(0, len(rows), THUMBNAILS_AT_ONCE):
        some = rows[start : start + THUMBNAILS_AT_ONCE]
        with store.reading() as db:
            marks = ", ".join("?" * len(some))
            jpegs = dict(
                db.execute(f"SELECT row, jpeg FROM thumbnails WHERE row IN ({marks})", some)
            )
        if jpegs:
            _stage(store, jpegs, workers.embed(list(jpegs.values())), provisional=True)
        progress("Embedding the thumbnails of offline files", start + len(some), len(rows))


def _stage(store: Store, rows: Iterable[int], vectors: Floats, *, provisional: bool) -> None:
    with store.writing() as db:
        # Selecting passes over an item that was removed meanwhile.
        db.executemany(
            "REPLACE INTO staged SELECT row, ?, ? FROM items WHERE row = ?",
            [(v.tobytes(), provisional, row) for row, v in zip(rows, vectors, strict=True)],
        )


def _swap(store: Store, model: Model) -> int:
    with store.writing() as db:
        db.execute(
            "UPDATE embeddings SET vector = s.vector FROM staged s WHERE s.row = embeddings.row"
        )
        db.execute(
            "UPDATE files SET provisional = worst FROM (SELECT file, max(provisional) AS worst"
            " FROM staged JOIN items USING (row) GROUP BY file) WHERE file = number"
        )
        db.execute("DELETE FROM staged")
        store.set_setting("model", asdict(model))
        store.set_setting("epoch", secrets.token_hex(8))
        count: int = db.execute("SELECT count(*) FROM files WHERE provisional").fetchone()[0]
    return count
