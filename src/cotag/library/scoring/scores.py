"""The scores of a library's items, for its concepts and for any words."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.context.auto.columns import probabilities
from cotag.context.embedded.fit import ContextFit, PromptLogits
from cotag.context.embedded.labels import LabelledRows
from cotag.context.embedded.refiner import LinearScores
from cotag.detectors.lexicon import Concept
from cotag.detectors.protocol import Detector
from cotag.errors import CotagError
from cotag.learning.blocks import row_blocks, serial_blas
from cotag.learning.linear import Linear
from cotag.library.labels.rows import UNLABELLED, RowLabels, labelled_rows
from cotag.library.scoring.fitting import current_fit, prompt_logits
from cotag.library.store.catalogue import Catalogue
from cotag.library.store.derived import AppendOnlyArray, digest, missing_blocks
from cotag.library.store.labels import has_labels
from cotag.library.store.settings import Revision, labels_revision
from cotag.library.vocabulary import Vocabulary
from cotag.names import concept_key
from cotag.progress import Progress

SCORE = np.dtype("<f4")
RECENT_QUERIES = 16
"""Free text takes turns in this many slots of memory, so that its next page costs nothing."""
UNKNOWN = -20.0
"""The log-odds of a concept that a trained model cannot know by its name."""
CONCEPTS_A_PASS = 1024


@dataclass(frozen=True, eq=False)
class Term:
    """A concept or free text, with all that scoring it takes."""

    concept: Concept
    slot: str
    is_free: bool
    is_new: bool
    """Outside the lexicon, as free text and taught concepts are."""
    index: int | None
    """Its place among the concepts that give context."""
    raw: LinearScores
    prior: LinearScores
    """Refined by context alone."""
    scorer: LinearScores
    """Refined by context and labels."""
    judged: RowLabels

    @cached_property
    def basis(self) -> str:
        return digest(self.scorer.matrix)


class Scoring:
    """The scores of one read transaction's items, of which there must be some."""

    def __init__(
        self,
        catalogue: Catalogue,
        vocabulary: Vocabulary,
        detector: Callable[[], Detector],
        *,
        refreshing: Progress | None = None,
    ) -> None:
        self.catalogue, self.vocabulary, self._detector = catalogue, vocabulary, detector
        self._derived = catalogue.derived
        self.fit: ContextFit = current_fit(catalogue, vocabulary, detector, refreshing)
        self._context = digest(catalogue.epoch, vocabulary.basis)
        self._revisions = catalogue.store.revisions()

    def term(self, words: str) -> Term:
        """The concept that these words name, or else the words as free text."""
        if concept := self.vocabulary.find(words):
            return self.term_of(concept)
        if self.vocabulary.closed:
            names = ", ".join(concept.name for concept in self.vocabulary.concepts[:8])
            raise CotagError(
                f'"{words}" is no concept of this library\'s trained model, '
                f"which is searched by name: {names}…"
            )
        concept, slot = Concept(" ".join(words.split())), f"query/{hash(words) % RECENT_QUERIES}"
        key = concept_key(words)
        if has_labels(self.catalogue.store, key):
            # The concept has left the lexicon, but not what was judged of it.
            return self.term_of(concept)

        def make() -> Term:
            raw, prior = self._by_name(prompt_logits(self._detector(), (concept,)))
            index = self.vocabulary.positions.get(key)
            return Term(concept, slot, True, True, index, raw, prior, prior, UNLABELLED)

        return self._derived.remember(slot, (concept, self.fit), make)

    def term_of(self, concept: Concept) -> Term:
        """A concept of the lexicon or a taught one, with all that its labels teach."""
        key = concept_key(concept.name)
        revision = self._revisions.get(labels_revision(key))
        labels = revision and (revision, self._revisions[Revision.LABELS], self.catalogue.state)
        return self._derived.remember(
            f"term/{key}", (concept, self.fit, labels), lambda: self._learn(concept, key)
        )

    @cached_property
    def terms(self) -> list[Term]:
        """Of all concepts."""
        return [self.term_of(concept) for concept in self.vocabulary.concepts]

    def column(self, term: Term) -> Floats:
        """The log-odds of every row, whatever its label. Unused rows hold anything."""
        if term.is_free:
            basis = term, self.catalogue.state
            return self._derived.remember(
                f"{term.slot}/column", basis, lambda: self.scan(term.scorer)
            )
        return self._array(term).rows(
            self.catalogue.length, lambda rows: self._scan(term.scorer, rows)[:, 0]
        )

    def scan(self, scorer: LinearScores) -> Floats:
        """The log-odds of every row by one scorer, worked out afresh."""
        linear = self.catalogue.project(scorer.linear.weights[:, 0]) + scorer.linear.bias
        return linear - scorer.on_level * self.levels

    def scores(self, terms: Sequence[Term], rows: Ints, *, raw: bool = False) -> Floats:
        """Rows × terms in 0–1. Unless `raw`, a judged item has its label as its score."""
        scorers = LinearScores.together([term.raw if raw else term.scorer for term in terms])
        scores = probabilities(scorers.log_odds(*self.load(rows)))
        if raw:
            return scores
        labels = self.labels(terms, rows)
        return np.where(np.isnan(labels), scores, labels)

    def labels(self, terms: Sequence[Term], rows: Ints) -> Floats:
        """Rows × terms, NaN where unjudged."""
        labels = np.full((len(rows), len(terms)), np.nan, np.float32)
        for column, term in enumerate(terms):
            if len(term.judged.rows):
                labels[:, column] = term.judged.at(rows)
        return labels

    def store_columns(self, terms: Sequence[Term]) -> None:
        """Bring the stored scores of many concepts up to date, sharing passes among them."""
        by_length = defaultdict(list)
        for term in terms:
            by_length[len(self._array(term))].append(term)
        for length, stale in by_length.items():
            for some in (stale[part] for part in row_blocks(len(stale), CONCEPTS_A_PASS)):
                scorers = LinearScores.together([term.scorer for term in some])
                for rows in missing_blocks(length, self.catalogue.length):
                    for term, column in zip(some, self._scan(scorers, rows).T, strict=True):
                        self._array(term).put(rows.start, column)

    @cached_property
    def levels(self) -> Floats:
        """What each row's scores are judged against."""

        def make(rows: slice) -> Floats:
            step, field = self.catalogue.step, self.fit.field
            return self.catalogue.scan(rows, lambda block, _: field.levels(block * step))

        stored = self._derived.array("levels", self._context, SCORE)
        return stored.rows(self.catalogue.length, make)

    @property
    def sample(self) -> Floats:
        """The embeddings that the refiner learned from."""
        return self._derived.remember(
            "sample", self.fit, lambda: self.catalogue.embeddings(self.fit.rows)
        )

    def _learn(self, concept: Concept, key: str) -> Term:
        slot, judged = f"concepts/{digest(key)}", labelled_rows(self.catalogue, key)
        index = self.vocabulary.positions.get(key)
        is_new = index is None or index >= len(self.vocabulary.lexicon)
        if index is not None:
            raw, prior = self.fit.raw.column(index), self.fit.scorers.column(index)
        else:
            raw, prior = self._by_name(self._name_logits(concept, slot))
        scorer = prior
        if len(judged.rows):
            lesson = LabelledRows(judged.rows, judged.labels, is_new)
            scorer = self._derived.keep(
                f"{slot}/lesson",
                digest(self._context, self.fit.rows, judged.rows, judged.labels),
                LinearScores,
                lambda: lesson.learned(prior, self.fit, self.load),
            )
        return Term(concept, slot, False, is_new, index, raw, prior, scorer, judged)

    def load(self, rows: Ints) -> tuple[Floats, Floats]:
        """The embeddings and levels of some rows."""
        return self.catalogue.embeddings(rows), self.levels[rows]

    def _name_logits(self, concept: Concept, slot: str) -> PromptLogits:
        if self.vocabulary.closed:
            nothing = np.zeros_like(self.fit.field.logits.weights[:, :1])
            unknown = Linear(nothing, np.full(1, UNKNOWN, np.float32))
            return PromptLogits(unknown, unknown)
        return self._derived.keep(
            f"{slot}/name",
            digest(self.catalogue.epoch),
            PromptLogits,
            lambda: prompt_logits(self._detector(), (concept,)),
        )

    def _by_name(self, logits: PromptLogits) -> tuple[LinearScores, LinearScores]:
        """The raw and the refined scorer of a concept outside the lexicon."""
        raw, refiner = LinearScores.plain(logits.raw), self.fit.refiner
        with serial_blas():
            return raw, refiner.scorers(logits.blended, self.sample) if refiner else raw

    def _scan(self, scorers: LinearScores, rows: slice) -> Floats:
        levels, linear = self.levels, scorers.linear
        scaled = replace(scorers, linear=Linear(linear.weights * self.catalogue.step, linear.bias))
        return self.catalogue.scan(rows, lambda block, span: scaled.log_odds(block, levels[span]))

    def _array(self, term: Term) -> AppendOnlyArray:
        return self._derived.array(f"{term.slot}/column", digest(self._context, term.basis), SCORE)
