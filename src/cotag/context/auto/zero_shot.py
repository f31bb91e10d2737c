"""Refining zero-shot scores without labels: concepts compete for an item, then teach themselves."""

from dataclasses import dataclass

import numpy as np

from cotag.arrays import Floats
from cotag.context.auto.columns import unit_rows
from cotag.context.scaling import Standardiser, log_softmax_rows, standardise_rows
from cotag.context.self_training import PrincipalAxes, Teacher, trust_in_student
from cotag.learning.linear import Linear

SHARPNESS = 1.5
"""The deviation of a typical row as the softmax sees it: about 0.6 of SigLIP's logit."""
TEACHER_SHARPNESS = 1.5
PENALTIES = 1e-3, 1.0
"""Relative to the features' total variance. The first gives about a concept's discriminant, which
tells it from its like; the second about its centroid, which brings in the usual scene."""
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
    def learn(
        cls, own: Floats, embeddings: Floats | None, scale: Standardiser, step: float
    ) -> "SelfTrained":
        """Learn from standardised scores, and from centred embeddings of unit length if given.

        The result is (1 − `step`) · own score + `step` · the standardised sum.
        """
        centred_mean = scale.mean - scale.mean.mean()
        temper = SHARPNESS / np.mean((own * scale.deviation + centred_mean).std(axis=1))
        slope, offset = temper * scale.deviation, temper * centred_mean
        shares, features = log_softmax_rows(own * slope + offset), _features(own, embeddings)
        deviation = Standardiser.of(shares).deviation
        student = _student(own, centred_mean / scale.deviation.mean(), features)
        weight, context = _own_weight(own), shares / deviation + features @ student
        spread = Standardiser.of(weight * own + context).deviation
        kept = weight * step / (weight * step + spread * (1 - step))
        total = Standardiser.of(weight * own + kept * context)
        return cls(slope, offset, deviation / kept, student * kept, total)

    def apply(self, own: Floats, embeddings: Floats | None) -> Floats:
        """The refined scores, standardised."""
        shares = log_softmax_rows(own * self.slope + self.offset) / self.share_deviation
        opinions = _features(own, embeddings) @ self.student
        return self.standard.apply(_own_weight(own) * own + shares + opinions)


def _own_weight(own: Floats) -> float:
    return float(EVEN_CONCEPTS / own.shape[1]) ** 2


def _features(own: Floats, embeddings: Floats | None) -> Floats:
    profile = unit_rows(standardise_rows(own))
    if embeddings is None:
        return profile
    return np.hstack([SCORES_BESIDE_EMBEDDINGS * profile, embeddings])


def _student(own: Floats, bias: Floats, features: Floats) -> Floats:
    """The sum of a ridge regression for each penalty, each scaled to predict with deviation 1."""
    logits = Linear(np.eye(len(bias), dtype=np.float32), bias)
    teacher = Teacher.learn(own, logits, np.full_like(bias, 1 / len(bias)), TEACHER_SHARPNESS)
    cross, _ = teacher.soft_labels(logits, own, features)
    inputs, total = PrincipalAxes.of(features), np.zeros_like(cross)
    for penalty in PENALTIES:
        weights = inputs.ridge(cross, penalty)
        deviations = inputs.deviations(weights)
        total += weights / np.where(deviations > 0, deviations, np.inf)
    return trust_in_student(len(own)) * total
