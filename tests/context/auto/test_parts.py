"""The numeric parts, each against its literal form."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.stats import ttest_1samp
from sklearn.metrics import average_precision_score

from cotag.context.auto import weights
from cotag.context.auto.columns import ScoreScale, probabilities
from cotag.context.auto.gain import Gain, HeldOutEvidence, held_out_gain
from cotag.context.auto.samples import window_means
from cotag.context.items import Items


@pytest.fixture
def stack():
    random = np.random.default_rng(0)
    labels = np.float32(random.random((400, 3)) < [0.03, 0.2, 0.5])
    views = [k * labels + random.standard_normal(labels.shape, np.float32) for k in (1, 2, -1)]
    labels[random.random(labels.shape) < 0.2] = np.nan
    return views, labels, np.arange(400) // 100


def literal_weights(views, labels):
    design = np.stack([*views, np.ones_like(labels)], axis=2).astype(float)
    precision = [weights.WEIGHT_PRECISION] * len(views) + [weights.BIAS_PRECISION]
    shared_precision = [weights.SHARED_PRECISION] * len(views) + [weights.BIAS_PRECISION]

    def objective(point):
        *own, shared = point.reshape(4, -1)
        log_odds = np.sum(design * own, axis=2)
        loss = np.nansum(np.logaddexp(0, log_odds) - labels * log_odds)
        apart = np.sum((own - shared) ** 2 * precision)
        return loss + (apart + (shared - np.eye(len(shared))[0]) ** 2 @ shared_precision) / 2

    return minimize(objective, np.zeros(4 * design.shape[2])).x.reshape(4, -1)


def test_weights_minimise_their_objective_without_the_view_that_points_backwards(stack):
    views, labels, folds = stack
    fitted = weights.fit_weights(views, labels, folds).weights
    found = np.vstack([fitted.of_concepts, fitted.shared])
    assert not found[:, 2].any()
    np.testing.assert_allclose(found[:, [0, 1, 3]], literal_weights(views[:2], labels), atol=0.01)


def test_held_out_log_odds_are_those_of_a_refit_up_to_a_bias(stack):
    views, labels, folds = stack
    log_odds = weights.fit_weights(views[:2], labels, folds).held_out()
    refit = literal_weights([view[100:] for view in views[:2]], labels[100:])[:3]
    literal = views[0][:100] * refit[:, 0] + views[1][:100] * refit[:, 1]
    assert (log_odds[:100] - literal).std(axis=0).max() < 0.03


def test_the_gain_is_a_t_interval_over_folds(stack):
    (before, after, _), labels, folds = stack
    labels = np.nan_to_num(labels)[:, 1:]
    old, new = (
        np.array([average_precision_score(labels[folds == f], s[folds == f, 1:]) for f in range(4)])
        for s in (before, after)
    )
    gain = held_out_gain(labels, before[:, 1:], after[:, 1:], folds)
    assert gain.expected == pytest.approx(new.mean() / old.mean() - 1)
    interval = ttest_1samp((new - old) / old.mean(), 0).confidence_interval()
    assert (gain.low, gain.high) == pytest.approx(interval)


@pytest.mark.parametrize(
    ("concepts", "low", "shown"),
    [(80, 0.01, True), (80, -0.01, False), (5, 0.04, False), (5, 0.06, True), (1, 0.06, True)],
)
def test_few_concepts_need_a_surer_gain(concepts, low, shown):
    gain = Gain(0.1, low, 0.2 - low)
    assert HeldOutEvidence(1000, concepts, True, gain, gain).shows_gain == shown


@given(st.integers(0, 1000), st.integers(1, 5))
def test_window_means_follow_time_within_a_group(seed, reach):
    random = np.random.default_rng(seed)
    values, groups, times = random.random((30, 40)), random.integers(4, size=30), random.random(30)
    means = window_means(values, Items(values, groups, times), reach)
    for row in range(30):
        members = sorted(np.flatnonzero(groups == groups[row]), key=times.__getitem__)
        place = members.index(row)
        window = members[max(place - reach, 0) : place + reach + 1]
        np.testing.assert_allclose(means[row], values[window].mean(axis=0))


def test_extreme_scores_keep_their_order_both_ways():
    scores = np.float32([0, 1e-9, 0.001, 0.5, 0.999, 0.999999, 1])[:, None]
    assert (np.diff(ScoreScale.of(scores).standardised(scores), axis=0) > 0).all()
    assert (np.diff(probabilities(np.arange(-60, 30, 0.5, dtype=np.float32))) > 0).all()
