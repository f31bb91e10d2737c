"""A whole study of a real collection, as one process."""

import tempfile
from pathlib import Path

import polars as pl

from benchmarks.timing import COTAG, DATA, table, time_and_memory

FOLDER = DATA / "scores" / "corel5k-svm"


def main():
    if not FOLDER.is_dir():
        print("\nThe study needs real data: set COTAG_DATA.")
        return
    with tempfile.TemporaryDirectory() as scratch:
        page = Path(scratch, "report.html")
        seconds, memory = time_and_memory(*COTAG, "study", FOLDER, "-o", page)
        table(
            "`cotag study`",
            ["folder", "seconds", "peak memory, MB", "page, kB"],
            [[FOLDER.name, seconds, memory // 10**6, page.stat().st_size // 1000]],
        )
        methods = pl.read_csv(Path(scratch, "report-tables", "methods.csv"))
    rows = methods.select("method", "train_gain", "map", "gain", "gain_low", "gain_high", "seconds")
    table(
        f"Its methods, against a baseline MAP of {methods['baseline'][0]:.3f}",
        ["method", "gain in the train half", "test MAP", "gain", "95% interval", "seconds"],
        [
            [name, f"{train:+.1%}", after, f"{gain:+.1%}", f"{low:+.1%} to {high:+.1%}", seconds]
            for name, train, after, gain, low, high, seconds in rows.rows()
        ],
    )


if __name__ == "__main__":
    main()
