"""Measures of tags and hits. Arrays are pictures × concepts; a label of NaN counts neither way."""

import numpy as np


def precision_and_recall(labels, tagged):
    """Over all pairs of a picture and a concept."""
    right = np.sum(tagged & (labels == 1))
    return right / (right + np.sum(tagged & (labels == 0))), right / np.sum(labels == 1)


def macro_f1(labels, tagged):
    """Over the concepts with two positives or more."""
    positives, right = (labels == 1).sum(axis=0), (tagged & (labels == 1)).sum(axis=0)
    asserted = (tagged & ~np.isnan(labels)).sum(axis=0)
    return np.mean(2 * right[positives >= 2] / (positives + asserted)[positives >= 2])


def recall_at(precision, labels, scores):
    """The best recall over all pairs at one threshold that gives this precision."""
    judged = ~np.isnan(labels)
    right = np.cumsum(labels[judged][np.argsort(-scores[judged])], dtype=np.float64)
    return np.max(right * (right >= precision * np.arange(1, len(right) + 1))) / right[-1]


def calibration_error(labels, scores):
    """The mean gap between score and share of positives, in ten equal bins of scores over 0.1."""
    likely = (scores > 0.1) & ~np.isnan(labels)
    said, truth = scores[likely], labels[likely]
    bins = np.array_split(np.argsort(said), 10)
    return np.mean([abs(said[part].mean() - truth[part].mean()) for part in bins])
