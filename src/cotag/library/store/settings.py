"""The library's settings and revisions, each with its name and type."""

from collections.abc import Callable
from dataclasses import asdict, astuple, dataclass
from enum import StrEnum
from typing import Any, Generic, TypeVar

from cotag.detectors.lexicon import Concept
from cotag.extractors.pictures.evidence import ModelInfo
from cotag.library.records import Activity, Edge
from cotag.library.store.database import Store

T = TypeVar("T")


class Revision(StrEnum):
    """Counts that rise with every change to a part of the library, so that readers look again."""

    REMOVALS = "removals"
    PLACES = "places"
    METADATA = "metadata"
    LEXICON = "lexicon"
    LABELS = "labels"
    """Of all concepts at once; `labels_revision` names that of one concept."""


def labels_revision(key: str) -> str:
    """The revision of one concept's labels."""
    return f"{Revision.LABELS}:{key}"


@dataclass(frozen=True)
class Setting(Generic[T]):
    """A value stored as JSON, which is `default` until it is set."""

    name: str
    default: T
    from_json: Callable[[Any], T]
    to_json: Callable[[Any], object] = lambda value: value

    def get(self, store: Store) -> T:
        stored = store.setting(self.name)
        return self.default if stored is None else self.from_json(stored)

    def set(self, store: Store, value: T) -> None:
        store.set_setting(self.name, None if value is None else self.to_json(value))


def _concept(fields: list[Any]) -> Concept:
    name, synonyms, prompts, *rest = fields
    return Concept(name, tuple(synonyms), tuple(prompts), *rest)


MODEL = Setting[ModelInfo | None]("model", None, lambda fields: ModelInfo(**fields), asdict)
EPOCH = Setting[str]("epoch", "", str)
"""A random name for the stored embeddings, which changes when they are replaced."""
STAGED = Setting[str]("staged", "", str)
"""The identity of the model whose embeddings are gathering to replace the stored ones."""
SPEECH_MODEL = Setting[str]("speech model", "", str)
"""The Whisper that the user named; empty for the default."""
LEXICON = Setting[tuple[Concept, ...]](
    "lexicon",
    (),
    lambda concepts: tuple(map(_concept, concepts)),
    lambda concepts: list(map(astuple, concepts)),
)
GRAPH = Setting[tuple[Edge, ...]]("graph", (), lambda edges: tuple(map(tuple, edges)))
FIRST_RELEASE_FILES = Setting[int]("first_release_files", 0, int)
"""The number of the last file that cotag 0.1 indexed."""
KEYWORDS_LABELLED = Setting[list[int]]("keywords_labelled", [], list)
"""The revisions that the labels of keywords are in step with."""
ACTIVITY = Setting[Activity | None]("activity", None, lambda fields: Activity(**fields), asdict)
