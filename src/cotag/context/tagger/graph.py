"""The label graph: which concepts go together in labelled pictures, and which do not."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cotag.arrays import Floats, Ints

PRIOR_PICTURES = 2
"""A share of pictures is taken of this many more, so that one picture proves little."""
NEIGHBOURLY, IMPLIED = 0.25, 0.6
"""Two concepts are neighbours from this correlation, or if one follows this often on the other."""


@dataclass(frozen=True, eq=False)
class LabelGraph:
    """Counts of labelled pictures. Every matrix has a row for a and a column for b."""

    together: Ints
    """Pictures that show both a and b."""
    judged_with: Ints
    """Pictures that show a and are judged for b."""
    rates: Floats
    """P(a)."""

    @classmethod
    def of(cls, labels: Floats) -> "LabelGraph":
        """From pictures × concepts of 1, 0, or NaN for unjudged."""
        shown, judged = (mask.astype(np.float32) for mask in (labels == 1, ~np.isnan(labels)))
        together, judged_with = ((shown.T @ other).astype(np.uint16) for other in (shown, judged))
        return cls(together, judged_with, (shown.sum(axis=0) + 0.1) / (judged.sum(axis=0) + 1))

    @property
    def positives(self) -> Floats:
        return self.together.diagonal().astype(np.float32)

    @cached_property
    def implication(self) -> Floats:
        """P(b | a), and 0 where a is b."""
        return _hollow(self.together / (self.judged_with + np.float32(PRIOR_PICTURES)))

    @cached_property
    def correlation(self) -> Floats:
        given = (self.together + np.float32(1e-3) * self.rates) / (self.judged_with + 1e-3)
        covariance = self.rates[:, None] * (given - self.rates)
        deviations = np.sqrt(self.rates * (1 - self.rates) + 1e-3)
        return _hollow((covariance + covariance.T) / 2 / np.outer(deviations, deviations))

    def support(self, probabilities: Floats, concepts: slice = slice(None)) -> list[Floats]:
        """What the other concepts' probabilities, concepts × pictures, say of some `concepts`.

        Sums over positive and negative edges, by correlation and by mutual information; then about
        the largest p(other) · P(concept | other), and (1 − p(other)) · P(other | concept).
        """
        *edges, implied_by, implies = (matrix[concepts] for matrix in self._edges)
        # A 6-norm stands for the maximum, and is one matrix product. Subnormal powers are slow.
        there, absent = (_sixth_power(p.clip(1e-3)) for p in (probabilities, 1 - probabilities))
        return [
            *(weights @ probabilities for weights in edges),
            np.cbrt(np.sqrt(implied_by @ there)),
            np.cbrt(np.sqrt(implies @ absent)),
        ]

    def bearing_on(self, concept: int) -> tuple[Ints, Floats, Floats]:
        """A concept's neighbours, and the log-likelihood ratio for it of each one's yes, and no."""
        is_near = abs(self.correlation[concept]) >= NEIGHBOURLY
        is_near |= np.maximum(self.implication[concept], self.implication[:, concept]) >= IMPLIED
        others, rate = np.flatnonzero(is_near), self.rates[concept]
        with_it = self._given[concept, others]
        without = self.rates[others] * (1 - self._given[others, concept]) / (1 - rate)
        without = without.clip(max=0.99)
        return others, np.log(with_it / without), np.log((1 - with_it) / (1 - without))

    @cached_property
    def _given(self) -> Floats:
        """P(b | a), drawn towards P(b)."""
        smoothed = self.together + PRIOR_PICTURES * self.rates
        return np.asarray(smoothed / (self.judged_with + np.float32(PRIOR_PICTURES)))

    @cached_property
    def _edges(self) -> list[Floats]:
        information = _hollow(np.log(self._given / self.rates))
        signed = [
            side(edges, 0)
            for edges in (self.correlation, information)
            for side in (np.maximum, np.minimum)
        ]
        strong = _sixth_power(np.where(self.implication > 0.02, self.implication, 0))
        return [*signed, strong.T, strong]


def _sixth_power(values: Floats) -> Floats:
    return np.asarray(np.square(values * values * values))


def _hollow(matrix: Floats) -> Floats:
    matrix = matrix.astype(np.float32)
    np.fill_diagonal(matrix, 0)
    return matrix
