"""What pictures say for a concept, as features that mean the same for every concept.

Arrays here are concepts × views × pictures. View 0 is the whole picture, and the others are its
regions, if it has any.
"""

from dataclasses import dataclass

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.learning.linear import Linear
from cotag.learning.logistic import sigmoid

TEMPER = 0.3
"""Concepts compete for a view with this share of their logits."""
TIE = 1e-4
LEAST_AREA = 1e-3


@dataclass(frozen=True, eq=False)
class Views:
    """Some pictures, whole and by region."""

    vectors: Floats
    """Views × pictures × dimensions."""
    areas: Floats
    """Regions × pictures: the share of its picture that each covers."""

    @classmethod
    def whole(cls, embeddings: Floats) -> "Views":
        return cls(embeddings[None], np.empty((0, len(embeddings)), np.float32))

    @classmethod
    def with_regions(cls, embeddings: Floats, regions: Floats, areas: Floats) -> "Views":
        """`regions` is pictures × regions × dimensions, and `areas` pictures × regions."""
        vectors = np.empty((1 + regions.shape[1], *embeddings.shape), np.float32)
        vectors[0], vectors[1:] = embeddings, regions.swapaxes(0, 1)
        return cls(vectors, np.ascontiguousarray(areas.T))

    def __len__(self) -> int:
        return int(self.vectors.shape[1])

    def __getitem__(self, pictures: slice | Ints) -> "Views":
        return Views(self.vectors[:, pictures], self.areas[:, pictures])

    @property
    def has_regions(self) -> bool:
        return len(self.areas) > 0

    @property
    def embeddings(self) -> Floats:
        return np.asarray(self.vectors[0])

    def tempered(self, logits: Linear) -> Floats:
        """The tempered logits of some concepts."""
        values = logits.weights.T @ self.vectors.reshape(-1, len(logits.weights)).T
        values += logits.bias[:, None]
        values *= TEMPER
        return values.reshape(-1, *self.vectors.shape[:2])


def competition(lexicon: Floats) -> Floats:
    """Of each view's tempered logits for a lexicon: the log-mean-exp, the best, the runner-up."""
    best = lexicon.max(axis=0)
    runner_up = lexicon.max(axis=0, where=lexicon < best - TIE, initial=lexicon.min())
    return np.stack([np.log(np.exp(lexicon).mean(axis=0)), best, runner_up])


def best_of(lexicon: Floats, neighbours: Ints) -> Floats:
    """For each row of `neighbours`, the highest tempered logit among those concepts."""
    best: Floats = lexicon[neighbours[:, 0]]
    for others in neighbours.T[1:]:
        np.maximum(best, lexicon[others], out=best)
    return best


def evidence(own: Floats, look_alikes: Floats, rivals: Floats, areas: Floats) -> list[Floats]:
    """Features, each concepts × pictures or able to broadcast to that.

    A concept's tempered logit, `own`, is set against the lexicon's mean and its best other concept,
    from `rivals`, and against the best of its `look_alikes`: a giraffe explains a leopard away.
    """
    level, best, runner_up = rivals
    judged: Floats = own - level
    lead: Floats = own - np.where(abs(own - best) < TIE, runner_up, best)
    margin: Floats = own - look_alikes
    measures = own, judged, lead, margin
    features = [judged.max(axis=1), *(measure[:, 0] for measure in measures)]
    features += [level[0], (best - level)[0]]
    if not len(areas):
        return features

    own, judged, lead, margin = own[:, 1:], judged[:, 1:], lead[:, 1:], margin[:, 1:]
    odds: Floats = np.exp(judged)
    focus = np.square(odds)
    focus /= focus.sum(axis=1, keepdims=True)

    def summed(first: Floats, second: Floats) -> Floats:
        return np.asarray(np.einsum("...rp,...rp->...p", first, second))

    return [
        *features,
        *(measure.max(axis=1) for measure in (own, judged, lead, margin)),
        np.log(odds.mean(axis=1)),
        np.log(summed(odds, areas)),
        summed(judged, areas),
        summed(focus, lead),
        summed(focus, margin),
        np.log(summed(focus, areas) + LEAST_AREA),
        np.log(summed(sigmoid(3 * lead), areas) + LEAST_AREA),
    ]
