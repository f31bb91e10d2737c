"""Penalised linear classifiers for all concepts at once, by preconditioned L-BFGS.

Each concept minimises ½‖w‖² + C Σᵢ loss(yᵢ (w·xᵢ + b)) over the rows judged for it. Concepts
keep their own step lengths and histories but share each pass over the features, which is two
matrix products. Inside this module a concept is a row, so that finished ones drop out cheaply.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.learning.blocks import map_blocks, map_rows

TOLERANCE = 5e-5
"""A concept is done when a full step promises less than this share of its objective."""
MAX_PASSES = 500
HISTORY = 12
SUFFICIENT_DECREASE = 1e-4
RENEWALS = (0, 2, 6, 16, 40, 100)
"""The passes that measure curvature anew: it changes quickly at first and slowly later."""
SMALLEST_RADIUS = 1e-5
"""Steps that move the margins less than this are lost in float32 rounding."""


class Loss(Protocol):
    """A convex loss of the margin y·f(x)."""

    def value_and_slope(self, margins: Floats) -> tuple[Floats, Floats]: ...

    def curvature(self, margins: Floats) -> Floats: ...

    def first_bias(self, positives: Floats, negatives: Floats) -> Floats:
        """About the best constant decision, given how many labels there are of each kind."""


@dataclass(frozen=True, eq=False)
class Linear:
    """Decision values x·w + b, with `weights` features × concepts."""

    weights: Floats
    bias: Floats

    def decision(self, features: Floats) -> Floats:
        """Items × concepts."""
        return features @ self.weights + self.bias

    def columns(self, concepts: Sequence[int] | Ints) -> "Linear":
        """The decisions for some of the concepts."""
        return Linear(self.weights[:, concepts], self.bias[concepts])

    @classmethod
    def joined(cls, parts: Sequence["Linear"]) -> "Linear":
        """The concepts of several, side by side."""
        return cls(np.hstack([p.weights for p in parts]), np.hstack([p.bias for p in parts]))


def fit_linear(
    features: Floats, labels: Floats, loss: Loss, cost: float, *, free_bias: bool = True
) -> Linear:
    """Fit a column of weights to each column of `labels`, in which NaN is unjudged.

    Without `free_bias`, ½b² joins the penalty.
    """
    # Neither moving a free origin nor rotating changes the penalty, and on the principal axes
    # every concept's Hessian is close to diagonal.
    origin = (features.mean(axis=0, dtype=np.float64) * free_bias).astype(np.float32)

    def scatter(rows: slice) -> Floats:
        moved = features[rows] - origin
        return np.asarray(moved.T @ moved, np.float64)

    squares, axes = np.linalg.eigh(sum(map_blocks(scatter, len(features))) / len(features))
    rotation = np.insert(axes, 0, 0, axis=1).astype(np.float32)
    design = map_rows(lambda block: (block - origin) @ rotation, features, 1 + len(axes))
    design[:, 0] = 1
    signs = np.ascontiguousarray(((labels == 1).astype(np.int8) - (labels == 0)).T)
    penalty = np.insert(np.ones(len(axes)), 0, not free_bias)
    objective = _Objective(design, signs, loss, cost, penalty)
    solution = _minimise(objective, np.insert(np.maximum(squares, 0), 0, 1))
    weights = axes @ solution[:, 1:].T
    bias = solution[:, 0] - origin @ weights
    return Linear(weights.astype(np.float32), bias.astype(np.float32))


@dataclass(frozen=True, eq=False)
class _Objective:
    design: Floats
    """Items × (1 + features); the first column is all ones, for the bias."""
    signs: Ints
    """Concepts × items: 1, −1, or 0 where unjudged."""
    loss: Loss
    cost: float
    penalty: Floats
    """1 for each column of the design whose weight is penalised, else 0."""

    def start(self) -> Floats:
        point = np.zeros((len(self.signs), self.design.shape[1]))
        counts = [np.count_nonzero(self.signs == sign, axis=1) + 0.5 for sign in (1, -1)]
        point[:, 0] = self.loss.first_bias(*counts)
        return point

    def value_and_gradient(self, concepts: Ints, point: Floats) -> tuple[Floats, Floats]:
        def terms(design: Floats, signs: Floats, margins: Floats) -> Floats:
            value, slope = self.loss.value_and_slope(margins)
            value *= np.abs(signs)
            slope *= signs
            return np.column_stack([value.sum(axis=1), slope @ design])

        total = self._sum(terms, concepts, point)
        return total[:, 0] + point**2 @ self.penalty / 2, total[:, 1:] + point * self.penalty

    def hessian_sketch(self, concepts: Ints, point: Floats) -> Floats:
        """Each concept's Hessian in brief: its first row, then its diagonal."""

        def terms(design: Floats, signs: Floats, margins: Floats) -> Floats:
            curvature = self.loss.curvature(margins) * np.abs(signs)
            return np.stack([curvature @ design, curvature @ design**2], axis=1)

        sketch = self._sum(terms, concepts, point)
        sketch[:, 1] += self.penalty
        return sketch

    def _sum(
        self, terms: Callable[[Floats, Floats, Floats], Floats], concepts: Ints, point: Floats
    ) -> Floats:
        single = point.astype(np.float32)

        def block(rows: slice) -> Floats:
            design, signs = self.design[rows], self.signs[concepts, rows].astype(np.float32)
            margins = single @ design.T
            margins *= signs
            return terms(design, signs, margins).astype(np.float64)

        return np.asarray(self.cost * sum(map_blocks(block, len(self.design))))


