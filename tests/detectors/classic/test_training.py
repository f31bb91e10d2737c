import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from cotag.detectors.classic import ensemble, settings
from cotag.detectors.classic.ensemble import cross_fit_halves
from cotag.detectors.classic.search import TrialSVMs
from cotag.learning.calibration import fit_calibration
from cotag.learning.kernels import rbf_kernel
from cotag.metrics import average_precision, mean_average_precision
from tests.detectors.classic import literal


def problem(items, strengths=(1.0,), concepts=3, seed=0):
    """Features in which each concept shifts the values by the feature's strength."""
    random = np.random.default_rng(seed)
    labels = (random.random((items, concepts)) < 0.2).astype(np.float32)
    features = {}
    for number, strength in enumerate(strengths):
        values = random.normal(size=(items, 20))
        values[:, : 3 * concepts] += strength * labels.repeat(3, axis=1)
        features[str(number)] = values.astype(np.float16)
    return features, labels


def scores(fitted, features):
    return fitted.fuse(fitted.decisions(features))


@pytest.mark.parametrize("normalisation", settings.NORMALISATIONS)
def test_normalised_rows_lie_at_unit_mean_squared_distance(normalisation):
    values = problem(50)[0]["0"]
    vectors = settings.Normaliser.fit(values, normalisation)(values)
    assert cdist(vectors, vectors, "sqeuclidean").mean() == pytest.approx(1, rel=1e-4)


@pytest.mark.parametrize("penalty", settings.PENALTIES)
def test_sweep_converges_to_libsvm(penalty):
    features, labels = problem(150)
    vectors = features["0"].astype(np.float32)
    kernel = rbf_kernel(vectors, vectors, 0.04)
    labels[:30, 1] = np.nan
    costs, sweep = penalty.of(labels), TrialSVMs(kernel)
    for concept in range(3):
        rows = ~np.isnan(labels[:, concept])
        machine = SVC(gamma=0.04, tol=1e-6).fit(
            vectors[rows], labels[rows, concept], costs[rows, concept]
        )
        expected = machine.decision_function(vectors)
        assert_allclose(
            sweep.fit(labels, costs, 300).decision(kernel)[:, concept], expected, atol=1e-3
        )
        assert (
            np.corrcoef(sweep.fit(labels, costs).decision(kernel)[:, concept], expected)[0, 1]
            > 0.99
        )


def test_accuracy_matches_a_grid_search_over_svc():
    features, labels = problem(1300)
    ours = scores(ensemble.fit_ensemble(features, labels, np.arange(300)), features)[300:]
    fit = literal.grid_search(features["0"][:300], labels[:300])
    theirs = np.column_stack([fit(concept)(features["0"][300:]) for concept in range(3)])
    assert mean_average_precision(labels[300:], ours) > 0.99 * mean_average_precision(
        labels[300:], theirs
    )


def test_the_best_four_features_are_fused_and_beat_each_one():
    features, labels = problem(900, strengths=(0.9, 0, 0.9, 0.9, 0, 0.9))
    fitted = ensemble.fit_ensemble(features, labels, np.arange(400), every_feature=True)
    assert_array_equal(fitted.shares.T, [[0.25, 0, 0.25, 0.25, 0, 0.25]] * 3)
    single = [mean_average_precision(labels[400:], s[400:]) for s in fitted.decisions(features)]
    assert mean_average_precision(labels[400:], scores(fitted, features)[400:]) > max(single) + 0.1


def test_unjudged_is_not_negative():
    features, labels = problem(600, strengths=(2.0,))
    hidden = labels.copy()
    hidden[:300][(labels[:300] == 1) & (np.arange(300) % 2 == 0)[:, None]] = np.nan
    fitted = ensemble.fit_ensemble(features, hidden, np.arange(300))
    assert not fitted.machines["0"].weights[np.isnan(hidden[:300])].any()
    assert mean_average_precision(labels[300:], scores(fitted, features)[300:]) > 0.8


