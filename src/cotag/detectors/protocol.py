"""What the rest of cotag needs of a detector."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from cotag.arrays import Floats, Picture
from cotag.detectors.lexicon import Concept


class Detector(Protocol):
    """Turns pictures and concepts into vectors of one space.

    A raw score is the logit `scale * embed(pictures) @ directions(concepts).T + bias`.
    """

    @property
    def name(self) -> str:
        """What opens this detector again: a name on the hub, or an absolute folder."""

    @property
    def identity(self) -> str:
        """Names the embedding space. Detectors of equal identity may share a library."""

    @property
    def side(self) -> int:
        """The shorter side, in pixels, beyond which a larger picture adds nothing."""

    @property
    def batch(self) -> int:
        """The best number of pictures for one call of `embed`."""

    @property
    def scale(self) -> float: ...

    @property
    def bias(self) -> float: ...

    @property
    def lexicon(self) -> tuple[Concept, ...] | None:
        """The fixed concepts of a trained model, or None if the detector takes any text."""

    def embed(self, pictures: Sequence[Picture]) -> Floats:
        """Pictures × dimensions. A call uses one core, and threads may call at the same time."""

    def directions(self, concepts: Sequence[Concept]) -> Floats:
        """Concepts × dimensions."""


@runtime_checkable
class RegionEmbedder(Protocol):
    """A detector that may also describe the regions of a picture, in the same pass."""

    @property
    def has_regions(self) -> bool: ...

    def embed_with_regions(self, pictures: Sequence[Picture]) -> tuple[Floats, list[bytes]]:
        """The result of `embed`, and each picture's packed regions, which may be empty."""
