"""The user's labels, as `cotag label` reads them into this library or another."""

from collections.abc import Iterator
from pathlib import Path

from cotag.exports.job import Job
from cotag.tables.sources import write_frame


def write(job: Job, out: Path) -> Iterator[Path]:
    labels, ids = job.library.label_table(), job.ids()
    write_frame(labels if ids is None else labels.filter(labels["id"].is_in(ids)), job.safe(out))
    yield out
