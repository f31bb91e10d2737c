"""Refining zero-shot scores without labels: concepts compete for an item, then teach themselves."""

from dataclasses import dataclass, replace

import numpy as np

from cotag.arrays import Floats
from cotag.context.auto.columns import Standard, unit_rows, whitening
from cotag.context.rows import log_softmax_rows, standardise_rows
from cotag.learning.ridge import ridge_weights

SHARPNESS = 1.25
"""The deviation of a typical row as the softmax sees it: half of SigLIP's logit."""
TEACHER_SHARPNESS = 1.5
TEACHER_SHRINKAGE = 0.3
TEACHER_BIAS = 0.5
"""The share of each concept's mean score that the teacher keeps, as a sign of how common it is."""
PENALTIES = 1e-3, 1.0
"""Relative to the features' total variance. The first gives about a concept's discriminant, which
tells it from its like; the second about its centroid, which brings in the usual scene."""
STUDENT_WEIGHT = 0.8
HALF_TRUST_ITEMS = 200
"""A student that learned from this many items gets half that weight."""
EVEN_CONCEPTS = 24
"""With this many concepts an item's own score weighs as much as its share; with fewer, more."""
SCORES_BESIDE_EMBEDDINGS = 0.5


@dataclass(frozen=True, eq=False)
class SelfTrained:
    """A sum of each concept's own score, its share of the item, and a linear student's opinion."""

    slope: Floats
    offset: Floats
    """With `slope`, turns standardised scores into the logits that compete."""
    share_weights: Floats
    student: Floats
    """Features × concepts."""

    @classmethod
    def learn(cls, own: Floats, embeddings: Floats | None, scale: Standard) -> "SelfTrained":
        """Learn from standardised scores, and from centred embeddings of unit length if given."""
        row_deviation = np.mean((own * scale.deviation + scale.mean).std(axis=1))
        offset = scale.mean - scale.mean.mean()
        features = _features(own, embeddings)
        student = _student(features - features.mean(axis=0), _teacher(own, offset, scale))
        trust = len(own) / (len(own) + HALF_TRUST_ITEMS)
        model = cls(
            SHARPNESS * scale.deviation / row_deviation,
            SHARPNESS * offset / row_deviation,
            np.ones_like(offset),
            STUDENT_WEIGHT * trust * student,
        )
        return replace(model, share_weights=1 / Standard.of(model.shares(own)).deviation)

    def shares(self, own: Floats) -> Floats:
        """The weighted log-softmax of the tempered logits."""
        return log_softmax_rows(own * self.slope + self.offset) * self.share_weights

    def apply(self, own: Floats, embeddings: Floats | None) -> Floats:
        own_weight = (EVEN_CONCEPTS / own.shape[1]) ** 2
        return own_weight * own + self.shares(own) + _features(own, embeddings) @ self.student


def _features(own: Floats, embeddings: Floats | None) -> Floats:
    profile = unit_rows(standardise_rows(own))
    if embeddings is None:
        return profile
    return np.hstack([SCORES_BESIDE_EMBEDDINGS * profile, embeddings])


def _teacher(own: Floats, offset: Floats, scale: Standard) -> Floats:
    """Soft labels. Whitening keeps a family of like concepts from sharing every item evenly."""
    white = own @ whitening(own, TEACHER_SHRINKAGE)
    logits = Standard.of(white).apply(white) + TEACHER_BIAS * offset / scale.deviation.mean()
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