def _minimise(objective: _Objective, mean_squares: Floats) -> Floats:
    """No step may move a concept's margins, in root mean square, by more than its radius."""
    concepts, point = np.arange(len(objective.signs)), objective.start()
    solution, radius = point.copy(), np.ones(len(concepts))
    value, gradient = objective.value_and_gradient(concepts, point)
    history: list[tuple[Floats, Floats]] = []
    for passes in range(MAX_PASSES):
        if passes in RENEWALS:
            sketch = objective.hessian_sketch(concepts, point)
        step = -_inverse_hessian_times(gradient, history, sketch)
        going = -np.vecdot(gradient, step) > TOLERANCE * (value + objective.cost)
        going &= radius > SMALLEST_RADIUS
        if not going.any():
            break
        concepts, point, value, gradient, radius, sketch, step = (
            state[going] for state in (concepts, point, value, gradient, radius, sketch, step)
        )
        history = [(moved[going], turned[going]) for moved, turned in history[1 - HISTORY :]]
        length = np.sqrt(step**2 @ mean_squares)
        step *= (radius / np.maximum(length, radius))[:, None]
        new_value, new_gradient = objective.value_and_gradient(concepts, point + step)
        history.append((step, new_gradient - gradient))
        # A concept whose step fails stays where it is, and tries a shorter one on the next pass.
        taken = new_value <= value + SUFFICIENT_DECREASE * np.vecdot(gradient, step)
        point[taken] += step[taken]
        value[taken], gradient[taken] = new_value[taken], new_gradient[taken]
        radius = np.where(taken, np.maximum(1.1 * radius, 1), np.minimum(length, radius) / 2)
        solution[concepts] = point
    return solution


def _inverse_hessian_times(
    gradient: Floats, history: list[tuple[Floats, Floats]], sketch: Floats
) -> Floats:
    """The two-loop recursion of L-BFGS (Nocedal and Wright, algorithm 7.4), a concept a row."""
    vector, unwind = gradient.copy(), []
    for moved, turned in reversed(history):
        weight = _ratio(1.0, np.vecdot(moved, turned), otherwise=0)
        share = weight * np.vecdot(moved, vector)
        vector -= share[:, None] * turned
        unwind.append((moved, turned, weight, share))
    vector = _precondition(vector, sketch)
    if history:
        moved, turned = history[-1]
        expected = np.vecdot(turned, _precondition(turned, sketch))
        vector *= _ratio(np.vecdot(moved, turned), expected, otherwise=1)[:, None]
    for moved, turned, weight, share in reversed(unwind):
        vector += (share - weight * np.vecdot(turned, vector))[:, None] * moved
    return vector


def _precondition(vector: Floats, sketch: Floats) -> Floats:
    """Solve with a Hessian taken as diagonal about the concept's curvature-weighted mean item."""
    mass = sketch[:, 1, :1] + 1e-3  # A hinge may have no item on its curved part.
    centre = sketch[:, 0, 1:] / mass
    diagonal = np.maximum(sketch[:, 1, 1:] - mass * centre**2, 1)
    weights = (vector[:, 1:] - centre * vector[:, :1]) / diagonal
    return np.column_stack([vector[:, 0] / mass[:, 0] - np.vecdot(centre, weights), weights])


def _ratio(above: Floats | float, below: Floats, otherwise: float) -> Floats:
    """`above / below` where both are positive."""
    usable = (np.asarray(above) > 0) & (below > 1e-100)
    quotient: Floats = np.divide(above, below, out=np.full_like(below, otherwise), where=usable)
    return quotient
