import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from cotag.context.auto import samples
from cotag.context.auto.method import Auto
from cotag.context.items import Items, Labels
from tests.context.auto.detectors import gain, learn, paired, refined, zero_shot

NAMES = list("abcdef")


@pytest.fixture(scope="module")
def model():
    return learn(*paired())


@pytest.mark.parametrize("form", [np.asarray, expit, lambda s: np.where(s > 0, expit(s), 0)])
def test_a_weak_detector_borrows_from_its_partner(form):
    (train, train_labels), (scores, labels) = paired(), paired(seed=1)
    result = learn(form(train), train_labels).apply(Items(form(scores)))
    assert gain(labels[:, :3], form(scores)[:, :3], result[:, :3]) > 0.7


def test_the_result_is_a_calibrated_probability(model):
    scores, labels = paired(5000, seed=1)
    result = model.apply(Items(scores)).ravel()
    for part in np.array_split(result.argsort(), 10):
        assert result[part].mean() == pytest.approx(labels.ravel()[part].mean(), abs=0.05)


def test_the_summary_names_the_views_and_the_gain_that_fresh_items_show(model):
    scores, labels = paired(5000, seed=1)
    expected = model.evidence.over_scores
    assert expected.low < gain(labels, scores, model.apply(Items(scores))) < expected.high + 0.05
    assert "graph of the labels" in model.summary(NAMES)
    assert str(expected) in model.summary(NAMES)


def test_an_explanation_names_the_partner(model):
    scores = np.float32([[0, 0, 0, 4, 0, 0]])
    assert model.explain(Items(scores), 0, 0).effects.argmax() == 3


def test_batches_give_the_result_of_the_whole(model):
    items = Items(paired(50, seed=1)[0])
    rows = [model.apply(items.take(slice(row, row + 1))) for row in range(50)]
    np.testing.assert_allclose(np.vstack(rows), model.apply(items), atol=1e-5)


def test_the_order_of_columns_has_no_say(model):
    (scores, labels), order = paired(), [4, 2, 0, 5, 3, 1]
    result = learn(scores[:, order], labels[:, order]).apply(Items(scores[:, order]))
    np.testing.assert_allclose(result, model.apply(Items(scores))[:, order], atol=1e-3)


@given(st.integers(0, 1000))
def test_shuffled_labels_leave_even_tied_scores_alone(seed):
    scores, labels = paired(300)
    scores = np.where(scores > 1, expit(scores), 0)
    model = learn(scores, np.random.default_rng(seed).permutation(labels))
    np.testing.assert_array_equal(model.apply(Items(scores)), scores)
    assert "chance" in model.summary(NAMES)


def test_labels_that_show_no_gain_give_the_result_without_labels():
    scores, labels = zero_shot()
    labels[20:] = np.nan
    np.testing.assert_array_equal(learn(scores, labels).apply(Items(scores)), refined(scores))


def test_scattered_labels_help_and_a_concept_with_none_is_left_alone():
    (train, known), (scores, labels) = paired(1500), paired(seed=1)
    known[np.random.default_rng(0).random(known.shape) < 0.8] = np.nan
    known[:, 1] = np.nan
    model = learn(train, known)
    result = model.apply(Items(scores))
    assert gain(labels[:, 0], scores[:, 0], result[:, 0]) > 0.7
    assert result[:, 0].mean() == pytest.approx(0.2, abs=0.05)
    assert (np.diff(result[scores[:, 1].argsort(), 1]) >= 0).all()
    assert 0 < result[:, 1].min() < result[:, 1].max() < 1
    assert "No labels for b." in model.summary(NAMES)


