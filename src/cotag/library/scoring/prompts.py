"""The model's logits for concepts: kept on disk for a library's own, and in memory for searches."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cotag.arrays import Floats
from cotag.context.embedded.fit import PromptLogits
from cotag.detectors.lexicon import Concept
from cotag.detectors.protocol import Detector, Scorer
from cotag.learning.linear import Linear
from cotag.library.store.catalogue import Catalogue
from cotag.library.store.derived import digest
from cotag.library.vocabulary import Vocabulary
from cotag.names import concept_key
from cotag.progress import Progress, silent

READING = "Embedding the lexicon"
CONCEPTS_PER_STEP = 32
"""The least between two reports of progress; a detector keeps no trace of just a few prompts."""
RECENT_QUERIES = 16


def slot_of(concept: Concept) -> str:
    """Where all that is derived for a concept lies."""
    return f"concepts/{digest(concept_key(concept.name))}"


def query_slot(text: Concept) -> str:
    """Free text takes turns in a few slots of memory, so that its next page costs nothing."""
    return f"query/{hash(text) % RECENT_QUERIES}"


def embedded(
    detector: Detector, concepts: Sequence[Concept], progress: Progress = silent
) -> PromptLogits:
    """The detector's logits of some concepts, as functions of embeddings."""
    assert not isinstance(detector, Scorer), "only an embedder reads text"
    blocks = []
    for block in np.array_split(range(len(concepts)), max(len(concepts) // CONCEPTS_PER_STEP, 1)):
        progress(READING, int(block[0]), len(concepts))
        some = [concepts[index] for index in block]
        blocks.append(np.hsplit(detector.directions([*some, *(c.bare for c in some)]).T, 2))
    progress(READING, len(concepts), len(concepts))
    first, second = (detector.scale * np.concatenate(blocks, axis=2)).astype(np.float32)
    bias = np.full(len(concepts), detector.bias, np.float32)
    return PromptLogits(Linear(first, bias), Linear((first + second) / 2, bias))


@dataclass(frozen=True, eq=False)
class Prompts:
    """Reads each concept's prompts once."""

    catalogue: Catalogue
    vocabulary: Vocabulary
    detector: Callable[[], Detector]
    progress: Progress

    @property
    def context_logits(self) -> PromptLogits:
        """Of the lexicon and the concepts that it borrows."""
        return self.catalogue.derived.keep(
            "prompts",
            digest(self.catalogue.epoch, self.vocabulary.basis),
            PromptLogits,
            lambda: embedded(self.detector(), self.vocabulary.context_concepts, self.progress),
        )

    @cached_property
    def graph(self) -> Floats | None:
        """The user's graph over the concepts that give context, if it joins any."""
        keys, edges = self.vocabulary.positions.keys(), self.vocabulary.edges
        if not (joined := [edge for edge in edges if {*map(concept_key, edge[:2])} <= keys]):
            return None
        from cotag.tables.edges import EdgeList

        first, second, weights = zip(*joined, strict=True)
        return EdgeList(first, second, np.array(weights)).matrix(list(keys))

    def place(self, concept: Concept) -> int | None:
        """A concept's column in `context_logits`."""
        return self.vocabulary.positions.get(concept_key(concept.name))

    def slot(self, concept: Concept) -> str:
        """For what is remembered of a concept, or of free text."""
        return (slot_of if self.vocabulary.named(concept.name) else query_slot)(concept)

    def raw(self, concepts: Sequence[Concept]) -> Linear:
        return self._gathered(concepts, lambda logits: logits.raw)

    def blended(self, concepts: Sequence[Concept]) -> Linear:
        return self._gathered(concepts, lambda logits: logits.blended)

    def _gathered(
        self, concepts: Sequence[Concept], pick: Callable[[PromptLogits], Linear]
    ) -> Linear:
        places = list(map(self.place, concepts))
        known = pick(self.context_logits) if set(places) != {None} else None
        return Linear.joined([
            known.columns([place]) if known and place is not None else pick(self._other(concept))
            for concept, place in zip(concepts, places, strict=True)
        ])  # fmt: skip

    def _other(self, concept: Concept) -> PromptLogits:
        derived, epoch = self.catalogue.derived, self.catalogue.epoch

        def make() -> PromptLogits:
            return embedded(self.detector(), (concept,))

        if self.vocabulary.named(concept.name):
            return derived.keep(f"{slot_of(concept)}/prompts", digest(epoch), PromptLogits, make)
        return derived.remember(f"{query_slot(concept)}/prompts", (epoch, concept), make)
