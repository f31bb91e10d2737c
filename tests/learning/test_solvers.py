"""Each solver against scikit-learn or the equation, a concept at a time."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import CategoricalNB
from sklearn.svm import SVC, LinearSVC
from threadpoolctl import threadpool_info, threadpool_limits

from cotag.learning import rbf, svm
from cotag.learning.bayes import fit_bayes
from cotag.learning.blocks import map_rows
from cotag.learning.kernels import rbf_kernel
from cotag.learning.logistic import fit_logistic, sigmoid
from tests.context import literal


@pytest.fixture
def problem():
    """Features, and labels of which a fifth are unjudged."""
    features, labels = literal.made_up(400, 5)
    labels[np.random.default_rng(0).random(labels.shape) < 0.2] = np.nan
    return features, labels


def judged(features, labels):
    for column in labels.T:
        rows = ~np.isnan(column)
        yield features[rows].astype(np.float64), column[rows]


@given(
    items=st.sampled_from([12, 200, 2500]),
    cost=st.sampled_from([0.001, 0.1, 10]),
    stretch=st.sampled_from([0.01, 1, 30]),
    seed=st.integers(0, 99),
)
def test_logistic_objective_is_within_a_thousandth_of_the_least(items, cost, stretch, seed):
    features, labels = literal.made_up(items, 4, seed)
    features = (features + 3) * np.float32(stretch)
    labels[:2], labels[2::3, 0], labels[9:, 1] = [[0], [1]], np.nan, 0
    model = fit_logistic(features, labels, cost)
    for concept, (x, y) in enumerate(judged(features, labels)):
        peer = LogisticRegression(C=cost, solver="newton-cholesky", tol=1e-9).fit(x, y)
        ours, least = (
            w @ w / 2 + cost * np.logaddexp(0, (1 - 2 * y) * (x @ w + b)).sum()
            for w, b in [
                (model.weights[:, concept], model.bias[concept]),
                (peer.coef_[0], peer.intercept_),
            ]
        )
        assert ours <= least * 1.001


@pytest.mark.parametrize(
    ("fit", "peer"),
    [
        (svm.fit_linear_svms, LinearSVC(C=0.5)),
        (lambda x, y, cost: rbf.fit_rbf_svms(x, y, cost, 0.1), SVC(C=0.5, gamma=0.1)),
    ],
)
def test_svms_agree_with_scikit_learn(problem, fit, peer):
    features, labels = problem
    expected = [peer.fit(x, y).decision_function(features) for x, y in judged(features, labels)]
    np.testing.assert_allclose(fit(features, labels, 0.5).decision(features).T, expected, atol=0.03)


def test_kernel_svms_take_a_cost_for_each_label(problem):
    features, labels = problem
    kernel = rbf_kernel(features, features, 0.1)
    model = svm.fit_kernel_svms(kernel, labels, np.where(labels == 1, 5.0, 1.0))
    peer = SVC(gamma=0.1, class_weight={1: 5}).fit(*next(judged(features, labels)))
    np.testing.assert_allclose(
        model.decision(kernel)[:, 0], peer.decision_function(features), atol=0.01
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("copies", [1, 5])
def test_working_sets_find_the_machine_of_the_whole_kernel(monkeypatch, copies):
    features, labels = literal.made_up(2000 // copies, 6)
    labels[:, 0] = features[:, 0] * features[:, 1] > 1  # A linear first pass cannot see this.
    labels[::3, 1], labels[:, 2], labels[:, 3] = np.nan, 0, np.nan
    features, labels = np.repeat(features, copies, axis=0), np.repeat(labels, copies, axis=0)
    whole = rbf.fit_rbf_svms(features, labels).decision(features)
    for name, value in {"KERNEL_ROWS": 0, "NEWCOMERS": 20, "GAP": 0, "GAP_STRIDE": 1}.items():
        monkeypatch.setattr(rbf, name, value)
    in_sets = rbf.fit_rbf_svms(features, labels).decision(features)
    np.testing.assert_allclose(in_sets, whole, atol=0.02)


@pytest.mark.parametrize("items", [40, 2500])
def test_bayes_agrees_with_the_equation(items):
    train, labels = literal.made_up_probabilities(items, 4)
    labels[::3, 1] = np.nan
    test = np.linspace(0, 1, 200, dtype=np.float32).reshape(-1, 4)
    expected = [literal.bayes(train, column, test) for column in labels.T]
    np.testing.assert_allclose(fit_bayes(train, labels).decision(test).T, expected, atol=1e-4)


def test_unsmoothed_bayes_is_categorical_naive_bayes():
    train, labels = literal.made_up_probabilities(2000, 3)
    binned = (train * 3).astype(int)
    logs = CategoricalNB(alpha=1e-9).fit(binned, labels[:, 0]).predict_log_proba(binned)
    ours = fit_bayes(train, labels, bins=3, smoothing=1e-9).decision(train)
    np.testing.assert_allclose(ours[:, 0], logs[:, 1] - logs[:, 0], atol=1e-4)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("fit", [fit_bayes, fit_logistic, svm.fit_linear_svms, rbf.fit_rbf_svms])
@pytest.mark.parametrize("items", [1, 30])
def test_concepts_judged_one_way_or_never_stay_finite(fit, items):
    features = literal.made_up_probabilities(items, 3)[0]
    features[:, 0] = 0.3
    labels = np.tile(np.float32([0, 1, np.nan]), (items, 1))
    assert np.isfinite(fit(features, labels).decision(features)).all()


@pytest.mark.filterwarnings("error")
def test_sigmoid_keeps_small_probabilities_and_never_overflows():
    logits = np.float32([-1e30, -60, -1, 0, 20, 1e30])
    np.testing.assert_allclose(sigmoid(logits), expit(logits), rtol=1e-6, atol=1e-34)


@pytest.mark.parametrize("order", "CF")
def test_threads_keep_the_order_of_rows_and_memory_and_restore_blas(order):
    matrix = np.asarray(literal.made_up(5000, 3)[0], order=order)
    with threadpool_limits(2):
        before = threadpool_info()
        result = map_rows(lambda block: 2 * block, matrix, 3)
        assert threadpool_info() == before
    np.testing.assert_array_equal(result, 2 * matrix)
    assert result.strides == matrix.strides
