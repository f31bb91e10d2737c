"""Collected lists."""

from fastapi import APIRouter

from cotag.web.inputs import ApiInput, Id, Name, Seconds, Served
from cotag.web.outputs import HitOut

router = APIRouter(tags=["Lists"])


class EntryIn(ApiInput):
    name: Name
    """The list, which is made if it is new."""
    id: Id
    """The item to add."""
    start: Seconds | None = None
    """Where the clip begins, if not with the item."""
    end: Seconds | None = None
    """Where the clip ends, if not with the item."""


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
