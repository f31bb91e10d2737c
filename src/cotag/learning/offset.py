"""Logistic regression around given log-odds: what labels add to a model that needs none."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cotag.arrays import Floats
from cotag.learning.linear import Linear
from cotag.learning.logistic import sigmoid

ITERATIONS = 30


@dataclass(frozen=True)
class Deviations:
    """Of the normal priors on what labels may change."""

    weights: float
    slope: float
    bias: float


@dataclass(frozen=True, eq=False)
class Corrections:
    """Each concept's new log-odds: `slopes` times the old, plus `linear` of an item's features."""

    slopes: Floats
    linear: Linear

    def applied(self, log_odds: Floats, features: Floats) -> Floats:
        """Items × concepts."""
        return np.asarray(self.slopes * log_odds + self.linear.decision(features))

    @classmethod
    def none(cls, features: int) -> "Corrections":
        """For one concept, which they leave as it is."""
        zero = np.zeros(1, np.float32)
        return cls(zero + 1, Linear(np.zeros((features, 1), np.float32), zero))

    @classmethod
    def joined(cls, parts: Sequence["Corrections"]) -> "Corrections":
        return cls(np.hstack([p.slopes for p in parts]), Linear.joined([p.linear for p in parts]))

    def after(self, first: "Corrections") -> "Corrections":
        """These corrections of what the `first` give, as one."""
        weights = self.slopes * first.linear.weights + self.linear.weights
        bias = self.slopes * first.linear.bias + self.linear.bias
        return Corrections(self.slopes * first.slopes, Linear(weights, bias))

    def through(self, projection: Linear) -> "Corrections":
        """The same corrections of vectors x, if the features were `projection` of x."""
        weights = projection.weights @ self.linear.weights
        return Corrections(self.slopes, Linear(weights, self.linear.decision(projection.bias)))


def fit_corrections(
    features: Floats, log_odds: Floats, targets: Floats, weights: Floats, priors: Deviations
) -> Corrections:
    """The most probable corrections, given `targets` in 0–1 with their `weights`.

    All but the features are items × concepts. With few labels the log-odds stay as they were.
    """
    from scipy.optimize import minimize

    design = np.column_stack([priors.weights * features, np.full(len(features), priors.bias)])
    design, sloped = design.astype(np.float32), priors.slope * log_odds
    # Common concepts have far more curvature than rare ones; this scaling evens it out.
    likely = np.maximum(sigmoid(log_odds), 0.3 * targets)
    curvature = weights * np.maximum(likely * (1 - likely), 0.2 * abs(targets - likely))
    diagonal = np.vstack([np.square(design).T @ curvature, (curvature * sloped**2).sum(axis=0)])
    scaling = 1 / np.sqrt(1 + diagonal)

    def unscaled(point: Floats) -> Floats:
        return np.asarray(point.reshape(scaling.shape) * scaling, np.float32)

    def loss_and_gradient(point: Floats) -> tuple[float, Floats]:
        change = unscaled(point)
        new = log_odds + design @ change[:-1] + sloped * change[-1]
        losses = np.maximum(new, 0) + np.log1p(np.exp(-abs(new))) - targets * new
        errors = weights * (sigmoid(new) - targets)
        gradient = np.vstack([design.T @ errors, (errors * sloped).sum(axis=0)]) + change
        loss = (weights * losses).sum(dtype=np.float64) + np.square(change).sum(
            dtype=np.float64
        ) / 2
        return float(loss), (gradient * scaling).ravel().astype(np.float64)

    options = {"maxiter": ITERATIONS, "maxcor": 5}
    start = np.zeros(scaling.size)
    change = unscaled(
        minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options).x
    )
    linear = Linear(priors.weights * change[:-2], priors.bias * change[-2])
    return Corrections(1 + priors.slope * change[-1], linear)
