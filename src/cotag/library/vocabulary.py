"""The concepts a library knows: its lexicon, those it borrows as context, and those taught."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from cotag.detectors.lexicon import Concept, built_in_lexicon, read_lexicon
from cotag.errors import CotagError
from cotag.library.records import Edge
from cotag.library.store import settings
from cotag.library.store.database import Store
from cotag.library.store.derived import digest
from cotag.library.store.labels import taught_names
from cotag.names import concept_key
from cotag.training.trained_model import TrainedModel, is_trained_model

TAUGHT = "Taught"
"""The category of concepts that users add."""

BUILT_IN, NO_GRAPH = "built-in", "none"
"""In place of a file, these return a library to its defaults."""

Source = str | Path | None


@dataclass(frozen=True)
class Vocabulary:
    """`lexicon` is tagged and `borrowed` only gives context. A trained model's list is `closed`."""

    lexicon: tuple[Concept, ...]
    borrowed: tuple[Concept, ...]
    taught: tuple[Concept, ...]
    edges: tuple[Edge, ...]
    closed: tuple[str, ...] | None

    @classmethod
    def of(cls, store: Store) -> "Vocabulary":
        model, chosen = settings.MODEL.get(store), settings.LEXICON.get(store)
        closed = tuple(model.lexicon) if model and model.lexicon else None
        known = tuple(map(Concept, closed)) if closed else built_in_lexicon()
        if closed:
            # A lexicon chooses among a trained model's concepts, and cannot add to them.
            chosen = _without(chosen, _without(chosen, known))
        lexicon = chosen or known
        names = taught_names(store)
        return cls(
            lexicon,
            _without(known, lexicon),
            _without(tuple(Concept(name, category=TAUGHT) for name in names), lexicon),
            settings.GRAPH.get(store),
            closed,
        )

    @cached_property
    def concepts(self) -> tuple[Concept, ...]:
        """All that are tagged."""
        return self.lexicon + self.taught

    @cached_property
    def field(self) -> tuple[Concept, ...]:
        """All that give context, the lexicon first."""
        return self.lexicon + self.borrowed

    @cached_property
    def positions(self) -> dict[str, int]:
        """Each concept's place in `field`, by its key."""
        return {key: position for position, key in enumerate(_keys(self.field))}

    @cached_property
    def basis(self) -> str:
        """Changes whenever context does."""
        return digest(self.lexicon, self.borrowed, self.edges)

    def named(self, name: str) -> Concept | None:
        """The concept of this very name."""
        return self._by_name.get(concept_key(name))

    def find(self, words: str) -> Concept | None:
        """The concept of this name, or else the first with this synonym; a plural will do."""
        key = concept_key(words)
        forms = key, key.removesuffix("s"), re.sub(r"(?<=[sxh])es$", "", key)
        found = (self._by_name.get(form) or self._by_synonym.get(form) for form in forms)
        return next(filter(None, found), None)

    @cached_property
    def _by_name(self) -> dict[str, Concept]:
        return {concept_key(concept.name): concept for concept in self.concepts}

    @cached_property
    def _by_synonym(self) -> dict[str, Concept]:
        return {
            concept_key(synonym): concept
            for concept in reversed(self.concepts)
            for synonym in concept.synonyms
        }


@dataclass(frozen=True)
class VocabularyChange:
    """Another lexicon, another graph, or both. None leaves one as it is."""

    lexicon: tuple[Concept, ...] | None
    graph: tuple[Edge, ...] | None

    def apply(self, store: Store) -> None:
        with store.writing():
            if self.lexicon is not None:
                settings.LEXICON.set(store, self.lexicon)
            if self.graph is not None:
                settings.GRAPH.set(store, self.graph)
            store.bump(settings.Revision.LEXICON)


def read_change(
    lexicon: Source, graph: Source, store: Store, model: Source
) -> VocabularyChange | None:
    """What a lexicon file and a graph file ask for, checked against the model."""
    if lexicon is None and graph is None:
        return None
    current = Vocabulary.of(store)
    closed = current.closed and current.field
    if model is not None:
        closed = TrainedModel(model).lexicon if is_trained_model(model) else None
    chosen = current.lexicon
    if lexicon is not None:
        chosen = () if str(lexicon) == BUILT_IN else read_lexicon(lexicon)
        if closed and (unknown := _without(chosen, closed)):
            raise CotagError(f'{lexicon}: the trained model does not know "{unknown[0].name}"')
    joined: tuple[Edge, ...] | None = () if str(graph) == NO_GRAPH else None
    if graph is not None and joined is None:
        from cotag.tables.edges import read_edges

        edges = read_edges(graph)
        edges.matrix(list(_keys(chosen + (closed or built_in_lexicon()))))
        joined = tuple(zip(edges.first, edges.second, edges.weights.tolist(), strict=True))
    return VocabularyChange(None if lexicon is None else chosen, joined)


def _keys(concepts: tuple[Concept, ...]) -> dict[str, None]:
    return dict.fromkeys(concept_key(concept.name) for concept in concepts)


def _without(concepts: tuple[Concept, ...], others: tuple[Concept, ...]) -> tuple[Concept, ...]:
    taken = _keys(others)
    return tuple(concept for concept in concepts if concept_key(concept.name) not in taken)
