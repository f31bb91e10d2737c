import numpy as np
import pytest
from sklearn.gaussian_process.kernels import RationalQuadratic
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from cotag.learning import ridge


@pytest.fixture
def problem():
    random = np.random.default_rng(0)
    features = random.standard_normal((120, 6), np.float32) / 3
    targets = np.sin(3 * features[:, :3]) + random.standard_normal((120, 3), np.float32) / 5
    return features, targets, random.integers(4, size=120)


def peer():
    return KernelRidge(alpha=0.3, kernel=RationalQuadratic(length_scale=0.5, alpha=2))


def test_ridge_equals_scikit_learn(problem):
    x, t, folds = problem
    weights, held_out = ridge.fit_ridge(x, t, folds, 2.0)
    linear = Ridge(2.0, fit_intercept=False)
    np.testing.assert_allclose(weights, linear.fit(x, t).coef_.T, atol=1e-4)
    refitted = cross_val_predict(linear, x, t, cv=PredefinedSplit(folds))
    np.testing.assert_allclose(held_out, refitted, atol=1e-4)


def test_kernel_ridge_equals_scikit_learn_refitted_for_each_fold(problem):
    x, t, folds = problem
    model, held_out = ridge.fit_kernel_ridge(x, t, folds, 0.3, 120)
    np.testing.assert_allclose(model.predict(x + 0.1), peer().fit(x, t).predict(x + 0.1), atol=1e-4)
    refitted = cross_val_predict(peer(), x, t, cv=PredefinedSplit(folds))
    np.testing.assert_allclose(held_out, refitted, atol=1e-4)


def test_many_rows_give_the_mean_of_the_parts_of_a_sample(problem, monkeypatch):
    x, t, folds = problem
    monkeypatch.setattr(ridge, "PART_ROWS", 40)
    model, held_out = ridge.fit_kernel_ridge(x, t, folds, 0.3, 60)

    def mean_fit(allowed):
        parts = [allowed & (np.arange(120) % 4 == first) for first in (0, 2)]
        return np.mean([peer().fit(x[part], t[part]).predict(x) for part in parts], axis=0)

    assert len(model.landmarks) == 60
    np.testing.assert_allclose(model.predict(x), mean_fit(folds >= 0), atol=1e-4)
    np.testing.assert_allclose(held_out[folds == 1], mean_fit(folds != 1)[folds == 1], atol=1e-4)
