"""The concepts a library knows: its lexicon, those it borrows as context, and those taught."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

from cotag.detectors.lexicon import Concept, built_in_lexicon, read_lexicon
from cotag.errors import CotagError
from cotag.library.records import TAUGHT, Edge
from cotag.library.store import settings
from cotag.library.store.database import Store
from cotag.library.store.derived import digest
from cotag.library.store.labels import taught_names
from cotag.names import concept_key
from cotag.training.trained_model import TrainedModel, is_trained_model

BUILT_IN, NO_GRAPH = "built-in", "none"
"""In place of a file, these return a library to its defaults."""

Source = str | Path | None

QUOTED = re.compile('["“„]([^"“”„]*)["”“]')
SINGULARS = (
    ("s$", ""), ("(?<=[sxzho])es$", ""), ("ies$", "y"), ("(?<=kni)ves$", "fe"),
    ("(?:(?<=l)|(?<=[eo]a)|(?<=ar))ves$", "f"), ("men$", "man"),
)  # fmt: skip


def bare_name(words: str) -> str:
    """A name without what a search may put around it.

    >>> bare_name('shows:"DO NOT ENTER"')
    'DO NOT ENTER'
    """
    words = re.sub("(?i)^shows:", "", words.strip()).strip()
    return quoted[1] if (quoted := QUOTED.fullmatch(words)) else words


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
        return cls(
            lexicon,
            _without(known, lexicon),
            _taught(taught_names(store), lexicon),
            settings.GRAPH.get(store),
            closed,
        )

    @cached_property
    def concepts(self) -> tuple[Concept, ...]:
        """All that are tagged."""
        return self.lexicon + self.taught

    @cached_property
    def context_concepts(self) -> tuple[Concept, ...]:
        """All that give context, the lexicon first."""
        return self.lexicon + self.borrowed

    @cached_property
    def positions(self) -> dict[str, int]:
        """Each concept's place in `context_concepts`, by its key."""
        return {key: position for position, key in enumerate(_keys(self.context_concepts))}

    @cached_property
    def basis(self) -> str:
        """Changes whenever context does."""
        return digest(self.lexicon, self.borrowed, self.edges)

    def named(self, name: str) -> Concept | None:
        """The concept of this very name."""
        return self._names.by_name.get(concept_key(name))

    def find(self, words: str) -> Concept | None:
        """The concept that a search or a label means: by its name, a synonym or their plurals."""
        return self._names.find(words)

    def owner(self, name: str) -> str:
        """The key of the concept that a name finds, or else of the name as free text."""
        concept = self.find(name)
        return concept_key(concept.name if concept else bare_name(name))

    def owners(self, keys: Iterable[str]) -> dict[str, str]:
        """The `owner` of each key that labels are stored under."""
        return {
            key: self._owners.get(key) or self._owners.setdefault(key, self.owner(key))
            for key in keys
        }

    def grouped(self, keys: Iterable[str]) -> dict[str, list[str]]:
        """Such keys by their owner."""
        groups = defaultdict(list)
        for key, owner in self.owners(keys).items():
            groups[owner].append(key)
        return dict(groups)

    def keys_of(self, name: str, keys: Iterable[str]) -> list[str]:
        """Those of such keys that mean the same as a name."""
        return self.grouped(keys).get(self.owner(name), [])

    @cached_property
    def words(self) -> frozenset[str]:
        """The single words of all names and synonyms."""
        names = (
            name for c in (*self.context_concepts, *self.taught) for name in (c.name, *c.synonyms)
        )
        return frozenset(word for name in names for word in concept_key(name).split())

    @cached_property
    def _names(self) -> "_Names":
        return _Names(self.concepts)

    @cached_property
    def _owners(self) -> dict[str, str]:
        return {}


class _Names:
    """Finds concepts: a name before a synonym, and either as it is before its other number."""

    def __init__(self, concepts: Iterable[Concept]) -> None:
        self.by_name: dict[str, Concept] = {}
        self._by_synonym: dict[str, Concept] = {}
        self._by_singular: dict[str, Concept] = {}
        # The built-in names are plural only where the singular is another thing, as "glasses".
        self._only_plural = _keys(built_in_lexicon())
        for concept in concepts:
            self.add(concept)

    def add(self, concept: Concept) -> None:
        key = concept_key(concept.name)
        self.by_name[key] = concept
        for synonym in concept.synonyms:
            self._by_synonym.setdefault(concept_key(synonym), concept)
        if key not in self._only_plural:
            for singular in _singulars(key):
                self._by_singular.setdefault(singular, concept)

    def find(self, words: str) -> Concept | None:
        key = concept_key(bare_name(words))
        for form in chain([concept_key(words), key], _singulars(key)):
            if concept := self.by_name.get(form) or self._by_synonym.get(form):
                return concept
        return self._by_singular.get(key)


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
    closed = current.closed and current.context_concepts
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


def _taught(names: list[str], lexicon: tuple[Concept, ...]) -> tuple[Concept, ...]:
    """A taught name that finds a concept of the lexicon, or an older one, is that concept."""
    known, taught = _Names(lexicon), []
    for name in names:
        if not known.find(name):
            taught.append(Concept(bare_name(name), category=TAUGHT))
            known.add(taught[-1])
    return tuple(taught)


def _singulars(key: str) -> Iterator[str]:
    for plural, singular in SINGULARS:
        if not key.endswith("ss") and (form := re.sub(plural, singular, key)) != key:
            yield form


def _keys(concepts: tuple[Concept, ...]) -> dict[str, None]:
    return dict.fromkeys(concept_key(concept.name) for concept in concepts)


def _without(concepts: tuple[Concept, ...], others: tuple[Concept, ...]) -> tuple[Concept, ...]:
    taken = _keys(others)
    return tuple(concept for concept in concepts if concept_key(concept.name) not in taken)
