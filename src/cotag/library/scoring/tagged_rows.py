"""The fitted tagger's scores of every row. They depend on the row alone, so they are made once."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cotag.arrays import Floats, Ints
from cotag.context.tagger.evidence import Views
from cotag.context.tagger.model import Tagger
from cotag.context.tagger.texts import Profiles
from cotag.detectors.regions import REGIONS, Regions
from cotag.learning.blocks import map_threads, row_blocks
from cotag.library.scoring.columns import STEP, stepped
from cotag.library.store.catalogue import Catalogue
from cotag.library.store.derived import digest
from cotag.library.store.items import regions
from cotag.progress import Progress

READ_ROWS = 4096
BLOCK_ROWS, BLOCK_PAIRS = 128, 16384
"""At most so many pictures, and pairs of a picture and a concept, stay in cache."""

Work = Callable[[Views, Ints], NDArray[Any]]
"""Gives a row of results for each of some pictures, given also their rows."""


class TaggedRows:
    """The log-odds of the tagger's own concepts, stored, and those of others, built on them."""

    def __init__(self, tagger: Tagger, catalogue: Catalogue, progress: Progress) -> None:
        self._tagger, self._catalogue, self._progress = tagger, catalogue, progress
        self.basis = digest(catalogue.epoch, tagger.fingerprint)
        self._record = np.dtype([
            ("rivals", "<f4", (3, 1 + REGIONS)),
            ("log_odds", "<i2", len(tagger.names)),
        ])  # fmt: skip

    def known(self, rows: Ints, places: Ints) -> Floats:
        """Rows × some of the tagger's concepts."""
        table = self._table["log_odds"]
        few = len(places) < table.shape[1] // 16
        return np.asarray((table[rows[:, None], places] if few else table[rows][:, places]) * STEP)

    def open(self, rows: Ints, profiles: Profiles) -> Floats:
        """Rows × other concepts."""
        table = self._table

        def score(views: Views, some: Ints) -> Floats:
            rivals = table["rivals"][some].transpose(1, 2, 0)[:, : len(views.vectors)]
            related = table["log_odds"][some].T[profiles.related] * STEP
            return self._tagger.open(profiles, views, rivals, related).T

        scores = np.empty((len(rows), len(profiles.traits)), np.float32)
        self._fill(scores, rows, score, scores.shape[1])
        return scores

    def roughly(self, profile: Profiles) -> Floats:
        """One other concept on every row, from the whole picture and without reading regions."""
        table, logits = self._table, profile.logits
        own = self._catalogue.project(logits.weights[:, 0]) + logits.bias

        def score(rows: slice) -> Floats:
            parts = np.stack([table["log_odds"][rows, part] * STEP for part in profile.parts[0]])
            levels = table["rivals"][rows, 0, 0]
            return self._tagger.roughly(profile, own[rows], levels, parts[None]).ravel()

        return np.concatenate(list(map_threads(score, row_blocks(len(own), 8 * READ_ROWS))))

    def view(self, row: int) -> tuple[Views, Regions | None]:
        """One row as the tagger sees it, and its regions if it has any."""
        packed = list(regions(self._catalogue.store, [row]).values())
        return _views(self._catalogue.embeddings(np.array([row])), packed)

    @cached_property
    def _table(self) -> NDArray[np.void]:
        derived, length = self._catalogue.derived, self._catalogue.length

        def score(views: Views, _: Ints) -> NDArray[np.void]:
            log_odds, rivals = self._tagger.known(views)
            records = np.zeros(len(views), self._record)
            records["log_odds"] = stepped(log_odds.T)
            records["rivals"][..., : len(views.vectors)] = rivals.transpose(2, 0, 1)
            return records

        def make(rows: slice) -> NDArray[np.void]:
            records = np.empty(rows.stop - rows.start, self._record)
            self._fill(records, np.arange(rows.start, rows.stop), score, len(self._tagger.names))
            self._progress("Tagging", rows.stop, length)
            return records

        stored = derived.array("tagged", self.basis, self._record)
        return derived.remember("tagged", (self.basis, length), lambda: stored.rows(length, make))

    def _fill(self, results: NDArray[Any], rows: Ints, work: Work, concepts: int) -> None:
        """Regions are read on this thread, which holds the transaction, and scored on all."""
        size = min(BLOCK_ROWS, 1 + BLOCK_PAIRS // concepts)

        def fill(embeddings: Floats, packed: dict[int, bytes], first: int, places: Ints) -> None:
            some = rows[places]
            found = [packed[row] for row in some.tolist() if row in packed]
            results[places] = work(_views(embeddings[places - first], found)[0], some)

        for block in row_blocks(len(rows), READ_ROWS):
            packed = regions(self._catalogue.store, rows[block].tolist())
            has_regions = np.isin(rows[block], list(packed))
            jobs = [
                block.start + places[part]
                for places, step in (
                    (np.flatnonzero(has_regions), size),
                    (np.flatnonzero(~has_regions), 4 * size),
                )
                for part in row_blocks(len(places), step)
            ]
            embeddings = self._catalogue.embeddings(rows[block])
            list(map_threads(partial(fill, embeddings, packed, block.start), jobs))


def _views(embeddings: Floats, packed: list[bytes]) -> tuple[Views, Regions | None]:
    if not packed:
        return Views.whole(embeddings), None
    found = Regions.unpacked(packed, embeddings.shape[1])
    return Views.with_regions(embeddings, found.vectors, found.areas), found
