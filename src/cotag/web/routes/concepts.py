"""The lexicon, and teaching the library by labels."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from cotag.library.records import LabelReport
from cotag.web.inputs import (
    MAX_PAGE,
    ApiInput,
    Id,
    Name,
    Number,
    PageSize,
    Position,
    Seconds,
    Served,
)
from cotag.web.outputs import ApiOutput, HitOut

router = APIRouter(tags=["Concepts and labels"])


class JudgedIn(ApiInput):
    id: Id
    """The item judged."""
    start: Seconds | None = None
    """With `end`, the hit's range: the answer is for all items in it."""
    end: Seconds | None = None


class AnswerIn(ApiInput):
    concept: Name
    """A concept, or the words of a search that is to be corrected."""
    value: bool | None
    """Yes, no, or null to withdraw a label."""


class LabelIn(AnswerIn, JudgedIn):
    pass


class LabelsIn(AnswerIn):
    hits: Annotated[list[JudgedIn], Field(min_length=1, max_length=MAX_PAGE)]


class ConceptIn(ApiInput):
    name: Name
    """The new concept. One that exists gains the examples."""
    examples: Annotated[tuple[Id, ...], Field(max_length=MAX_PAGE)] = ()
    """Ids of items that show it."""


class ConceptNameIn(ApiInput):
    name: Name
    """A taught concept."""
    new: Name
    """Its new name, or the concept that it joins."""


class ConceptOut(ApiOutput):
    name: str
    category: str
    synonyms: list[str]
    tagged: int
    yes: int
    no: int
    taught: bool


class QuestionOut(ApiOutput):
    concept: str
    hit: HitOut


@router.get("/concepts")
def concepts(library: Served) -> list[ConceptOut]:
    """The lexicon and the taught concepts, with the numbers of items tagged and judged."""
    return [ConceptOut.model_validate(concept) for concept in library.concepts()]


@router.post("/concepts")
def teach(library: Served, concept: ConceptIn) -> LabelReport:
    """Add a concept from its name and any examples."""
    return library.teach(concept.name, concept.examples)


@router.patch("/concepts")
def rename(library: Served, concept: ConceptNameIn) -> LabelReport:
    """Give a taught concept, with its labels, another name."""
    return library.rename_concept(concept.name, concept.new)


@router.post("/concepts/merge")
def merge(library: Served, concept: ConceptNameIn) -> LabelReport:
    """Give a taught concept's labels to another concept, and delete it."""
    return library.merge_concept(concept.name, concept.new)


@router.delete("/concepts")
def delete(library: Served, name: Name) -> LabelReport:
    """Delete a taught concept with its labels."""
    return library.delete_concept(name)


@router.get("/graph")
def graph(library: Served) -> list[tuple[str, str, float]]:
    """The concept graph's edges: two concepts and the correlation of their scores."""
    return library.concept_graph()


@router.get("/labels")
def labelled(
    library: Served,
    concept: Name,
    value: bool | None = None,
    top: PageSize = 20,
    offset: Position = 0,
) -> list[HitOut]:
    """The items that were judged for a concept: all, or only its yeses or its noes."""
    hits = [hit for hit in library.labelled(concept) if value in (None, hit.label)]
    return [HitOut.model_validate(hit) for hit in hits[offset : offset + top]]


@router.post("/labels")
def judge(library: Served, label: LabelIn) -> LabelReport:
    """Say whether an item shows a concept. The label is on the disk when the answer comes."""
    return library.judge(label.id, label.concept, label.value, label.start, label.end)


@router.post("/labels/many")
def judge_all(library: Served, labels: LabelsIn) -> LabelReport:
    """Give several hits the same answer, as one batch."""
    hits = [(hit.id, hit.start, hit.end) for hit in labels.hits]
    return library.judge_all(hits, labels.concept, labels.value)


@router.delete("/labels/{batch}", status_code=204)
def undo(library: Served, batch: Number) -> None:
    """Take back the change to labels or concepts that was answered with this batch number."""
    library.undo(batch)


@router.get("/review")
def review(library: Served, concept: Name | None = None, top: PageSize = 20) -> list[QuestionOut]:
    """The items whose labels would help most."""
    pairs = library.review(concept, top)
    return [QuestionOut(concept=name, hit=HitOut.model_validate(hit)) for name, hit in pairs]
