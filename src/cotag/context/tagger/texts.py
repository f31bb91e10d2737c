"""What can be known of a concept from its text alone, before any picture is looked at."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.context.tagger.evidence import TEMPER
from cotag.learning.linear import Linear

LOOK_ALIKES = 8
PARTS = 3
SAME_TEXT = 0.999
FACTORS = 64
LIKENESS_SCALE = 0.08
"""A look-alike whose cosine is lower by this much has 1 / e of the say."""


@dataclass(frozen=True, eq=False)
class Reference:
    """The mean and the main axes of variation of many pictures' vectors."""

    mean: Floats
    factors: Floats

    @classmethod
    def of(cls, vectors: Floats) -> "Reference":
        variances, axes = np.linalg.eigh(np.cov(vectors, rowvar=False))
        factors = axes[:, -FACTORS:] * np.sqrt(variances[-FACTORS:].clip(0))
        return cls(vectors.mean(axis=0), factors.astype(np.float32))

    def moments(self, logits: Linear) -> list[Floats]:
        """The mean and the deviation of each concept's tempered logit on those pictures."""
        deviations = np.linalg.norm(self.factors.T @ logits.weights, axis=0)
        return [TEMPER * (self.mean @ logits.weights + logits.bias), TEMPER * deviations]


@dataclass(frozen=True, eq=False)
class Profiles:
    """Some concepts, placed among those of the lexicon. Arrays have a row for each."""

    logits: Linear
    look_alikes: Ints
    """The nearest concepts, nearest first."""
    likeness: Floats
    parts: Ints
    """The concepts that add up to it best, as dog and beach do to "a dog on a beach"."""
    shares: Floats
    traits: Floats
    """How it scores on reference pictures, which silences gibberish, and how known it is."""

    @property
    def related(self) -> Ints:
        """The concepts of the lexicon whose scores bear on each."""
        return np.hstack([self.look_alikes, self.parts])

    def features(self) -> list[Floats]:
        return list(self.traits.T[..., None])

    def support(self, related: Floats) -> list[Floats]:
        """Features from the log-odds of the `related` concepts: concepts × related × pictures."""
        alike, parts = np.split(related.clip(-8, 8), [LOOK_ALIKES], axis=1)
        say = np.exp((self.likeness - self.likeness[:, :1]) / LIKENESS_SCALE)[..., None]
        say /= say.sum(axis=1, keepdims=True)
        return [
            alike[:, 0],
            alike.max(axis=1),
            (say * alike).sum(axis=1),
            np.log((say * np.exp(alike.clip(max=2))).sum(axis=1)),
            *(self.shares[..., None] * parts).swapaxes(0, 1)[1:],
            self.shares[:, :1] ** 4 * parts[:, 0],
            self.blend(parts),
        ]

    def blend(self, parts: Floats) -> Floats:
        """The log-odds of the `parts`, concepts × parts × pictures, weighted by their shares."""
        return np.asarray(np.einsum("ck,ckp->cp", self.shares, parts))


@dataclass(frozen=True, eq=False)
class TextSpace:
    """The lexicon's logits, and reference pictures and regions to measure any text by."""

    lexicon: Linear
    pictures: Reference
    regions: Reference

    @cached_property
    def own(self) -> Profiles:
        """Of the lexicon's concepts."""
        return self.profiles(self.lexicon)

    def profiles(self, logits: Linear) -> Profiles:
        """Place some concepts. One that is in the lexicon is placed among the others."""
        texts, known = self._centred(logits), self._centred(self.lexicon)
        cosines = texts @ known.T
        taken = cosines > SAME_TEXT
        cosines[taken] = -1
        look_alikes = np.argsort(-cosines, axis=1)[:, :LOOK_ALIKES]
        likeness = np.take_along_axis(cosines, look_alikes, axis=1)

        # Matching pursuit: each part explains the most of what the earlier ones left.
        parts, shares, rows = [], [], np.arange(len(texts))
        for _ in range(PARTS):
            fits = np.where(taken, -1, texts @ known.T)
            parts.append(fits.argmax(axis=1))
            shares.append(fits.max(axis=1))
            texts = texts - shares[-1][:, None] * known[parts[-1]]
            taken[rows, parts[-1]] = True

        lengths, centre = np.linalg.norm(logits.weights, axis=0), self._centre
        mean, deviation = self.pictures.moments(logits)
        traits = [
            mean,
            *shares,
            deviation,
            *self.regions.moments(logits),
            likeness.mean(axis=1),
            centre @ logits.weights / lengths / np.linalg.norm(centre),
        ]
        by_row = (np.stack(each, axis=1) for each in (parts, shares, traits))
        return Profiles(logits, look_alikes, likeness, *by_row)

    @cached_property
    def _centre(self) -> Floats:
        return np.asarray(self.lexicon.weights.mean(axis=1))

    def _centred(self, logits: Linear) -> Floats:
        centred = logits.weights.T - self._centre
        return np.asarray(centred / np.linalg.norm(centred, axis=1, keepdims=True))
