"""What a library says of its items and concepts: tags, counts, reasons and open questions."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from cotag.arrays import Floats, Ints, Mask
from cotag.context.embedded.presence import TAG_RANGE
from cotag.context.embedded.refiner import LinearScores
from cotag.context.graph import strongest_edges
from cotag.context.moments import Moments
from cotag.detectors.lexicon import Concept
from cotag.library.records import ConceptSummary, Edge, Explanation, Hit, Tag, TaggedItem
from cotag.library.scoring.order import best
from cotag.library.scoring.presence import presence
from cotag.library.scoring.scores import Scoring, Term
from cotag.library.scoring.snapshot import Snapshot
from cotag.library.store.catalogue import as_label

if TYPE_CHECKING:
    from cotag.tables.table import ScoreTable

INFLUENCES = 8
LEAST_INFLUENCE = 0.1
STRIPS = 12
GRAPH_NEIGHBOURS = 4


def tagged_items(scoring: Scoring, rows: Ints, *, raw: bool = False) -> list[TaggedItem]:
    """Items with their tags. With `raw`, the same tags carry the detector's own scores."""
    terms = scoring.terms
    scores, labels = scoring.scores(terms, rows), scoring.labels(terms, rows)
    is_tag = _are_tags(scoring, terms, scores)
    shown = scoring.scores(terms, rows, raw=True) if raw else scores

    def tags(item: int) -> tuple[Tag, ...]:
        columns = np.flatnonzero(is_tag[item])
        return tuple(
            Tag(
                terms[column].concept.name,
                float(shown[item, column]),
                as_label(labels[item, column]),
            )
            for column in columns[np.argsort(-shown[item, columns], kind="stable")]
        )

    hits = scoring.catalogue.hits(rows, np.zeros(len(rows)))
    return [
        TaggedItem(hit.id, hit.file, hit.start, hit.end, tags(at)) for at, hit in enumerate(hits)
    ]


def score_table(
    scoring: Scoring, rows: Ints, concepts: Sequence[Concept], *, raw: bool
) -> "ScoreTable":
    """The scores of some items, for the tools that take any score table."""
    import polars as pl

    from cotag.tables.table import ScoreTable

    scores = scoring.scores([scoring.term_of(concept) for concept in concepts], rows, raw=raw)
    names = tuple(concept.name for concept in concepts)
    return ScoreTable(pl.Series("id", scoring.catalogue.ids(rows)), names, scores)


def summaries(snapshot: Snapshot) -> list[ConceptSummary]:
    """Every concept with its counts."""
    if not len(snapshot.catalogue):
        concepts = snapshot.vocabulary.concepts
        return [ConceptSummary(c.name, c.category, c.synonyms, 0, 0, 0) for c in concepts]
    scoring = snapshot.scoring
    scoring.store_columns(scoring.terms)
    return [
        ConceptSummary(
            term.concept.name,
            term.concept.category,
            term.concept.synonyms,
            presence(scoring, term).tagged,
            *(int((term.judged.labels == label).sum()) for label in (1, 0)),
        )
        for term in scoring.terms
    ]


def strips(scoring: Scoring, rows: Ints, concepts: Sequence[str] | None) -> dict[str, list[float]]:
    """Scores along some items: of the given concepts, or else of those most tagged there."""
    terms = [scoring.term(words) for words in concepts] if concepts else scoring.terms
    scores = scoring.scores(terms, rows)
    columns = np.arange(len(terms))
    if not concepts:
        weights = (scores * _are_tags(scoring, terms, scores)).sum(axis=0)
        columns = np.argsort(-weights, kind="stable")[: min(STRIPS, np.count_nonzero(weights))]
    return {terms[column].concept.name: scores[:, column].tolist() for column in columns}


def explain(scoring: Scoring, row: int, term: Term) -> Explanation:
    """How one score came about."""
    rows = np.array([row])
    embeddings, levels = scoring.load(rows)
    before, after = LinearScores.together([term.prior, term.scorer]).log_odds(embeddings, levels)[0]
    effects = scoring.fit.influences(term.index, term.prior, embeddings[0], scoring.sample)
    strongest = [
        (scoring.vocabulary.field[other].name, float(effects[other]))
        for other in np.argsort(-abs(effects))[: INFLUENCES + 1]
        if other != term.index and abs(effects[other]) >= LEAST_INFLUENCE
    ]
    return Explanation(
        term.concept.name,
        scoring.scores([term], rows, raw=True).item(),
        scoring.scores([term], rows).item(),
        as_label(term.judged.at(rows).item()),
        tuple(strongest[:INFLUENCES]),
        float(after - before),
    )


def concept_graph(scoring: Scoring) -> list[Edge]:
    """The strongest correlations among the scores of the concepts that the library shows."""
    scoring.store_columns(scoring.terms)
    terms = [term for term in scoring.terms if presence(scoring, term).present]
    if not terms:
        return []
    correlation = Moments.of(scoring.scores(terms, scoring.fit.rows)).correlation
    graph = np.triu(strongest_edges(correlation, GRAPH_NEIGHBOURS))
    return [
        (terms[first].concept.name, terms[second].concept.name, float(graph[first, second]))
        for first, second in zip(*np.nonzero(graph), strict=True)
    ]


def review(scoring: Scoring, term: Term | None, top: int) -> list[tuple[str, Hit]]:
    """The unjudged items whose answers would teach the most.

    Those are the ones in doubt: for one concept the most doubtful, and otherwise one for each of
    the concepts that have the most doubt for the labels they were given.
    """
    catalogue = scoring.catalogue
    if term:
        rows = np.setdiff1d(catalogue.census.rows, term.judged.rows, assume_unique=True)
        rows = rows[best(-abs(scoring.column(term)[rows]), top)]
        return [
            (term.concept.name, hit)
            for hit in catalogue.hits(rows, scoring.scores([term], rows)[:, 0])
        ]
    terms, rows = scoring.terms, scoring.fit.rows[catalogue.census.live[scoring.fit.rows]]
    scores = scoring.scores(terms, rows)
    doubt = np.where(scores > TAG_RANGE[0], scores * (1 - scores), 0)
    worth = doubt.sum(axis=0) / np.sqrt([1 + len(term.judged.rows) for term in terms])
    columns = best(worth, top)[: np.count_nonzero(worth)]
    items = doubt[:, columns].argmax(axis=0)
    hits = catalogue.hits(rows[items], scores[items, columns])
    return [(terms[column].concept.name, hit) for column, hit in zip(columns, hits, strict=True)]


def _are_tags(scoring: Scoring, terms: Sequence[Term], scores: Floats) -> Mask:
    """Only a concept that comes near a tag here needs its presence on the whole library."""
    near = np.flatnonzero((scores >= TAG_RANGE[0]).any(axis=0)).tolist()
    scoring.store_columns([terms[column] for column in near])
    thresholds = np.full(len(terms), np.inf)
    thresholds[near] = [presence(scoring, terms[column]).threshold for column in near]
    return scores >= thresholds
