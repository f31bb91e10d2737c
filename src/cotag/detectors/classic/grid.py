"""Cutting a square picture into cells."""

import numpy as np

from cotag.arrays import Floats, Ints


def cell_means(planes: Floats, cells: int) -> Floats:
    """Means over a grid: … × side × side becomes … × cells × cells."""
    size = planes.shape[-1] // cells
    # Two products with a thin matrix are several times as fast as a strided mean.
    pool = np.repeat(np.eye(cells, dtype=planes.dtype), size, axis=1) / size
    means: Floats = pool @ planes @ pool.T
    return means


def cell_numbers(height: int, rows: int, columns: int) -> Ints:
    """The cell of each point of a square, counted along the rows of a rows × columns grid."""
    centres = 2 * np.arange(height) + 1
    return np.add.outer(centres * rows // (2 * height) * columns, centres * columns // (2 * height))


def cell_histograms(codes: Ints, bins: int, rows: int, columns: int) -> Floats:
    """The share of each code in each cell of a square of codes: cells × bins."""
    slots = cell_numbers(len(codes), rows, columns) * bins + codes
    counts = np.bincount(slots.ravel(), minlength=rows * columns * bins).reshape(-1, bins)
    shares: Floats = counts / counts.sum(axis=1, keepdims=True)
    return shares
