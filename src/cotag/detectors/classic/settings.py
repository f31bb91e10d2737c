"""The grid of SVM settings: feature normalisation, kernel width, cost and class weight."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from cotag.arrays import Floats

STEADY = 0.05
"""The share of the mean deviation added to each column's, so that a still one is not magnified."""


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
