"""Weighing views: a logistic regression for each concept, shrunk toward weights that all share.

With w_c a concept's weights and bias, and s the shared ones, Newton's method minimises

    Σ_c [ log-loss of c's judged items + ½ (w_c − s)ᵀ P (w_c − s) ] + ½ (s − s₀)ᵀ P₀ (s − s₀),

where s₀ trusts the first view alone. A rare concept's few labels barely move w_c from s.
"""

from dataclasses import dataclass

import numpy as np

from cotag.arrays import Floats, Ints, Mask
from cotag.learning.blocks import map_threads, row_blocks
from cotag.learning.logistic import sigmoid

WEIGHT_PRECISION, BIAS_PRECISION = 100.0, 0.1
"""The diagonal of P: a concept's weight lies about 0.1 from the shared one, its bias about 3."""
SHARED_PRECISION = 4.0
TOLERANCE = 1e-4
MAX_STEPS = 60
BLOCK_CELLS = 2**16


@dataclass(frozen=True, eq=False)
class BlendWeights:
    """For views in their given order, then the bias; a view that is not used has weight 0."""

    of_concepts: Floats
    """Concepts × (views + 1)."""
    shared: Floats

    def towards(self, other: "BlendWeights", step: float) -> "BlendWeights":
        return BlendWeights(
            self.of_concepts + step * (other.of_concepts - self.of_concepts),
            self.shared + step * (other.shared - self.shared),
        )


@dataclass(frozen=True, eq=False)
class CrossFittedWeights:
    """Weights from all folds, and from all but each one."""

    views: list[Floats]
    folds: Ints
    weights: BlendWeights
    without_fold: list[BlendWeights]
    borderline: Floats
    """Concepts × (views + 1): the mean of the items, each counted as far as it is in doubt."""

    def held_out(self, individuality: Floats | float = 1) -> Floats:
        """Each row's log-odds without its fold.

        A concept's weights keep the part `individuality` of their distance from the shared ones.
        """
        log_odds = np.empty_like(self.views[0], np.float32)
        for fold, fit in enumerate(self.without_fold):
            weights = fit.shared + np.reshape(individuality, (-1, 1)) * (
                fit.of_concepts - fit.shared
            )
            # Without its positives a fold would get a lower bias, and rank low just for holding
            # them. So it is made to agree with the full fit at the concept's borderline item.
            weights[:, -1] += np.vecdot(self.weights.of_concepts - weights, self.borderline)
            rows = np.flatnonzero(self.folds == fold)
            log_odds[rows] = weighted_sum([view[rows] for view in self.views], weights.T)
        return log_odds


def weighted_sum(views: list[Floats], weights: Floats) -> Floats:
    """Items × concepts, from weights of (views + 1) × concepts that end with the bias."""
    *of_views, bias = weights.astype(np.float32)
    total = np.tile(bias, (len(views[0]), 1))
    for view, weight in zip(views, of_views, strict=True):
        total += view * weight
    return total


@dataclass(frozen=True, eq=False)
class _Expansion:
    """The log-loss around some weights, with its gradient and Hessian by fold and concept."""

    at: BlendWeights
    loss: float
    gradient: Floats
    hessian: Floats

    def objective(self) -> float:
        precision, centre, shared_precision = _prior(len(self.at.shared))
        penalty = np.sum((self.at.of_concepts - self.at.shared) ** 2 @ precision)
        return float(self.loss + (penalty + (self.at.shared - centre) ** 2 @ shared_precision) / 2)

    def minimum(self, used: Mask, without_fold: int = -1) -> BlendWeights:
        """Where a full Newton step leads. Each w_c is eliminated, which leaves a system in s."""
        folds = np.arange(len(self.gradient)) != without_fold
        hessian, gradient = self.hessian[folds].sum(axis=0), self.gradient[folds].sum(axis=0)
        pull = (np.vecdot(hessian, self.at.of_concepts[:, None]) - gradient)[:, used]
        hessian = hessian[:, used][:, :, used]
        precision, centre, shared_precision = (part[used] for part in _prior(len(used)))
        inverse = np.linalg.inv(hessian + np.diag(precision))
        passed_on = precision[:, None] * inverse
        shared, of_concepts = np.zeros(len(used)), np.zeros(self.at.of_concepts.shape)
        shared[used] = np.linalg.solve(
            np.sum(passed_on @ hessian, axis=0) + np.diag(shared_precision),
            np.vecdot(passed_on, pull[:, None]).sum(axis=0) + shared_precision * centre,
        )
        of_concepts[:, used] = np.vecdot(inverse, (pull + precision * shared[used])[:, None])
        return BlendWeights(of_concepts, shared)


