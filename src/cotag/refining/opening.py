"""Choosing how a score table is held: in memory, streamed from Parquet, or by Dask."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Protocol

import polars as pl

from cotag.context.items import Items, ScoreSource
from cotag.context.windows import TableRefiner
from cotag.progress import Progress, silent
from cotag.refining.memory_table import open_in_memory
from cotag.tables.sources import is_parquet
from cotag.tables.table import ScoreTable
from cotag.tables.text import POLARS_ERRORS

STREAMED_CELLS = 50_000_000
"""A Parquet table with more scores is streamed; refining it whole would take about 1 GB."""


class OpenTable(Protocol):
    """A score table opened for refining, wherever its scores lie."""

    @property
    def outline(self) -> ScoreTable:
        """Its ids and concepts."""

    @property
    def items(self) -> Items:
        """Groups and times, and whichever of the scores and embeddings are in memory."""

    @property
    def source(self) -> ScoreSource:
        """The scores, as the methods read them."""

    def refined(self, refiner: TableRefiner) -> Any:
        """The refined scores, as the kind of thing that was given."""

    def write(self, refiner: TableRefiner, path: Path, inputs: Iterable[object]) -> None:
        """Write the refined scores, and never over one of `inputs`."""


def open_table(
    given: Any,
    name: str,
    groups: Any = None,
    times: Any = None,
    embeddings: Any = None,
    progress: Progress = silent,
) -> OpenTable:
    """Open a path, an array, a frame or a Dask array of scores; messages call it `name`."""
    if "dask.array" in sys.modules and isinstance(given, sys.modules["dask.array"].Array):
        from cotag.refining.dask_table import open_dask

        return open_dask(given, name, groups, times, embeddings)
    if isinstance(given, str | os.PathLike) and is_streamed(Path(given)):
        from cotag.refining.streamed_table import open_streamed

        return open_streamed(Path(given), groups, times, embeddings, progress)
    return open_in_memory(given, name, groups, times, embeddings)


def is_streamed(path: Path) -> bool:
    """Whether a file is a Parquet table too large to be read whole."""
    if not (is_parquet(path) and path.is_file()):
        return False
    try:
        scan = pl.scan_parquet(path, glob=False)
        cells = len(scan.collect_schema()) * int(scan.select(pl.len()).collect().item())
    except (*POLARS_ERRORS, OSError):
        return False  # The reader will say what is wrong with it.
    return cells > STREAMED_CELLS
