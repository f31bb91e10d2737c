import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from cotag.detectors import Regions


@given(
    arrays(np.float32, (2, 16, 4), elements=st.floats(-1, 1, width=32)),
    arrays(np.uint8, (2, 14, 14), elements=st.integers(0, 15)),
)
def test_packing_is_exact_to_half_a_step_of_each_dimension(vectors, patches):
    regions = Regions.unpacked(Regions(vectors, patches).packed(), 4)
    step = (np.ptp(vectors, axis=1, keepdims=True) + 2 / 127) / 15
    assert (abs(regions.vectors - vectors) <= 0.501 * step).all()
    assert np.array_equal(regions.patches, patches)
    np.testing.assert_allclose(regions.areas.sum(axis=1), 1, rtol=1e-5)
