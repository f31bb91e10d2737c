"""The RBF kernel."""

import numpy as np

from cotag.arrays import Floats


def squared_distances(a: Floats, b: Floats) -> Floats:
    """‖aᵢ − bⱼ‖² for every pair of rows."""
    distances: Floats = a @ b.T
    distances *= -2
    distances += np.einsum("ij,ij->i", a, a)[:, None]
    distances += np.einsum("ij,ij->i", b, b)
    return np.maximum(distances, 0, out=distances)


def rbf_kernel(a: Floats, b: Floats, gamma: float) -> Floats:
    """exp(−γ‖aᵢ − bⱼ‖²) for every pair of rows."""
    kernel = squared_distances(a, b)
    kernel *= -gamma
    # Subnormal numbers would slow every later product many times over.
    np.maximum(kernel, -50, out=kernel)
    return np.exp(kernel, out=kernel)


def scale_gamma(features: Floats) -> float:
    """γ = 1 / (columns × variance), as scikit-learn's `gamma="scale"`."""
    variance = float(features.var(dtype=np.float64))
    return 1 / (features.shape[1] * variance) if variance > 0 else 1.0
