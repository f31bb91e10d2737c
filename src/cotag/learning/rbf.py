"""SVMs with an RBF kernel for many concepts, on any number of rows.

An SVM depends only on the rows within its margin. So where the whole kernel will not fit, each
concept is solved on a working set, which takes in the rows that its solution leaves inside the
margin until few are left. One pass over the kernel finds those rows for all concepts.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cotag.arrays import Floats, Mask
from cotag.learning.blocks import map_rows, row_blocks
from cotag.learning.kernels import rbf_kernel, scale_gamma
from cotag.learning.linear import Linear
from cotag.learning.svm import fit_dual_svms, fit_kernel_svms, fit_linear_svms

KERNEL_ROWS = 8192
"""The most rows whose whole kernel is kept: 512 MB in the float64 that LIBSVM reads."""
TILE_VECTORS = 512
NEWCOMERS = 400
"""A round adds this many rows to a working set, and one more for each support vector."""
NEAR_MARGIN = 1.02
"""Rows this near stay in a working set; without them, near copies would take turns for ever."""
GAP = 0.1
"""A concept is done when the hinge loss of the rows outside its set is under this share of Σα."""
GAP_STRIDE = 8
MAX_ROUNDS = 12


@dataclass(frozen=True, eq=False)
class KernelMachine:
    """Decision values Σⱼ wⱼ exp(−γ‖x − vectorⱼ‖²) + b."""

    vectors: Floats
    gamma: float
    expansion: Linear

    @classmethod
    def of(cls, features: Floats, gamma: float, dual: Linear) -> "KernelMachine":
        """Keep the rows that are a support vector of some concept."""
        support = dual.weights.any(axis=1)
        return cls(features[support], gamma, Linear(dual.weights[support], dual.bias))

    def decision(self, features: Floats) -> Floats:
        """Items × concepts."""
        return map_rows(self._decide, features, len(self.expansion.bias))

    def _decide(self, block: Floats) -> Floats:
        total = np.zeros((len(self.expansion.bias), len(block)), np.float32)
        for vectors, weights in self._tiles:
            total += weights @ rbf_kernel(vectors, block, self.gamma)
        return total.T + self.expansion.bias

    @cached_property
    def _tiles(self) -> list[tuple[Floats, Any]]:
        """A vector supports few of the concepts, so its weights are kept sparse."""
        from scipy.sparse import csr_array

        return [
            (self.vectors[tile], csr_array(self.expansion.weights[tile].T))
            for tile in row_blocks(len(self.vectors), TILE_VECTORS)
        ]


def fit_rbf_svms(
    features: Floats, labels: Floats, cost: float = 1.0, gamma: float | None = None
) -> KernelMachine:
    """What `SVC(C=cost, gamma=gamma)` fits, for each column of `labels`; NaN is unjudged."""
    gamma = gamma or scale_gamma(features)
    if len(features) <= KERNEL_ROWS:
        dual = fit_kernel_svms(rbf_kernel(features, features, gamma), labels, cost)
    else:
        dual = _fit_working_sets(features, labels, cost, gamma)
    return KernelMachine.of(features, gamma, dual)


def _fit_working_sets(features: Floats, labels: Floats, cost: float, gamma: float) -> Linear:
    signs = 2 * labels - 1
    # To first order the kernel is 2γ x·x′, and so the machine a linear one of this cost.
    margins = signs * fit_linear_svms(features, labels, 2 * gamma * cost).decision(features)
    chosen = np.transpose(list(map(_first_set, margins.T, labels.T)))
    weights, bias = np.zeros(labels.shape, np.float32), np.zeros(labels.shape[1], np.float32)
    concepts = np.arange(labels.shape[1])

    def margins_of(rows: slice) -> Floats:
        machine = KernelMachine.of(features, gamma, Linear(weights[:, concepts], bias[concepts]))
        return signs[rows, concepts] * machine.decision(features[rows])

    for number in range(MAX_ROUNDS):
        working = np.where(chosen[:, concepts], labels[:, concepts], np.nan)
        dual = fit_dual_svms(lambda rows: features[rows], working, cost, kernel="rbf", gamma=gamma)
        weights[:, concepts], bias[concepts] = dual.weights, dual.bias
        probe = slice(number % GAP_STRIDE, None, GAP_STRIDE)
        loss = np.fmax(1 - margins_of(probe), 0).sum(axis=0, where=~chosen[probe, concepts])
        concepts = concepts[cost * GAP_STRIDE * loss > GAP * abs(dual.weights).sum(axis=0)]
        if not len(concepts):
            break
        for concept, own in zip(concepts, margins_of(slice(None)).T, strict=True):
            count = NEWCOMERS + int(np.count_nonzero(weights[:, concept]))
            newcomers = _lowest(own, ~chosen[:, concept], count)
            chosen[:, concept] = (chosen[:, concept] | newcomers) & (own < NEAR_MARGIN)
    return Linear(weights, bias)


def _first_set(margins: Floats, labels: Floats) -> Mask:
    """The hardest positives and negatives, and a few rows from everywhere."""
    kinds = labels == 1, labels == 0
    count = NEWCOMERS + min(int((margins[kind] < 1).sum()) for kind in kinds) // 2
    chosen = _lowest(margins, kinds[0], count) | _lowest(margins, kinds[1], count)
    chosen[:: 1 + 2 * len(chosen) // NEWCOMERS] = True
    return chosen


def _lowest(margins: Floats, among: Mask, count: int) -> Mask:
    rows = np.flatnonzero(among)
    lowest = np.zeros_like(among)
    lowest[rows[np.argsort(margins[rows])[:count]]] = True
    return lowest
