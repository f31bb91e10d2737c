"""Finding items, and reading what the library knows of them."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from cotag.library.records import Activity, Explanation
from cotag.web.inputs import MAX_NUMBER, Id, Name, Number, PageSize, SearchIn, Served, Uploaded
from cotag.web.outputs import ApiOutput, FileOut, HitOut, InfoOut, ItemOut, TaggedSpanOut

MAX_STRIPS = 50

router = APIRouter(tags=["Search"])


class PageIn(SearchIn):
    top: PageSize = 20
    """How many hits to return."""
    offset: Annotated[int, Field(ge=0, le=MAX_NUMBER)] = 0
    """How many hits to skip."""


class ResultsOut(ApiOutput):
    concept: str | None
    hits: list[HitOut]


class ContentsOut(ApiOutput):
    file: FileOut
    items: list[TaggedSpanOut]


@router.get("/search")
def search(library: Served, uploads: Uploaded, page: Annotated[PageIn, Query()]) -> ResultsOut:
    """Hits, best first, and the concept that the query names, if it names one."""
    hits = library.search(
        page.q,
        like=page.picture and uploads.path(page.picture),
        like_item=page.like,
        filters=page.filters,
        all=page.all or not (page.q or page.like or page.picture),
        raw=page.raw,
        top=page.top,
        offset=page.offset,
    )
    return ResultsOut.model_validate({"concept": library.concept_named(page.q), "hits": hits})


@router.get("/item")
def item(library: Served, id: Id) -> ItemOut:
    """An item with its tags, the surest first."""
    return ItemOut.model_validate(library.item(id))


@router.get("/explanation")
def explanation(library: Served, id: Id, concept: Name) -> Explanation:
    """Why an item has its score for a concept. Influences are in log-odds."""
    return library.explain(id, concept)


@router.get("/files/{number}")
def contents(library: Served, number: Number) -> ContentsOut:
    """A file with its items in order of time."""
    found = {"file": library.file(number), "items": list(library.items(number))}
    return ContentsOut.model_validate(found)


@router.get("/files/{number}/strips")
def strips(
    library: Served,
    number: Number,
    concept: Annotated[list[Name] | None, Query(max_length=MAX_STRIPS)] = None,
) -> dict[str, list[float]]:
    """Scores along a file's items, for the concepts named or else for its main ones."""
    return library.strips(number, concept)


@router.get("/info")
def info(library: Served) -> InfoOut:
    """What the library holds, which disks are offline and which files failed."""
    return InfoOut.model_validate(library.info())


@router.get("/activity")
def activity(library: Served) -> Activity | None:
    """The progress of the indexing that is running, or null."""
    return library.activity()
