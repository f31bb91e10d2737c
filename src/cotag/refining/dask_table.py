"""Scores in a Dask array. Workers run the same sums and the same step as one machine does."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from operator import add
from pathlib import Path
from typing import Any, Self, TypeVar, cast

import dask
import dask.array as da
import numpy as np

from cotag.arrays import Floats, Ints
from cotag.context.items import Items, ScoreSource
from cotag.context.windows import TableRefiner, Window, piece_rows, table_order, windows
from cotag.errors import CotagError
from cotag.refining.memory_table import items_of
from cotag.tables.matrices import check_embedding_rows, finite, read_embeddings
from cotag.tables.sheet import check_concept_count
from cotag.tables.table import ScoreTable, numbered

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class DaskTable(ScoreSource):
    """Fitting computes at once; the refined array is lazy."""

    outline: ScoreTable
    items: Items
    scores: Any
    """Checked, float32, a chunk for each piece."""
    embeddings: Any

    @property
    def source(self) -> Self:
        return self

    @property
    def shape(self) -> tuple[int, int]:
        return self.items.shape

    def load(self, rows: Ints) -> Items:
        vectors = None if self.embeddings is None else self.embeddings[rows]
        scores, vectors = dask.compute(self.scores[rows], vectors)
        return replace(self.items.without_scores(rows), scores=scores, embeddings=vectors)

    def map(self, work: Callable[[Floats], T]) -> Iterable[T]:
        parts = dask.compute(*self._each(lambda scores: list(Items(scores).map(work))))
        return [result for part in parts for result in part]

    def total(self, work: Callable[[Floats], T]) -> T:
        parts = self._each(lambda scores: Items(scores).total(work))
        while len(parts) > 1:
            pairs = zip(parts[::2], parts[1::2], strict=False)
            parts = [dask.delayed(add)(*pair) for pair in pairs] + parts[len(parts) // 2 * 2 :]
        return cast(T, parts[0].compute())

    def refined(self, refiner: TableRefiner) -> Any:
        cover = windows(self.items, refiner.model.reach)

        def gathered(array: Any) -> Any:
            """A delayed matrix for each window, of the rows it needs."""
            if array is None:
                return [None] * len(cover)
            if refiner.model.reach:
                rows = np.concatenate([window.needed for window in cover])
                array = array[rows].rechunk((tuple(len(window.needed) for window in cover), -1))
            return array.to_delayed().ravel()

        # A task of its own, so that the model travels to each worker once.
        shared = dask.delayed(refiner, traverse=False)
        refine = dask.delayed(_refine_piece)
        pieces = [
            da.from_delayed(
                refine(shared, self.items.without_scores(window.needed), window, scores, vectors),
                (len(window.rows), self.shape[1]),
                np.float32,
            )
            for window, scores, vectors in zip(
                cover, gathered(self.scores), gathered(self.embeddings), strict=True
            )
        ]
        refined = da.concatenate(pieces)
        return refined[table_order(cover)] if refiner.model.reach else refined

    def write(self, refiner: TableRefiner, path: Path, inputs: Iterable[object]) -> None:
        raise CotagError("a Dask array is refined into a Dask array; store that with Dask")

    def _each(self, work: Callable[[Floats], object]) -> list[Any]:
        return [dask.delayed(work)(chunk) for chunk in self.scores.to_delayed().ravel()]


def open_dask(array: Any, name: str, groups: Any, times: Any, embeddings: Any) -> DaskTable:
    """Open a Dask array of scores; `embeddings` may be one too."""
    array = _sized(array, name)
    rows, columns = array.shape
    check_concept_count(columns, name)
    nothing = np.broadcast_to(np.float32(np.nan), array.shape)
    outline = ScoreTable(
        numbered(rows),
        tuple(numbered(columns)),
        nothing,
        source=name,
        has_ids=False,
        has_names=False,
    )
    if embeddings is not None:
        if not isinstance(embeddings, da.Array):
            embeddings = da.from_array(read_embeddings(embeddings, rows), name=False)
        embeddings = _sized(embeddings, "embeddings")
        check_embedding_rows(embeddings, "embeddings", rows)
        embeddings = _in_pieces(embeddings, piece_rows(columns), "embeddings")
    scores = _in_pieces(array, piece_rows(columns), name)
    return DaskTable(outline, items_of(outline, groups, times, None), scores, embeddings)


def _sized(array: Any, name: str) -> Any:
    if np.isnan(array.shape).any():
        array = array.copy().compute_chunk_sizes()
    if array.ndim != 2 or not array.size or array.dtype.kind not in "biuf":
        raise CotagError(f"{name} must be a matrix of real numbers with a row an item")
    return array


def _in_pieces(array: Any, rows: int, name: str) -> Any:
    def checked(chunk: Floats, block_id: tuple[int, int]) -> Floats:
        first = block_id[0] * rows + 1
        return finite(chunk, lambda i, j: f"{name}, row {first + i}: column {j + 1}", np.float32)

    return array.rechunk((rows, -1)).map_blocks(checked, meta=np.empty((0, 0), np.float32))


def _refine_piece(
    refiner: TableRefiner, about: Items, window: Window, scores: Floats, embeddings: Floats | None
) -> Floats:
    return refiner.piece(replace(about, scores=scores, embeddings=embeddings), window)
