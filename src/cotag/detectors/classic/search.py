"""Choosing each feature's settings, concept by concept, by two-fold average precision."""

from dataclasses import dataclass

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.detectors.classic.sampling import downsample, halves
from cotag.detectors.classic.settings import GAMMAS, NORMALISATIONS, PENALTIES, Normaliser
from cotag.detectors.classic.sweep import Sweep
from cotag.learning.kernels import squared_distances
from cotag.metrics.precision import average_precision

EVIDENCE = 200
"""The positives at which a concept's own AP counts as much as the mean of all concepts."""


@dataclass(frozen=True, eq=False)
class Choice:
    """For each concept, the best setting of one feature, and how it did on the other fold."""

    settings: Ints
    merit: Floats
    """AP, drawn towards the mean of all concepts; comparable between features."""
    variance: Floats
    """Of the decision values of negatives that the SVM has not seen."""
    pictures: int
    """How many a trial SVM learned from."""


def search(values: Floats, labels: Floats) -> Choice:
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
    return Choice(settings, merit.max(axis=0), variance, len(folds[0]))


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
                    Sweep(kernel[:, train]),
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
