"""Support vector machines for many concepts, which share their features or their kernel."""

from collections.abc import Callable
from typing import Any

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.learning.blocks import map_threads
from cotag.learning.linear import Linear, fit_linear


def fit_linear_svms(features: Floats, labels: Floats, cost: float = 1.0) -> Linear:
    """What scikit-learn's `LinearSVC(C=cost)` fits, for each column of `labels`."""
    return fit_linear(features, labels, _SquaredHinge(), cost, free_bias=False)


def fit_kernel_svms(kernel: Floats, labels: Floats, costs: Floats | float = 1.0) -> Linear:
    """Solve one SVM for each column of `labels` over a shared items × items `kernel`.

    A NaN label leaves that row out for that concept. `costs` is C, broadcast to items × concepts.
    The result takes kernel values against the training items. A concept whose judged rows are
    all of one kind gets a constant: 1 if they are positive, else −1.
    """
    whole = np.ascontiguousarray(kernel, np.float64)

    def among(rows: Ints) -> Floats:
        return whole if len(rows) == len(whole) else whole[np.ix_(rows, rows)]

    return fit_dual_svms(among, labels, costs, kernel="precomputed")


def fit_dual_svms(
    inputs: Callable[[Ints], Floats], labels: Floats, costs: Floats | float, **options: Any
) -> Linear:
    """As `fit_kernel_svms`, by `SVC(**options)` on the `inputs` of each concept's judged rows."""
    from sklearn import config_context
    from sklearn.svm import SVC

    bounds = np.broadcast_to(costs, labels.shape)
    weights = np.zeros(labels.shape, np.float32)

    def solve(concept: int) -> float:
        rows = np.flatnonzero(~np.isnan(labels[:, concept]))
        positive = labels[rows, concept] == 1
        if positive.all() or not positive.any():
            return 1.0 if positive.any() else -1.0
        with config_context(assume_finite=True, skip_parameter_validation=True):
            machine = SVC(**options).fit(inputs(rows), positive, bounds[rows, concept])
        weights[rows[machine.support_], concept] = machine.dual_coef_[0]
        return float(machine.intercept_[0])

    bias = np.fromiter(map_threads(solve, range(labels.shape[1])), np.float32)
    return Linear(weights, bias)


class _SquaredHinge:
    def value_and_slope(self, margins: Floats) -> tuple[Floats, Floats]:
        shortfall = np.maximum(1 - margins, 0)
        return shortfall**2, -2 * shortfall

    def curvature(self, margins: Floats) -> Floats:
        return np.float32(2) * (margins < 1)

    def first_bias(self, positives: Floats, negatives: Floats) -> Floats:
        return (positives - negatives) / (positives + negatives)
