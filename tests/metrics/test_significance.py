import numpy as np
import pytest
from scipy import stats

from cotag import CotagError
from cotag.metrics import compare


@pytest.mark.parametrize(("concepts", "tolerance"), [(9, 1e-9), (60, 0.015)])
def test_the_tests_and_the_interval_are_scipys(concepts, tolerance):
    rng = np.random.default_rng(0)
    before = rng.random(concepts)
    after = before + rng.normal(0.02, 0.1, concepts)
    comparison, expected = compare(before, after), stats.ttest_rel(after, before)
    assert comparison.p_t == pytest.approx(expected.pvalue)
    assert comparison.interval == pytest.approx(expected.confidence_interval())
    flips = stats.permutation_test([after - before], np.mean, permutation_type="samples", rng=rng)
    assert comparison.p_randomisation == pytest.approx(flips.pvalue, abs=tolerance)


def test_concepts_without_a_value_are_left_out():
    comparison = compare([0.2, np.nan, 0.4, 0.6], [0.5, 0.9, 0.3, 0.6])
    assert (comparison.concepts, comparison.rose, comparison.fell) == (3, 1, 1)
    assert comparison.relative_gain == pytest.approx(0.2 / 1.2)
    with pytest.raises(CotagError):
        compare([np.nan], [0.5])


@pytest.mark.parametrize(("before", "after"), [([0.2, 0.4], [0.2, 0.4]), ([0.2], [0.9])])
def test_no_change_or_one_concept_is_no_evidence(before, after):
    comparison = compare(before, after)
    assert comparison.p_t == comparison.p_randomisation == 1
    assert comparison.interval[0] <= 0 <= comparison.interval[1]
