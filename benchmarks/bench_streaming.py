"""`cotag refine` on Parquet tables larger than it may hold: time, memory, and the same result.

Arguments are the numbers of rows; 5000000 needs 16 GB of disk.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow.parquet as pq

import cotag
from benchmarks.score_tables import frame, resampled
from benchmarks.timing import COTAG, table, time_and_memory

SIZES = 200_000, 600_000
BATCH = 50_000
TRAIN_ITEMS = 5000
COMPARED_ITEMS = 200_000
"""Up to this size the table is also refined in memory."""
RUNS = ("dasd", False), ("nb", True), ("logistic", True), ("auto", False), ("auto", True)


def write_table(path, items):
    """One resampled batch over and over, each time with a small shift of its own."""
    batch, random = np.asfortranarray(resampled(BATCH)[0]), np.random.default_rng(0)
    schema = frame(batch[:1]).to_arrow().schema
    with pq.ParquetWriter(path, schema, compression="none", use_dictionary=False) as writer:
        for start in range(0, items, BATCH):
            shift = 0.05 * random.standard_normal(batch.shape[1], np.float32)
            writer.write_table(frame(batch[: items - start] + shift, start).to_arrow())


def measure(folder, items):
    source, out = folder / "in.parquet", folder / "out.parquet"
    write_table(source, items)
    for method, labelled in RUNS:
        train = {f"train_{kind}": folder / f"{kind}.parquet" for kind in ("scores", "labels")}
        given = {"method": method, **(train if labelled else {})}
        options = [f"--{name.replace('_', '-')}={value}" for name, value in given.items()]
        seconds, peak = time_and_memory(*COTAG, "refine", source, "-o", out, *options)
        gap = ""
        if items <= COMPARED_ITEMS:
            in_memory = cotag.refine(pl.read_parquet(source), **given).drop("id").to_numpy()
            gap = float(abs(pl.read_parquet(out).drop("id").to_numpy() - in_memory).max())
        out.unlink()
        name = f"{method}, labels" if labelled else method
        yield [f"{items:,}", name, seconds, seconds / items * 1e6, peak / 1e9, gap]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for kind, values in zip(("scores", "labels"), resampled(TRAIN_ITEMS, 1), strict=True):
            frame(values).write_parquet(folder / f"{kind}.parquet")
        rows = [row for items in sys.argv[1:] or SIZES for row in measure(folder, int(items))]
    header = ["rows", "method", "seconds", "s a million rows", "peak GB", "difference in memory"]
    table("Parquet to Parquet, 374 concepts", header, rows)
