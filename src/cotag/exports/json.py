"""A JSON list with an object for each item, one to a line."""

import json
from collections.abc import Iterator
from pathlib import Path

from cotag.exports.job import Job
from cotag.output import replacing


def write(job: Job, out: Path) -> Iterator[Path]:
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
