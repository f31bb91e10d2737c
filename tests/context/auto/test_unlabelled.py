import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, log_softmax, softmax
from scipy.stats import zscore

from cotag.context.auto import samples
from cotag.context.auto.columns import ScoreScale
from cotag.context.auto.common_factor import step_size
from cotag.context.auto.zero_shot import SelfTrained
from cotag.context.items import Items
from cotag.errors import CotagError
from tests.context.auto.detectors import co_occurring, gain, learn, paired, refined, zero_shot


@pytest.mark.parametrize("form", [np.asarray, expit, lambda logits: (logits + 30) / 100])
def test_zero_shot_scores_gain_as_logits_probabilities_or_cosines(form):
    logits, labels = zero_shot()
    assert gain(labels, logits, refined(form(logits))) > 0.3


def test_probabilities_stay_probabilities():
    result = refined(expit(zero_shot()[0]))
    assert result.dtype == np.float32
    assert result.min() >= 0
    assert result.max() <= 1


@pytest.mark.parametrize(
    ("scores", "reason"),
    [
        (co_occurring()[0], "looks like evidence"),
        (paired(pairs=10)[0], "do not rise and fall together"),
        (zero_shot(concepts=5)[0], "fewer than 16 concepts"),
        (zero_shot(items=1)[0], "fewer than 30 items"),
        (expit(zero_shot()[0]).round(4), "tied"),
        (np.zeros((50, 20), np.float32), "tied"),
    ],
)
def test_other_scores_come_back_unchanged_with_the_reason(scores, reason):
    np.testing.assert_array_equal(refined(scores), scores)
    assert reason in learn(scores).summary([])


@pytest.mark.parametrize("step", [refined, lambda logits: softmax(logits, axis=1)])
def test_scores_already_refined_are_not_hurt(step):
    logits, labels = zero_shot()
    assert gain(labels, step(logits), refined(step(logits))) >= -0.005


def test_a_constant_column_spoils_nothing():
    scores, labels = zero_shot()
    scores[:, 3] = -9.1
    assert gain(labels, scores, refined(scores)) > 0.3


@given(st.integers(0, 100))
def test_the_order_of_rows_and_columns_has_no_say_even_in_a_sample(seed):
    scores, _ = zero_shot(300)
    rows, columns = (np.random.default_rng(seed).permutation(size) for size in scores.shape)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(samples, "UNLABELLED_ITEMS", 200)
        expected, shuffled = refined(scores), refined(scores[rows][:, columns])
    assert not np.allclose(expected, scores)
    np.testing.assert_allclose(shuffled, expected[rows][:, columns], atol=1e-3)


def test_a_given_graph_helps_and_leaves_concepts_without_edges_alone():
    scores, labels = paired()
    graph = np.zeros((6, 6))
    graph[0, 3] = 1
    result = refined(scores, graph)
    assert gain(labels[:, 0], scores[:, 0], result[:, 0]) > 0.04
    np.testing.assert_array_equal(result[:, [1, 2, 4, 5]], scores[:, [1, 2, 4, 5]])


def test_a_graph_counts_only_as_far_as_the_scores_bear_it_out():
    scores, labels = paired()
    np.testing.assert_array_equal(refined(scores, -np.eye(6, k=3)), scores)
    assert gain(labels, scores, refined(scores, np.eye(6, k=1))) > -0.005
    opposed = scores * np.float32([1, 1, 1, -1, -1, -1])
    assert gain(labels[:, :3], scores[:, :3], refined(opposed, -np.eye(6, k=3))[:, :3]) > 0.04


def test_embeddings_that_say_nothing_leave_most_of_the_gain():
    scores, labels = zero_shot()
    noise = np.random.default_rng(1).standard_normal((600, 32), np.float32)
    assert gain(labels, scores, refined(scores, embeddings=noise)) > 0.3


def test_embeddings_are_needed_again_if_they_were_learned_from():
    scores, _ = zero_shot()
    with pytest.raises(CotagError, match="embeddings of 4 values"):
        learn(scores, embeddings=scores[:, :4]).apply(Items(scores))


def test_logits_are_refused_by_a_refiner_of_probabilities():
    logits, _ = zero_shot()
    with pytest.raises(CotagError, match="learned from probabilities"):
        learn(expit(logits)).apply(Items(logits))


def test_an_explanation_gives_the_change_that_each_concept_makes():
    scores, _ = zero_shot()
    scores[0, 7] = 3
    model = learn(scores)
    explanation = model.explain(Items(scores), 0, 2)
    usual = scores[:1].copy()
    usual[0, 7] = scores[:, 7].mean()
    after, without = (model.apply(Items(row))[0, 2] for row in (scores[:1], usual))
    assert (explanation.before, explanation.after) == pytest.approx((scores[0, 2], after))
    assert explanation.effects[7] == pytest.approx(after - without, abs=1e-4)
    assert explanation.effects.argmin() == 7


@pytest.mark.parametrize("normalised", [softmax, log_softmax])
def test_columns_cut_from_a_softmax_are_left_alone(normalised):
    assert "softmax" in learn(normalised(zero_shot()[0], axis=1)[:, :20]).summary([])


def test_a_small_table_moves_only_part_of_the_way():
    logits, _ = zero_shot()
    assert (step_size(125), step_size(600)) == (0.5, 1)
    own = ScoreScale.of(logits).standardised(logits)
    whole, half = (
        SelfTrained.learn(own, None, ScoreScale.of(logits).standard, step).apply(own, None)
        for step in (1, 0.5)
    )
    np.testing.assert_allclose(half, zscore(own + whole), atol=1e-3)
