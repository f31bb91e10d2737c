"""A Parquet score table larger than memory, read once for each pass over it."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self, TypeVar

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.context.items import Items, ScoreSource
from cotag.context.windows import TableRefiner, piece_rows, table_order, windows
from cotag.learning.blocks import row_blocks
from cotag.progress import Progress
from cotag.refining.memory_table import items_of
from cotag.tables.matrices import as_matrix, check_embedding_rows, finite, read_embeddings
from cotag.tables.scores import to_frame
from cotag.tables.stream import ScoreStream, open_scores, write_batches
from cotag.tables.table import ScoreTable

T = TypeVar("T")

ROWS_PER_MAPPING = 256
"""Mapped pages count as the process's memory, so a file is mapped anew after this many rows."""


@dataclass(frozen=True, eq=False)
class StreamedTable(ScoreSource):
    """Only ids, groups and times stay in memory."""

    outline: ScoreTable
    items: Items
    stream: ScoreStream
    embeddings_file: Path | None
    progress: Progress

    @property
    def source(self) -> Self:
        return self

    @property
    def shape(self) -> tuple[int, int]:
        return self.items.shape

    def load(self, rows: Ints) -> Items:
        scores, done, start = np.empty((len(rows), self.shape[1]), np.float32), 0, 0
        for batch in self._batches():
            end = int(np.searchsorted(rows, start + len(batch)))
            scores[done:end] = batch[rows[done:end] - start]
            done, start = end, start + len(batch)
            if done == len(rows):
                break
        return self._items(rows, scores)

    def map(self, work: Callable[[Floats], T]) -> Iterable[T]:
        for batch in self._batches():
            yield from Items(batch).map(work)

    def refined(self, refiner: TableRefiner) -> Any:
        values = np.concatenate(list(self._pieces(refiner, None)))
        return to_frame(self.outline.with_values(values))

    def write(self, refiner: TableRefiner, path: Path, inputs: Iterable[object]) -> None:
        # The system's temporary folder may lie in memory; the output's has room for such a table.
        write_batches(self.outline, _prefetch(self._pieces(refiner, path.parent)), path, inputs)

    def _pieces(self, refiner: TableRefiner, folder: Path | None) -> Iterator[Floats]:
        cover = windows(self.items, refiner.model.reach)

        def refine(loaded: Iterable[Floats]) -> Iterator[Floats]:
            done = 0
            for window, scores in zip(cover, loaded, strict=True):
                yield refiner.piece(self._items(window.needed, scores), window)
                done += len(window.rows)
                self.progress("Refining", done, self.shape[0])

        if not refiner.model.reach:
            yield from refine(self._batches())
            return
        # Neighbours in time may lie anywhere, and Parquet cannot be read or written by row.
        with TemporaryDirectory(prefix=".cotag-", dir=folder) as scratch:
            before, after = Path(scratch, "before.npy"), Path(scratch, "after.npy")
            self._spill(self._batches(), before)
            self._spill(refine(_read_rows(before, window.needed) for window in cover), after)
            before.unlink()
            order = table_order(cover)
            for rows in row_blocks(len(order), piece_rows(self.shape[1])):
                yield _read_rows(after, order[rows])

    def _batches(self) -> Iterator[Floats]:
        done = 0
        for batch in self.stream.batches(piece_rows(self.shape[1])):
            done += len(batch)
            self.progress(f"Reading {self.stream.path.name}", done, self.shape[0])
            yield batch

    def _items(self, rows: Ints, scores: Floats) -> Items:
        known = self.items.without_scores(rows)
        if self.embeddings_file is None:
            return replace(known, scores=scores)
        return replace(known, scores=scores, embeddings=_read_rows(self.embeddings_file, rows))

    def _spill(self, pieces: Iterable[Floats], path: Path) -> None:
        header = {"descr": np.dtype(np.float32).str, "fortran_order": False, "shape": self.shape}
        with path.open("wb") as file:
            np.lib.format.write_array_header_1_0(file, header)
            for piece in pieces:
                file.write(np.ascontiguousarray(piece).data)


def open_streamed(
    path: Path, groups: Any, times: Any, embeddings: Any, progress: Progress
) -> StreamedTable:
    """Open a Parquet table; embeddings in a file stay there too."""
    stream = open_scores(path)
    rows, vectors, file = len(stream.outline.ids), None, None
    if isinstance(embeddings, str | os.PathLike):
        file = Path(embeddings)
        check_embedding_rows(*as_matrix(file, "embeddings"), rows)
    elif embeddings is not None:
        vectors = read_embeddings(embeddings, rows)
    items = items_of(stream.outline, groups, times, vectors)
    return StreamedTable(stream.outline, items, stream, file, progress)


def _read_rows(path: Path, rows: Ints) -> Floats:
    parts = [np.load(path, "r")[rows[part]] for part in row_blocks(len(rows), ROWS_PER_MAPPING)]
    return finite(
        np.concatenate(parts),
        lambda row, column: f"{path}, row {rows[row] + 1}: value {column + 1}",
        np.float32,
    )


def _prefetch(pieces: Iterator[Floats]) -> Iterator[Floats]:
    """Compute the next piece while the caller writes this one."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, pieces, None)
        while (piece := coming.result()) is not None:
            coming = thread.submit(next, pieces, None)
            yield piece
