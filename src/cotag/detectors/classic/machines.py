"""One feature's SVMs, a concept each."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cotag.arrays import Floats, Ints, Mask
from cotag.detectors.classic.sampling import downsample
from cotag.detectors.classic.search import Choice
from cotag.detectors.classic.settings import GAMMAS, GRID, NORMALISATIONS, PENALTIES, Normaliser
from cotag.learning.kernels import rbf_kernel
from cotag.learning.svm import fit_kernel_svms

EXPECTED_WEIGHT = 50
"""How many unseen negatives count as much as the variance found in the search."""
SMALLEST_SPREAD = 1e-4
"""Decision values that vary less than this are rounding noise, and must not be magnified."""


@dataclass(frozen=True, eq=False)
class Machines:
    """SVMs over the feature values of shared training pictures.

    Decision values are measured from a concept's mean negative, in deviations of its negatives,
    so that they can be averaged across features.
    """

    values: Floats
    """Training pictures × dimensions, not normalised."""
    settings: Ints
    weights: Floats
    """Training pictures × concepts."""
    bias: Floats

    @classmethod
    def fit(cls, values: Floats, labels: Floats, choice: Choice, wanted: Mask) -> "Machines":
        """Train the wanted concepts with their chosen settings, computing each kernel once."""
        seen, negative = downsample(labels), labels == 0
        unseen = negative & np.isnan(seen)
        expected = choice.variance * np.sqrt(len(values) / choice.pictures)
        penalty_of = np.unravel_index(choice.settings, GRID)[2]
        costs = np.choose(penalty_of, [penalty.of(seen) for penalty in PENALTIES])
        weights, bias = np.zeros_like(costs), np.zeros(len(wanted), np.float32)
        for _, vectors, gamma, concepts in _kernels(values, choice.settings, wanted):
            kernel = rbf_kernel(vectors, vectors, gamma)
            fitted = fit_kernel_svms(kernel, seen[:, concepts], costs[:, concepts])
            decisions = kernel @ fitted.weights
            centre = decisions.mean(axis=0, where=negative[:, concepts])
            spread = _spread(decisions - centre, unseen[:, concepts], expected[concepts])
            weights[:, concepts], bias[concepts] = fitted.weights / spread, -centre / spread
        return cls(values, choice.settings, weights, bias)

    def decision(self, values: Floats) -> Floats:
        """Pictures × concepts; zero for a concept that was not trained."""
        scores = np.zeros((len(values), len(self.bias)), np.float32)
        for normaliser, vectors, gamma, concepts, weights in self._expansions:
            scores[:, concepts] = rbf_kernel(normaliser(values), vectors, gamma) @ weights
        return scores + self.bias

    @cached_property
    def _expansions(self) -> list[tuple[Normaliser, Floats, float, Mask, Floats]]:
        kernels = _kernels(self.values, self.settings, np.any(self.weights, axis=0))
        return [(*kernel, self.weights[:, kernel[-1]]) for kernel in kernels]


def _spread(deviations: Floats, unseen: Mask, expected: Floats) -> Floats:
    """The deviation of negatives that an SVM has not seen; those it has lie flat on its margin.

    Down-sampling leaves some unseen. Where they are few, `expected` stands in: the variance in the
    search, grown with the root of the number of pictures, as it does in practice.
    """
    squares = np.sum(deviations**2, axis=0, where=unseen) + EXPECTED_WEIGHT * expected
    variance = squares / (unseen.sum(axis=0) + EXPECTED_WEIGHT)
    spread: Floats = np.maximum(np.sqrt(variance), SMALLEST_SPREAD)
    return spread


def _kernels(
    values: Floats, settings: Ints, wanted: Mask
) -> Iterator[tuple[Normaliser, Floats, float, Mask]]:
    """For each kernel in use: its normaliser, the normalised values, its γ and its concepts."""
    normalisation_of, gamma_of, _ = np.unravel_index(settings, GRID)
    for normalisation in np.unique(normalisation_of[wanted]):
        normaliser = Normaliser.fit(values, NORMALISATIONS[normalisation])
        vectors, users = normaliser(values), wanted & (normalisation_of == normalisation)
        for gamma in np.unique(gamma_of[users]):
            yield normaliser, vectors, GAMMAS[gamma], users & (gamma_of == gamma)
