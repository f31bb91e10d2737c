"""The scores of a library's items, for its concepts and for any words: refined, then labelled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from cotag.arrays import Floats, Ints, Mask
from cotag.context.auto.columns import probabilities
from cotag.context.embedded.fit import EmbeddingSpread
from cotag.context.tagger.model import shipped_tagger
from cotag.detectors.lexicon import Concept
from cotag.detectors.protocol import Detector
from cotag.errors import CotagError
from cotag.learning.linear import Linear
from cotag.learning.offset import Corrections
from cotag.library.scoring.columns import STEP, Columns, stepped
from cotag.library.scoring.fitted import FittedRefiner
from cotag.library.scoring.linear import LabelFreeRefiner, TrainedRefiner
from cotag.library.scoring.prompts import Prompts, query_slot, slot_of
from cotag.library.scoring.protocol import Cutoffs, LibraryRefiner, Survey
from cotag.library.scoring.sample import LibrarySample, current_sample
from cotag.library.scoring.terms import Term, Terms
from cotag.library.store.catalogue import Catalogue
from cotag.library.store.derived import digest
from cotag.library.vocabulary import Vocabulary, bare_name
from cotag.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class Answer:
    """For every row: its score in 0–1, whether it is a hit, and whether it surely is none."""

    scores: Floats
    hits: Mask
    ruled_out: Mask


@dataclass(frozen=True, eq=False)
class TagCounts:
    tagged: Ints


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
        self.catalogue, self.vocabulary, self._derived = catalogue, vocabulary, catalogue.derived
        prompts = Prompts(catalogue, vocabulary, detector, refreshing or silent)
        self.refiner, self._sample = _refiner(prompts, refreshing=bool(refreshing))
        self._terms = Terms(catalogue, vocabulary, self.refiner, self._sample)
        self._refined = Columns[Term](
            catalogue,
            lambda term: (f"{slot_of(term.concept)}/refined", self.refiner.basis),
            lambda terms, rows: self._before_labels(terms, np.arange(rows.start, rows.stop)),
        )
        self._learned = Columns[Term](
            catalogue,
            lambda term: (f"{slot_of(term.concept)}/learned", term.basis),
            self._corrected,
        )

    @property
    def spread(self) -> EmbeddingSpread:
        return self._sample.spread

    @property
    def sample_rows(self) -> Ints:
        """Rows that stand for the whole library."""
        return self._sample.rows_in(self.catalogue)

    def term(self, words: str) -> Term:
        """The concept that these words name, or else the words as free text."""
        if concept := self.vocabulary.find(words):
            return self.term_of(concept)
        concept = Concept(" ".join(bare_name(words).split()))
        if self._terms.has_labels(concept):
            # A corrected search, or a concept that has left the lexicon.
            return self.term_of(concept)
        if self.vocabulary.closed:
            names = ", ".join(concept.name for concept in self.vocabulary.concepts[:8])
            raise CotagError(
                f'"{words}" is no concept of this library\'s trained model, '
                f"which is searched by name: {names}…"
            )
        return Term(concept, self.refiner.basis, is_free=True)

    def term_of(self, concept: Concept) -> Term:
        """A concept of the lexicon or a taught one, with all that labels teach of it."""
        return self._terms.of(concept)

    @cached_property
    def terms(self) -> list[Term]:
        """Of all concepts."""
        return [self.term_of(concept) for concept in self.vocabulary.concepts]

    def answer(self, term: Term, *, raw: bool = False) -> Answer:
        """With `raw`, scores are the model's own, and context still says which rows are hits."""
        column, cutoffs, labelled = self.column(term), self.cutoffs(term), term.labelled
        scores = probabilities(
            self._scan(self.refiner.calibrated([term.concept])) if raw else column
        )
        hits, ruled_out = column >= cutoffs.hit, column < cutoffs.doubt
        hits[labelled.rows], ruled_out[labelled.rows] = labelled.labels == 1, labelled.labels == 0
        if not raw:
            scores[labelled.rows] = labelled.labels
        return Answer(scores, hits, ruled_out)

    def column(self, term: Term) -> Floats:
        """The log-odds of every row, whatever its own label. Unused rows hold anything."""
        if term.is_free:
            return self._derived.remember(
                f"{query_slot(term.concept)}/column",
                (term.concept, term.basis, self.catalogue.state),
                lambda: self.refiner.search(term.concept),
            )
        column = (self._learned if term.corrections else self._refined).read(term)
        column[term.implied.rows] += term.implied.shifts
        return column

    def log_odds(self, terms: Sequence[Term], rows: Ints) -> Floats:
        """Rows × terms: what `column` holds for these rows."""
        log_odds = np.empty((len(rows), len(terms)), np.float32)
        if stored := [at for at, term in enumerate(terms) if not term.is_free]:
            log_odds[:, stored] = self._before_labels([terms[at] for at in stored], rows)
        embeddings = self.catalogue.embeddings(rows)
        for column, term in zip(log_odds.T, terms, strict=True):
            if term.is_free:
                column[:] = self.column(term)[rows]
            if term.corrections:
                column[:] = (
                    STEP * stepped(term.corrections.applied(column[:, None], embeddings))[:, 0]
                )
            if len(term.implied.rows):
                column += term.implied.at(rows)
        return log_odds

    def labels(self, terms: Sequence[Term], rows: Ints) -> Floats:
        """Rows × terms, NaN where unjudged."""
        labels = np.full((len(rows), len(terms)), np.nan, np.float32)
        for column, term in enumerate(terms):
            if len(term.labelled.rows):
                labels[:, column] = term.labelled.at(rows)
        return labels

    def scores(self, terms: Sequence[Term], rows: Ints) -> Floats:
        """Rows × terms in 0–1. A judged item has its label as its score."""
        labels = self.labels(terms, rows)
        return np.where(np.isnan(labels), probabilities(self.log_odds(terms, rows)), labels)

    def raw_log_odds(self, terms: Sequence[Term], rows: Ints) -> Floats:
        """Rows × terms, without context or labels."""
        calibrated = self.refiner.calibrated([term.concept for term in terms])
        return calibrated.decision(self.catalogue.embeddings(rows))

    def cutoffs(self, term: Term) -> Cutoffs:
        """Remembered until the items or the term change."""

        def make() -> Cutoffs:
            yes = int(term.labelled.labels.sum())
            survey = Survey(
                term.concept,
                yes,
                len(term.labelled.rows) - yes,
                lambda: np.where(self._unjudged(term), self.column(term), -np.inf),
                lambda: self._refined.read(term)[self.catalogue.picture_rows],
            )
            cutoffs = self.refiner.cutoffs(survey)
            return replace(cutoffs, tag=np.inf) if self.needs_label(term) else cutoffs

        slot = (query_slot if term.is_free else slot_of)(term.concept)
        basis = term.concept, term.digest, self.catalogue.state
        return self._derived.remember(f"{slot}/cutoffs", basis, make)

    def needs_label(self, term: Term) -> bool:
        """A trained model has had its labels."""
        return term.concept.needs_label and not self.vocabulary.closed

    def tag_counts(self) -> list[int]:
        """How many items each concept tags."""
        state = self.catalogue.state

        def count(term: Term) -> int:
            tagged = (self.column(term) >= self.cutoffs(term).tag) & self._unjudged(term)
            return int(np.count_nonzero(tagged) + term.labelled.labels.sum())

        def make() -> TagCounts:
            self.store_columns(self.terms)
            counts = [
                self._derived.remember(
                    f"{slot_of(term.concept)}/count", (term.digest, state), partial(count, term)
                )
                for term in self.terms
            ]
            return TagCounts(np.array(counts))

        basis = digest(state, self.vocabulary.taught, [term.digest for term in self.terms])
        return list(self._derived.keep("counts", basis, TagCounts, make).tagged.tolist())

    def store_columns(self, terms: Sequence[Term]) -> None:
        """Bring the stored scores of many concepts up to date, sharing passes among them."""
        self._refined.store(terms)
        self._learned.store([term for term in terms if term.corrections])

    def _before_labels(self, terms: Sequence[Term], rows: Ints) -> Floats:
        log_odds = self.refiner.log_odds([term.concept for term in terms], rows)
        return np.asarray(STEP * np.rint(log_odds / STEP))

    def _corrected(self, terms: Sequence[Term], rows: slice) -> Floats:
        corrections = Corrections.joined([term.corrections for term in terms if term.corrections])
        weights = corrections.linear.weights * self.catalogue.step
        before = np.column_stack([self._refined.read(term, rows) for term in terms])
        added = self.catalogue.scan(rows, lambda block, _: block @ weights)
        return np.asarray(corrections.slopes * before + added + corrections.linear.bias)

    def _scan(self, linear: Linear) -> Floats:
        return self.catalogue.project(linear.weights[:, 0]) + linear.bias

    def _unjudged(self, term: Term) -> Mask:
        unjudged = self.catalogue.is_picture.copy()
        unjudged[term.labelled.rows] = False
        return unjudged


def _refiner(prompts: Prompts, *, refreshing: bool) -> tuple[LibraryRefiner, LibrarySample]:
    """The one place that asks what kind of model a library has."""
    catalogue, tagger = prompts.catalogue, shipped_tagger()
    if catalogue.model and catalogue.model.identity == tagger.identity:
        sample = current_sample(catalogue, tagger.texts.pictures.mean, refreshing=refreshing)
        return FittedRefiner(tagger, prompts), sample
    sample = current_sample(catalogue, 0.0, refreshing=refreshing)
    kind = TrainedRefiner if prompts.vocabulary.closed else LabelFreeRefiner
    return kind(prompts, sample), sample
