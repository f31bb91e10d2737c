"""A TREC run: one topic for a search or a list, and for the library a topic for each concept."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from cotag.exports.job import Job
from cotag.tables.trec import write_run

# The length of a TREC run.
DEPTH = 1000


def write(job: Job, out: Path) -> Iterator[Path]:
    # A run is a ranking, so it also holds the items that a search would not count as matches.
    ranking = replace(job, all=True, top=job.top or DEPTH)
    topics = [ranking]
    if job.is_whole_library:
        topics = [replace(ranking, query=concept.name) for concept in job.library.concepts()]
    write_run((row for topic in topics for row in _rows(topic)), job.safe(out))
    yield out


def _rows(topic: Job) -> Iterator[tuple[str, str, float]]:
    """trec_eval orders by score alone, so a list's order becomes its scores."""
    title = topic.title
    for rank, hit in enumerate(topic.hits()):
        yield title, hit.id, hit.score if topic.is_search else -rank
