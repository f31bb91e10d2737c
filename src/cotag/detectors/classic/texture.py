"""Texture and edge features of a square grey picture with levels from 0 to 255."""

import numpy as np
import pywt

from cotag.arrays import Floats
from cotag.detectors.classic.grid import cell_histograms, cell_means

WAVELET_LEVELS, WAVELET_CELLS = 4, 3
GREY_LEVELS = 16
OFFSETS = tuple((d * y, d * x) for d in (1, 3, 8) for y, x in [(0, 1), (1, 1), (1, 0), (1, -1)])
EDGE_CELLS, EDGE_DIRECTIONS = 4, 8
EDGE_STRENGTHS = (12, 48, 160)
"""The Sobel magnitudes that part no edge from faint, clear and strong ones."""


def wavelet_texture(plane: Floats) -> Floats:
    """Mean and root mean square size of 12 Haar bands, in each of 3 × 3 cells and in the whole."""
    _, *levels = pywt.wavedec2(plane, "haar", level=WAVELET_LEVELS)
    energies = []
    for level, bands in zip(range(WAVELET_LEVELS, 0, -1), levels, strict=True):
        sizes = np.abs(bands) / 2**level
        cells = cell_means(np.stack([sizes, sizes * sizes]), WAVELET_CELLS).reshape(2, 3, -1)
        mean, square = np.concatenate([cells, cells.mean(axis=2, keepdims=True)], axis=2)
        energies.append([mean, np.sqrt(square)])
    return np.array(energies)


def cooccurrence_texture(grey: Floats) -> Floats:
    """Contrast, dissimilarity, homogeneity, energy, entropy and correlation at 12 offsets."""
    levels = grey.astype(np.uint8) // (256 // GREY_LEVELS)
    side = len(levels)
    counts = []
    for down, across in OFFSETS:
        left, right = max(-across, 0), max(across, 0)
        first = levels[: side - down, left : side - right]
        second = levels[down:, right : side - left]
        counts.append(np.bincount((first * GREY_LEVELS + second).ravel(), minlength=GREY_LEVELS**2))
    matrices = np.reshape(counts, (-1, GREY_LEVELS, GREY_LEVELS))
    matrices = matrices + matrices.mT
    joint = matrices / matrices.sum(axis=(1, 2), keepdims=True)

    level = np.arange(GREY_LEVELS)
    gap = np.abs(level - level[:, None])
    contrast, dissimilarity, homogeneity = np.tensordot(
        np.stack([gap**2, gap, 1 / (1 + gap**2)]), joint, axes=([1, 2], [1, 2])
    )
    energy = np.sqrt((joint**2).sum(axis=(1, 2)))
    entropy = -(joint * np.log(np.where(joint > 0, joint, 1))).sum(axis=(1, 2))
    marginal = joint.sum(axis=1)
    variance = marginal @ level**2 - (marginal @ level) ** 2
    correlation = 1 - contrast / np.maximum(2 * variance, 1e-12)
    return np.stack([contrast, dissimilarity, homogeneity, energy, entropy, correlation])


def edge_histogram(grey: Floats) -> Floats:
    """Shares of Sobel edges of 8 directions and 3 strengths, in 4 × 4 cells and in the whole."""
    padded = np.pad(grey, 1, mode="edge")
    down, across = padded[2:] - padded[:-2], padded[:, 2:] - padded[:, :-2]
    down = down[:, :-2] + 2 * down[:, 1:-1] + down[:, 2:]
    across = across[:-2] + 2 * across[1:-1] + across[2:]
    # Bins are centred on the horizontal and the vertical, where man-made edges gather.
    turns = np.rint(np.arctan2(down, across) * (EDGE_DIRECTIONS / np.pi))
    codes = turns.astype(np.int8) & (EDGE_DIRECTIONS - 1)
    squares = down * down + across * across
    for strength in EDGE_STRENGTHS:
        codes += (squares >= strength**2) * np.int8(EDGE_DIRECTIONS)
    bins = (len(EDGE_STRENGTHS) + 1) * EDGE_DIRECTIONS
    cells = cell_histograms(codes, bins, EDGE_CELLS, EDGE_CELLS)[:, EDGE_DIRECTIONS:]
    return np.vstack([cells.mean(axis=0), cells / EDGE_CELLS**2])
