"""The settings of an SVM: which pictures it sees, and the grid of normalisation, width and cost.

Rows must come in random order, which stands in for every draw.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from cotag.arrays import Floats, Ints

STEADY = 0.05
"""The share of the mean deviation added to each column's, so that a still one is not magnified."""

MIN_NEGATIVES = 1500
NEGATIVES_PER_POSITIVE = 10


@dataclass(frozen=True)
class Normalisation:
    """Raise values to `power`, keeping their sign; then give columns equal weight, or not."""

    power: float
    standardise: bool


@dataclass(frozen=True)
class Penalty:
    """C for negatives. Positives cost (negatives / positives) ** `balance` times as much."""

    cost: float
    balance: float

    def of(self, labels: Floats) -> Floats:
        """C for each item and concept; zero where unjudged."""
        positive, negative = labels == 1, labels == 0
        ratio = negative.sum(axis=0) / np.maximum(positive.sum(axis=0), 1)
        costs: Floats = (self.cost * (negative + positive * ratio**self.balance)).astype(np.float32)
        return costs


NORMALISATIONS = (Normalisation(0.25, standardise=False), Normalisation(0.5, standardise=True))
GAMMAS = (0.8, 2.0)
"""Of exp(−γ d²), where normalised pictures lie at a mean d² of 1."""
PENALTIES = tuple(Penalty(*pair) for pair in product((0.3, 2.0), (0.0, 0.5)))
GRID = (len(NORMALISATIONS), len(GAMMAS), len(PENALTIES))
"""A setting is a flat index into an array of this shape."""


@dataclass(frozen=True, eq=False)
class Normaliser:
    """A normalisation with the statistics of some pictures."""

    power: float
    centre: Floats
    scale: Floats

    @classmethod
    def fit(cls, values: Floats, normalisation: Normalisation) -> "Normaliser":
        """Centre the columns, and scale them so that the mean squared distance of rows is 1."""
        roots = _roots(values, normalisation.power)
        deviation = roots.std(axis=0, dtype=np.float64)
        scale = np.ones_like(deviation)
        if deviation.any():
            if normalisation.standardise:
                scale = deviation + STEADY * deviation.mean()
            scale *= np.sqrt(2 * np.sum((deviation / scale) ** 2))
        return cls(normalisation.power, roots.mean(axis=0), scale.astype(np.float32))

    def __call__(self, values: Floats) -> Floats:
        return (_roots(values, self.power) - self.centre) / self.scale


def _roots(values: Floats, power: float) -> Floats:
    single = values.astype(np.float32)
    roots: Floats = np.copysign(np.abs(single) ** power, single)
    return roots


def halves(labels: Floats) -> tuple[Ints, Ints]:
    """Two sets of rows that share each concept's positives, the rarest most evenly."""
    order = np.argsort(_rarest_label(labels), kind="stable")
    return np.sort(order[::2]), np.sort(order[1::2])


def shared_pool(labels: Floats, size: int) -> Ints:
    """At most `size` rows, taken from all concepts in turn, so that rare ones lose nothing."""
    groups = _rarest_label(labels)
    order = np.argsort(groups, kind="stable")
    turn = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return np.sort(order[np.argsort(turn, kind="stable")[:size]])


def downsample(labels: Floats) -> Floats:
    """The labels with each concept's surplus negatives made unjudged."""
    allowed = np.maximum(MIN_NEGATIVES, NEGATIVES_PER_POSITIVE * np.sum(labels == 1, axis=0))
    negative = labels == 0
    return np.where(negative & (negative.cumsum(axis=0) > allowed), np.nan, labels)


def _rarest_label(labels: Floats) -> Ints:
    """For each row, the number of its least common (concept, label) pair."""
    pairs = np.hstack([labels == 1, labels == 0])
    by_rarity = np.argsort(pairs.sum(axis=0), kind="stable")
    rarest: Ints = pairs[:, by_rarity].argmax(axis=1)
    return rarest
