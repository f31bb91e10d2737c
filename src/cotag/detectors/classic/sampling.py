"""Which pictures an SVM sees. Rows must come in random order, which stands in for every draw."""

import numpy as np

from cotag.arrays import Floats, Ints

MIN_NEGATIVES = 1500
NEGATIVES_PER_POSITIVE = 10


def halves(labels: Floats) -> tuple[Ints, Ints]:
    """Two sets of rows that share each concept's positives, the rarest most evenly."""
    order = np.argsort(_rarest_judgement(labels), kind="stable")
    return np.sort(order[::2]), np.sort(order[1::2])


def shared_pool(labels: Floats, size: int) -> Ints:
    """At most `size` rows, taken from all concepts in turn, so that rare ones lose nothing."""
    groups = _rarest_judgement(labels)
    order = np.argsort(groups, kind="stable")
    turn = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return np.sort(order[np.argsort(turn, kind="stable")[:size]])


def downsample(labels: Floats) -> Floats:
    """The labels with each concept's surplus negatives made unjudged."""
    allowed = np.maximum(MIN_NEGATIVES, NEGATIVES_PER_POSITIVE * np.sum(labels == 1, axis=0))
    negative = labels == 0
    return np.where(negative & (negative.cumsum(axis=0) > allowed), np.nan, labels)


def _rarest_judgement(labels: Floats) -> Ints:
    """For each row, the number of its least common (concept, label) pair."""
    judgements = np.hstack([labels == 1, labels == 0])
    by_rarity = np.argsort(judgements.sum(axis=0), kind="stable")
    rarest: Ints = judgements[:, by_rarity].argmax(axis=1)
    return rarest