def fit_weights(views: list[Floats], labels: Floats, folds: Ints) -> CrossFittedWeights:
    """One Newton step from the optimum stands for a fit without a fold.

    A view whose shared weight comes out negative is dropped: held-out predictions run against
    the labels of their own fold, and such a weight would profit from that and from nothing real.
    """
    blocks = _blocks(views, labels, folds)
    used = np.ones(len(views) + 1, bool)
    around = _expand(blocks, _start(views[0], labels, len(used)))
    for _ in range(MAX_STEPS):
        before, around = around.objective(), _descend(blocks, around, used)
        if before - around.objective() > TOLERANCE * before:
            continue
        if around.at.shared[1:-1].min(initial=0) >= 0:
            break
        weights = around.at
        while weights.shared[1:-1].min() < 0:
            used[1 + weights.shared[1:-1].argmin()] = False
            weights = around.minimum(used)
        around = _expand(blocks, weights)
    without_fold = [around.minimum(used, fold) for fold in range(len(around.gradient))]
    curvature = around.hessian[:, :, -1].sum(axis=0)
    borderline = curvature / np.maximum(curvature[:, -1:], np.finfo(float).tiny)
    return CrossFittedWeights(views, folds, around.at, without_fold, borderline)


@dataclass(frozen=True, eq=False)
class _FoldRows:
    """Some rows of one fold."""

    fold: int
    design: Floats
    """Concepts × (views + 1) × rows."""
    signs: Floats
    """Concepts × rows: 1, −1, or 0 where unjudged."""

    def log_odds(self, weights: Floats) -> Floats:
        return (weights.astype(np.float32)[:, None] @ self.design)[:, 0]


def _blocks(views: list[Floats], labels: Floats, folds: Ints) -> list[_FoldRows]:
    blocks = []
    for fold in range(folds.max() + 1):
        members = np.flatnonzero(folds == fold)
        for part in row_blocks(len(members), max(256, BLOCK_CELLS // labels.shape[1])):
            rows = members[part]
            design = np.ones((labels.shape[1], len(views) + 1, len(rows)), np.float32)
            for place, view in enumerate(views):
                design[:, place] = view[rows].T
            signs = np.nan_to_num(2 * labels[rows].T - 1).astype(np.float32, order="C")
            blocks.append(_FoldRows(fold, design, signs))
    return blocks


def _prior(size: int) -> tuple[Floats, Floats, Floats]:
    """The diagonal of P, s₀, and the diagonal of P₀."""
    is_bias = np.arange(size) == size - 1
    return (
        np.where(is_bias, BIAS_PRECISION, WEIGHT_PRECISION),
        np.eye(size)[0],
        np.where(is_bias, BIAS_PRECISION, SHARED_PRECISION),
    )


def _start(first: Floats, labels: Floats, size: int) -> BlendWeights:
    positives, negatives = (np.sum(labels == value, axis=0) + 0.5 for value in (1, 0))
    weights = np.tile(np.eye(size)[0], (first.shape[1], 1))
    weights[:, -1] = np.log(positives / negatives) - 1
    return BlendWeights(weights, weights.mean(axis=0))


def _expand(blocks: list[_FoldRows], at: BlendWeights) -> _Expansion:
    def terms(block: _FoldRows) -> tuple[float, Floats, Floats]:
        margins, judged = block.signs * block.log_odds(at.of_concepts), np.abs(block.signs)
        # Certainty beyond this adds nothing but subnormal numbers, which are slow.
        right = sigmoid(np.clip(margins, -30, 30))
        loss = -np.vecdot(judged, np.minimum(np.log(right), margins)).sum(dtype=np.float64)
        gradient = np.vecdot(block.design, (block.signs * (right - 1))[:, None])
        weighted = block.design * (judged * right * (1 - right))[:, None]
        return float(loss), gradient, weighted @ block.design.transpose(0, 2, 1)

    total, gradients = 0.0, np.zeros((blocks[-1].fold + 1, *at.of_concepts.shape))
    hessians = np.zeros((*gradients.shape, len(at.shared)))
    for block, (loss, gradient, hessian) in zip(blocks, map_threads(terms, blocks), strict=True):
        total += loss
        gradients[block.fold] += gradient
        hessians[block.fold] += hessian
    return _Expansion(at, total, gradients, hessians)


def _descend(blocks: list[_FoldRows], around: _Expansion, used: Mask) -> _Expansion:
    """A Newton step, shortened until it helps."""
    target = around.minimum(used)
    for step in 0.5 ** np.arange(10):
        moved = _expand(blocks, around.at.towards(target, step))
        if moved.objective() <= around.objective() * (1 + TOLERANCE):
            return moved
    return around
