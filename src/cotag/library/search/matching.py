"""How well every row answers a query or resembles a picture."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from cotag.arrays import Floats, Mask
from cotag.context.auto.columns import probabilities, unit_rows
from cotag.context.embedded.presence import MATCH
from cotag.library.scoring.presence import presence
from cotag.library.scoring.scores import Scoring
from cotag.library.search.query import And, Not, Or, Query


@dataclass(frozen=True, eq=False)
class Matches:
    """A score in 0–1 for each row, and whether the row is a hit."""

    scores: Floats
    hits: Mask

    def __and__(self, other: "Matches") -> "Matches":
        return Matches(self.scores * other.scores, self.hits & other.hits)

    def __or__(self, other: "Matches") -> "Matches":
        return Matches(np.maximum(self.scores, other.scores), self.hits | other.hits)

    def __invert__(self) -> "Matches":
        return Matches(1 - self.scores, ~self.hits)


def match(scoring: Scoring, query: Query, *, raw: bool) -> Matches:
    """With `raw`, scores are the detector's own, and context still says which rows are hits."""
    match query:
        case Not(operand):
            return ~match(scoring, operand, raw=raw)
        case And(operands) | Or(operands):
            combine = Matches.__and__ if isinstance(query, And) else Matches.__or__
            return reduce(combine, (match(scoring, operand, raw=raw) for operand in operands))
    term = scoring.term(query)
    present, column = presence(scoring, term).present, scoring.column(term)
    scores = probabilities(column)
    scores[term.judged.rows] = term.judged.labels
    hits = column > (MATCH if present else np.inf)
    hits[term.judged.rows] = term.judged.labels == 1
    return Matches(probabilities(scoring.scan(term.raw)) if raw else scores, hits)


def resemble(scoring: Scoring, embedding: Floats) -> Matches:
    """The cosine with an embedding, seen from the library's centre and put into 0–1."""
    spread, catalogue = scoring.fit.spread, scoring.catalogue
    direction = unit_rows(spread.centred(embedding[None]))[0]
    centre = spread.centre / catalogue.step

    def lengths(embeddings: Floats, _: slice) -> Floats:
        embeddings -= centre
        squares: Floats = np.vecdot(embeddings, embeddings)
        return np.maximum(catalogue.step * np.sqrt(squares), 1e-9)

    distances = catalogue.derived.remember(
        "distances",
        (scoring.fit, catalogue.state),
        lambda: catalogue.scan(slice(0, catalogue.length), lengths),
    )
    found = (catalogue.project(direction) - spread.centre @ direction) / distances
    return Matches(np.clip((1 + found) / 2, 0, 1), np.ones(len(found), bool))


def everything(rows: int) -> Matches:
    """What an empty query matches."""
    return Matches(np.ones(rows, np.float32), np.ones(rows, bool))