def test_concepts_without_both_labels_and_still_features_give_constants():
    features, labels = problem(40)
    labels[:, 0], labels[:, 1] = 0, np.nan
    assert not scores(ensemble.fit_ensemble(features, labels, np.arange(40)), features)[:, :2].any()
    still = {"0": np.ones((40, 5), np.float16)}
    assert_allclose(scores(ensemble.fit_ensemble(still, labels, np.arange(40)), still), 0, atol=0.1)


def test_kernels_stay_small_however_many_pictures(monkeypatch):
    monkeypatch.setattr(ensemble, "KERNEL_PICTURES", 200)
    monkeypatch.setattr(ensemble, "SEARCH_PICTURES", 100)
    features, labels = problem(5000, strengths=(2.0,))
    fitted = ensemble.fit_ensemble(features, labels, np.arange(5000))
    assert len(fitted.machines["0"].values) == 200
    assert mean_average_precision(labels, scores(fitted, features)) > 0.8


def test_rotation_cannot_learn_random_labels():
    features, labels = problem(600, strengths=(0, 0), concepts=6)
    memorised = scores(ensemble.fit_ensemble(features, labels, np.arange(600)), features)
    assert mean_average_precision(labels, memorised) > 0.7
    held_out = cross_fit_halves(features, labels).decisions[0]
    assert average_precision(labels, held_out).mean() == pytest.approx(0.2, abs=0.03)


def test_a_pictures_held_out_scores_ignore_its_own_half():
    features, labels = problem(200)
    before = cross_fit_halves(features, labels)
    kept, *changed = before.halves[0]
    features["0"][changed] *= -1
    assert_allclose(
        cross_fit_halves(features, labels).decisions[:, kept], before.decisions[:, kept], atol=1e-5
    )


@given(st.integers(2, 200), st.integers(1, 6), st.integers(0, 99))
def test_halves_part_the_rows_and_the_rarest_concept_evenly(items, concepts, seed):
    labels = problem(items, concepts=concepts, seed=seed)[1]
    first, second = settings.halves(labels)
    assert sorted([*first, *second]) == list(range(items))
    assert abs(len(first) - len(second)) <= 1
    counts = labels.sum(axis=0)
    rarest = counts.argmin()
    if counts[rarest] < items - counts.max():
        assert abs(labels[first, rarest].sum() - labels[second, rarest].sum()) <= 1


def test_a_pool_keeps_every_positive_of_a_rare_concept():
    labels = problem(5000)[1]
    labels[:, 0] = np.arange(5000) >= 4980
    pool = settings.shared_pool(labels, 200)
    assert (len(pool), labels[pool, 0].sum()) == (200, 20)


def test_only_surplus_negatives_are_dropped():
    labels = (np.arange(4000)[:, None] >= [3990, 3800, 2000]).astype(np.float32)
    kept = settings.downsample(labels)
    assert np.sum(kept == 0, axis=0).tolist() == [1500, 2000, 2000]
    assert_array_equal(kept == 1, labels == 1)


def test_calibration_is_logistic_regression_given_plenty_of_labels():
    random = np.random.default_rng(0)
    values = random.normal(size=(20_000, 1)).astype(np.float32)
    labels = (random.random(values.shape) < expit(2.5 * values - 4)).astype(np.float32)
    expected = LogisticRegression(C=1e6).fit(values, labels[:, 0]).decision_function(values)
    assert_allclose(fit_calibration(values, labels)(values)[:, 0], expected, atol=0.1)


def test_calibration_survives_labels_that_teach_nothing_or_the_reverse():
    values = np.tile(np.linspace(-2, 2, 100, dtype=np.float32)[:, None], 3)
    labels = np.column_stack([np.zeros(100), np.full(100, np.nan), values[:, 0] < 0])
    fitted = fit_calibration(values, labels.astype(np.float32))
    assert np.all(fitted.slope > 0)
    assert expit(fitted(values)[:, 0]).max() < 0.05
