"""The logistic function, and logistic regression for all concepts at once."""

import numpy as np

from cotag.arrays import Floats
from cotag.learning.linear import Linear, fit_linear

# exp(±80) is still a normal float32.
LARGEST_EXPONENT = 80


def sigmoid(logits: Floats) -> Floats:
    """1 / (1 + e⁻ˣ), in the precision of `logits`."""
    result: Floats = np.negative(logits)
    np.minimum(result, LARGEST_EXPONENT, out=result)
    np.exp(result, out=result)
    result += 1
    return np.divide(1, result, out=result)


def fit_logistic(features: Floats, labels: Floats, cost: float = 1.0) -> Linear:
    """What scikit-learn's `LogisticRegression(C=cost)` fits, for each column of `labels`.

    A NaN label leaves that row out for that concept. Decision values are log-odds.
    """
    return fit_linear(features, labels, _LogLoss(), cost)


class _LogLoss:
    def value_and_slope(self, margins: Floats) -> tuple[Floats, Floats]:
        right = sigmoid(margins)
        # The sigmoid stops falling at −80, beyond which the loss is −margin.
        return -np.minimum(np.log(right), margins), right - 1

    def curvature(self, margins: Floats) -> Floats:
        right = sigmoid(np.abs(margins))
        return right * (1 - right)

    def first_bias(self, positives: Floats, negatives: Floats) -> Floats:
        return np.log(positives / negatives)
