"""Collected lists, and exports as downloads."""

import re
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query
from fastapi.responses import FileResponse

from cotag.exports.exporting import export
from cotag.exports.formats import FORMATS
from cotag.web.inputs import ApiInput, Id, Name, Number, SearchIn, Seconds, Served
from cotag.web.outputs import HitOut

MAX_STEM_LENGTH = 40

router = APIRouter(tags=["Lists and exports"])


class EntryIn(ApiInput):
    name: Name
    """The list, which is made if it is new."""
    id: Id
    """The item to add."""
    start: Seconds | None = None
    """Where the clip begins, if not with the item."""
    end: Seconds | None = None
    """Where the clip ends, if not with the item."""


class ExportIn(SearchIn):
    format: Literal[*FORMATS]  # type: ignore[valid-type]
    """The format to write."""
    list: Name | None = None
    """A collected list, in place of a search."""
    top: Number | None = None
    """Only this many items."""
    handles: Seconds = 0
    """Seconds added before and after each clip of a timeline."""
    rate: float | None = None
    """A timeline's frames a second."""


@router.get("/lists")
def lists(library: Served) -> dict[str, int]:
    """The collected lists, with their lengths."""
    return library.lists()


@router.get("/list")
def collected(library: Served, name: Name) -> list[HitOut]:
    """A list's entries, in the order they were added."""
    return [HitOut.model_validate(hit) for hit in library.collected(name)]


@router.post("/list", status_code=204)
def collect(library: Served, pick: EntryIn) -> None:
    """Add an item to a list."""
    library.collect(pick.name, pick.id, pick.start, pick.end)


@router.delete("/list", status_code=204)
def uncollect(library: Served, name: Name, id: Id | None = None) -> None:
    """Take an item off a list, or without an id delete the list."""
    library.uncollect(name, id)


def _scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="cotag-") as folder:
        yield Path(folder)


@router.get("/export", response_class=FileResponse)
def download(
    library: Served, order: Annotated[ExportIn, Query()], folder: Annotated[Path, Depends(_scratch)]
) -> FileResponse:
    """The library, a search or a list as a file, or as a ZIP archive if it makes several."""
    stem = "-".join(re.findall(r"\w+", order.list or order.q))[:MAX_STEM_LENGTH] or "cotag"
    # Subtitles and sidecars go into a folder, because they must be named after their media.
    format = FORMATS[order.format]
    out = folder if format.shape == "per source" else folder / (stem + format.suffix)
    files = export(
        library,
        order.format,
        out,
        query=order.q or None,
        like_item=order.like,
        filters=order.filters,
        all=order.all,
        collection=order.list,
        top=order.top,
        raw=order.raw,
        handles=order.handles,
        rate=order.rate,
    )
    result = files[0]
    if len(files) > 1:
        result = folder / f"{stem}-{order.format}.zip"
        with zipfile.ZipFile(result, "w", zipfile.ZIP_DEFLATED) as archive:
            for file in files:
                archive.write(file, file.relative_to(folder))
    return FileResponse(result, filename=result.name, media_type="application/octet-stream")
