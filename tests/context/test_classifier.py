"""Any classifier, wrapped, within scikit-learn's tools."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn import config_context
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import average_precision_score, f1_score
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_predict, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import ClassifierChain
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from cotag.context import ContextClassifier, LogisticRefiner

RANDOM = np.random.default_rng(0)
Y = (RANDOM.random((400, 3)) < 0.2).astype(int)
X = np.hstack([1.5 * Y, np.zeros((400, 3))]) + RANDOM.normal(size=(400, 6))
EMBEDDINGS = 4 * Y + RANDOM.normal(size=Y.shape)
GROUPS = np.arange(400) % 20
PLAIN = OneVsRestClassifier(RidgeClassifier())


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_estimator_checks():
    check_estimator(ContextClassifier(OneVsRestClassifier(GaussianNB()), LogisticRefiner(), cv=2))


@pytest.mark.parametrize(
    "estimator",
    [PLAIN, RandomForestClassifier(20, random_state=0), ClassifierChain(LogisticRegression())],
)
def test_any_layout_of_scores_becomes_probabilities(estimator):
    model = ContextClassifier(estimator, cv=2).fit(X[:300], csr_array(Y[:300]))
    chances = model.predict_proba(X[300:])
    assert average_precision_score(Y[300:], chances) > 0.45
    assert chances.mean() == pytest.approx(0.2, abs=0.05)
    np.testing.assert_array_equal(model.predict(X[300:]), chances >= model.thresholds_)


def test_a_classifier_that_memorises_does_not_fool_the_refiner():
    nearest = KNeighborsClassifier(1)
    model = ContextClassifier(nearest).fit(X[:300], Y[:300])
    alone = nearest.fit(X[:300], Y[:300]).predict(X[300:])
    assert model.score(X[300:], Y[300:]) > average_precision_score(Y[300:], alone) + 0.1


def test_thresholds_beat_a_half_for_a_timid_classifier():
    timid = OneVsRestClassifier(LogisticRegression(C=0.003))
    model = ContextClassifier(timid).fit(X[:300], Y[:300])
    assert not model.estimator_.predict(X[300:]).any()
    assert f1_score(Y[300:], model.predict(X[300:]), average="macro") > 0.5


@pytest.mark.parametrize("concepts", [2, 3])
def test_a_named_scorer_works(concepts):
    model, y = ContextClassifier(PLAIN, LogisticRefiner(), cv=2), Y[:, :concepts]
    assert cross_val_score(model, X, y, cv=2, scoring="average_precision").min() > 0.5


def test_groups_and_embeddings_are_routed_through_a_search_over_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), ContextClassifier(PLAIN, cv=2))
    about, folds = {"groups": GROUPS, "embeddings": EMBEDDINGS}, GroupKFold(2)
    with config_context(enable_metadata_routing=True):
        grid = {"contextclassifier__estimator__estimator__alpha": [1]}
        search = GridSearchCV(pipeline, grid, cv=folds, error_score="raise").fit(X, Y, **about)
        named = cross_val_score(pipeline, X, Y, cv=folds, scoring="average_precision", params=about)
        chances = cross_val_predict(pipeline, X, Y, cv=2, method="predict_proba")
        informed = search.best_estimator_.predict(X, embeddings=EMBEDDINGS)
    assert search.best_score_ > 0.9 > named.mean() > 0.5
    assert chances.shape == Y.shape and np.mean(informed == Y) > 0.95


def test_cross_fitting_keeps_a_group_of_copies_together():
    noise = np.repeat(RANDOM.normal(size=(40, 6)), 5, axis=0)
    labels, groups = np.repeat(Y[:40], 5, axis=0), np.repeat(np.arange(40), 5)
    model = ContextClassifier(KNeighborsClassifier(1)).fit(noise, labels, groups=groups)
    assert model.refiner_.model_.blend is None


def test_texts_and_named_labels():
    texts = [" ".join(np.array(["car", "bus", "sky"])[row == 1]) + " seen" for row in Y]
    labels = pd.DataFrame(Y, columns=["car", "bus", "sky"])
    model = ContextClassifier(make_pipeline(CountVectorizer(), PLAIN), cv=2).fit(texts, labels)
    assert model.score(texts, labels.iloc[:, ::-1]) == 1
