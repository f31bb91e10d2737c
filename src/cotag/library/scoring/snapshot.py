"""A library as one read transaction sees it."""

from collections.abc import Callable
from functools import cached_property

from cotag.detectors.protocol import Detector
from cotag.errors import CotagError
from cotag.library.scoring.prompts import slot_of
from cotag.library.scoring.scores import Scoring
from cotag.library.store.catalogue import Catalogue
from cotag.library.store.settings import Revision
from cotag.library.vocabulary import Vocabulary
from cotag.progress import Progress


class Snapshot:
    """Each part is worked out when first asked for; what is costly outlives the snapshot."""

    def __init__(self, catalogue: Catalogue, detector: Callable[[], Detector]) -> None:
        self.catalogue, self.detector = catalogue, detector

    @cached_property
    def vocabulary(self) -> Vocabulary:
        store = self.catalogue.store
        basis = self.catalogue.epoch, self.catalogue.model, store.revision(Revision.LEXICON)
        return self.catalogue.derived.remember("vocabulary", basis, lambda: Vocabulary.of(store))

    @cached_property
    def scoring(self) -> Scoring:
        if not len(self.catalogue):
            raise CotagError("the library has no pictures, and only pictures have scores")
        return Scoring(self.catalogue, self.vocabulary, self.detector)

    def refresh_scores(self, progress: Progress) -> None:
        """Derive all that searches need, so that none of them has to."""
        if not len(self.catalogue):
            self.catalogue.derived.clear()
            return
        scoring = Scoring(self.catalogue, self.vocabulary, self.detector, refreshing=progress)
        concepts, terms = self.vocabulary.concepts, []
        for concept in concepts:
            terms.append(scoring.term_of(concept))
            progress("Scoring", len(terms), len(concepts) + 1)
        scoring.store_columns(terms)
        scoring.tag_counts()
        self.catalogue.derived.prune("concepts", map(slot_of, concepts))
        progress("Scoring", len(concepts) + 1, len(concepts) + 1)
