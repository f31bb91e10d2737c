"""Refining zero-shot scores without labels: concepts compete for an item, then teach themselves."""

from dataclasses import dataclass

import numpy as np

from cotag.arrays import Floats
from cotag.context.auto.columns import unit_rows, whitening
from cotag.context.scaling import Standardiser, log_softmax_rows, standardise_rows
from cotag.learning.ridge import ridge_weights

SHARPNESS = 1.5
"""The deviation of a typical row as the softmax sees it: about 0.6 of SigLIP's logit."""
TEACHER_SHARPNESS = 1.5
TEACHER_SHRINKAGE = 0.3
TEACHER_BIAS = 0.5
"""The share of each concept's mean score that the teacher keeps, as a sign of how common it is."""
PENALTIES = 1e-3, 1.0
"""Relative to the features' total variance. The first gives about a concept's discriminant, which
tells it from its like; the second about its centroid, which brings in the usual scene."""
HALF_TRUST_ITEMS = 200
"""A student that learned from this many items gets half its full weight."""
EVEN_CONCEPTS = 24
"""With this many concepts an item's own score weighs as much as its share; with fewer, more."""
SCORES_BESIDE_EMBEDDINGS = 0.5


@dataclass(frozen=True, eq=False)
class SelfTrained:
    """A sum of each concept's own score, its share of the item, and a linear student's opinion."""

    slope: Floats
    offset: Floats
    """With `slope`, turns standardised scores into the logits that compete."""
    share_deviation: Floats
    student: Floats
    """Features × concepts."""
    standard: Standardiser
    """Of the sum."""

    @classmethod
    def learn(cls, own: Floats, embeddings: Floats | None, scale: Standardiser) -> "SelfTrained":
        """Learn from standardised scores, and from centred embeddings of unit length if given."""
        centred_mean = scale.mean - scale.mean.mean()
        temper = SHARPNESS / np.mean((own * scale.deviation + centred_mean).std(axis=1))
        slope, offset = temper * scale.deviation, temper * centred_mean
        shares, features = log_softmax_rows(own * slope + offset), _features(own, embeddings)
        deviation = Standardiser.of(shares).deviation
        targets = _teacher(own, centred_mean / scale.deviation.mean())
        trust = len(own) / (len(own) + HALF_TRUST_ITEMS)
        student = trust * _student(features - features.mean(axis=0), targets)
        total = _weighted(own) + shares / deviation + features @ student
        return cls(slope, offset, deviation, student, Standardiser.of(total))

    def apply(self, own: Floats, embeddings: Floats | None) -> Floats:
        """The refined scores, standardised."""
        shares = log_softmax_rows(own * self.slope + self.offset) / self.share_deviation
        opinions = _features(own, embeddings) @ self.student
        return self.standard.apply(_weighted(own) + shares + opinions)


def _weighted(own: Floats) -> Floats:
    weighted: Floats = (EVEN_CONCEPTS / own.shape[1]) ** 2 * own
    return weighted


def _features(own: Floats, embeddings: Floats | None) -> Floats:
    profile = unit_rows(standardise_rows(own))
    if embeddings is None:
        return profile
    return np.hstack([SCORES_BESIDE_EMBEDDINGS * profile, embeddings])


def _teacher(own: Floats, bias: Floats) -> Floats:
    """Soft labels. Whitening keeps a family of like concepts from sharing every item evenly."""
    white = own @ whitening(own, TEACHER_SHRINKAGE)
    logits = Standardiser.of(white).apply(white) + TEACHER_BIAS * bias
    return np.exp(log_softmax_rows(TEACHER_SHARPNESS * logits))


def _student(centred: Floats, targets: Floats) -> Floats:
    """The sum of a ridge regression for each penalty, each scaled to predict with deviation 1."""
    gram = (centred.T @ centred).astype(np.float64) / len(centred)
    cross = centred.T @ (targets - targets.mean(axis=0)) / len(centred)
    total = np.zeros(cross.shape, np.float32)
    for penalty in PENALTIES:
        weights = ridge_weights(gram, cross, penalty * np.trace(gram))
        variance = np.sum(weights * (gram @ weights), axis=0)
        total += weights / np.sqrt(np.where(variance > 0, variance, np.inf))
    return total
