"""The multi-concept scheme, and what every transformer promises."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.special import expit
from scipy.stats import zscore
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.utils.estimator_checks import check_estimator

from cotag import CotagError
from cotag.context import (
    AdaptiveDiffusion,
    AutoRefiner,
    LinearSVMRefiner,
    LogisticRefiner,
    NaiveBayes,
    RbfSVMRefiner,
    SemanticDiffusion,
)
from tests.context import literal

LEARNERS = [NaiveBayes, LogisticRefiner, LinearSVMRefiner, RbfSVMRefiner]
KINDS = [SemanticDiffusion, AdaptiveDiffusion, *LEARNERS]
NAMES = list("abcdefgh")


@pytest.mark.parametrize(
    ("kind", "peer"),
    [
        (NaiveBayes, None),
        (LogisticRefiner, LogisticRegression(C=0.1)),
        (LinearSVMRefiner, LinearSVC(C=0.01)),
        (RbfSVMRefiner, SVC()),
    ],
)
def test_a_model_on_each_half_is_fused_with_the_baseline(kind, peer):
    logits, labels = literal.made_up(400)
    train, test = logits[:300], logits[300:]
    standard = (logits - train.mean(axis=0)) / train.std(axis=0)

    def decision(rows):
        if peer is None:
            return literal.bayes(expit(logits[rows]), labels[rows, 2], expit(test))
        return peer.fit(standard[rows], labels[rows, 2]).decision_function(standard[300:])

    halves = np.array([decision(slice(0, 150)), decision(slice(150, 300))])
    fused = kind(standardise=False).fit(train, labels[:300]).transform(test)
    whole = kind(halves=False, fuse=False).fit(train, labels[:300]).transform(test)
    expected = (expit(test[:, 2]) + expit(halves).mean(axis=0)) / 2
    np.testing.assert_allclose(fused[:, 2], expected, atol=3e-3)
    np.testing.assert_allclose(whole[:, 2], decision(slice(0, 300)), atol=0.03)


def test_naive_bayes_and_its_baseline_are_standardised_before_fusion():
    scores, labels = literal.made_up_probabilities()
    odds = literal.bayes(scores, labels[:, 2], scores)
    fused = NaiveBayes(halves=False).fit(scores, labels).transform(scores)[:, 2]
    expected = (expit(zscore(odds)) + expit(zscore(scores[:, 2]))) / 2
    np.testing.assert_allclose(fused, expected, atol=1e-5)


@pytest.mark.parametrize("kind", LEARNERS)
def test_inputs_without_labels_help_and_are_passed_on(kind):
    scores, labels = literal.made_up_probabilities(1200)
    frame = pd.DataFrame(scores, columns=NAMES)
    judged = pd.DataFrame({"G": labels[:, 6], "other": 0, "a": labels[:, 0]})
    helped = kind().fit(frame[:600], judged[:600])
    alone = kind(inputs=["A", "g"]).fit(frame[:600], judged[:600])
    assert helped.score(frame[600:], judged[600:]) > alone.score(frame[600:], judged[600:])
    np.testing.assert_array_equal(helped.transform(frame)[:, 1:6], scores[:, 1:6])
    changed = frame.assign(b=0.5)
    np.testing.assert_array_equal(alone.transform(changed)[:, 0], alone.transform(frame)[:, 0])


@pytest.mark.parametrize("kind", KINDS)
def test_a_labelled_row_owes_nothing_to_the_labels_of_its_group(kind):
    scores, labels = literal.made_up()
    groups = np.arange(300) % 10
    labels[200:] = np.nan
    flipped = np.where(groups[:, None] == 3, 1 - labels, labels)
    before, after = (kind().fit_transform(scores, y, groups=groups) for y in (labels, flipped))
    own = (groups == 3) & (np.arange(300) < 200)
    np.testing.assert_array_equal(before[own], after[own])
    assert (before[200:] != after[200:]).any()
    fitted = kind().fit(scores, labels, groups=groups)
    np.testing.assert_array_equal(before[200:], fitted.transform(scores)[200:])


@pytest.mark.parametrize("kind", KINDS)
def test_clones_pickles_and_keeps_column_names_in_a_pipeline(kind):
    scores, labels = literal.made_up()
    frame = pd.DataFrame(scores, columns=NAMES, index=np.arange(300) + 7)
    pipeline = make_pipeline(MinMaxScaler(clip=True), kind()).set_output(transform="pandas")
    refined = pipeline.fit(frame, labels).transform(frame)
    assert list(refined.columns) == NAMES
    assert refined.index.equals(frame.index)
    assert pickle.loads(pickle.dumps(pipeline)).transform(frame).equals(refined)
    assert clone(pipeline).fit(frame, labels).transform(frame).equals(refined)
    with pytest.raises(NotFittedError):
        clone(pipeline[-1]).transform(frame)


def test_a_grid_search_chooses_the_cost():
    search = GridSearchCV(LogisticRefiner(), {"cost": [1e-8, 0.1]}, cv=2).fit(*literal.made_up())
    assert search.best_params_ == {"cost": 0.1}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("shape", [(1, 4), (2, 4), (40, 4), (40, 1)])
def test_degenerate_tables_stay_finite(kind, shape):
    scores, labels = literal.made_up(*shape)
    scores[:, 0], labels[:, -1] = 0, 0
    assert np.isfinite(kind().fit_transform(scores, labels)).all()
    assert np.isfinite(kind().fit(scores, labels).transform(scores[:1])).all()


@pytest.mark.filterwarnings("error")
def test_a_score_too_large_to_standardise_is_refused():
    scores, labels = literal.made_up()
    scores[5, 1] = -1e30
    with pytest.raises(CotagError, match=r"1e\+30 is too large"):
        LogisticRefiner().fit(scores, labels)


@pytest.mark.parametrize(
    ("refiner", "message"),
    [
        (SemanticDiffusion(sign="up"), "choose from positive, negative, both"),
        (SemanticDiffusion(alpha=2), "alpha is 2"),
        (SemanticDiffusion(neighbours=0), "neighbours is 0"),
        (SemanticDiffusion(graph=np.eye(3)), "there are 8 concepts"),
        (AdaptiveDiffusion(alpha=1, beta=1, iterations=500), "overflows"),
        (NaiveBayes(inputs=[8]), "columns 0 to 7"),
        (NaiveBayes(inputs=["zebra"]), 'no concept "zebra"'),
        (LogisticRefiner(cost=0), "cost is 0"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_bad_options_are_named(refiner, message):
    with pytest.raises(CotagError, match=message):
        refiner.fit_transform(*literal.made_up())


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", [AutoRefiner, *KINDS])
def test_scikit_learns_estimator_checks(kind):
    reason = "as in TargetEncoder, fit_transform gives held-out results and transform does not"
    held_out = dict.fromkeys(
        ["check_transformer_general", "check_transformer_data_not_an_array"], reason
    )
    check_estimator(
        kind(), expected_failed_checks=held_out if kind in (AutoRefiner, NaiveBayes) else None
    )


def test_labels_may_be_sparse_or_one_class_an_item():
    scores = pd.DataFrame(literal.made_up()[0], columns=NAMES)
    classes = np.arange(len(scores)) % 8
    expected = LogisticRefiner().fit_transform(scores, np.eye(8)[classes])
    for y in (csr_array(np.eye(8)[classes]), classes, np.array(NAMES)[classes]):
        np.testing.assert_array_equal(LogisticRefiner().fit_transform(scores, y), expected)


def test_a_graph_in_a_frame_is_joined_by_name():
    scores = pd.DataFrame(literal.made_up()[0], columns=NAMES)
    graph = scores.corr()
    expected = SemanticDiffusion(graph=graph.to_numpy()).fit_transform(scores)
    shuffled = graph.loc[NAMES[::-1], NAMES[3:] + NAMES[:3]]
    np.testing.assert_allclose(SemanticDiffusion(graph=shuffled).fit_transform(scores), expected)
