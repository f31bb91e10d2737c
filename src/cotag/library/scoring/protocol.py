"""What a library needs of a refiner, whichever model it was indexed with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from cotag.arrays import Floats, Ints, Mask
from cotag.detectors.lexicon import Concept
from cotag.learning.linear import Linear


@dataclass(frozen=True)
class Cutoffs:
    """The least log-odds of a tag, of a hit, and of an item that `NOT` must leave out."""

    tag: float
    hit: float
    doubt: float


@dataclass(frozen=True, eq=False)
class Survey:
    """What a library's items say of a concept. Each part is worked out only if it is asked for."""

    concept: Concept
    yes: int
    no: int
    unjudged: Callable[[], Floats]
    """The log-odds of every row, and −∞ for those that are judged or not in use."""
    before_labels: Callable[[], Floats]


@dataclass(frozen=True, eq=False)
class Reasons:
    """The log-odds that other concepts add to a score, and the patches that show the concept."""

    effects: dict[str, float]
    patches: Mask | None = None


@dataclass(frozen=True)
class Neighbour:
    """What a sure label of another concept, against all expectation, adds to log-odds."""

    key: str
    if_yes: float
    if_no: float


class LibraryRefiner(Protocol):
    """Scores any concept on the items of one read transaction, knowing nothing of labels."""

    @property
    def basis(self) -> str:
        """Changes whenever the score of an existing row does."""

    @property
    def label_reach(self) -> float:
        """How far labels may bend a concept's scores: the better those are, the less."""

    def logits(self, concepts: Sequence[Concept]) -> Linear:
        """The model's own logits, from embeddings."""

    def calibrated(self, concepts: Sequence[Concept]) -> Linear:
        """Log-odds that rank as those logits do: the scores with context off."""

    def log_odds(self, concepts: Sequence[Concept], rows: Ints) -> Floats:
        """Rows × concepts, refined."""

    def search(self, text: Concept) -> Floats:
        """The refined log-odds of every row for free text, at the cost of about one scan."""

    def cutoffs(self, survey: Survey) -> Cutoffs: ...

    def neighbours(self, concept: Concept) -> Sequence[Neighbour]:
        """The concepts whose labels bear on this one."""

    def reasons(self, concept: Concept, row: int) -> Reasons: ...
