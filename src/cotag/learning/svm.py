"""Support vector machines for many concepts, which share their features or their kernel."""

from dataclasses import dataclass

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.learning.blocks import map_rows, map_threads
from cotag.learning.kernels import nystroem_basis, rbf_kernel, scale_gamma
from cotag.learning.linear import Linear, fit_linear

EXACT_ROWS = 8192
"""The most rows whose whole kernel is kept: 512 MB in the float64 that LIBSVM reads."""
LANDMARKS = 2048
HINGE_ROUNDING = 0.5
"""The width, in margins, over which the hinge's corner is rounded for a gradient method."""


@dataclass(frozen=True, eq=False)
class KernelMachine:
    """Decision values Σⱼ wⱼ exp(−γ‖x − vectorⱼ‖²) + b."""

    vectors: Floats
    gamma: float
    expansion: Linear

    def decision(self, features: Floats) -> Floats:
        """Items × concepts."""
        return self.expansion.decision(rbf_kernel(features, self.vectors, self.gamma))


def fit_linear_svms(features: Floats, labels: Floats, cost: float = 1.0) -> Linear:
    """What scikit-learn's `LinearSVC(C=cost)` fits, for each column of `labels`."""
    return fit_linear(features, labels, _SquaredHinge(), cost, free_bias=False)


def fit_kernel_svms(kernel: Floats, labels: Floats, costs: Floats | float = 1.0) -> Linear:
    """Solve one SVM for each column of `labels` over a shared items × items `kernel`.

    A NaN label leaves that row out for that concept. `costs` is C, broadcast to items × concepts.
    The result takes kernel values against the training items. A concept whose judged rows are
    all of one kind gets a constant: 1 if they are positive, else −1.
    """
    from sklearn import config_context
    from sklearn.svm import SVC

    kernel = np.ascontiguousarray(kernel, np.float64)
    bounds = np.broadcast_to(costs, labels.shape)
    weights = np.zeros(labels.shape, np.float32)

    def solve(concept: int) -> float:
        rows = np.flatnonzero(~np.isnan(labels[:, concept]))
        positive = labels[rows, concept] == 1
        if positive.all() or not positive.any():
            return 1.0 if positive.any() else -1.0
        own = kernel if len(rows) == len(kernel) else kernel[np.ix_(rows, rows)]
        with config_context(assume_finite=True, skip_parameter_validation=True):
            machine = SVC(kernel="precomputed").fit(own, positive, bounds[rows, concept])
        weights[rows[machine.support_], concept] = machine.dual_coef_[0]
        return float(machine.intercept_[0])

    bias = np.fromiter(map_threads(solve, range(labels.shape[1])), np.float32)
    return Linear(weights, bias)


def fit_rbf_svms(
    features: Floats, labels: Floats, cost: float = 1.0, gamma: float | None = None
) -> KernelMachine:
    """What `SVC(C=cost, gamma=gamma)` fits, a concept each; approximate past `EXACT_ROWS` rows."""
    gamma = gamma or scale_gamma(features)
    if len(features) <= EXACT_ROWS:
        exact = fit_kernel_svms(rbf_kernel(features, features, gamma), labels, cost)
        support = exact.weights.any(axis=1)
        return KernelMachine(features[support], gamma, Linear(exact.weights[support], exact.bias))
    landmarks = features[_landmarks(labels)]
    basis = nystroem_basis(landmarks, gamma)
    mapped = map_rows(
        lambda block: rbf_kernel(block, landmarks, gamma) @ basis, features, basis.shape[1]
    )
    primal = fit_linear(mapped, labels, _RoundedHinge(), cost)
    return KernelMachine(landmarks, gamma, Linear(basis @ primal.weights, primal.bias))


def _landmarks(labels: Floats) -> Ints:
    """Draw rows so that each concept's positives, its likeliest support vectors, weigh alike."""
    positive = labels == 1
    weight = positive @ (1 / np.maximum(positive.sum(axis=0), 1)).astype(np.float32)
    chance = weight.astype(np.float64) + max(weight.mean(), 1 / len(labels))
    random = np.random.default_rng(0)
    return random.choice(len(labels), LANDMARKS, replace=False, p=chance / chance.sum())


class _Hinge:
    def curvature(self, margins: Floats) -> Floats:
        # Exact for the squared hinge. Items cross the rounded one's corner all the time,
        # so there too every item inside the margin counts.
        return np.float32(2) * (margins < 1)

    def first_bias(self, positives: Floats, negatives: Floats) -> Floats:
        return (positives - negatives) / (positives + negatives)


class _SquaredHinge(_Hinge):
    def value_and_slope(self, margins: Floats) -> tuple[Floats, Floats]:
        shortfall = np.maximum(1 - margins, 0)
        return shortfall**2, -2 * shortfall


class _RoundedHinge(_Hinge):
    def value_and_slope(self, margins: Floats) -> tuple[Floats, Floats]:
        shortfall = 1 - margins
        pull = np.clip(shortfall / HINGE_ROUNDING, 0, 1)
        return pull * (shortfall - pull * (HINGE_ROUNDING / 2)), -pull
