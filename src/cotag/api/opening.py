"""Choosing how a score table is held: in memory, streamed from Parquet, or by Dask."""

import os
import sys
from pathlib import Path
from typing import Any

import polars as pl

from cotag.api.open_table import OpenTable, items_of
from cotag.progress import Progress, silent
from cotag.tables.matrices import read_embeddings
from cotag.tables.scores import as_scores
from cotag.tables.sources import is_parquet
from cotag.tables.text import POLARS_ERRORS

STREAMED_CELLS = 50_000_000
"""A Parquet table with more scores is streamed; refining it whole would take about 1 GB."""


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
        from cotag.api.dask_table import open_dask

        return open_dask(given, name, groups, times, embeddings)
    if isinstance(given, str | os.PathLike) and is_streamed(Path(given)):
        from cotag.api.streamed_table import open_streamed

        return open_streamed(Path(given), groups, times, embeddings, progress)
    table = as_scores(given, name)
    vectors = None if embeddings is None else read_embeddings(embeddings, len(table.ids))
    return OpenTable(given, table, items_of(table, groups, times, vectors))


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
