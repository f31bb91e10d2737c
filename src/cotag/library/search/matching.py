"""How well every row answers a query or resembles a picture."""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from cotag.arrays import Floats, Mask
from cotag.context.auto.columns import unit_rows
from cotag.library.scoring.scores import Scoring
from cotag.library.search.query import And, Not, Or, Query


@dataclass(frozen=True, eq=False)
class Matches:
    """A score in 0–1 for each row, whether the row is a hit, and whether it surely is none."""

    scores: Floats
    hits: Mask
    ruled_out: Mask

    def __and__(self, other: "Matches") -> "Matches":
        hits, ruled_out = self.hits & other.hits, self.ruled_out | other.ruled_out
        return Matches(self.scores * other.scores, hits, ruled_out)

    def __or__(self, other: "Matches") -> "Matches":
        hits, ruled_out = self.hits | other.hits, self.ruled_out & other.ruled_out
        return Matches(np.maximum(self.scores, other.scores), hits, ruled_out)

    def __invert__(self) -> "Matches":
        return Matches(1 - self.scores, self.ruled_out, self.hits)


def match(scoring: Scoring, query: Query, *, raw: bool) -> Matches:
    """With `raw`, scores are the detector's own, and context still says which rows are hits."""
    match query:
        case Not(operand):
            return ~match(scoring, operand, raw=raw)
        case And(operands) | Or(operands):
            combine = Matches.__and__ if isinstance(query, And) else Matches.__or__
            return reduce(combine, (match(scoring, operand, raw=raw) for operand in operands))
    answer = scoring.answer(scoring.term(query), raw=raw)
    return Matches(answer.scores, answer.hits, answer.ruled_out)


def resemble(scoring: Scoring, embedding: Floats) -> Matches:
    """The cosine with an embedding, seen from the library's centre and put into 0–1."""
    spread, catalogue = scoring.spread, scoring.catalogue
    direction = unit_rows(spread.centred(embedding[None]))[0]
    centre = spread.centre / catalogue.step

    def lengths(embeddings: Floats, _: slice) -> Floats:
        embeddings -= centre
        squares: Floats = np.vecdot(embeddings, embeddings)
        return np.maximum(catalogue.step * np.sqrt(squares), 1e-9)

    distances = catalogue.derived.remember(
        "distances",
        (spread, catalogue.state),
        lambda: catalogue.scan(slice(0, catalogue.length), lengths),
    )
    found = (catalogue.project(direction) - spread.centre @ direction) / distances
    return replace(everything(len(found)), scores=np.clip((1 + found) / 2, 0, 1))


def everything(rows: int) -> Matches:
    """What an empty query matches."""
    return Matches(np.ones(rows, np.float32), np.ones(rows, bool), np.zeros(rows, bool))
