"""Work on a tall matrix a block of rows at a time, on every core."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from functools import cache
from threading import Lock
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from cotag.arrays import Floats

T = TypeVar("T")
Job = TypeVar("Job")

BLOCK_ROWS = 2048
"""Enough rows for a matrix product to run at full speed, and few enough to stay in cache."""

_CORES_TAKEN = Lock()


def row_blocks(rows: int, size: int = BLOCK_ROWS) -> list[slice]:
    """Consecutive slices that cover `rows` rows."""
    return [slice(start, min(start + size, rows)) for start in range(0, rows, size)]


@contextmanager
def serial_blas() -> Iterator[int]:
    """Hold BLAS to one thread, and yield how many it had; 1 if another caller holds it already.

    Once woken, its threads spin for a tenth of a second, and slow whatever needs the cores next.
    """
    if not _CORES_TAKEN.acquire(blocking=False):
        yield 1
        return
    try:
        cores = min((pool["num_threads"] for pool in _blas().info()), default=os.cpu_count() or 1)
        with _blas().limit(limits=1):
            yield cores
    finally:
        _CORES_TAKEN.release()


def map_threads(work: Callable[[Job], T], jobs: Sequence[Job]) -> Iterator[T]:
    """The results of `work`, in order, from as many threads as BLAS may use.

    NumPy's elementwise steps use one core, so a whole job a core beats a threaded BLAS.
    """
    with serial_blas() if len(jobs) > 1 else nullcontext(1) as cores:
        if cores == 1:
            yield from map(work, jobs)
        else:
            with ThreadPoolExecutor(cores) as threads:
                yield from threads.map(work, jobs)


def map_blocks(work: Callable[[slice], T], rows: int) -> Iterator[T]:
    """The results of `work` on each block of `rows` rows, in order."""
    return map_threads(work, row_blocks(rows))


def map_rows(work: Callable[[Floats], Floats], matrix: Floats, columns: int) -> Floats:
    """Apply a function of single rows to `matrix`; the result is float32, in its memory order."""
    result = np.empty_like(matrix, np.float32, shape=(len(matrix), columns))

    def fill(rows: slice) -> None:
        result[rows] = work(matrix[rows])

    list(map_blocks(fill, len(matrix)))
    return result


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")
