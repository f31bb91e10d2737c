"""The one entry to every format."""

import logging
from collections.abc import Callable
from pathlib import Path
from threading import Event

from cotag.errors import CotagError
from cotag.exports.formats import FORMATS
from cotag.exports.job import ExportJob
from cotag.library.library import Library
from cotag.library.records import Filters, undated_note
from cotag.progress import Progress, silent

MAX_HANDLES_SECONDS = 3600
MAX_RATE = 240


def export(
    library: Library,
    format: str,
    out: str | Path | None = None,
    *,
    query: str | None = None,
    like: str | Path | None = None,
    like_item: str | None = None,
    filters: Filters | None = None,
    all: bool = False,
    collection: str | None = None,
    top: int | None = None,
    raw: bool = False,
    handles: float = 0,
    rate: float | None = None,
    beside: bool = False,
    dry_run: bool = False,
    remove: bool = False,
    progress: Progress = silent,
    cancel: Event | None = None,
    notify: Callable[[str], None] = logging.getLogger(__name__).warning,  # noqa: B008
) -> list[Path]:
    """Write the whole library, a search's hits or a collected list, and return the files made.

    Parameters
    ----------
    out
        The file to write, or the folder for the formats that make a file for each source.
    query, like, like_item, filters, all
        A search, as `Library.search` takes it. Every hit is written, or the first `top`.
    collection
        The name of a collected list.
    raw
        Rank and score without refinement.
    handles
        Seconds added before and after each clip of a timeline, as far as its file reaches.
    rate
        A timeline's frames a second. By default, the highest of its clips.
    beside
        Write `xmp` sidecars beside the media, in place of `out`.
    dry_run
        Write no sidecar. `notify` is told how each would change, and those are returned.
    remove
        Take all of cotag's tags out of the sidecars, and delete those that only cotag wrote to.
    progress
        Called with a stage, the items done and their total.
    cancel
        Setting this event, from any thread, stops the export with `ExportCancelled`.
    notify
        Called with a sentence for each file that is skipped or offline. By default they are logged.

    Examples
    --------
    ::

        export(library, "otio", "cats.otio", query="cat", filters=Filters(kind="video"), handles=1)
    """
    if format not in FORMATS:
        raise CotagError(f'"{format}" is not a format; choose from {", ".join(FORMATS)}')
    if top is not None and top < 1:
        raise CotagError("top must be at least 1")
    if (handles or rate is not None) and FORMATS[format].shape != "timeline":
        raise CotagError("handles and a rate apply only to timelines")
    if not 0 <= handles <= MAX_HANDLES_SECONDS:
        raise CotagError(f"handles must be from 0 to {MAX_HANDLES_SECONDS} seconds")
    if rate is not None and not 1 <= rate <= MAX_RATE:
        raise CotagError(f"the rate must be from 1 to {MAX_RATE} frames a second")
    if beside and (format != "xmp" or out is not None):
        raise CotagError("--beside is for the xmp format, in place of -o")
    if (dry_run or remove) and format != "xmp":
        raise CotagError("--dry-run and --remove are for the xmp format")
    if out is None and not beside:
        raise CotagError("name the file or folder to write with -o")

    job = ExportJob(
        library=library,
        kind=FORMATS[format].kind,
        query=query,
        like=Path(like) if like else None,
        like_item=like_item,
        filters=filters or Filters(),
        all=all,
        collection=collection,
        top=top,
        raw=raw,
        handles=handles,
        rate=rate,
        dry_run=dry_run,
        remove=remove,
        progress=progress,
        cancel=cancel or Event(),
        notify=notify,
    )
    if job.is_search and collection is not None:
        raise CotagError("export either a search or a list, not both")
    if collection is not None and collection not in library.lists():
        raise CotagError(f'the library has no list "{collection}"')
    if (job.filters.since or job.filters.until) and (undated := library.undated(job.filters)):
        notify(undated_note(undated))
    target = None if out is None else Path(out)
    if target and FORMATS[format].shape != "per source":
        job.safe(target)
    return list(FORMATS[format].load()(job, target))
