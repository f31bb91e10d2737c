"""The features and the grid search, written with plain calls to the usual libraries."""

from itertools import product

import numpy as np
import pywt
from scipy import ndimage, stats
from skimage import color, feature, util
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

from cotag.detectors.classic import settings
from cotag.detectors.classic.settings import downsample, halves


def cells(plane, count):
    size = len(plane) // count
    return util.view_as_blocks(plane, (size, size)).reshape(count * count, -1)


def shares(values, bins):
    return np.histogram(values, bins, (0, bins))[0] / values.size


def colour_moments(lab):
    blocks = np.array([cells(plane, 6) for plane in lab], np.float64)
    return np.array([blocks.mean(2), blocks.std(2), np.cbrt(stats.moment(blocks, 3, axis=2))])


def colour_codes(picture):
    hue, saturation, value = np.moveaxis(color.rgb2hsv(picture) * 255 / 256, 2, 0)
    code = 4 + 9 * np.floor(18 * hue) + 3 * np.floor(3 * saturation) + np.floor(3 * value)
    grey = (saturation < 32 / 256) | (value < 40 / 256)
    return np.where(grey, np.floor(4 * value), code).astype(np.uint8)


def colour_histogram(codes):
    regions = [*np.split(codes, 3), cells(codes, 3)[4]]
    return np.array([shares(codes, 166), *(shares(region, 166) / 3 for region in regions)])


def colour_correlogram(codes):
    pairs = feature.graycomatrix(codes, [1, 3, 5, 7], [0, np.pi / 2], 166, normed=True)
    return np.diagonal(pairs.mean(axis=3))


def wavelet_texture(plane):
    energies = np.empty((4, 2, 3, 10))
    size = len(plane) // 3
    for place, region in enumerate([*cells(plane, 3).reshape(9, size, size), plane]):
        for level, bands in enumerate(pywt.wavedec2(region, "haar", level=4)[1:]):
            sizes = np.abs(bands) / 2 ** (4 - level)
            energies[level, :, :, place] = sizes.mean((1, 2)), np.sqrt((sizes**2).mean((1, 2)))
    return energies


def cooccurrence_texture(grey):
    levels = (grey // 16).astype(np.uint8)
    matrices = [
        # scikit-image measures diagonal distances along the diagonal.
        feature.graycomatrix(levels, [d * 2 ** (k % 2 / 2)], [k * np.pi / 4], 16, True, True)
        for d, k in product((1, 3, 8), range(4))
    ]
    names = "contrast", "dissimilarity", "homogeneity", "energy", "entropy", "correlation"
    return np.array([feature.graycoprops(np.concatenate(matrices, 2), n)[:, 0] for n in names])


def edge_histogram(grey):
    down, across = (ndimage.sobel(grey, axis, mode="nearest") for axis in (0, 1))
    direction = np.round(np.arctan2(down, across) / np.pi * 8) % 8
    codes = 8 * np.digitize(np.hypot(down, across), [12, 48, 160]) + direction
    return np.array([shares(codes, 32), *(shares(cell, 32) / 16 for cell in cells(codes, 4))])[
        :, 8:
    ]


def sift_descriptor(grey, row, column, size):
    """One descriptor, as a sum of every pixel's trilinear votes."""
    down, across = np.gradient(grey.astype(np.float64))
    angle = np.arctan2(down, across) / (2 * np.pi) * 8
    pixels = (np.arange(len(grey)) + 0.5) / size - 0.5
    votes = np.empty((4, 4, 8))
    for i, j, k in np.ndindex(votes.shape):
        gaps = pixels[:, None] - (row + i), pixels - (column + j), (angle - k + 4) % 8 - 4
        by_row, by_column, by_angle = (np.maximum(1 - np.abs(gap), 0) for gap in gaps)
        votes[i, j, k] = np.sum(np.hypot(down, across) * by_row * by_column * by_angle) / size**2
    return np.sqrt(votes / (votes.sum() + 16)).ravel()


def grid_search(values, labels):
    """A fitted GridSearchCV over cotag's grid and folds, for each column of labels in turn."""
    normalisers = [settings.Normaliser.fit(values, kind) for kind in settings.NORMALISATIONS]
    # Normalising is done once, so that the search is not slowed by it.
    both, width = np.hstack([normalise(values) for normalise in normalisers]), values.shape[1]
    picks = [
        FunctionTransformer(lambda x: x[:, :width]),
        FunctionTransformer(lambda x: x[:, width:]),
    ]
    in_first = np.isin(np.arange(len(values)), halves(labels)[0])

    def fit(concept):
        column = downsample(labels[:, [concept]])[:, 0]
        rows = ~np.isnan(column)
        truth, folds = (
            column[rows].astype(int),
            [*map(np.flatnonzero, (in_first[rows], ~in_first[rows]))],
        )
        ratio = np.sum(truth == 0) / truth.sum()
        grid = [
            {"pick": picks, "svm__gamma": settings.GAMMAS, "svm__C": [penalty.cost],
             "svm__class_weight": [{1: ratio**penalty.balance}]}
            for penalty in settings.PENALTIES
        ]  # fmt: skip
        pipeline = Pipeline([("pick", picks[0]), ("svm", SVC())])
        search = GridSearchCV(pipeline, grid, scoring="average_precision", cv=[folds, folds[::-1]])
        search.fit(both[rows], truth)
        return lambda new: search.decision_function(np.hstack([n(new) for n in normalisers]))

    return fit
