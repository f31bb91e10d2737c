"""What the picture extractor finds in a file."""

from dataclasses import dataclass, replace

import numpy as np

from cotag.arrays import Picture
from cotag.detectors.protocol import Detector, RegionEmbedder, Scorer, item_vectors

EXTRACTOR = "pictures"
VERSION = 2
"""Version 1 gave no regions."""


@dataclass(frozen=True, slots=True)
class Item:
    """A photo, or a part of a shot or a whole sound file with its times in seconds."""

    thumbnail: bytes
    shot: int | None = None
    start: float | None = None
    end: float | None = None
    key_time: float | None = None


@dataclass(frozen=True, slots=True)
class Embedding:
    """A picture's vector in little-endian half precision, and its packed regions if it has any."""

    vector: bytes
    regions: bytes = b""


@dataclass(frozen=True)
class Keyframe:
    """An item with the picture to embed, or with the index of the earlier item that it repeats."""

    item: Item
    picture: Picture | int | None
    """None for a file with only sound."""


@dataclass(frozen=True)
class Description:
    """A file's columns in the table `files`."""

    fingerprint: str
    sketch: str
    kind: str
    width: int
    height: int
    duration: str | None = None
    rate: str | None = None
    codec: str | None = None
    timecode: str | None = None
    reel: str | None = None
    audio_channels: int = 0
    audio_rate: int = 0
    damage: str | None = None


@dataclass(frozen=True)
class Analysis:
    """All that a library keeps of a file's pictures, with an embedding for each picture."""

    description: Description
    items: list[Item]
    embeddings: list[Embedding]


@dataclass(frozen=True)
class Failure:
    """Why a file could not be read."""

    cause: str


Outcome = Analysis | Failure


def join(first: Outcome, second: Outcome) -> Outcome:
    """The outcome of two consecutive stretches of a video. Both hold the item between them."""
    if isinstance(first, Failure) or isinstance(second, Failure):
        return first if isinstance(first, Failure) else second
    ending, opening = first.items[-1], second.items[0]
    offset = (ending.shot or 0) - (opening.shot or 0)
    later = [replace(item, shot=(item.shot or 0) + offset) for item in second.items]
    start, end = ending.start or 0, opening.end or 0
    # The two readers may have split a take differently: a keyframe must lie in the joined item.
    inside = start <= (opening.key_time or 0)
    shared, embedding = (
        (later[0], second.embeddings[0]) if inside else (ending, first.embeddings[-1])
    )
    items = [*first.items[:-1], replace(shared, start=start, end=end), *later[1:]]
    description = replace(
        second.description,
        fingerprint=first.description.fingerprint,
        damage=second.description.damage or first.description.damage,
    )
    return Analysis(description, items, [*first.embeddings[:-1], embedding, *second.embeddings[1:]])


@dataclass(frozen=True)
class ModelInfo:
    """What a library notes of its detector."""

    name: str
    identity: str
    scale: float
    bias: float
    dimensions: int
    lexicon: list[str] | None
    has_regions: bool = False

    @classmethod
    def of(cls, detector: Detector) -> "ModelInfo":
        """Describing a detector loads it, which on first use may mean a download."""
        blank = np.zeros((detector.side, detector.side, 3), np.uint8)
        _, dimensions = item_vectors(detector, [blank]).shape
        name, identity = detector.name, detector.identity
        if isinstance(detector, Scorer):
            return cls(name, identity, 1.0, 0.0, dimensions, [c.name for c in detector.lexicon])
        scale, bias = float(detector.scale), float(detector.bias)
        has_regions = isinstance(detector, RegionEmbedder) and detector.has_regions
        return cls(name, identity, scale, bias, dimensions, None, has_regions)
