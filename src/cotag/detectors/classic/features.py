"""The papers' seven features of a picture."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
from PIL import Image

from cotag.arrays import Floats, Picture
from cotag.detectors.classic import colour, texture, words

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
    lab, codes = colour.lab_planes(small), colour.colour_codes(small)
    return (
        colour.colour_moments(lab),
        np.stack([texture.wavelet_texture(plane) for plane in (grey, *lab[1:])]),
        words.visual_words(grey, vocabulary),
        colour.colour_histogram(codes),
        colour.colour_correlogram(codes),
        texture.cooccurrence_texture(grey),
        texture.edge_histogram(grey),
    )
