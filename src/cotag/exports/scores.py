"""A score table, as `cotag eval` and `cotag refine` read it."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from cotag.exports.job import Job
from cotag.tables.stream import write_tables


def write(job: Job, out: Path) -> Iterator[Path]:
    tables = job.library.score_tables(raw=job.raw, ids=job.ids())
    first = next(tables, None)
    if first is None:
        raise job.nothing()
    write_tables(chain([first], tables), job.safe(out))
    yield out
