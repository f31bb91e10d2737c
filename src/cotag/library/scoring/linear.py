"""The refiners of models without a fitted tagger: a concept is a linear function of an item."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.context.embedded.fit import ContextFit, fit_trained, fit_zero_shot
from cotag.context.embedded.labels import FULL_REACH
from cotag.context.embedded.presence import MATCH, is_present, tag_threshold
from cotag.context.embedded.refiner import LinearScores
from cotag.context.tagger.model import shipped_tagger
from cotag.detectors.lexicon import Concept
from cotag.learning.blocks import map_blocks, serial_blas
from cotag.learning.linear import Linear
from cotag.library.scoring.order import best
from cotag.library.scoring.prompts import Prompts
from cotag.library.scoring.protocol import Cutoffs, Neighbour, Reasons, Survey
from cotag.library.scoring.sample import LibrarySample
from cotag.library.store.derived import digest
from cotag.names import concept_key

ABSENT, UNTAGGED = Cutoffs(np.inf, np.inf, np.inf), Cutoffs(np.inf, MATCH, MATCH)
WITNESSES = 64
"""The best items for new words in doubt, about which the model itself is asked."""
UNKNOWN = -20.0
"""The log-odds of a concept that a trained model cannot know by its name."""


class LinearRefiner(ABC):
    """Learns from a sample of the library, and judges a concept's presence by all its scores."""

    label_reach = FULL_REACH

    def __init__(self, prompts: Prompts, sample: LibrarySample) -> None:
        self._prompts, self._sample = prompts, sample
        self._catalogue, self._vocabulary = prompts.catalogue, prompts.vocabulary
        self._context_basis = digest(self._catalogue.epoch, self._vocabulary.basis)
        self.basis = digest(self._context_basis, sample.rows)

    @abstractmethod
    def logits(self, concepts: Sequence[Concept]) -> Linear: ...

    @abstractmethod
    def calibrated(self, concepts: Sequence[Concept]) -> Linear: ...

    @abstractmethod
    def _learn(self) -> ContextFit: ...

    @abstractmethod
    def _outside(self, concept: Concept) -> LinearScores:
        """The scores of a concept that is neither in the lexicon nor borrowed."""

    def log_odds(self, concepts: Sequence[Concept], rows: Ints) -> Floats:
        scores, levels = LinearScores.together(map(self._scores, concepts)), self._levels

        def block(part: slice) -> Floats:
            return scores.log_odds(self._catalogue.embeddings(rows[part]), levels[rows[part]])

        none = np.empty((0, len(concepts)), np.float32)
        return np.concatenate([none, *map_blocks(block, len(rows))])

    def search(self, text: Concept) -> Floats:
        scores = self._scores(text)
        linear = self._catalogue.project(scores.linear.weights[:, 0]) + scores.linear.bias
        return linear - scores.on_level * self._levels

    def cutoffs(self, survey: Survey) -> Cutoffs:
        column, items = survey.unjudged(), len(self._catalogue)
        rows = np.flatnonzero(column > MATCH)
        likely = column[rows]
        if (
            survey.yes
            or is_present(likely, items)
            # Rejecting a hit does not change whether the concept counts as present.
            or (survey.no and is_present(likely, 0) and is_present(survey.before_labels(), items))
        ):
            threshold = tag_threshold(likely)
            return Cutoffs(float(np.log(threshold / (1 - threshold))), MATCH, MATCH)
        is_new = survey.concept not in self._vocabulary.lexicon
        found = is_new and self._is_sure(survey.concept, rows[best(likely, WITNESSES)])
        return UNTAGGED if found else ABSENT

    def neighbours(self, concept: Concept) -> Sequence[Neighbour]:
        return ()

    def reasons(self, concept: Concept, row: int) -> Reasons:
        place, [item] = self._prompts.place(concept), self._catalogue.embeddings(np.array([row]))
        effects = self._fit.influences(place, self._scores(concept), item, self._embeddings)
        others = np.setdiff1d(np.flatnonzero(effects), [] if place is None else [place])
        return Reasons(
            {self._vocabulary.context_concepts[at].name: float(effects[at]) for at in others}
        )

    @cached_property
    def _fit(self) -> ContextFit:
        return self._catalogue.derived.keep("fit", self.basis, ContextFit, self._learn)

    @cached_property
    def _embeddings(self) -> Floats:
        """Of the sample."""
        return self._catalogue.derived.remember(
            "embeddings", self._sample, lambda: self._catalogue.embeddings(self._sample.rows)
        )

    @cached_property
    def _levels(self) -> Floats:
        """What each row's scores are judged against."""
        catalogue = self._catalogue

        def make(rows: slice) -> Floats:
            step, context = catalogue.step, self._fit.context
            return catalogue.scan(rows, lambda block, _: context.levels(block * step))

        stored = catalogue.derived.array("levels", self._context_basis, np.dtype("<f4"))
        return stored.rows(catalogue.length, make)

    def _scores(self, concept: Concept) -> LinearScores:
        if (place := self._prompts.place(concept)) is not None:
            return self._fit.scorers.column(place)
        return self._catalogue.derived.remember(
            f"{self._prompts.slot(concept)}/scores",
            (concept, self.basis),
            lambda: self._outside(concept),
        )

    def _is_sure(self, text: Concept, rows: Ints) -> bool:
        """Context holds "two zebras" down, as it shares its items with the lexicon's "zebra"."""
        return bool((self.logits([text]).decision(self._catalogue.embeddings(rows)) > 0).any())


class LabelFreeRefiner(LinearRefiner):
    """For any zero-shot model: scores judged against each other, and self-training."""

    def logits(self, concepts: Sequence[Concept]) -> Linear:
        return self._prompts.raw(concepts)

    def calibrated(self, concepts: Sequence[Concept]) -> Linear:
        # Other models' logits lie near the default model's, so its calibration will do.
        return shipped_tagger().calibrated(self.logits(concepts), self._sample.spread.centre)

    def _learn(self) -> ContextFit:
        own, prompts = len(self._vocabulary.lexicon), self._prompts
        return fit_zero_shot(prompts.context_logits.blended, own, self._embeddings, prompts.graph)

    def _outside(self, concept: Concept) -> LinearScores:
        refiner, logits = self._fit.refiner, self._prompts.blended([concept])
        assert refiner
        with serial_blas():
            return refiner.scorers(logits, self._embeddings)


class TrainedRefiner(LinearRefiner):
    """For a trained model, whose embedding is its raw logits and then its refined ones."""

    def logits(self, concepts: Sequence[Concept]) -> Linear:
        places = map(self._prompts.place, concepts)
        logits = self._fit.context.logits
        return Linear.joined(
            [self._unknown if at is None else logits.columns([at]) for at in places]
        )

    calibrated = logits

    def _learn(self) -> ContextFit:
        keys = [concept_key(name) for name in self._vocabulary.closed or ()]
        columns = [
            keys.index(concept_key(concept.name)) for concept in self._vocabulary.context_concepts
        ]
        own = len(self._vocabulary.lexicon)
        return fit_trained(columns, own, self._embeddings, self._prompts.graph)

    def _outside(self, concept: Concept) -> LinearScores:
        return LinearScores.plain(self._unknown)

    @property
    def _unknown(self) -> Linear:
        nothing = np.zeros_like(self._fit.context.logits.weights[:, :1])
        return Linear(nothing, np.full(1, UNKNOWN, np.float32))
