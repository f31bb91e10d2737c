"""Choosing each feature's settings, concept by concept, by two-fold average precision.

That takes thousands of trial SVMs on one small kernel, which are solved together.
The dual, min ½ βᵀKβ − yᵀβ with Σβ = 0 and 0 ≤ yβ ≤ C, is split by ADMM (Boyd et al., 2011) into
a linear system and a clipping. The system does not depend on labels or costs, so one inverse
serves every concept and penalty, and a step for all of them is one matrix product. That ranks
settings some ten times as fast as LIBSVM, which still solves the SVMs that are kept.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import inv

from cotag.arrays import Floats, Ints
from cotag.detectors.classic.settings import (
    GAMMAS,
    NORMALISATIONS,
    PENALTIES,
    Normaliser,
    downsample,
    halves,
)
from cotag.learning.kernels import squared_distances
from cotag.learning.linear import Linear
from cotag.metrics.precision import average_precision

EVIDENCE = 200
"""The positives at which a concept's own AP counts as much as the mean of all concepts."""

STIFFNESS = 1.5
"""ADMM's ρ, suited to RBF kernels, whose eigenvalues average 1."""
RELAXATION = 1.7
STEPS = 15


@dataclass(frozen=True, eq=False)
class BestSettings:
    """For each concept, the best setting of one feature, and how it did on the other fold."""

    settings: Ints
    merit: Floats
    """AP, drawn towards the mean of all concepts; comparable between features."""
    variance: Floats
    """Of the decision values of negatives that the SVM has not seen."""
    pictures: int
    """How many a trial SVM learned from."""


def search(values: Floats, labels: Floats) -> BestSettings:
    """Try every setting on one feature's values."""
    folds = halves(labels)
    scores = trial_scores(values, labels, folds)
    precision = np.array(
        [[average_precision(labels[rows], trial[rows]) for rows in folds] for trial in scores]
    )
    # A fold says nothing of a concept unless both folds have a positive.
    merit = _merit(np.nan_to_num(precision.mean(axis=1)), np.sum(labels == 1, axis=0))
    settings = merit.argmax(axis=0)
    chosen = np.take_along_axis(scores, settings[None, None], axis=0)[0]
    # The larger of the two, since a fold without a positive gives constant values.
    variances = [np.ma.array(chosen[rows], mask=labels[rows] != 0).var(axis=0) for rows in folds]
    variance = np.maximum(*(np.ma.filled(own, 0) for own in variances))
    return BestSettings(settings, merit.max(axis=0), variance, len(folds[0]))


def trial_scores(values: Floats, labels: Floats, folds: tuple[Ints, Ints]) -> Floats:
    """Settings × items × concepts: each fold's scores from the SVMs of the other."""
    trials = []
    for normalisation in NORMALISATIONS:
        vectors = Normaliser.fit(values, normalisation)(values)
        distances = squared_distances(vectors, vectors)
        for gamma in GAMMAS:
            scores = np.empty((len(PENALTIES), *labels.shape), np.float32)
            for train, test in (folds, folds[::-1]):
                kernel = np.exp(-gamma * distances[train])
                sweep, across, seen = (
                    TrialSVMs(kernel[:, train]),
                    kernel[:, test].T,
                    downsample(labels[train]),
                )
                for trial, penalty in zip(scores, PENALTIES, strict=True):
                    trial[test] = sweep.fit(seen, penalty.of(seen)).decision(across)
            trials.append(scores)
    return np.concatenate(trials)


def _merit(precision: Floats, positives: Ints) -> Floats:
    """The AP of a few positives is mostly luck, and choosing by it alone loses accuracy."""
    trust = positives / (positives + EVIDENCE)
    merit: Floats = trust * precision + (1 - trust) * precision.mean(axis=1, keepdims=True)
    return merit


class TrialSVMs:
    """Approximate SVMs for any labels and costs over the items of one kernel."""

    def __init__(self, kernel: Floats) -> None:
        shifted = kernel / STIFFNESS + np.eye(len(kernel), dtype=kernel.dtype)
        inverse = inv(shifted, assume_a="pos", check_finite=False)
        sums = inverse.sum(axis=1)
        self._bias = sums / sums.sum()
        self._solution = inverse - np.outer(sums, self._bias)

    def fit(self, labels: Floats, costs: Floats, steps: int = STEPS) -> Linear:
        """An SVM for each column of labels and costs. A cost of zero leaves an item out."""
        signs = (labels == 1).astype(np.float32) - (labels == 0)
        lower, upper = np.minimum(signs * costs, 0), np.maximum(signs * costs, 0)
        # Measuring from the commoner label starts the bias near its end, and changes no weight.
        start = np.sign(signs.sum(axis=0))
        targets = (signs - start) * np.abs(signs) / STIFFNESS
        state = np.zeros_like(signs)
        for _ in range(steps):
            clipped = np.minimum(np.maximum(state, lower), upper)
            right = targets + 2 * clipped - state
            weights = self._solution @ right
            state += RELAXATION * (weights - clipped)
        return Linear(weights, start + STIFFNESS * (self._bias @ right))