def test_held_out_rows_lie_on_the_scale_of_the_others_and_never_see_their_labels():
    scores, labels = paired(1200)
    labels[:, 1] = np.random.default_rng(1).random(1200) < 0.2
    scores[:, 1] = np.random.default_rng(2).normal(size=1200)
    embeddings = np.random.default_rng(3).standard_normal((1200, 200), np.float32)
    items = Items(scores, embeddings=embeddings)
    model, held_out = Auto().cross_fit(items, Labels(np.arange(600), labels[:600]))
    others = model.apply(items)[600:]
    np.testing.assert_allclose(held_out.mean(axis=0), others.mean(axis=0), atol=0.05)
    np.testing.assert_allclose(held_out.std(axis=0), others.std(axis=0), atol=0.05)
    assert abs(np.corrcoef(held_out[:, 1], labels[:600, 1])[0, 1]) < 0.1


def test_positives_that_lie_in_one_fold_are_not_outranked_by_their_look_alikes():
    scores, labels = paired(1000)
    labels[:, 1] = np.arange(1000) < 3
    scores[:3, 1] += 4
    model, held_out = Auto().cross_fit(Items(scores), Labels.of(labels))
    assert model.blend is not None
    assert (np.diff(held_out[scores[:, 1].argsort(), 1]) >= 0).all()


def test_a_single_concept_learns_from_embeddings():
    scores, labels = paired(1200, pairs=1)
    train, test = (Items(s[:, :1], embeddings=s) for s in np.split(scores, 2))
    model = Auto().learn(train, Labels.of(labels[:600, :1]))
    assert gain(labels[600:, :1], test.scores, model.apply(test)) > 0.7


def test_near_copies_within_a_group_are_not_taken_for_a_gain():
    random = np.random.default_rng(0)
    groups = random.permutation(np.repeat(np.arange(60), 10))
    labels = np.float32(random.random((60, 4)) < 0.3)[groups]
    scores = labels + random.standard_normal((60, 4), np.float32)[groups]
    looks = random.standard_normal((60, 16), np.float32)[groups]
    assert learn(scores, labels, embeddings=looks).blend is not None
    assert learn(scores, labels, embeddings=looks, groups=groups).blend is None


def test_neighbours_in_time_steady_a_flickering_detector_whatever_the_order_of_rows():
    def frames(seed):
        random = np.random.default_rng(seed)
        rows = random.permutation(1200)
        labels = np.float32(random.random((60, 2)) < 0.3)[rows // 20]
        noisy = labels + random.standard_normal(labels.shape, np.float32)
        return Items(noisy, rows // 60, rows % 60 / 25), labels

    (train, known), (test, labels) = frames(0), frames(1)
    model = Auto().learn(train, Labels.of(known))
    assert model.reach >= 2
    assert gain(labels, test.scores, model.apply(test)) > 0.4


def test_a_given_graph_is_a_view():
    scores, labels = paired(150)
    assert "given graph" in learn(scores, labels, np.eye(6, k=3)).summary(NAMES)


def test_labels_beyond_the_sample_still_get_predictions(monkeypatch):
    monkeypatch.setattr(samples, "LABELLED_ITEMS", 300)
    scores, labels = paired(1000)
    model, held_out = Auto().cross_fit(Items(scores, np.arange(1000) // 5), Labels.of(labels))
    assert model.evidence.items == 300
    assert gain(labels, scores, held_out) > 0.25


@pytest.mark.filterwarnings("error")
@given(
    st.sampled_from([1, 2, 11, 40]),
    st.sampled_from([1, 2, 20]),
    st.sampled_from([(0.5,), (0, 1), (0, 0, 0, 1e-40, 0.3), (-1e30, 0, 1e30), (-2, 0.1, 7)]),
    st.sampled_from([(0,), (1,), (0, 1), (0, 1, np.nan)]),
    st.booleans(),
)
def test_degenerate_tables_give_finite_scores(rows, concepts, values, judgements, more):
    random = np.random.default_rng(0)
    scores, labels = (np.float32(random.choice(v, (rows, concepts))) for v in (values, judgements))
    about = (np.arange(rows) // 3, None, np.ones((rows, 2), np.float32)) if more else ()
    items = Items(scores, *about)
    method = Auto(np.ones((concepts, concepts)) if more else None)
    model, held_out = method.cross_fit(items, Labels(np.arange(rows), labels))
    assert np.isfinite(held_out).all()
    assert np.isfinite(model.apply(items)).all()
