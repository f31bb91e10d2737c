"""A spreadsheet with a row for each item."""

import csv
from collections.abc import Iterator
from pathlib import Path

from cotag.exports.job import Job
from cotag.exports.text import plain
from cotag.output import replacing
from cotag.tables.spreadsheet import as_text


def write(job: Job, out: Path) -> Iterator[Path]:
    with (
        replacing(job.safe(out)) as scratch,
        scratch.open("w", encoding="utf-8", newline="") as file,
    ):
        rows = csv.writer(file)
        rows.writerow(["id", "path", "start", "end", "score", "tags"])
        for entry in job.entries():
            names = as_text(plain(entry.id)), as_text(plain(entry.file.path))
            tags = as_text(", ".join(entry.keywords))
            rows.writerow([*names, entry.start, entry.end, entry.score, tags])
    yield out
