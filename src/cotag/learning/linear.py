"""Penalised linear classifiers for all concepts at once, by preconditioned L-BFGS.

Each concept minimises ½‖w‖² + C Σᵢ loss(yᵢ (w·xᵢ + b)) over the rows judged for it. Concepts
keep their own step lengths and histories but share each pass over the features, which is two
matrix products. Inside this module a concept is a row, so that finished ones drop out cheaply.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.learning.blocks import map_blocks, map_rows

TOLERANCE = 1e-5
"""A concept is done when a full step promises less than this share of its objective."""
MAX_PASSES = 500
HISTORY = 12
SUFFICIENT_DECREASE = 1e-4


class Loss(Protocol):
    """A convex loss of the margin y·f(x)."""

    def value_and_slope(self, margins: Floats) -> tuple[Floats, Floats]: ...

    def curvature(self, margins: Floats) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Linear:
    """Decision values x·w + b, with `weights` features × concepts."""

    weights: Floats
    bias: Floats

    def decision(self, features: Floats) -> Floats:
        """Items × concepts."""
        return features @ self.weights + self.bias


def fit_linear(features: Floats, labels: Floats, loss: Loss, cost: float) -> Linear:
    """Fit a column of weights to each column of `labels`, in which NaN is unjudged."""
    objective, mean, axes = _Objective.on_principal_axes(features, labels, loss, cost)
    solution = _minimise(objective)
    weights = axes @ solution[:, 1:].T
    bias = solution[:, 0] - mean @ weights
    return Linear(weights.astype(np.float32), bias.astype(np.float32))


@dataclass(frozen=True, eq=False)
class _Objective:
    design: Floats
    """Items × (1 + features); the first column is all ones, for the bias."""
    signs: Ints
    """Concepts × items: 1, −1, or 0 where unjudged."""
    loss: Loss
    cost: float

    @classmethod
    def on_principal_axes(
        cls, features: Floats, labels: Floats, loss: Loss, cost: float
    ) -> tuple["_Objective", Floats, Floats]:
        """Rotating leaves the penalty as it is and brings every Hessian close to diagonal."""
        mean = features.mean(axis=0, dtype=np.float64).astype(np.float32)

        def scatter(rows: slice) -> Floats:
            centred = features[rows] - mean
            return (centred.T @ centred).astype(np.float64)

        axes = np.linalg.eigh(sum(map_blocks(scatter, len(features))))[1].astype(np.float32)
        design = map_rows(
            lambda block: np.insert((block - mean) @ axes, 0, 1, axis=1), features, len(axes) + 1
        )
        signs = (labels == 1).astype(np.int8) - (labels == 0)
        return cls(design, np.ascontiguousarray(signs.T), loss, cost), mean, axes

    def value_and_gradient(self, concepts: Ints, point: Floats) -> tuple[Floats, Floats]:
        def terms(design: Floats, signs: Floats, margins: Floats) -> Floats:
            value, slope = self.loss.value_and_slope(margins)
            value *= np.abs(signs)
            slope *= signs
            return np.column_stack([value.sum(axis=1), slope @ design])

        total = self._sum(terms, concepts, point)
        value, gradient = total[:, 0], total[:, 1:]
        gradient[:, 1:] += point[:, 1:]
        return value + np.sum(point[:, 1:] ** 2, axis=1) / 2, gradient

    def hessian_sketch(self, concepts: Ints, point: Floats) -> Floats:
        """Each concept's Hessian in brief: its first row, then its diagonal."""

        def terms(design: Floats, signs: Floats, margins: Floats) -> Floats:
            curvature = self.loss.curvature(margins) * np.abs(signs)
            return np.stack([curvature @ design, curvature @ design**2], axis=1)

        return self._sum(terms, concepts, point)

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


def _minimise(objective: _Objective) -> Floats:
    concepts = np.arange(len(objective.signs))
    point = np.zeros((len(concepts), objective.design.shape[1]))
    solution = point.copy()
    value, gradient = objective.value_and_gradient(concepts, point)
    stride = np.ones(len(concepts))
    history: list[tuple[Floats, Floats]] = []
    for done in range(MAX_PASSES):
        # Curvature changes quickly at first and slowly later: renew at 0, 1, 2, 4, 8…
        if done.bit_count() <= 1:
            sketch = objective.hessian_sketch(concepts, point)
        step = -_inverse_hessian_times(gradient, history, sketch)
        promise = -np.vecdot(gradient, step)
        going = np.sqrt(stride) * promise > TOLERANCE * (value + objective.cost)
        if not going.all():
            concepts, point, value, gradient, stride, sketch, step, promise = (
                state[going]
                for state in (concepts, point, value, gradient, stride, sketch, step, promise)
            )
            history = [(moved[going], turned[going]) for moved, turned in history]
        if not len(concepts):
            break
        step *= stride[:, None]
        new_value, new_gradient = objective.value_and_gradient(concepts, point + step)
        history = [*history[1 - HISTORY :], (step, new_gradient - gradient)]
        # A concept whose step fails stays where it is, and tries a shorter one on the next pass.
        taken = new_value <= value - SUFFICIENT_DECREASE * stride * promise
        point[taken] += step[taken]
        value[taken], gradient[taken] = new_value[taken], new_gradient[taken]
        stride = np.where(taken, 1.0, stride / 2)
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
    mass = sketch[:, 0, :1] + 1e-3  # A hinge may have no item on its curved part.
    centre = sketch[:, 0, 1:] / mass
    diagonal = 1 + np.maximum(sketch[:, 1, 1:] - mass * centre**2, 0)
    weights = (vector[:, 1:] - centre * vector[:, :1]) / diagonal
    return np.column_stack([vector[:, 0] / mass[:, 0] - np.vecdot(centre, weights), weights])


def _ratio(above: Floats | float, below: Floats, otherwise: float) -> Floats:
    """`above / below` where both are positive."""
    usable = (np.asarray(above) > 0) & (below > 0)
    quotient: Floats = np.divide(above, below, out=np.full_like(below, otherwise), where=usable)
    return quotient
