"""A bag of visual words over dense SIFT descriptors.

Descriptors are taken upright on a regular grid, not at interest points: that suits scenes and
lets neighbouring descriptors share their cells (Lazebnik, Schmid and Ponce, CVPR 2006).
"""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cotag.arrays import Floats
from cotag.detectors.classic.grid import cell_histograms
from cotag.learning.blocks import row_blocks

ORIENTATIONS, CELLS = 8, 4
CELL_SIZES = (4, 8)
"""Pixels across one of a descriptor's 4 × 4 cells, at each scale. Descriptors are a cell apart."""
FLAT = 1.0
"""Grey levels a pixel. Patches much flatter than this fade to zero, so noise is not magnified."""
WORDS = 512
BANDS = 3
SAMPLED_DESCRIPTORS = 30_000
CACHED_DESCRIPTORS = 256
"""So many descriptors' products with all words stay in the processor's cache."""


def dense_sift(grey: Floats) -> list[Floats]:
    """RootSIFT descriptors at each scale, as rows × columns × 128."""
    down, across = np.gradient(grey)
    magnitude = np.sqrt(down * down + across * across).ravel()
    angle = np.arctan2(down, across).ravel() * (ORIENTATIONS / (2 * np.pi))
    floor = np.floor(angle)
    upper_share = magnitude * (angle - floor)
    lower, starts = floor.astype(np.intp), np.arange(grey.size) * ORIENTATIONS
    votes = np.zeros(grey.size * ORIENTATIONS, np.float32)
    votes[starts + (lower & (ORIENTATIONS - 1))] = magnitude - upper_share
    votes[starts + (lower + 1 & (ORIENTATIONS - 1))] = upper_share
    return [_descriptors(votes.reshape(len(grey), -1), size) for size in CELL_SIZES]


def _descriptors(votes: Floats, size: int) -> Floats:
    side = len(votes)
    pixels, centres = np.arange(side) + 0.5, np.arange(size / 2, side, size)
    tent = (np.maximum(1 - np.abs(pixels - centres[:, None]) / size, 0) / size).astype(np.float32)
    cells = tent @ (tent @ votes).reshape(-1, side, ORIENTATIONS)
    window = (CELLS, CELLS)
    mass = sliding_window_view(cells.sum(axis=2), window).sum(axis=(2, 3))
    roots = sliding_window_view(np.sqrt(cells), (*window, ORIENTATIONS))
    descriptors: Floats = roots.reshape(*mass.shape, -1, copy=True)
    descriptors /= np.sqrt(mass + FLAT * CELLS**2)[..., None]
    return descriptors


def learn_vocabulary(greys: Sequence[Floats]) -> Floats:
    """Cluster a sample of the pictures' descriptors into words × 128."""
    from sklearn.cluster import MiniBatchKMeans

    random = np.random.default_rng(0)
    share = SAMPLED_DESCRIPTORS // (len(greys) * len(CELL_SIZES))
    sample = [
        random.permutation(scale.reshape(-1, scale.shape[2]))[:share].copy()
        for grey in greys
        for scale in dense_sift(grey)
    ]
    clusters = MiniBatchKMeans(
        WORDS, init="random", n_init=1, batch_size=4096, max_iter=10, random_state=0
    )
    vocabulary: Floats = clusters.fit(np.concatenate(sample)).cluster_centers_
    return vocabulary


def visual_words(grey: Floats, vocabulary: Floats) -> Floats:
    """The share of each word in the whole picture, and in its top, middle and bottom."""
    half_norms = np.vecdot(vocabulary, vocabulary) / 2
    histograms = []
    for scale in dense_sift(grey):
        descriptors, nearest = scale.reshape(-1, scale.shape[2]), []
        for rows in row_blocks(len(descriptors), CACHED_DESCRIPTORS):
            nearness = descriptors[rows] @ vocabulary.T
            nearness -= half_norms
            nearest.append(nearness.argmax(axis=1))
        words = np.concatenate(nearest).reshape(scale.shape[:2])
        histograms.append(cell_histograms(words, len(vocabulary), BANDS, 1))
    bands = np.mean(histograms, axis=0)
    return np.vstack([bands.mean(axis=0), bands / BANDS])
