"""Ridge regression for all concepts at once, with each row's prediction from the other folds.

One factorisation serves every concept. There is no intercept, and the kernel is not centred:
centring would let a fold's predictions recover the sum of that fold's own targets.
"""

from dataclasses import dataclass

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.learning.blocks import map_rows
from cotag.learning.kernels import nystroem_basis, rbf_kernel

EXACT_ROWS = 5000
"""Up to this many rows the kernel is inverted whole, in about a second."""
LANDMARKS = 2048
LANDMARKS_A_FEATURE = 32
"""Few features span a small space, which fewer landmarks cover."""


@dataclass(frozen=True, eq=False)
class KernelRidge:
    """Predicts exp(−‖x − landmarks‖²) · dual, with `dual` landmarks × concepts."""

    landmarks: Floats
    dual: Floats

    def predict(self, features: Floats) -> Floats:
        """Items × concepts."""
        return rbf_kernel(features, self.landmarks, 1) @ self.dual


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
    features: Floats, targets: Floats, folds: Ints, penalty: float
) -> tuple[KernelRidge, Floats]:
    """The model and the held-out predictions; the scale of `features` sets the kernel's width."""
    if len(features) <= EXACT_ROWS:
        return _exact(features, targets, folds, penalty)
    count = min(LANDMARKS, LANDMARKS_A_FEATURE * features.shape[1])
    landmarks = np.random.default_rng(0).choice(features, count, replace=False)
    basis = nystroem_basis(landmarks, 1)
    mapped = map_rows(lambda x: rbf_kernel(x, landmarks, 1) @ basis, features, basis.shape[1])
    weights, held_out = fit_ridge(mapped, targets, folds, penalty)
    return KernelRidge(landmarks, basis @ weights), held_out


def _exact(
    features: Floats, targets: Floats, folds: Ints, penalty: float
) -> tuple[KernelRidge, Floats]:
    """With A = (K + λI)⁻¹ and α = A T, a fold f's held-out residuals are (A_ff)⁻¹ α_f."""
    kernel = rbf_kernel(features, features, 1)
    np.fill_diagonal(kernel, 1 + penalty)
    inverse = _positive_definite_inverse(kernel)
    dual, held_out = inverse @ targets, targets.copy()
    for fold in np.unique(folds):
        rows = np.flatnonzero(folds == fold)
        held_out[rows] -= np.linalg.solve(inverse[np.ix_(rows, rows)], dual[rows])
    return KernelRidge(features, dual), held_out


def _positive_definite_inverse(matrix: Floats) -> Floats:
    """By Cholesky's factor, in single precision: a quarter of the time of `np.linalg.inv`."""
    from scipy.linalg import cholesky, lapack

    upper, _ = lapack.spotri(cholesky(matrix.T, overwrite_a=True), overwrite_c=True)
    inverse: Floats = upper + np.triu(upper, 1).T
    return inverse
