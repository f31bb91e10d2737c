"""Colour features of a square picture."""

import numpy as np
from PIL import Image
from skimage.color import rgb2lab

from cotag.arrays import Floats, Ints, Picture
from cotag.detectors.classic.grid import cell_histograms, cell_means

MOMENT_CELLS = 6
HUES, SATURATIONS, VALUES, GREYS = 18, 3, 3, 4
COLOURS = HUES * SATURATIONS * VALUES + GREYS
"""The 166 HSV colours usual in picture retrieval."""
GREY_SATURATION, GREY_VALUE = 32, 40
"""Below either of these, out of 255, hue is mostly noise and a pixel counts as grey."""
BANDS = 3
DISTANCES = (1, 3, 5, 7)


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
