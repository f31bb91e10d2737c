"""The lexicon, and teaching the library by labels."""

from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from cotag.library.records import ConceptSummary
from cotag.web.inputs import MAX_PAGE, ApiInput, Id, Name, Number, PageSize, Served
from cotag.web.outputs import ApiOutput, HitOut

router = APIRouter(tags=["Concepts and labels"])


class LabelIn(ApiInput):
    id: Id
    """The item judged."""
    concept: Name
    """A name that the library does not know yet becomes a concept."""
    value: bool | None
    """Yes, no, or null to withdraw a label."""


class ConceptIn(ApiInput):
    name: Name
    """The new concept."""
    examples: Annotated[tuple[Id, ...], Field(max_length=MAX_PAGE)] = ()
    """Ids of items that show it."""


class LabelOut(ApiOutput):
    batch: int
    yes: int
    no: int
    new_concepts: list[str]
    concept: str


class QuestionOut(ApiOutput):
    concept: str
    hit: HitOut


@router.get("/concepts")
def concepts(library: Served) -> list[ConceptSummary]:
    """The lexicon, with the numbers of items tagged and judged."""
    return library.concepts()


@router.post("/concepts")
def teach(library: Served, concept: ConceptIn) -> LabelOut:
    """Add a concept from its name and any examples."""
    report = library.teach(concept.name, concept.examples)
    return LabelOut(**asdict(report), concept=library.concept_named(concept.name) or concept.name)


@router.get("/graph")
def graph(library: Served) -> list[tuple[str, str, float]]:
    """The concept graph's edges: two concepts and a weight."""
    return library.concept_graph()


@router.post("/labels")
def judge(library: Served, label: LabelIn) -> LabelOut:
    """Say whether an item shows a concept. The label is on the disk when the answer comes."""
    report = library.judge(label.id, label.concept, label.value)
    return LabelOut(**asdict(report), concept=library.concept_named(label.concept) or label.concept)


@router.delete("/labels/{batch}", status_code=204)
def undo(library: Served, batch: Number) -> None:
    """Take back the label or the new concept that was answered with this batch number."""
    library.undo(batch)


@router.get("/review")
def review(library: Served, concept: Name | None = None, top: PageSize = 20) -> list[QuestionOut]:
    """The items whose labels would help most."""
    pairs = library.review(concept, top)
    return [QuestionOut(concept=name, hit=HitOut.model_validate(hit)) for name, hit in pairs]
