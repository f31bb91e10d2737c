import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as peer

from cotag import CotagError, metrics

COLUMNS = st.lists(st.tuples(st.sampled_from([0, 1, np.nan]), st.integers(0, 16)), max_size=30).map(
    lambda pairs: np.array([(1, 5), (0, 2), *pairs]).T / [[1], [16]]
)


def judged(column):
    return column[:, ~np.isnan(column[0])]


@given(COLUMNS)
def test_auc_and_f1_are_scikit_learns_over_the_judged_items(column):
    labels, scores = judged(column)
    assert metrics.roc_auc(*column) == pytest.approx(peer.roc_auc_score(labels, scores))
    assert metrics.f1_score(*column) == pytest.approx(peer.f1_score(labels, scores >= 0.5))


@given(COLUMNS)
def test_no_threshold_has_a_better_f1_than_the_best(column):
    best = max(metrics.f1_score(*column, threshold) for threshold in column[1])
    assert metrics.f1_score(*column, metrics.best_thresholds(*column)) == pytest.approx(best)


@given(COLUMNS)
def test_calibration_error_is_the_mean_gap_of_ten_bins(column):
    labels, chances = judged(column)
    gaps = np.bincount(np.minimum(chances * 10, 9).astype(int), labels - chances)
    assert metrics.calibration_error(*column) == pytest.approx(abs(gaps).sum() / len(labels))


def test_what_cannot_be_measured():
    assert np.isnan(metrics.roc_auc([1, 1], [0.2, 0.4]))
    with pytest.raises(CotagError, match="on probabilities"):
        metrics.calibration_error([1, 0], [3.0, -1.0])
