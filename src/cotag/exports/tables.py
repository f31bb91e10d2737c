"""The formats with a row for each item: spreadsheets, JSON, scores, labels and TREC runs."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, starmap
from pathlib import Path

import polars as pl

from cotag.errors import CotagError
from cotag.exports.job import ExportedItem, ExportJob
from cotag.library.records import Filters, Hit
from cotag.library.search.query import STRAIGHT_QUOTES, parse, search_terms
from cotag.names import concept_key, plain
from cotag.output import replacing
from cotag.tables.stream import write_tables
from cotag.tables.table import ScoreTable
from cotag.tables.trec import write_run
from cotag.tables.writing import write_frame, write_frames

# The length of a TREC run.
DEPTH = 1000
CSV_COLUMNS = pl.Schema({
    "id": pl.String, "path": pl.String, "start": pl.Float64, "end": pl.Float64, "score": pl.Float64,
    "tags": pl.String, "timecode_in": pl.String, "timecode_out": pl.String,
})  # fmt: skip
CSV_BATCH_ROWS = 8192
# What an item's id adds to its video's.
SHOT = re.compile(r"#[\d.]+$")


def write_csv(job: ExportJob, out: Path) -> Iterator[Path]:
    """A spreadsheet with a row for each item."""
    rows = map(_csv_row, job.entries_with_copies())
    batches = iter(lambda: list(islice(rows, CSV_BATCH_ROWS)), [])
    frames = (pl.DataFrame(batch, CSV_COLUMNS, orient="row") for batch in batches)
    write_frames(chain([pl.DataFrame(schema=CSV_COLUMNS)], frames), out)
    yield out


def _csv_row(entry: ExportedItem) -> tuple[object, ...]:
    names, times = (plain(entry.id), plain(entry.file.path)), (entry.start, entry.end)
    tags = ", ".join(entry.keywords) or None
    return (*names, *times, entry.score, tags, *map(entry.file.timecode_at, times))


def write_json(job: ExportJob, out: Path) -> Iterator[Path]:
    """A JSON list with an object for each item, one to a line."""
    with replacing(out) as scratch, scratch.open("w", encoding="ascii") as file:
        file.write("[")
        for index, entry in enumerate(job.entries_with_copies()):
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
    ids = job.ids()
    tables = job.tracked(
        job.library.score_tables(raw=job.raw, ids=ids),
        job.library.item_count() if ids is None else len(ids),
        size=lambda table: len(table.ids),
    )
    first = next(tables, None)
    if first is None:
        raise job.nothing()
    copies = {
        file.id: [copy.id for copy in job.copies_of(file)] for file in job.library.copied_files()
    }
    write_tables((_with_copies(table, copies) for table in chain([first], tables)), out)
    yield out


def _with_copies(table: ScoreTable, copies: dict[str, list[str]]) -> ScoreTable:
    """The table with a row for each copy of an item. `copies` has their ids by that of the file."""
    if not copies:
        return table
    rows, ids = [], []
    for row, id in enumerate(table.ids):
        file = id if id in copies else SHOT.sub("", id)
        for copy in copies.get(file, [file]):
            rows.append(row)
            ids.append(copy + id.removeprefix(file))
    return ScoreTable(pl.Series("id", ids, pl.String), table.concepts, table.values[rows])


def write_labels(job: ExportJob, out: Path) -> Iterator[Path]:
    """The user's labels, as `cotag label` reads them into this library or another."""
    labels = job.library.label_table()
    if job.top or not job.is_whole_library:
        selected = job.entries() if job.is_whole_library else job.hits()
        labels = labels.filter(_within(labels, selected) | _rejected(job, labels))
    write_frame(labels, out)
    yield out


def _within(labels: pl.DataFrame, hits: Iterable[Hit | ExportedItem]) -> pl.Series:
    """Which labels are of the items that some hits cover."""
    ids, spans = set(), defaultdict(list)
    for hit in hits:
        ids.add(hit.id)
        if hit.start is not None:
            spans[hit.file.id].append((hit.start, hit.end))
    covered = (
        id in ids or any(first < end and start < last for first, last in spans[SHOT.sub("", id)])
        for id, start, end in labels.select("id", "start", "end").fill_null(0).iter_rows()
    )
    return pl.Series(covered, dtype=pl.Boolean)


def _rejected(job: ExportJob, labels: pl.DataFrame) -> pl.Series:
    """Which labels are noes to what was searched for. They keep their items out of its hits."""
    query = parse(job.query or "")
    words = [term.text for term, wanted in search_terms(query) if wanted] if query else []
    keys = {concept_key(job.library.concept_named(f'"{text}"') or text) for text in words}
    keys.add(concept_key(job.query or ""))
    names = [name for name in labels["concept"].unique() if concept_key(name) in keys]
    noes = (labels["label"] == 0) & labels["concept"].is_in(names)
    of_files = replace(job.filters, min_score=None, per_file=None)
    if noes.any() and of_files != Filters():
        noes &= _within(labels, job.library.search(filters=of_files, top=None))
    return noes


def write_lists(job: ExportJob, out: Path) -> Iterator[Path]:
    """All lists or one, as `cotag list import` reads them into this library or another."""
    if job.is_search:
        raise CotagError("the lists format holds lists, not a search; name one with --list")
    lists, name = job.library.list_table(), job.collection
    write_frame(lists if name is None else lists.filter(lists["list"] == name), job.safe(out))
    yield out


def write_trec(job: ExportJob, out: Path) -> Iterator[Path]:
    """A TREC run: one topic for a search or a list, and for the library one for each concept."""
    # A run is a ranking, so it also holds the items that a search would not count as matches.
    ranking = replace(job, all=True, top=job.top or DEPTH)
    topics = [(ranking.title, ranking)]
    if job.is_whole_library:
        names = [concept.name for concept in job.library.concepts()]
        topics = [(plain(name), replace(ranking, query=_in_pictures(name))) for name in names]
    write_run(chain.from_iterable(starmap(_run_rows, job.tracked(topics, len(topics)))), out)
    yield out


def _in_pictures(concept: str) -> str:
    """The query for a concept's scores alone: a folder named after it would give labels away."""
    # A query cannot quote a quotation mark.
    return concept if '"' in concept.translate(STRAIGHT_QUOTES) else f'shows:"{concept}"'


def _run_rows(title: str, topic: ExportJob) -> Iterator[tuple[str, str, float]]:
    """trec_eval orders by score alone, so a list's order becomes its scores."""
    hits = topic.hits()
    # A run names an item once, and several sentences may lie in one.
    firsts = {hit.id: hit for hit in reversed(hits)}
    for rank, hit in enumerate(hit for hit in hits if firsts[hit.id] is hit):
        yield title, hit.id, hit.score if topic.is_search else -rank
