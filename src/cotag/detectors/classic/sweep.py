"""Thousands of trial SVMs on one small kernel, solved together.

The dual, min ½ βᵀKβ − yᵀβ with Σβ = 0 and 0 ≤ yβ ≤ C, is split by ADMM (Boyd et al., 2011) into
a linear system and a clipping. The system does not depend on labels or costs, so one inverse
serves every concept and penalty, and a step for all of them is one matrix product. That ranks
settings some ten times as fast as LIBSVM, which still solves the SVMs that are kept.
"""

import numpy as np
from scipy.linalg import inv

from cotag.arrays import Floats
from cotag.learning.linear import Linear

STIFFNESS = 1.5
"""ADMM's ρ, suited to RBF kernels, whose eigenvalues average 1."""
RELAXATION = 1.7
STEPS = 15


class Sweep:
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
