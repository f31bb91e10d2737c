"""What a library says of its items and concepts: tags, counts and open questions."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from cotag.arrays import Floats, Ints, Mask
from cotag.context.auto.columns import probabilities
from cotag.context.graph import strongest_edges
from cotag.context.moments import Moments
from cotag.detectors.lexicon import Concept
from cotag.library.records import ConceptSummary, Edge, Hit, Tag, TaggedItem
from cotag.library.scoring.order import best
from cotag.library.scoring.scores import Scoring
from cotag.library.scoring.snapshot import Snapshot
from cotag.library.scoring.terms import Term
from cotag.library.store.catalogue import as_label

if TYPE_CHECKING:
    from cotag.tables.table import ScoreTable

STRIPS = 12
GRAPH_NEIGHBOURS = 4
LEAST_TAG = -1.1
"""No refiner tags below these log-odds, a score of 0.25."""
LEAST_DOUBT = 0.25


def tagged_items(snapshot: Snapshot, rows: Ints, *, raw: bool = False) -> list[TaggedItem]:
    """Items with their tags; with `raw`, those that the model gives without context or labels."""
    pictures = rows[snapshot.catalogue.is_picture[rows]]
    found = _tags_of(snapshot.scoring, pictures, raw) if len(pictures) else []
    tags = dict(zip(pictures.tolist(), found, strict=True))
    hits = snapshot.catalogue.hits(rows, np.zeros(len(rows)))
    return [
        TaggedItem(hit.id, hit.file, hit.start, hit.end, tags.get(row, ()))
        for row, hit in zip(rows.tolist(), hits, strict=True)
    ]


def _tags_of(scoring: Scoring, rows: Ints, raw: bool) -> list[tuple[Tag, ...]]:
    terms = scoring.terms
    if raw:
        log_odds = scoring.raw_log_odds(terms, rows)
        scores, labels = probabilities(log_odds), np.full_like(log_odds, np.nan)
        is_tag = (log_odds >= 0) & ~np.array([scoring.needs_label(term) for term in terms])
    else:
        scores, labels, is_tag = _tags(scoring, terms, rows)

    def tags(item: int) -> tuple[Tag, ...]:
        columns = np.flatnonzero(is_tag[item])
        return tuple(
            Tag(terms[at].concept.name, float(scores[item, at]), as_label(labels[item, at]))
            for at in columns[np.argsort(-scores[item, columns], kind="stable")]
        )

    return list(map(tags, range(len(rows))))


def score_table(
    scoring: Scoring, rows: Ints, concepts: Sequence[Concept], *, raw: bool
) -> "ScoreTable":
    """The scores of some items, for the tools that take any score table."""
    import polars as pl

    from cotag.tables.table import ScoreTable

    if raw:
        logits = scoring.refiner.logits(concepts).decision(scoring.catalogue.embeddings(rows))
        scores = probabilities(logits)
    else:
        scores = scoring.scores([scoring.term_of(concept) for concept in concepts], rows)
    names = tuple(concept.name for concept in concepts)
    return ScoreTable(pl.Series("id", scoring.catalogue.ids(rows)), names, scores)


def summaries(snapshot: Snapshot) -> list[ConceptSummary]:
    """Every concept with its counts."""
    if not len(snapshot.catalogue):
        concepts = snapshot.vocabulary.concepts
        return [ConceptSummary(c.name, c.category, c.synonyms, 0, 0, 0) for c in concepts]
    scoring = snapshot.scoring
    return [
        ConceptSummary(
            term.concept.name,
            term.concept.category,
            term.concept.synonyms,
            tagged,
            *(int((term.labelled.labels == label).sum()) for label in (1, 0)),
        )
        for term, tagged in zip(scoring.terms, scoring.tag_counts(), strict=True)
    ]


def strips(scoring: Scoring, rows: Ints, concepts: Sequence[str] | None) -> dict[str, list[float]]:
    """Scores along some items: of the given concepts, or else of those most tagged there."""
    if not scoring.catalogue.is_picture[rows].all():
        return {}
    terms = [scoring.term(words) for words in concepts] if concepts else scoring.terms
    scores, _, is_tag = _tags(scoring, terms, rows)
    columns = np.arange(len(terms))
    if not concepts:
        weights = (scores * is_tag).sum(axis=0)
        columns = np.argsort(-weights, kind="stable")[: min(STRIPS, np.count_nonzero(weights))]
    return {terms[column].concept.name: scores[:, column].tolist() for column in columns}


def concept_graph(scoring: Scoring) -> list[Edge]:
    """The strongest correlations among the scores of the concepts that the library shows."""
    terms = [term for term, tags in zip(scoring.terms, scoring.tag_counts(), strict=True) if tags]
    if not terms:
        return []
    correlation = Moments.of(scoring.scores(terms, scoring.sample_rows)).correlation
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
        rows = np.setdiff1d(catalogue.picture_rows, term.labelled.rows, assume_unique=True)
        rows = rows[best(-abs(scoring.column(term)[rows]), top)]
        return [
            (term.concept.name, hit)
            for hit in catalogue.hits(rows, scoring.scores([term], rows)[:, 0])
        ]
    terms, rows = scoring.terms, scoring.sample_rows
    scores = scoring.scores(terms, rows)
    doubt = np.where(scores > LEAST_DOUBT, scores * (1 - scores), 0)
    worth = doubt.sum(axis=0) / np.sqrt([1 + len(term.labelled.rows) for term in terms])
    columns = best(worth, top)[: np.count_nonzero(worth)]
    items = doubt[:, columns].argmax(axis=0)
    hits = catalogue.hits(rows[items], scores[items, columns])
    return [(terms[column].concept.name, hit) for column, hit in zip(columns, hits, strict=True)]


def _tags(scoring: Scoring, terms: Sequence[Term], rows: Ints) -> tuple[Floats, Floats, Mask]:
    """Rows × terms of scores, of labels, and of whether they are tags."""
    log_odds, labels = scoring.log_odds(terms, rows), scoring.labels(terms, rows)
    # A cutoff may take a look at the whole library, so only concepts that come near one ask.
    near = np.flatnonzero((log_odds >= LEAST_TAG).any(axis=0))
    cutoffs = np.full(len(terms), np.inf)
    cutoffs[near] = [scoring.cutoffs(terms[column]).tag for column in near.tolist()]
    unjudged = np.isnan(labels)
    scores = np.where(unjudged, probabilities(log_odds), labels)
    return scores, labels, np.where(unjudged, log_odds >= cutoffs, labels == 1)
