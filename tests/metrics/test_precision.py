import numpy as np
import pandas as pd
import polars as pl
import pytest
import pytrec_eval
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.metrics import average_precision_score

from cotag import CotagError
from cotag.metrics import (
    average_precision,
    columns,
    inferred_average_precision,
    mean_average_precision,
    precision_at,
)

COLUMNS = st.lists(st.tuples(st.sampled_from([0, 1, np.nan]), st.integers(0, 5)), max_size=30).map(
    lambda pairs: np.array([(1, 2), *pairs]).T
)


@given(COLUMNS)
def test_ap_is_scikit_learns_over_the_judged_items(column):
    labels, scores = column
    judged = ~np.isnan(labels)
    expected = average_precision_score(labels[judged], scores[judged])
    assert average_precision(labels, scores) == pytest.approx(expected)


@pytest.mark.parametrize("order", "CF")
def test_blocks_of_columns_give_the_same_and_leave_the_scores_alone(monkeypatch, order):
    monkeypatch.setattr(columns, "BLOCK_CELLS", 1)
    monkeypatch.setattr(columns, "TILE_CELLS", 1)
    rng = np.random.default_rng(0)
    scores, labels = np.asarray(rng.random((300, 37)), order=order), rng.random((300, 37)) < 0.2
    values = average_precision(labels, scores)
    np.testing.assert_allclose(values, average_precision_score(labels, scores, average=None))


def test_a_concept_without_a_positive_stays_out_of_the_mean():
    labels, scores = [[0, 0], [1, 0]], [[0.9, 0.5], [0.1, 0.5]]
    np.testing.assert_array_equal(average_precision(labels, scores), [0.5, np.nan])
    assert mean_average_precision(labels, scores) == 0.5


@given(COLUMNS)
def test_row_order_never_matters(column):
    for measure in (inferred_average_precision, lambda *both: precision_at(*both, 3)):
        assert measure(*column) == pytest.approx(measure(*column[:, ::-1]))


@given(COLUMNS)
def test_infap_is_ap_when_all_is_judged(column):
    column = np.nan_to_num(column)
    assert inferred_average_precision(*column) == pytest.approx(
        average_precision(*column), abs=1e-4
    )


@given(COLUMNS)
def test_infap_without_ties_is_trec_evals(column):
    labels, scores = column[0], np.arange(column.shape[1])
    qrels = {"t": {str(n): int(label) for n, label in enumerate(np.nan_to_num(labels, nan=-1))}}
    run = {"t": {str(n): float(n) for n in scores}}
    expected = pytrec_eval.RelevanceEvaluator(qrels, {"infAP"}).evaluate(run)["t"]["infAP"]
    assert inferred_average_precision(labels, scores) == pytest.approx(expected)


@pytest.mark.parametrize(("k", "expected"), [(1, 1), (2, (1 + 1 / 3) / 2), (4, 0.5), (10, 0.2)])
def test_ties_share_the_places_left_at_k(k, expected):
    assert precision_at([np.nan, 1, 1, 0, 0], [9, 5, 2, 2, 2], k) == pytest.approx(expected)


@pytest.mark.parametrize("scores", [[0.5], [0.5, np.nan]])
def test_bad_scores_are_refused(scores):
    with pytest.raises(CotagError):
        average_precision([1, 0], scores)


def test_frames_are_joined_by_name_and_id_and_labels_may_be_sparse():
    rng = np.random.default_rng(0)
    labels = pd.DataFrame(rng.random((50, 3)) < 0.3, np.arange(50) * 7, ["car", "Big_bus", "sky"])
    scores = (labels + rng.normal(size=labels.shape)).rename(columns={"Big_bus": "big bus"})
    expected = average_precision_score(labels, scores, average=None)
    with_ids = (pl.from_pandas(frame.reset_index(names="id")) for frame in (labels[::-1], scores))
    for pair in (
        (labels.iloc[::-1, ::-1], scores),
        tuple(with_ids),
        (labels, pd.DataFrame(scores.to_numpy())),
        (csr_array(labels.to_numpy()), scores),
    ):
        np.testing.assert_allclose(average_precision(*pair), expected)
    np.testing.assert_allclose(
        average_precision(labels[["sky"]], scores), [np.nan, np.nan, expected[2]]
    )
    with pytest.raises(CotagError, match="named like"):
        average_precision(labels.add_prefix("is "), scores)
