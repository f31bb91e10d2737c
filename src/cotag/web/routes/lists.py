"""Collected lists and their entries."""

from functools import cache
from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from cotag.library.records import Hit
from cotag.web.inputs import MAX_PAGE, ApiInput, Id, Name, Number, Position, Seconds, Served
from cotag.web.outputs import HitOut

router = APIRouter(tags=["Lists"])


class ListIn(ApiInput):
    name: Name
    """The list."""


class ListNameIn(ListIn):
    new: Name
    """Its new name."""


class RangeIn(ApiInput):
    start: Seconds | None = None
    """Where the clip begins, if not with the item."""
    end: Seconds | None = None
    """Where the clip ends, if not with the item."""


class EntryIn(RangeIn, ListIn):
    id: Id
    """The item to add. The list is made if it is new."""
    index: Position | None = None
    """Its place, counted from 0, if not the last."""


class EntryChangeIn(RangeIn, ListIn):
    entry: Number
    """The entry's number."""
    index: Position | None = None
    """Its new place, counted from 0."""


class ClipIn(RangeIn):
    file: Number
    """The number of its file."""


class ClipsIn(ListIn):
    clips: Annotated[list[ClipIn], Field(max_length=MAX_PAGE)]


class EntryOut(HitOut):
    entry: int


@router.get("/lists")
def lists(library: Served) -> dict[str, int]:
    """The collected lists, with their lengths."""
    return library.lists()


@router.post("/lists", status_code=204)
def create(library: Served, wanted: ListIn) -> None:
    """Make an empty list, unless there is one of this name."""
    library.create_list(wanted.name)


@router.patch("/lists", status_code=204)
def rename(library: Served, wanted: ListNameIn) -> None:
    """Rename a list."""
    library.rename_list(wanted.name, wanted.new)


@router.get("/list")
def collected(library: Served, name: Name) -> list[EntryOut]:
    """A list's entries, in its order."""
    return [EntryOut.model_validate(entry) for entry in library.collected(name)]


@router.post("/list", status_code=204)
def collect(library: Served, clip: EntryIn) -> None:
    """Add an item, or a stretch of its file, to a list."""
    entry = library.collect(clip.name, clip.id, clip.start, clip.end)
    if clip.index is not None:
        library.move_entry(clip.name, entry, clip.index)


@router.patch("/list", status_code=204)
def change(library: Served, wanted: EntryChangeIn) -> None:
    """Trim an entry, move it, or both."""
    if (wanted.start, wanted.end) != (None, None):
        library.trim_entry(wanted.name, wanted.entry, wanted.start, wanted.end)
    if wanted.index is not None:
        library.move_entry(wanted.name, wanted.entry, wanted.index)


@router.delete("/list", status_code=204)
def uncollect(
    library: Served, name: Name, id: Id | None = None, entry: Number | None = None
) -> None:
    """Take an entry off a list, by its number or its item's id. With neither, delete the list."""
    library.uncollect(name, id, entry=entry)


@router.post("/list/lookup")
def look_up(library: Served, asked: ClipsIn) -> list[int | None]:
    """For each clip, the number of the entry that it was collected as, or null."""
    file = cache(library.file)
    hits = [Hit("", file(clip.file), clip.start, clip.end, 0) for clip in asked.clips]
    return library.entries_for(asked.name, hits)
