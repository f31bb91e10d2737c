import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from cotag.learning.linear import Linear
from cotag.learning.offset import Corrections, Deviations, fit_corrections

RNG = np.random.default_rng(0)
FEATURES = RNG.normal(size=(300, 5)).astype(np.float32)


def test_from_log_odds_of_zero_it_is_penalised_logistic_regression():
    labels = (RNG.random((300, 2)) < expit(FEATURES[:, :2] - 1)).astype(np.float32)
    weights, zero = RNG.random((300, 2), np.float32), np.zeros_like(labels)
    found = fit_corrections(FEATURES, zero, labels, weights, Deviations(0.5, 0.1, 100))
    for concept in range(2):
        peer = LogisticRegression(C=0.25).fit(FEATURES, labels[:, concept], weights[:, concept])
        exact = peer.decision_function(FEATURES)
        np.testing.assert_allclose(found.applied(zero, FEATURES)[:, concept], exact, atol=0.01)


def test_targets_that_agree_with_the_log_odds_change_nothing():
    log_odds = 3 * FEATURES[:, :1]
    priors = Deviations(2, 0.25, 1)
    found = fit_corrections(FEATURES, log_odds, expit(log_odds), np.ones_like(log_odds), priors)
    np.testing.assert_allclose(found.applied(log_odds, FEATURES), log_odds, atol=1e-3)


def test_two_corrections_compose():
    first, second = (
        Corrections(RNG.random(2), Linear(RNG.random((5, 2)), RNG.random(2))) for _ in range(2)
    )
    in_turn = second.applied(first.applied(FEATURES[:, :2], FEATURES), FEATURES)
    np.testing.assert_allclose(second.after(first).applied(FEATURES[:, :2], FEATURES), in_turn)
