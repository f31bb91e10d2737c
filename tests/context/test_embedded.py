"""The library's refiner against its literal form, and what it promises."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import fractional_matrix_power
from scipy.special import expit, logsumexp
from sklearn.linear_model import Ridge

from cotag.context import self_training
from cotag.context.embedded import labels as label_learning
from cotag.context.embedded import refiner
from cotag.context.embedded.fit import EmbeddingSpread, fit_zero_shot
from cotag.context.embedded.labels import LabelledRows
from cotag.context.embedded.presence import is_present, tag_threshold
from cotag.context.papers.diffusion import diffuse
from cotag.learning.linear import Linear
from cotag.metrics import average_precision
from tests.context.embedded_worlds import world


def fitted(made, graph=None, own=None):
    fit = fit_zero_shot(made.logits, own or len(made.logits.bias), made.embeddings, graph)
    return fit, fit.scorers.log_odds(made.embeddings, fit.context.levels(made.embeddings))


def standardised(columns):
    return (columns - columns.mean(axis=0)) / columns.std(axis=0)


def learned(made, fit, concept, rows, labels, is_new=False, prior=None):
    levels = fit.context.levels(made.embeddings)
    lesson = LabelledRows(np.asarray(rows), np.asarray(labels, np.float32), is_new)
    prior = prior or fit.scorers.column(concept)
    before, spread = prior.log_odds(made.embeddings, levels), EmbeddingSpread.of(made.embeddings)
    sample = np.arange(len(levels))
    corrections = lesson.learned(before[:, 0].take, made.embeddings.__getitem__, sample, spread)
    return corrections.applied(before, made.embeddings)[:, 0]


@pytest.mark.parametrize("own", [90, 10])
def test_equals_the_steps_done_on_the_score_table(own):
    made = world()
    fit, refined = fitted(made, own=own)
    x, weights = made.embeddings.astype(float), fit.context.weights.astype(float)
    logits = made.logits.decision(x)
    share = logits / 2 - logsumexp(logits / 2, axis=1, b=weights, keepdims=True)
    z = standardised(logits) * np.sqrt(weights / weights.max())
    shrunk = z.T @ z / len(z) + self_training.TEACHER_SHRINKAGE * np.eye(z.shape[1])
    teacher = standardised(z @ fractional_matrix_power(shrunk, -0.5))
    teacher += self_training.TEACHER_BIAS * logits.mean(axis=0) / logits.std(axis=0).mean()
    teacher *= refiner.TEACHER_SHARPNESS
    targets = np.exp(teacher - logsumexp(teacher, axis=1, b=weights, keepdims=True))
    targets = np.minimum(targets, refiner.LARGEST_SHARE)
    penalty = refiner.STUDENT_PENALTY * x.var(axis=0).sum() * len(x)
    student = Ridge(penalty).fit(x, targets).predict(x)
    student = (student - 1) / np.hypot(student.std(axis=0), refiner.LARGEST_SHARE / 600**0.5)
    a, b, c = 0.25 * refiner.SHARE_ALONE + 0.75 * refiner.WITH_STUDENT
    np.testing.assert_allclose(refined, a * share + b * student + c, atol=2e-3)


def test_refining_gains_and_a_query_is_refined_like_a_concept():
    made = world()
    fit, refined = fitted(made)
    before = average_precision(made.labels, made.logits.decision(made.embeddings))
    assert np.nanmean(average_precision(made.labels, refined)) > 1.1 * np.nanmean(before)
    query = Linear(made.logits.weights[:, 7:8], made.logits.bias[7:8])
    again = fit.refiner.scorers(query, made.embeddings)
    np.testing.assert_allclose(again.matrix, fit.scorers.column(7).matrix, atol=1e-3)


def test_a_graph_diffuses_standardised_scores():
    made, graph = world(), np.zeros((90, 90))
    graph[[0, 1, 1, 2], [1, 0, 2, 1]] = 1
    _, plain = fitted(made)
    z = standardised(plain.astype(float))
    kernel, _ = diffuse(graph, z.T @ z, iterations=refiner.DIFFUSION_ITERATIONS)
    expected = standardised(z @ kernel) * plain.std(axis=0) + plain.mean(axis=0)
    np.testing.assert_allclose(fitted(made, graph)[1], expected, atol=2e-3)


@given(st.integers(1, 30), st.integers(1, 5), st.booleans())
def test_tiny_and_uniform_libraries_give_finite_scores(items, concepts, alike):
    made = world(items, concepts, 8)
    if alike:
        made.embeddings[:] = made.embeddings[0]
    _, refined = fitted(made, np.ones((concepts, concepts)))
    assert np.abs(refined).max() < 30


def test_absent_concepts_are_told_from_present_ones():
    made = world(1500, absent=20)
    present = [is_present(column, 1500) for column in fitted(made)[1].T]
    assert np.mean(present[:70]) > 0.9
    assert np.mean(present[70:]) < 0.2


def test_the_threshold_gives_the_best_expected_f1():
    log_odds = np.random.default_rng(0).normal(0.5, 1.2, 500).clip(-1.6)
    scores = expit(log_odds)

    def f1(cut):
        return 2 * scores[scores >= cut].sum() / ((scores >= cut).sum() + scores.sum())

    assert f1(tag_threshold(log_odds)) == pytest.approx(max(map(f1, scores)))


def test_many_labels_give_calibrated_scores_even_when_thinned(monkeypatch):
    monkeypatch.setattr(label_learning, "MOST_OF_A_KIND", 1000)
    made = world(6000, 10, 16)
    fit, refined = fitted(made)
    truth = expit(made.embeddings @ np.random.default_rng(1).normal(size=16) - 1)
    labels = np.random.default_rng(2).random(6000) < truth
    scores = expit(learned(made, fit, 0, np.arange(5000), labels[:5000]))
    assert np.abs(scores - truth)[5000:].mean() < 0.06 < np.abs(expit(refined[:, 0]) - truth).mean()


def test_a_run_of_yeses_does_not_lift_everything():
    made = world(3000, 30)
    fit, _ = fitted(made)
    rows = np.flatnonzero(made.labels[:, 0])
    scores = learned(made, fit, 0, rows, np.ones(len(rows)))
    assert np.mean(scores[made.labels[:, 0] == 0] > 0) < 0.02


def test_hundreds_of_yeses_alone_leave_most_other_items_low():
    made = world(6000, 4)
    fit, refined = fitted(made)
    rows, others = np.flatnonzero(made.labels[:, 0]), made.labels[:, 0] == 0
    scores = learned(made, fit, 0, rows, np.ones(len(rows)))
    assert len(rows) > 200
    assert np.mean(scores[others] - refined[others, 0]) < 1


def test_a_large_field_is_explained_by_its_most_unusual_concepts(monkeypatch):
    made = world(1500, 30)
    fit, refined = fitted(made)
    asked = 7, fit.scorers.column(7), made.embeddings[refined[:, 7].argmax()], made.embeddings
    whole = fit.influences(*asked)
    monkeypatch.setattr("cotag.context.embedded.fit.MOST_ATTRIBUTED", 10)
    part = fit.influences(*asked)
    assert part.argmax() == whole.argmax() == 7
    assert not np.allclose(part, whole)


def test_examples_teach_a_concept_whose_name_says_nothing():
    made = world(1500, 30)
    fit, _ = fitted(made)
    rows = np.flatnonzero(made.labels[:, 0])[:5]
    scores = learned(made, fit, 0, rows, np.ones(5), is_new=True, prior=fit.scorers.column(1))
    rest = np.setdiff1d(np.arange(1500), rows)
    assert average_precision(made.labels[rest, :1], scores[rest, None])[0] > 0.8
