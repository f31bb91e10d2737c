"""Ridge regression for all concepts at once, with each row's prediction from the other folds.

One factorisation serves every concept. There is no intercept, and the kernel is not centred:
centring would let a fold's predictions recover the sum of that fold's own targets.
"""

from dataclasses import dataclass
from math import ceil

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.learning.blocks import map_threads, row_blocks
from cotag.learning.kernels import squared_distances

PART_ROWS = 5000
"""The largest kernel that is inverted whole, which takes about a second."""
KERNEL_CELLS = 2**20
"""Kernel values made at once: few enough to stay in cache."""


@dataclass(frozen=True, eq=False)
class KernelRidge:
    """Predicts k(x, landmarks) · dual, with `dual` landmarks × concepts."""

    landmarks: Floats
    dual: Floats

    def predict(self, features: Floats) -> Floats:
        """Items × concepts."""
        total = np.zeros((len(features), self.dual.shape[1]), np.float32)
        for some in row_blocks(len(self.dual), max(256, KERNEL_CELLS // max(len(features), 1))):
            total += _kernel(features, self.landmarks[some]) @ self.dual[some]
        return total


def ridge_weights(gram: Floats, cross: Floats, penalty: float) -> Floats:
    """(XᵀX + λI)⁻¹ XᵀT, given XᵀX and XᵀT."""
    return np.linalg.solve(gram + penalty * np.eye(len(gram), dtype=gram.dtype), cross)


def fit_ridge(
    features: Floats, targets: Floats, folds: Ints, penalty: float
) -> tuple[Floats, Floats]:
    """The weights, features × concepts, and the held-out predictions."""
    gram, cross = features.T @ features, features.T @ targets
    held_out = np.empty_like(targets)
    for fold in np.unique(folds):
        x, t = features[folds == fold], targets[folds == fold]
        held_out[folds == fold] = x @ ridge_weights(gram - x.T @ x, cross - x.T @ t, penalty)
    return ridge_weights(gram, cross, penalty), held_out


def fit_kernel_ridge(
    features: Floats, targets: Floats, folds: Ints, penalty: float, most_rows: int
) -> tuple[KernelRidge, Floats]:
    """The model and the held-out predictions; the scale of `features` sets the kernel's width.

    Prediction takes time in proportion to the rows learned from, so at most `most_rows` are, evenly
    spaced. If many, they are dealt into parts whose exact fits are averaged. That keeps the single
    examples on which a rare concept depends, and which a low-rank kernel would blur.
    """
    count = min(len(features), most_rows)
    kept, hands = np.arange(count) * len(features) // count, ceil(count / PART_ROWS)
    parts = [kept[first::hands] for first in range(hands)]
    held_out, duals = np.zeros_like(targets), []
    for part in parts:
        dual, predictions = _fit_part(features, targets, folds, penalty, part)
        duals.append(dual / len(parts))
        held_out += predictions / len(parts)
    return KernelRidge(features[np.concatenate(parts)], np.concatenate(duals)), held_out


def _fit_part(
    features: Floats, targets: Floats, folds: Ints, penalty: float, part: Ints
) -> tuple[Floats, Floats]:
    """With A = (K + λI)⁻¹ and α = A T, the dual without a fold f is α − A_·f (A_ff)⁻¹ α_f."""
    landmarks = features[part]
    kernel = _kernel(landmarks, landmarks)
    np.fill_diagonal(kernel, 1 + penalty)
    inverse = _positive_definite_inverse(kernel)
    dual, held_out = inverse @ targets[part], np.empty_like(targets)

    def hold_out(fold: int) -> None:
        out, rows = folds[part] == fold, np.flatnonzero(folds == fold)
        coupling = inverse[out]
        without = dual - coupling.T @ np.linalg.solve(coupling[:, out], dual[out])
        model = KernelRidge(landmarks[~out], without[~out])
        for block in row_blocks(len(rows)):
            held_out[rows[block]] = model.predict(features[rows[block]])

    list(map_threads(hold_out, np.unique(folds).tolist()))
    return dual, held_out


def _kernel(a: Floats, b: Floats) -> Floats:
    """(1 + ‖a − b‖²)⁻²: the rational quadratic kernel, a mixture of RBF kernels of every width."""
    kernel = squared_distances(a, b)
    kernel += 1
    kernel *= kernel
    return np.reciprocal(kernel, out=kernel)


def _positive_definite_inverse(matrix: Floats) -> Floats:
    """By Cholesky's factor, in single precision: a quarter of the time of `np.linalg.inv`."""
    from scipy.linalg import cholesky, lapack

    upper, _ = lapack.spotri(cholesky(matrix.T, overwrite_a=True), overwrite_c=True)
    inverse: Floats = upper + np.triu(upper, 1).T
    return inverse
