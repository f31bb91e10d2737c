"""Exports as downloads: in one call, or in the background with progress."""

import re
import tempfile
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query
from fastapi.responses import FileResponse

from cotag.errors import CotagError
from cotag.exports.exporting import export
from cotag.exports.formats import FORMATS
from cotag.library.library import Library
from cotag.web.downloads import Download, Downloads
from cotag.web.inputs import Name, Number, SearchIn, Seconds, Served, Uploaded, held
from cotag.web.messages import for_browser
from cotag.web.outputs import ApiOutput
from cotag.web.uploads import Uploads

MAX_STEM_LENGTH = 40
MAX_NOTES = 200

router = APIRouter(tags=["Exports"])
Started = Annotated[Downloads, held("downloads")]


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


class DownloadOut(ApiOutput):
    key: str
    stage: str = ""
    share: float = 0
    notes: list[str] = []  # noqa: RUF012
    name: str | None = None


def _scratch() -> Iterator[Download]:
    with tempfile.TemporaryDirectory(prefix="cotag-") as folder:
        yield Download(Path(folder))


@router.get("/export", response_class=FileResponse)
def export_now(
    library: Served,
    uploads: Uploaded,
    wanted: Annotated[ExportIn, Query()],
    download: Annotated[Download, Depends(_scratch)],
) -> FileResponse:
    """The library, a search or a list as a file, or as a ZIP archive if it makes several."""
    return _attachment(_write(library, uploads, wanted, download))


@router.post("/exports", status_code=202)
def start(library: Served, uploads: Uploaded, downloads: Started, wanted: ExportIn) -> DownloadOut:
    """Begin the same export in the background."""
    return DownloadOut(key=downloads.start(partial(_write, library, uploads, wanted)))


@router.get("/exports/{key}")
def follow(library: Served, downloads: Started, key: Name) -> DownloadOut:
    """How far an export is, and which files are offline or skipped. It has a `name` once done."""
    download, file = downloads.find(key)
    name = file.result().name if file.done() else None
    notes = [for_browser(note, library.folder) for note in download.notes[:MAX_NOTES]]
    return DownloadOut(key=key, stage=download.stage, share=download.share, notes=notes, name=name)


@router.get("/exports/{key}/file", response_class=FileResponse)
def fetch(downloads: Started, key: Name) -> FileResponse:
    """The file of an export that is done."""
    _, file = downloads.find(key)
    if not file.done():
        raise CotagError("this export is still being written")
    return _attachment(file.result())


@router.delete("/exports/{key}", status_code=204)
def cancel(downloads: Started, key: Name) -> None:
    """Cancel an export."""
    downloads.discard(key)


def _write(library: Library, uploads: Uploads, wanted: ExportIn, download: Download) -> Path:
    stem = "-".join(re.findall(r"\w+", wanted.list or wanted.q))[:MAX_STEM_LENGTH] or "cotag"
    # Subtitles and sidecars go into a folder, because they must be named after their media.
    format, folder = FORMATS[wanted.format], download.folder
    files = export(
        library,
        wanted.format,
        folder if format.shape == "per source" else folder / (stem + format.suffix),
        query=wanted.q or None,
        like=wanted.picture and uploads.path(wanted.picture),
        like_item=wanted.like,
        filters=wanted.filters(library),
        all=wanted.all,
        collection=wanted.list,
        top=wanted.top,
        raw=wanted.raw,
        handles=wanted.handles,
        rate=wanted.rate,
        progress=download.progress,
        cancel=download.cancel,
        notify=download.notes.append,
    )
    if not files:
        raise CotagError("; ".join(["there is nothing to write", *download.notes[:1]]))
    if len(files) == 1:
        return files[0]
    result = folder / f"{stem}-{wanted.format}.zip"
    with zipfile.ZipFile(result, "w", zipfile.ZIP_DEFLATED) as archive:
        for done, file in enumerate(files):
            download.progress("Packing", done, len(files))
            archive.write(file, file.relative_to(folder))
    return result


def _attachment(file: Path) -> FileResponse:
    return FileResponse(file, filename=file.name, media_type="application/octet-stream")
