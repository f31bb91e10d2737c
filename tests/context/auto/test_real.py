"""Real detectors; the train half is cut in two, so that the test half stays unseen."""

import numpy as np
import polars as pl
import pytest
from scipy.special import softmax

from cotag.context.auto.method import Auto
from cotag.context.items import Items, Labels
from tests.context.auto.detectors import gain, learn, refined


def train_half(data, name):
    scores, labels = (
        pl.read_parquet(data / "scores" / name / f"train.{kind}.parquet")
        for kind in ("scores", "labels")
    )
    scores = scores.drop("id", "group", "time", strict=False)
    return [frame.to_numpy().astype(np.float32) for frame in (scores, labels[scores.columns])]


@pytest.mark.parametrize(("name", "least"), [("coco-siglip", 0.16), ("corel5k-siglip", 0.13)])
def test_zero_shot_scores_gain_once_and_are_not_hurt_by_a_second_pass(data, name, least):
    scores, labels = train_half(data, name)
    once = refined(scores)
    assert gain(labels, scores, once) > least
    assert gain(labels, once, refined(once)) > -0.005


@pytest.mark.parametrize(
    "name",
    ["coco-svm", "corel5k-svm", "jamendo-vggish", "jamendo-ensemble", "voc-yolo", "desed-frames"],
)
def test_trained_detectors_are_left_alone(data, name):
    scores, _ = train_half(data, name)
    np.testing.assert_array_equal(refined(scores), scores)


@pytest.mark.parametrize("size", [16, 24, 32])
def test_no_family_of_a_trained_detectors_concepts_passes_for_zero_shot(data, size):
    scores, _ = train_half(data, "jamendo-ensemble")
    for likeness in np.corrcoef(np.log(scores).T):
        assert learn(scores[:, np.argsort(-likeness)[:size]]).unlabelled.reason_to_leave


@pytest.mark.parametrize(("name", "least"), [("coco-siglip", 0.2), ("coco-svm", 0.08)])
def test_labels_gain(data, name, least):
    scores, labels = train_half(data, name)
    result = learn(scores[:1000], labels[:1000]).apply(Items(scores[1000:]))
    assert gain(labels[1000:], scores[1000:], result) > least


def test_labelled_rows_gain_too_though_most_concepts_are_rare(data):
    scores, labels = train_half(data, "corel5k-svm")
    _, held_out = Auto().cross_fit(Items(scores), Labels.of(labels))
    assert gain(labels, scores, held_out) > 0.05


@pytest.mark.parametrize("name", ["coco-siglip", "corel5k-svm", "jamendo-ensemble"])
def test_a_family_of_columns_cut_from_a_softmax_is_not_hurt(data, name):
    scores, labels = (part[:400] for part in train_half(data, name))
    logits = scores if scores.min() < 0 else np.log(scores + 1e-6)
    for likeness in np.corrcoef(logits.T)[:40]:
        family = np.argsort(-likeness)[:30]
        cut = softmax(logits, axis=1)[:, family]
        assert gain(labels[:, family], cut, refined(cut)) > -0.03
