"""A library's items as arrays, addressed by row, at one moment."""

import math
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from cotag.arrays import Floats, Ints, Mask
from cotag.learning.blocks import map_threads, row_blocks
from cotag.library.records import Hit
from cotag.library.store.database import Store, as_list
from cotag.library.store.derived import AppendOnlyArray, Derived, digest
from cotag.library.store.files import media_files
from cotag.library.store.items import row_of
from cotag.library.store.settings import EPOCH, MODEL, Revision

T = TypeVar("T")

ITEM = np.dtype([("file", "<i4"), ("shot", "<i4"), ("start", "<f8"), ("end", "<f8")])
"""File 0 marks a row that is not in use; a photo has shot −1 and NaN for its times, and a file
with only sound has shot −1 and times."""
UNIT_STEP, LOGIT_STEP = 1 / 32767, 1 / 256
"""Embeddings are scanned as 16-bit integers, which NumPy widens ten times faster than halves."""
SCAN_ROWS, THREAD_ROWS = 512, 8192
"""So many widened rows stay in cache; so many are worth handing to a thread."""


class Catalogue:
    """The items of one read transaction."""

    def __init__(self, store: Store, derived: Derived) -> None:
        self.store, self.derived = store, derived
        self.model, self.epoch = MODEL.get(store), EPOCH.get(store)
        last = store.column("SELECT seq FROM sqlite_sequence WHERE name = 'items'")
        self.length: int = last[0] + 1 if last else 0
        self._removals = store.revision(Revision.REMOVALS)
        self.state = self.epoch, self._removals, self.length
        """Changes whenever the items do."""
        derived.remember("checked", self.epoch, self._drop_foreign_data)

    def __len__(self) -> int:
        return len(self.picture_rows)

    @cached_property
    def items(self) -> NDArray[np.void]:
        """An `ITEM` for each row."""
        return self._remembered(
            "items", lambda: self._item_array().rows(self.length, self._read_items)
        )

    @cached_property
    def is_item(self) -> Mask:
        """The rows in use: pictures, and files with only sound."""
        return self._remembered("is_item", lambda: np.asarray(self.items["file"] > 0))

    @cached_property
    def is_picture(self) -> Mask:
        """The rows that have an embedding, and so have scores."""

        def find() -> Mask:
            is_sound = (self.items["shot"] < 0) & ~np.isnan(self.items["start"])
            return np.asarray(self.is_item & ~is_sound)

        return self._remembered("is_picture", find)

    @cached_property
    def picture_rows(self) -> Ints:
        """The same rows, by number."""
        return self._remembered("picture_rows", lambda: np.flatnonzero(self.is_picture))

    @cached_property
    def continues_shot(self) -> Mask:
        """The rows that are of the same shot as the row before."""

        def compare() -> Mask:
            files, shots = self.items["file"], self.items["shot"]
            continues = np.zeros(self.length, bool)
            continues[1:] = (files[1:] == files[:-1]) & (shots[1:] == shots[:-1])
            return continues

        return self._remembered("continues_shot", compare)

    def embeddings(self, rows: Ints | slice) -> Floats:
        """Rows × dimensions."""
        widened: Floats = self._vectors[rows].astype(np.float32)
        widened *= self.step
        return widened

    def scan(self, rows: slice, measure: Callable[[Floats, slice], Floats]) -> Floats:
        """`measure(embeddings / step, their rows)` over a range of rows, on all cores.

        Leaving the step to be folded into the weights halves the time.
        """
        vectors = self._vectors

        def part(outer: slice) -> Floats:
            first = rows.start + outer.start
            blocks = row_blocks(outer.stop - outer.start, SCAN_ROWS)
            spans = (slice(first + block.start, first + block.stop) for block in blocks)
            return np.concatenate(
                [measure(vectors[span].astype(np.float32), span) for span in spans]
            )

        parts = row_blocks(rows.stop - rows.start, THREAD_ROWS)
        return np.concatenate(list(map_threads(part, parts)))

    def project(self, direction: Floats) -> Floats:
        """Every row's embedding times one direction. `einsum` widens as it goes, without a copy."""
        vectors, scaled = self._vectors, (direction * self.step).astype(np.float32)
        parts = row_blocks(self.length, THREAD_ROWS)
        return np.concatenate(
            list(map_threads(lambda rows: np.einsum("ij,j->i", vectors[rows], scaled), parts))
        )

    def rows_of(self, ids: Iterable[str] | None) -> Ints:
        """The rows of some items, or of all."""
        if ids is None:
            return np.flatnonzero(self.is_item)
        return np.fromiter((row_of(self.store, id) for id in ids), np.int64)

    def rows_of_file(self, number: int) -> Ints:
        """A file's rows, in order of time."""
        rows = self.store.column("SELECT row FROM items WHERE file = ? ORDER BY row", (number,))
        return np.array(rows, np.int64)

    def hits(
        self, rows: Ints, scores: Floats, labels: Floats | None = None, spans: Ints | None = None
    ) -> list[Hit]:
        """The items of some rows; `spans` holds the first and last row of each hit's parts."""
        first, last = (rows, rows) if spans is None else spans
        numbers = self.items["file"][rows].tolist()
        files = media_files(self.store, set(numbers))
        labels = np.full(len(rows), np.nan) if labels is None else labels
        return [
            Hit(id, files[number], _or_none(start), _or_none(end), score, as_label(label))
            for id, number, start, end, score, label in zip(
                self.ids(rows),
                numbers,
                self.items["start"][first].tolist(),
                self.items["end"][last].tolist(),
                scores.tolist(),
                labels.tolist(),
                strict=True,
            )
        ]

    def ids(self, rows: Ints) -> list[str]:
        """The ids of some rows."""
        return self.store.column(
            "SELECT items.id FROM json_each(?) AS asked JOIN items ON row = value ORDER BY key",
            as_list(rows.tolist()),
        )

    def covered(self, numbers: Ints, starts: Floats, ends: Floats) -> tuple[Ints, Ints, Floats]:
        """The items that overlap some stretches of files; NaN times stand for a whole file.

        Gives a stretch's index, an item's row and the seconds they share, for each such pair.
        """
        rows, keys = self._remembered("by_time", self._by_time)
        first = np.searchsorted(keys, _key(numbers, np.nan_to_num(starts)), "right") - 1
        stop = np.searchsorted(keys, _key(numbers, np.nan_to_num(ends, nan=np.inf)), "left")
        first = np.maximum(
            first, np.searchsorted(keys, _key(numbers, np.full(len(numbers), -np.inf)))
        )
        counts = np.maximum(stop - first, 0)
        which = np.repeat(np.arange(len(numbers)), counts)
        found = rows[
            np.arange(counts.sum()) + np.repeat(first - np.cumsum(counts) + counts, counts)
        ]
        items = self.items[found]
        shared = np.fmin(items["end"], ends[which]) - np.fmax(items["start"], starts[which])
        return which, found, shared

    def _by_time(self) -> tuple[Ints, NDArray[np.complex128]]:
        rows = np.flatnonzero(self.is_item)
        rows = rows[np.argsort(self.items["file"][rows], kind="stable")]
        return rows, _key(self.items["file"][rows], np.nan_to_num(self.items["start"][rows]))

    @cached_property
    def step(self) -> float:
        """What one unit of a scanned embedding stands for."""
        return LOGIT_STEP if self.model and self.model.lexicon else UNIT_STEP

    @cached_property
    def _vectors(self) -> NDArray[np.int16]:
        return self._remembered(
            "vectors", lambda: self._vector_array().rows(self.length, self._read_vectors)
        )

    def _remembered(self, slot: str, make: Callable[[], T]) -> T:
        """Shared by all transactions, until the items change."""
        return self.derived.remember(slot, self.state, make)

    def _item_array(self) -> AppendOnlyArray:
        return self.derived.array("items", digest(self.epoch, self._removals), ITEM)

    def _vector_array(self) -> AppendOnlyArray:
        return self.derived.array(
            "vectors", digest(self.epoch), np.dtype(("<i2", self._dimensions))
        )

    @property
    def _dimensions(self) -> int:
        return self.model.dimensions if self.model else 1

    def _read_items(self, rows: slice) -> NDArray[np.void]:
        items = np.zeros(rows.stop - rows.start, ITEM)
        found = self._select("file, ifnull(shot, -1), start, end FROM items", rows)
        items[[row - rows.start for row, *_ in found]] = [item[1:] for item in found]
        return items

    def _read_vectors(self, rows: slice) -> NDArray[np.int16]:
        vectors = np.zeros((rows.stop - rows.start, self._dimensions), "<i2")
        found = self._select("vector FROM embeddings", rows)
        halves = np.frombuffer(b"".join(vector for _, vector in found), "<u2")
        # A table of all 65,536 halves converts faster than arithmetic does.
        with np.errstate(invalid="ignore"):
            steps = np.arange(2**16, dtype="<u2").view("<f2").astype(np.float32) / self.step
            table = np.clip(np.nan_to_num(steps.round()), -32767, 32767).astype("<i2")
        vectors[[row - rows.start for row, _ in found]] = table[halves].reshape(
            -1, self._dimensions
        )
        return vectors

    def _select(self, what: str, rows: slice) -> list[tuple[Any, ...]]:
        query = f"SELECT row, {what} WHERE row >= ? AND row < ?"
        return self.store.select(query, (rows.start, rows.stop))

    def _drop_foreign_data(self) -> None:
        """Derived data may be damaged, or know other rows than a database from a backup does."""
        query = "SELECT max(row) FROM items WHERE row < ?"
        for stored, read in (
            (self._item_array().stored(), self._read_items),
            (self._vector_array().stored(), self._read_vectors),
        ):
            (row,) = self.store.column(query, (len(stored),))
            if len(stored) > self.length or (
                row and stored[row].tobytes() != read(slice(row, row + 1)).tobytes()
            ):
                self.derived.clear()


def as_label(value: float) -> bool | None:
    """1, 0 or NaN as True, False or None."""
    return None if math.isnan(value) else bool(value)


def _or_none(seconds: float) -> float | None:
    return None if math.isnan(seconds) else seconds


def _key(numbers: Ints, seconds: Floats) -> NDArray[np.complex128]:
    """Complex numbers sort by file, then by time."""
    keys = numbers.astype(np.complex128)
    keys.imag = seconds
    return keys
