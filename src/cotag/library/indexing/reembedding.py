"""Embedding a library's items again: for another model, or for a newer picture extractor.

Items, ids and labels stay as they are. New embeddings gather in the table `staged` and replace the
old ones in one transaction, so a reader never sees two models, and a change that was interrupted
goes on where it stopped.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cotag.extractors.pictures.evidence import EXTRACTOR, VERSION, Analysis, ModelInfo, Outcome
from cotag.library.indexing.extraction import readable
from cotag.library.indexing.tracker import ProgressTracker
from cotag.library.indexing.workers import Workers, analyse_in_order
from cotag.library.store import extractions, items
from cotag.library.store.database import Store
from cotag.library.store.settings import MODEL
from cotag.media.walk import MediaPath
from cotag.progress import Progress

THUMBNAILS_AT_ONCE = 256


def is_due(store: Store) -> bool:
    """Whether `catch_up` has any work."""
    return bool(_outdated(store) or readable(store, items.provisional_files(store)))


def use_model(store: Store, workers: Workers, progress: Progress) -> int:
    """Make the workers' model the library's.

    Returns how many files a change of model had to embed from their thumbnails.
    """
    current = MODEL.get(store)
    if not current or current.identity == workers.model.identity:
        MODEL.set(store, workers.model)
        return 0
    items.begin_staging(store, workers.model)
    _stage_files(store, workers, items.unstaged_files(store), progress)
    _stage_thumbnails(store, workers, items.unstaged_files(store), progress, keep_vectors=False)
    _swap(store, workers.model)
    return len(items.provisional_files(store))


def catch_up(store: Store, workers: Workers, progress: Progress) -> None:
    """Give older items their regions, and embed from their files those that were offline."""
    if not workers.model.has_regions:
        extractions.record_all(store, EXTRACTOR, VERSION)
    outdated, returned = _outdated(store), readable(store, items.provisional_files(store))
    if not (outdated or returned):
        return
    items.begin_staging(store, workers.model)
    _stage_files(store, workers, items.unstaged_files(store, {*outdated, *returned}), progress)
    offline = items.unstaged_files(store, outdated)
    _stage_thumbnails(store, workers, offline, progress, keep_vectors=True)
    if outdated or len(items.unstaged_files(store, returned)) < len(returned):
        _swap(store, workers.model)


def _outdated(store: Store) -> list[int]:
    return extractions.missing(store, EXTRACTOR, VERSION, ("photo", "video"))


def _stage_files(store: Store, workers: Workers, files: Sequence[int], progress: Progress) -> None:
    numbers = {media: number for number, media in readable(store, files).items()}
    tracker = ProgressTracker(store, "Embedding again", numbers, progress)

    def stage(outcomes: list[tuple[MediaPath, Outcome]]) -> None:
        if outcomes:
            with store.writing():
                for media, outcome in outcomes:
                    if isinstance(outcome, Analysis):
                        _stage_analysis(store, numbers[media], outcome)
        tracker.finish(media for media, _ in outcomes)

    analyse_in_order(workers, numbers, tracker.on_share, stage)


def _stage_analysis(store: Store, number: int, analysis: Analysis) -> None:
    """Each item takes the part that spans its keyframe, in case the parts now differ."""
    stored = items.items_of(store, number)
    starts = [item.start or 0 for item in analysis.items[1:]]
    parts = np.searchsorted(starts, [item.key_time or 0 for item in stored.values()], side="right")
    embeddings = [analysis.embeddings[part] for part in parts]
    items.stage(store, dict(zip(stored, embeddings, strict=True)), provisional=False)


def _stage_thumbnails(
    store: Store, workers: Workers, files: Sequence[int], progress: Progress, *, keep_vectors: bool
) -> None:
    rows = items.unstaged_rows(store, files)
    for start in range(0, len(rows), THUMBNAILS_AT_ONCE):
        some = rows[start : start + THUMBNAILS_AT_ONCE]
        if jpegs := items.thumbnails(store, some):
            embeddings = dict(zip(jpegs, workers.embed(list(jpegs.values())), strict=True))
            if keep_vectors:
                kept = items.vectors(store, jpegs)
                embeddings = {row: replace(embeddings[row], vector=kept[row]) for row in kept}
            items.stage(store, embeddings, provisional=True)
        progress("Embedding the thumbnails of offline files", start + len(some), len(rows))


def _swap(store: Store, model: ModelInfo) -> None:
    with store.writing():
        items.adopt_staged(store, model)
        extractions.record_all(store, EXTRACTOR, VERSION)
