"""The library's folders: finding them on the disk, indexing, watching, relinking and removing."""

import os
import string
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, HTTPException

from cotag.errors import CotagError
from cotag.library.records import Activity
from cotag.media.walk import TRASH
from cotag.names import plain
from cotag.web.access import Access
from cotag.web.indexer import BackgroundIndexer
from cotag.web.inputs import ApiInput, Id, PageSize, Permitted, Served, held
from cotag.web.messages import for_browser
from cotag.web.outputs import ApiOutput, ProblemOut, Text

MAX_SUBFOLDERS = 5000
DISKS = ["/Volumes", "/media", "/run/media", "/mnt", "/"]

router = APIRouter(tags=["Folders and indexing"])
Indexer = Annotated[BackgroundIndexer, held("indexer")]


class FolderIn(ApiInput):
    path: Id
    """A folder on the server's machine."""
    watched: bool | None = None
    """Whether the server is to index its new files by itself. Null leaves that as it is."""


class MoveIn(ApiInput):
    old: Id
    """Where the files lay."""
    new: Id
    """Where they lie now."""


class FolderOut(ApiOutput):
    path: Text
    watched: bool
    online: bool


class ListingOut(ApiOutput):
    path: Text | None
    parent: Text | None
    folders: list[Text]


class ReportOut(ApiOutput):
    indexed: int
    items: int
    unchanged: int
    recognised: int
    problems: list[ProblemOut]
    waiting: dict[str, Text]
    stopped: bool


class IndexingOut(ApiOutput):
    items: int
    activity: Activity | None
    run: int
    running: bool
    stages: dict[str, tuple[float, float]]
    problem: str | None


@router.get("/disk")
def browse(access: Permitted, path: Id | None = None) -> ListingOut:
    """The folders in a folder, or without a path those to start from."""
    if path is None:
        return ListingOut(path=None, parent=None, folders=list(map(str, _starting_points(access))))
    folder = _folder(access, path)
    try:
        names = [entry.name for entry in os.scandir(folder) if entry.is_dir()]
    except OSError as error:
        raise CotagError(f"{folder}: {error.strerror}") from error
    shown = [name for name in names if not name.startswith(".") and name.lower() not in TRASH]
    inside = [folder / name for name in sorted(shown, key=str.casefold)[:MAX_SUBFOLDERS]]
    has_parent = folder.parent != folder and access.reaches(folder.parent)
    return ListingOut(
        path=str(folder),
        parent=str(folder.parent) if has_parent else None,
        folders=[str(each) for each in inside if access.reaches(each)],
    )


@router.get("/folders")
def folders(library: Served) -> list[FolderOut]:
    """The folders that were indexed."""
    return [
        FolderOut(path=str(each.path), watched=each.watched, online=_is_folder(each.path))
        for each in library.folders()
    ]


@router.post("/folders", status_code=202)
def index(library: Served, access: Permitted, indexer: Indexer, folder: FolderIn) -> None:
    """Begin to index a folder, or to scan it again."""
    path = _folder(access, folder.path)
    if folder.watched is not None:
        library.watch(path, folder.watched)
    indexer.add([path])


@router.patch("/folders", status_code=204)
def watch(library: Served, access: Permitted, folder: FolderIn) -> None:
    """Begin or end watching a folder."""
    if folder.watched is not None:
        library.watch(_permitted(access, folder.path), folder.watched)


@router.delete("/folders")
def remove(library: Served, access: Permitted, path: Id) -> int:
    """Forget a folder's files, but not their labels, and give their number. No file is deleted."""
    return library.remove(_permitted(access, path))


@router.get("/offline")
def offline(library: Served, top: PageSize = 100) -> dict[Text, list[Text]]:
    """The first files that cannot be reached, by the disk or folder they need."""
    return {need: list(map(str, paths[:top])) for need, paths in library.offline_files().items()}


@router.post("/relink")
def relink(library: Served, access: Permitted, move: MoveIn) -> int:
    """Repoint the files of a folder that has moved, and give their number."""
    return library.relink(move.old, _folder(access, move.new))


@router.get("/indexing")
def indexing(library: Served, indexer: Indexer) -> IndexingOut:
    """The number of items, the `activity` of any index, and the stages of the server's own."""
    run = indexer.run
    return IndexingOut(
        items=library.item_count(),
        activity=library.activity(),
        run=run.number,
        running=run.running,
        stages=run.stages,
        problem=run.problem and for_browser(run.problem, library.folder),
    )


@router.get("/indexing/report")
def report(library: Served, indexer: Indexer) -> ReportOut | None:
    """What the server's last index did."""
    if not (last := indexer.run.report):
        return None
    waiting = {name: for_browser(why, library.folder) for name, why in last.waiting.items()}
    return ReportOut.model_validate(replace(last, waiting=waiting))


@router.post("/indexing", status_code=202)
def rescan(library: Served, indexer: Indexer) -> None:
    """Scan all folders again that are online."""
    indexer.add(each.path for each in library.folders() if _is_folder(each.path))


@router.delete("/indexing", status_code=204)
def stop(library: Served, indexer: Indexer) -> None:
    """Stop indexing, also if it was started elsewhere. What is finished stays."""
    indexer.stop()
    library.stop_indexing()


def _starting_points(access: Access) -> list[Path]:
    if access.names and not access.folders:
        raise _forbidden("a shared server shows only the folders named when it was started")
    drives = [f"{letter}:\\" for letter in string.ascii_uppercase] if os.name == "nt" else DISKS
    return list(access.folders) or [Path.home(), *filter(_is_folder, map(Path, drives))]


def _permitted(access: Access, path: str) -> Path:
    if not Path(path).is_absolute():
        raise CotagError(f"{path}: give the folder's full path")
    if not access.reaches(real := Path(os.path.realpath(path))):
        raise _forbidden(f"{path} is outside the folders named when the server was started")
    return real


def _folder(access: Access, path: str) -> Path:
    if not _is_folder(folder := _permitted(access, path)):
        raise CotagError(f"{path} is not a folder")
    return folder


def _is_folder(path: Path) -> bool:
    """Unlike `Path.is_dir`, also False for a path that is too long or may not be read."""
    return os.path.isdir(path)  # noqa: PTH112


def _forbidden(reason: str) -> HTTPException:
    return HTTPException(403, plain(reason))
