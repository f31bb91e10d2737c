"""The two kinds of detector: an embedder takes any text, and a scorer has fixed concepts."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, TypeAlias, runtime_checkable

import numpy as np

from cotag.arrays import Floats, Picture
from cotag.detectors.lexicon import Concept


class PictureModel(Protocol):
    """What both kinds have. A call on pictures uses one core, and threads may call at once."""

    @property
    def name(self) -> str:
        """What opens this detector again: a registered or hub name, or an absolute folder."""

    @property
    def identity(self) -> str:
        """Names the model's weights. Detectors of equal identity may share a library."""

    @property
    def side(self) -> int:
        """The shorter side, in pixels, beyond which a larger picture adds nothing."""

    @property
    def batch(self) -> int:
        """The best number of pictures for one call."""


class Embedder(PictureModel, Protocol):
    """Turns pictures and any text into vectors of one space.

    A raw score is the logit `scale * embed(pictures) @ directions(concepts).T + bias`.
    """

    @property
    def scale(self) -> float: ...

    @property
    def bias(self) -> float: ...

    def embed(self, pictures: Sequence[Picture]) -> Floats:
        """Pictures × dimensions."""

    def directions(self, concepts: Sequence[Concept]) -> Floats:
        """Concepts × dimensions."""


@runtime_checkable
class RegionEmbedder(Protocol):
    """An embedder that may also describe the regions of a picture, in the same pass."""

    @property
    def has_regions(self) -> bool: ...

    def embed_with_regions(self, pictures: Sequence[Picture]) -> tuple[Floats, list[bytes]]:
        """The result of `embed`, and each picture's packed regions, which may be empty."""


class ConceptLogits(NamedTuple):
    """Pictures × concepts, before and after context. A model without a refiner gives one twice."""

    raw: Floats
    refined: Floats


@runtime_checkable
class Scorer(PictureModel, Protocol):
    """Scores pictures for the concepts that it was trained on, and knows no others."""

    @property
    def lexicon(self) -> tuple[Concept, ...]: ...

    def score(self, pictures: Sequence[Picture]) -> ConceptLogits:
        """The log-odds of each concept of `lexicon`."""


Detector: TypeAlias = Embedder | Scorer


def item_vectors(detector: Detector, pictures: Sequence[Picture]) -> Floats:
    """What a library stores of each picture: its embedding, or its raw and then refined logits."""
    if isinstance(detector, Scorer):
        return np.hstack(detector.score(pictures), dtype=np.float32)
    return detector.embed(pictures)
