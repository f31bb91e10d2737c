"""Finding items, and reading what the library knows of them."""

from bisect import bisect
from collections import Counter
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query

from cotag.extractors.passages import Word
from cotag.library.records import Activity, Explanation
from cotag.metadata.records import Metadata
from cotag.web.inputs import (
    Id,
    Name,
    Number,
    PageSize,
    Position,
    SearchIn,
    Served,
    Uploaded,
)
from cotag.web.outputs import (
    ApiOutput,
    FileOut,
    HitOut,
    InfoOut,
    ItemOut,
    SpanOut,
    TaggedSpanOut,
    Text,
)

MAX_STRIPS = 50
MAX_OFFERS = 2000

router = APIRouter(tags=["Search"])


class PageIn(SearchIn):
    top: PageSize = 20
    """How many hits to return."""
    offset: Position = 0
    """How many hits to skip."""


class ResultsOut(ApiOutput):
    concept: str | None
    hits: list[HitOut]
    undated: int
    meant: Text | None


class FacetsOut(ApiOutput):
    folders: dict[Text, int]
    places: dict[str, int]
    cameras: dict[Text, int]
    years: list[int]


class SentenceOut(SpanOut):
    text: Text
    language: str | None
    words: list[Word]


class ContentsOut(ApiOutput):
    file: FileOut
    items: list[TaggedSpanOut]


@router.get("/search")
def search(library: Served, uploads: Uploaded, page: Annotated[PageIn, Query()]) -> ResultsOut:
    """Hits, best first, and the concept that the query names, if it names one.

    The first page also counts the `undated` files that a date left out, and has the query as it
    was likely `meant` if a word is mistyped.
    """
    filters = page.filters(library)
    hits = library.search(
        page.q,
        like=page.picture and uploads.path(page.picture),
        like_item=page.like,
        filters=filters,
        all=page.all or not (page.q or page.like or page.picture),
        raw=page.raw,
        top=page.top,
        offset=page.offset,
    )
    concept, first = library.concept_named(page.q), not page.offset
    return ResultsOut(
        concept=concept,
        hits=[HitOut.model_validate(hit) for hit in hits],
        undated=library.undated(filters) if first and (page.since or page.until) else 0,
        meant=library.suggest(page.q) if first and page.q and not concept else None,
    )


@router.get("/facets")
def facets(library: Served) -> FacetsOut:
    """The values that the filters can take, most with their numbers of files."""
    found = library.facets()
    folders = Counter[Path]()
    roots = [folder.path for folder in library.folders()]
    for folder, files in found.folders.items():
        above = [each for each in folder.parents if any(map(each.is_relative_to, roots))]
        folders.update(dict.fromkeys([folder, *above], files))
    first, last = (int((day or "0")[:4]) for day in (found.first_date, found.last_date))
    return FacetsOut(
        folders={str(path): files for path, files in sorted(folders.most_common(MAX_OFFERS))},
        places=dict(islice(found.places.items(), MAX_OFFERS)),
        cameras=dict(islice(found.cameras.items(), MAX_OFFERS)),
        years=list(range(last, first - 1, -1)) if last else [],
    )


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


@router.get("/files/{number}/transcript")
def transcript(library: Served, number: Number) -> list[SentenceOut]:
    """What is said in a file. Each sentence has the id of the item that it begins in."""
    sentences = library.transcript(number)
    items = list(library.items(number)) if sentences else []
    cuts = [item.start or 0 for item in items[1:]]
    return [
        SentenceOut(**asdict(each), id=items[bisect(cuts, each.start or 0)].id)
        for each in sentences
    ]


@router.get("/files/{number}/metadata")
def metadata(library: Served, number: Number) -> Metadata:
    """What a file and its sidecars say about it."""
    return library.metadata(number)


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
