import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_softmax
from scipy.stats import zscore

from cotag.context.scaling import log_softmax_rows, standardise_rows


@given(st.integers(0, 1000), st.integers(3, 30), st.sampled_from([0.01, 1, 300]))
def test_row_steps_equal_scipy(seed, concepts, scale):
    scores = scale * np.random.default_rng(seed).standard_normal((5, concepts), np.float32)
    np.testing.assert_allclose(standardise_rows(scores), zscore(scores, axis=1), atol=1e-4)
    np.testing.assert_allclose(log_softmax_rows(scores), log_softmax(scores, axis=1), atol=1e-4)


def test_a_constant_row_becomes_zeros():
    assert not standardise_rows(np.full((2, 7), 0.1, np.float32)).any()
