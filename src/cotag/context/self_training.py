"""Learning from zero-shot scores alone: a teacher makes soft labels, and a student fits them.

Both are linear in some features of the items, which are a table's scores or a library's
embeddings. So they also serve a concept that nobody foresaw, given its logit on those features.
"""

from dataclasses import dataclass, replace

import numpy as np

from cotag.arrays import Floats
from cotag.context.moments import Moments
from cotag.learning.blocks import map_rows, row_blocks
from cotag.learning.linear import Linear

TEACHER_SHRINKAGE = 0.3
TEACHER_BIAS = 0.5
"""The share of each concept's mean logit that the teacher keeps, as a sign of how common it is."""
HALF_TRUST_ITEMS = 200


@dataclass(frozen=True, eq=False)
class PrincipalAxes:
    """The mean of some features, and the eigenvectors and eigenvalues of their covariance."""

    mean: Floats
    axes: Floats
    variances: Floats

    @classmethod
    def of(cls, features: Floats) -> "PrincipalAxes":
        moments = Moments.of(features)
        variances, axes = np.linalg.eigh(moments.scatter / len(features))
        variances = np.maximum(variances, 1e-7 * max(variances.sum(), 1e-6))
        return cls(*(part.astype(np.float32) for part in (moments.mean, axes, variances)))

    def deviations(self, weights: Floats) -> Floats:
        """The standard deviation of each column of features · weights."""
        return np.asarray(np.sqrt(self.variances @ np.square(self.axes.T @ weights)))

    def ridge(self, cross: Floats, penalty: float) -> Floats:
        """(covariance + λI)⁻¹ `cross`, where λ is `penalty` times the total variance."""
        shrunk = self.variances + penalty * self.variances.sum()
        return np.asarray(self.axes @ (self.axes.T @ cross / shrunk[:, None]))


@dataclass(frozen=True, eq=False)
class Teacher:
    """Shares each item of a sample out among the concepts, by the softmax of whitened logits.

    Whitening keeps a family of like concepts from splitting every item evenly.
    """

    features: PrincipalAxes
    whitening: Floats
    typical_deviation: float
    """Of a concept's logit."""
    sharpness: float
    levels: Floats
    """The softmax's log-denominator for each item of the sample."""

    @classmethod
    def learn(cls, sample: Floats, logits: Linear, weights: Floats, sharpness: float) -> "Teacher":
        """Learn from features, the concepts' logits on them, and weights that sum to 1."""
        features = PrincipalAxes.of(sample)
        axes, roots = features.axes.astype(np.float64), np.sqrt(features.variances)
        # In white coordinates, the outer products of the concepts' unit directions have the
        # eigenvalues of the logits' correlation matrix, however many concepts there are.
        directions = (axes * roots).T @ logits.weights
        deviations = np.linalg.norm(directions, axis=0)
        directions *= np.sqrt(weights / weights.max()) / np.where(deviations > 0, deviations, 1)
        strengths, factors = np.linalg.eigh(directions @ directions.T)
        shrink = factors / np.sqrt(strengths + TEACHER_SHRINKAGE) @ factors.T
        whitening = (axes / roots @ shrink @ (axes * roots).T).astype(np.float32)
        teacher = cls(features, whitening, float(deviations.mean()), sharpness, np.empty(0))
        return replace(teacher, levels=log_mean_exp(teacher.whitened(logits), weights, sample))

    def whitened(self, logits: Linear) -> Linear:
        """The logits that compete in the softmax."""
        white = self.whitening @ logits.weights
        deviations, mean = self.features.deviations(white), self.features.mean
        white *= self.sharpness / np.where(deviations > 1e-3, deviations, np.inf)
        commonness = self.sharpness * TEACHER_BIAS / max(self.typical_deviation, 1)
        return Linear(white, commonness * logits.decision(mean) - mean @ white)

    def soft_labels(
        self, logits: Linear, sample: Floats, inputs: Floats, largest: float = np.inf
    ) -> tuple[Floats, Floats]:
        """What a student needs of the soft labels: their covariance with its `inputs`, and mean.

        An even share of an item is 1, and no share counts for more than `largest`.
        """
        white = self.whitened(logits)
        cross = np.zeros((inputs.shape[1], len(white.bias)), np.float32)
        mean = np.zeros_like(cross[0])
        for rows in row_blocks(len(sample)):
            log_shares = white.decision(sample[rows]) - self.levels[rows, None]
            shares = np.exp(np.minimum(log_shares, np.log(largest), dtype=np.float32))
            cross += inputs[rows].T @ shares / len(sample)
            mean += shares.sum(axis=0) / len(sample)
        centre = self.features.mean if inputs is sample else inputs.mean(axis=0)
        return cross - np.outer(centre, mean), mean


def trust_in_student(items: int) -> float:
    """The share of its full weight that a student gets after learning from so many items."""
    return items / (items + HALF_TRUST_ITEMS)


def log_mean_exp(values: Linear, weights: Floats, features: Floats) -> Floats:
    """log Σ weight · exp(value) over the concepts, for each item."""

    def block(rows: Floats) -> Floats:
        decided = values.decision(rows)
        peak = decided.max(axis=1, keepdims=True)
        return np.asarray(peak + np.log(np.exp(decided - peak) @ weights[:, None]))

    return map_rows(block, features, 1)[:, 0]
