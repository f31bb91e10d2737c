"""What labels teach of a concept: its own, on all items, and its neighbours', on those judged."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.context.embedded.labels import FULL_REACH, LabelledRows
from cotag.detectors.lexicon import Concept
from cotag.learning.logistic import sigmoid
from cotag.learning.offset import Corrections
from cotag.library.labels.rows import UNLABELLED, RowLabels, labelled_rows
from cotag.library.scoring.prompts import slot_of
from cotag.library.scoring.protocol import LibraryRefiner, Neighbour
from cotag.library.scoring.sample import LibrarySample
from cotag.library.store.catalogue import Catalogue
from cotag.library.store.derived import digest
from cotag.library.store.labels import stored_keys
from cotag.library.store.settings import Revision, labels_revision
from cotag.library.vocabulary import Vocabulary
from cotag.names import concept_key

LARGEST_SHIFT = 4.0
"""Several neighbours' labels tell much the same, so their sum is cut off here."""


@dataclass(frozen=True, eq=False)
class Implied:
    """The log-odds that labels of other concepts add to some rows, which are in order."""

    rows: Ints
    shifts: Floats

    def at(self, rows: Ints) -> Floats:
        return np.nan_to_num(RowLabels(self.rows, self.shifts).at(rows))


NOTHING_IMPLIED = Implied(UNLABELLED.rows, UNLABELLED.labels)


@dataclass(frozen=True, eq=False)
class Term:
    """A concept or free text, with what labels say of it."""

    concept: Concept
    basis: str
    """Changes whenever the refiner or the `corrections` do."""
    is_free: bool = False
    labelled: RowLabels = UNLABELLED
    corrections: Corrections | None = None
    implied: Implied = NOTHING_IMPLIED

    @cached_property
    def digest(self) -> str:
        """Changes whenever any of its scores does."""
        labelled, implied = self.labelled, self.implied
        return digest(self.basis, labelled.rows, labelled.labels, implied.rows, implied.shifts)


class Terms:
    """Makes terms, and remembers each until a label that bears on it changes."""

    def __init__(
        self,
        catalogue: Catalogue,
        vocabulary: Vocabulary,
        refiner: LibraryRefiner,
        sample: LibrarySample,
    ) -> None:
        self._catalogue, self._vocabulary, self._derived = catalogue, vocabulary, catalogue.derived
        self._refiner, self._sample = refiner, sample
        self._revisions = catalogue.store.revisions()
        self._keys = vocabulary.grouped(stored_keys(catalogue.store))

    def of(self, concept: Concept) -> Term:
        if not self._keys:
            return Term(concept, self._refiner.basis)
        key = concept_key(concept.name)
        neighbours = [each for each in self._refiner.neighbours(concept) if self._stamp(each.key)]
        stamps = [self._stamp(each) for each in (key, *(other.key for other in neighbours))]

        def make() -> Term:
            labelled, corrections, basis = self._labelled(key), None, self._refiner.basis
            if len(labelled.rows):
                basis = digest(basis, self._sample.rows, labelled.rows, labelled.labels)
                corrections = self._derived.keep(
                    f"{slot_of(concept)}/corrections",
                    basis,
                    Corrections,
                    lambda: self._learn(concept, labelled),
                )
            return Term(concept, basis, False, labelled, corrections, self._implied(neighbours))

        made_from = concept, self._refiner.basis, self._sample, stamps
        return self._derived.remember(f"term/{key}", made_from, make)

    def has_labels(self, concept: Concept) -> bool:
        """Whether any item has a label in force for it."""
        return bool(len(self._labelled(concept_key(concept.name)).rows))

    def _stamp(self, key: str) -> object:
        """Changes with a concept's labelled rows; empty if it never had a label."""
        revisions = [
            (one, self._revisions[labels_revision(one)]) for one in self._keys.get(key, ())
        ]
        return revisions and (revisions, self._revisions[Revision.LABELS], self._catalogue.state)

    def _labelled(self, key: str) -> RowLabels:
        if not (stamp := self._stamp(key)):
            return UNLABELLED
        return self._derived.remember(
            f"labels/{key}", stamp, lambda: labelled_rows(self._catalogue, self._keys[key])
        )

    def _learn(self, concept: Concept, labelled: RowLabels) -> Corrections:
        is_new = concept not in self._vocabulary.lexicon
        reach = FULL_REACH if is_new else self._refiner.label_reach
        return LabelledRows(labelled.rows, labelled.labels, is_new, reach).learned(
            lambda rows: self._refiner.log_odds([concept], rows)[:, 0],
            self._catalogue.embeddings,
            self._sample.rows_in(self._catalogue),
            self._sample.spread,
        )

    def _implied(self, neighbours: list[Neighbour]) -> Implied:
        """A label moves its neighbours as far as it came as a surprise."""
        rows, shifts = [UNLABELLED.rows], [UNLABELLED.labels]
        for neighbour in neighbours:
            labelled = self._labelled(neighbour.key)
            rows.append(labelled.rows)
            weights = np.where(labelled.labels == 1, neighbour.if_yes, neighbour.if_no)
            shifts.append(weights * self._surprise(neighbour.key, labelled))
        moved, places = np.unique(np.concatenate(rows), return_inverse=True)
        sums = np.bincount(places, np.concatenate(shifts)).astype(np.float32)
        return Implied(moved, sums.clip(-LARGEST_SHIFT, LARGEST_SHIFT))

    def _surprise(self, key: str, labelled: RowLabels) -> Floats:
        def make() -> Floats:
            expected = sigmoid(self._refiner.log_odds([Concept(key)], labelled.rows)[:, 0])
            return abs(labelled.labels - expected)

        return self._derived.remember(f"surprise/{key}", (labelled, self._refiner.basis), make)
