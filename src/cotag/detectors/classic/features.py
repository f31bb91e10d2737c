"""The papers' seven features of a picture: of colour, of texture, and a bag of visual words.

SIFT descriptors are taken upright on a regular grid, not at interest points: that suits scenes and
lets neighbouring descriptors share their cells (Lazebnik, Schmid and Ponce, CVPR 2006).
"""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
import pywt
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image
from skimage.color import rgb2lab

from cotag.arrays import Floats, Ints, Picture
from cotag.learning.blocks import row_blocks

SIDE = 192
"""Every picture is stretched to a square of this side, so that grids and scales are comparable."""
COLOUR_SIDE = 96
"""Colour varies slowly, and is measured on a smaller square."""

FEATURES = (
    "colour-moments", "wavelet-texture", "visual-words", "colour-histogram",
    "colour-correlogram", "cooccurrence-texture", "edge-histogram",
)  # fmt: skip

Features: TypeAlias = Mapping[str, Floats]
"""For each feature's name, pictures × dimensions."""

MOMENT_CELLS = 6
HUES, SATURATIONS, VALUES, GREYS = 18, 3, 3, 4
COLOURS = HUES * SATURATIONS * VALUES + GREYS
"""The 166 HSV colours usual in picture retrieval."""
GREY_SATURATION, GREY_VALUE = 32, 40
"""Below either of these, out of 255, hue is mostly noise and a pixel counts as grey."""
BANDS = 3
DISTANCES = (1, 3, 5, 7)

WAVELET_LEVELS, WAVELET_CELLS = 4, 3
GREY_LEVELS = 16
OFFSETS = tuple((d * y, d * x) for d in (1, 3, 8) for y, x in [(0, 1), (1, 1), (1, 0), (1, -1)])
EDGE_CELLS, EDGE_DIRECTIONS = 4, 8
EDGE_STRENGTHS = (12, 48, 160)
"""The Sobel magnitudes that part no edge from faint, clear and strong ones."""

ORIENTATIONS, CELLS = 8, 4
CELL_SIZES = (4, 8)
"""Pixels across one of a descriptor's 4 × 4 cells, at each scale. Descriptors are a cell apart."""
FLAT = 1.0
"""Grey levels a pixel. Patches much flatter than this fade to zero, so noise is not magnified."""
WORDS = 512
SAMPLED_DESCRIPTORS = 30_000
CACHED_DESCRIPTORS = 256
"""So many descriptors' products with all words stay in the processor's cache."""


def squares(picture: Picture) -> tuple[Picture, Floats]:
    """The small colour square and the larger grey one on which features are measured."""
    image = Image.fromarray(picture)
    small = image.resize((COLOUR_SIDE, COLOUR_SIDE), Image.Resampling.BOX)
    grey = image.convert("L").resize((SIDE, SIDE), Image.Resampling.BILINEAR)
    return np.asarray(small), np.asarray(grey, np.float32)


def describe(pictures: Sequence[Picture], vocabulary: Floats) -> Features:
    """All seven features, in half precision, which is how a model stores them too."""
    rows = [_describe(picture, vocabulary) for picture in pictures]
    return {
        name: np.array([values.ravel() for values in column], np.float16)
        for name, column in zip(FEATURES, zip(*rows, strict=True), strict=True)
    }


def _describe(picture: Picture, vocabulary: Floats) -> tuple[Floats, ...]:
    small, grey = squares(picture)
    lab, codes = lab_planes(small), colour_codes(small)
    return (
        colour_moments(lab),
        np.stack([wavelet_texture(plane) for plane in (grey, *lab[1:])]),
        visual_words(grey, vocabulary),
        colour_histogram(codes),
        colour_correlogram(codes),
        cooccurrence_texture(grey),
        edge_histogram(grey),
    )


def lab_planes(picture: Picture) -> Floats:
    """L*, a* and b*, as 3 × side × side."""
    return np.ascontiguousarray(rgb2lab(picture / np.float32(255)).transpose(2, 0, 1))


def colour_moments(lab: Floats) -> Floats:
    """Mean, deviation and cube root of the third moment of L*, a* and b* in each of 6 × 6 cells."""
    size = lab.shape[1] // MOMENT_CELLS
    mean = cell_means(lab, MOMENT_CELLS)
    centred = lab - mean.repeat(size, axis=1).repeat(size, axis=2)
    squares = centred * centred
    second, third = cell_means(np.stack([squares, squares * centred]), MOMENT_CELLS)
    return np.stack([mean, np.sqrt(second), np.cbrt(third)])


def colour_codes(picture: Picture) -> Ints:
    """Each pixel's number among the 166 colours, of which the first four are greys."""
    hsv = Image.fromarray(picture).convert("HSV")
    hue, saturation, value = (np.asarray(band, np.int16) for band in hsv.split())
    code = hue * HUES >> 8
    code = code * SATURATIONS + (saturation * SATURATIONS >> 8)
    code = code * VALUES + (value * VALUES >> 8)
    grey = (saturation < GREY_SATURATION) | (value < GREY_VALUE)
    return np.where(grey, value * GREYS >> 8, GREYS + code)


def colour_histogram(codes: Ints) -> Floats:
    """The share of each colour in the whole picture, its top, middle and bottom, and its centre."""
    cells = cell_histograms(codes, COLOURS, BANDS, BANDS)
    bands = cells.reshape(BANDS, BANDS, COLOURS).mean(axis=1)
    return np.vstack([bands.mean(axis=0), bands / BANDS, cells[len(cells) // 2] / BANDS])


def colour_correlogram(codes: Ints) -> Floats:
    """For each distance and colour, the share of pixel pairs in which both have that colour.

    Pairs lie in one row or column. The usual division by the colour's own share is left out,
    because it gives a few stray pixels the weight of a whole sky.
    """
    shares = []
    for step in DISTANCES:
        pairs = [(codes[step:], codes[:-step]), (codes[:, step:], codes[:, :-step])]
        alike = np.concatenate([first[first == second] for first, second in pairs])
        shares.append(np.bincount(alike, minlength=COLOURS) / (2 * codes[step:].size))
    return np.stack(shares)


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
