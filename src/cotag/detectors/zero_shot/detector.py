"""The zero-shot detector: prompts for concepts, and unit vectors from any model's two towers."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from cotag.arrays import Floats, Picture
from cotag.detectors.lexicon import MAX_LINE, Concept
from cotag.detectors.regions import Regions
from cotag.detectors.zero_shot.cache import TextCache, read_vectors

TEXTS_PER_CALL = 16
# Fewer texts than this are taken for a search, which leaves no trace on the disk.
SMALLEST_LEXICON = 16


class Towers(Protocol):
    """A model's encoders of pictures and of texts. The vectors may have any length."""

    @property
    def batch(self) -> int: ...

    def encode_pictures(self, pictures: Sequence[Picture]) -> Floats: ...

    def encode_texts(self, texts: Sequence[str]) -> Floats: ...


@dataclass(frozen=True)
class ZeroShotDetector:
    """An `Embedder`: it takes any text as a concept."""

    name: str
    identity: str
    side: int
    dimensions: int
    scale: float
    bias: float
    towers: Towers
    encode_regions: Callable[[Sequence[Picture]], tuple[Floats, Regions]] | None = None
    shipped: Path | None = None
    """A file that holds the vectors of the built-in lexicon's prompts."""

    @property
    def batch(self) -> int:
        return self.towers.batch

    def embed(self, pictures: Sequence[Picture]) -> Floats:
        """A unit vector for each picture."""
        if len(pictures) == 0:
            return np.empty((0, self.dimensions), np.float32)
        return _unit(self.towers.encode_pictures(pictures))

    @property
    def has_regions(self) -> bool:
        return self.encode_regions is not None

    def embed_with_regions(self, pictures: Sequence[Picture]) -> tuple[Floats, list[bytes]]:
        """What `embed` gives, and from the same pass each picture's `Regions`, packed.

        They are empty bytes unless the model `has_regions`.
        """
        if self.encode_regions is None or len(pictures) == 0:
            return self.embed(pictures), [b""] * len(pictures)
        vectors, regions = self.encode_regions(pictures)
        return _unit(vectors), regions.packed()

    def directions(self, concepts: Sequence[Concept]) -> Floats:
        """A unit vector for each concept: the mean direction of its prompts."""
        prompts = [prompts_of(concept) for concept in concepts]
        shipped = read_vectors(self.shipped) if self.shipped else {}
        texts = dict.fromkeys(p for each in prompts for p in each if p not in shipped)
        vectors = shipped | self._text_vectors(list(texts))
        sums = np.array([sum(vectors[p] for p in each) for each in prompts], np.float32)
        return _unit(sums.reshape(len(concepts), self.dimensions))

    def _text_vectors(self, texts: list[str]) -> dict[str, Floats]:
        if len(texts) < SMALLEST_LEXICON:
            return self._encode(texts) if texts else {}
        cache = TextCache(self.identity)
        vectors = cache.read(texts)
        missing = [text for text in texts if text not in vectors]
        for start in range(0, len(missing), TEXTS_PER_CALL):
            fresh = self._encode(missing[start : start + TEXTS_PER_CALL])
            cache.write(fresh)
            vectors |= fresh
        return vectors

    def _encode(self, texts: list[str]) -> dict[str, Floats]:
        return dict(zip(texts, _unit(self.towers.encode_texts(texts)), strict=True))


def prompts_of(concept: Concept) -> list[str]:
    """The texts that the model reads for a concept, in lower case as it was trained."""
    prompts = concept.prompts or [f"a photo of {concept.name.replace('_', ' ').strip()}."]
    # A command line can hold bytes that are no text, and tokenizers refuse them.
    texts = [prompt[:MAX_LINE].encode(errors="replace").decode() for prompt in prompts]
    return [" ".join(unicodedata.normalize("NFC", text).lower().split()) for text in texts]


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return unit
