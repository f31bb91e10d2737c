import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster.vq import vq
from skimage import color
from skimage import data as samples

from cotag.detectors.classic import features
from cotag.detectors.classic.features import (
    CELL_SIZES,
    FEATURES,
    WORDS,
    colour_codes,
    colour_moments,
    dense_sift,
    describe,
    lab_planes,
    learn_vocabulary,
    squares,
    visual_words,
)
from tests.detectors.classic import literal


@pytest.fixture(scope="module", params=["astronaut", "coffee"])
def picture(request):
    return getattr(samples, request.param)()


@pytest.fixture(scope="module")
def vocabulary():
    return learn_vocabulary([squares(samples.astronaut())[1]])


def test_colour_moments(picture):
    small = squares(picture)[0]
    expected = literal.colour_moments(np.moveaxis(color.rgb2lab(small), 2, 0))
    assert_allclose(colour_moments(lab_planes(small)).reshape(3, 3, -1), expected, atol=0.02)


def test_colour_codes_differ_only_by_rounding_at_borders(picture):
    small = squares(picture)[0]
    assert np.mean(colour_codes(small) == literal.colour_codes(small)) > 0.9


@pytest.mark.parametrize("name", ["colour_histogram", "colour_correlogram"])
def test_features_of_colour_codes(picture, name):
    codes = colour_codes(squares(picture)[0])
    assert_allclose(getattr(features, name)(codes), getattr(literal, name)(codes), atol=1e-12)


@pytest.mark.parametrize("name", ["wavelet_texture", "cooccurrence_texture", "edge_histogram"])
def test_features_of_grey(picture, name):
    grey = squares(picture)[1]
    assert_allclose(getattr(features, name)(grey), getattr(literal, name)(grey), rtol=1e-4)


@pytest.mark.parametrize(("scale", "row", "column"), [(0, 0, 0), (0, 20, 44), (1, 7, 11)])
def test_dense_sift(picture, scale, row, column):
    grey = squares(picture)[1]
    expected = literal.sift_descriptor(grey, row, column, CELL_SIZES[scale])
    assert_allclose(dense_sift(grey)[scale][row, column], expected, atol=1e-3)


def test_visual_words_count_nearest_words(picture, vocabulary):
    grey = squares(picture)[1]
    nearest = [vq(scale.reshape(-1, 128), vocabulary)[0] for scale in dense_sift(grey)]
    expected = np.mean([literal.shares(found, WORDS) for found in nearest], axis=0)
    assert np.abs(visual_words(grey, vocabulary)[0] - expected).sum() < 0.005


def test_a_picture_is_described_alike_in_any_batch(picture, vocabulary):
    alone, second = describe([picture], vocabulary), describe([picture[::-1], picture], vocabulary)
    for name in FEATURES:
        assert_array_equal(alone[name][0], second[name][1])


@given(st.integers(1, 300), st.integers(1, 300), st.sampled_from([1, 2, 256]))
def test_any_picture_has_finite_features(vocabulary, height, width, levels):
    noise = np.random.default_rng(0).integers(levels, size=(height, width, 3))
    features = describe([(noise * 255 // max(levels - 1, 1)).astype(np.uint8)], vocabulary)
    assert all(np.isfinite(values).all() for values in features.values())
