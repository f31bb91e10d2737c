"""The formats with a row for each item: spreadsheets, JSON, scores, labels and TREC runs."""

import csv
import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from cotag.exports.job import ExportJob
from cotag.names import plain
from cotag.output import replacing
from cotag.tables.spreadsheet import as_text
from cotag.tables.stream import write_tables
from cotag.tables.trec import write_run
from cotag.tables.writing import write_frame

# The length of a TREC run.
DEPTH = 1000


def write_csv(job: ExportJob, out: Path) -> Iterator[Path]:
    """A spreadsheet with a row for each item."""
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


def write_json(job: ExportJob, out: Path) -> Iterator[Path]:
    """A JSON list with an object for each item, one to a line."""
    with replacing(job.safe(out)) as scratch, scratch.open("w", encoding="ascii") as file:
        file.write("[")
        for index, entry in enumerate(job.entries()):
            record = {
                "id": entry.id,
                "path": str(entry.file.path),
                "start": entry.start,
                "end": entry.end,
                "score": entry.score,
                "tags": [vars(tag) for tag in entry.tags],
            }
            file.write((",\n" if index else "\n") + json.dumps(record))
        file.write("\n]\n")
    yield out


def write_scores(job: ExportJob, out: Path) -> Iterator[Path]:
    """A score table, as `cotag eval` and `cotag refine` read it."""
    tables = job.library.score_tables(raw=job.raw, ids=job.ids())
    first = next(tables, None)
    if first is None:
        raise job.nothing()
    write_tables(chain([first], tables), job.safe(out))
    yield out


def write_labels(job: ExportJob, out: Path) -> Iterator[Path]:
    """The user's labels, as `cotag label` reads them into this library or another."""
    labels, ids = job.library.label_table(), job.ids()
    write_frame(labels if ids is None else labels.filter(labels["id"].is_in(ids)), job.safe(out))
    yield out


def write_trec(job: ExportJob, out: Path) -> Iterator[Path]:
    """A TREC run: one topic for a search or a list, and for the library one for each concept."""
    # A run is a ranking, so it also holds the items that a search would not count as matches.
    ranking = replace(job, all=True, top=job.top or DEPTH)
    topics = [ranking]
    if job.is_whole_library:
        topics = [replace(ranking, query=concept.name) for concept in job.library.concepts()]
    write_run((row for topic in topics for row in _run_rows(topic)), job.safe(out))
    yield out


def _run_rows(topic: ExportJob) -> Iterator[tuple[str, str, float]]:
    """trec_eval orders by score alone, so a list's order becomes its scores."""
    title = topic.title
    for rank, hit in enumerate(topic.hits()):
        yield title, hit.id, hit.score if topic.is_search else -rank
