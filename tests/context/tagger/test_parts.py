"""The tagger's parts against their literal forms."""

import numpy as np
import pytest
from scipy.special import expit, logsumexp, softmax

from cotag.context.tagger import fitting
from cotag.context.tagger.evidence import Views, best_of, competition, evidence
from cotag.context.tagger.graph import LabelGraph
from cotag.context.tagger.model import Perceptron, Tagger
from cotag.learning.linear import Linear
from cotag.metrics import mean_average_precision
from cotag.storage import load_tree

RNG = np.random.default_rng(0)


def normal(*shape):
    return RNG.normal(size=shape).astype(np.float32)


def test_evidence_is_its_definition_for_one_concept_and_picture():
    logits, areas = normal(12, 5, 7), softmax(normal(4, 7), axis=0)
    alike = np.array([[(concept + 1) % 12, (concept + 5) % 12] for concept in range(12)])
    features = evidence(logits, best_of(logits, alike), competition(logits), areas)
    for concept, picture in (3, 2), (logits[:, 1, 4].argmax(), 4):
        every, area = logits[..., picture], areas[:, picture]
        own, level = every[concept], logsumexp(every, axis=0, b=1 / 12)
        judged, margin = own - level, own - every[alike[concept]].max(axis=0)
        lead, focus = own - np.delete(every, concept, 0).max(axis=0), softmax(2 * judged[1:])
        literal = [
            *(judged.max(), own[0], judged[0], lead[0], margin[0]),
            *(level[0], every[:, 0].max() - level[0]),
            *(own[1:].max(), judged[1:].max(), lead[1:].max(), margin[1:].max()),
            *(logsumexp(judged[1:], b=1 / 4), logsumexp(judged[1:], b=area), judged[1:] @ area),
            *(focus @ lead[1:], focus @ margin[1:]),
            *np.log(np.array([focus, expit(3 * lead[1:])]) @ area + 1e-3),
        ]
        found = [np.broadcast_to(feature, (12, 7))[concept, picture] for feature in features]
        np.testing.assert_allclose(found, literal, atol=1e-4)


def test_a_perceptron_broadcasts_its_features():
    network = Perceptron(Linear(normal(3, 4), normal(4)), Linear(normal(4, 1), normal(1)))
    features = normal(900, 9), normal(9), normal(900, 1)
    stacked = np.stack(np.broadcast_arrays(*features), axis=-1)
    literal = network.output.decision(np.maximum(network.hidden.decision(stacked), 0))[..., 0]
    np.testing.assert_allclose(network(features), literal, atol=1e-4)


def test_the_graph_knows_what_implies_and_what_excludes():
    dog, indoors = RNG.random(4000) < 0.1, RNG.random(4000) < 0.5
    labels = np.stack([dog, dog | (RNG.random(4000) < 0.3), indoors, ~indoors], 1).astype(float)
    graph = LabelGraph.of(labels)
    exact = np.corrcoef(labels.T) - np.eye(4)
    np.testing.assert_allclose(graph.correlation, exact, atol=0.01)
    [other], [if_yes], [if_no] = graph.bearing_on(1)
    assert other == 0 and if_yes > 5
    assert if_no == pytest.approx(np.log(1 - dog[labels[:, 1] == 1].mean()), abs=0.01)
    assert graph.bearing_on(2)[1] < -5
    labels[::2, 1] = np.nan
    assert LabelGraph.of(labels).implication[0, 1] > 0.98


def test_a_fitted_tagger_finds_things_that_only_a_region_shows(tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "SCHEDULE", ((2e-2, 12),))
    texts = np.linalg.qr(normal(70, 70))[0][:24].astype(np.float32)
    shown = RNG.integers(24, size=(400, 3))
    regions = texts[shown] + 0.15 * normal(400, 3, 70)
    views = Views.with_regions(regions[:, 0], regions, np.full((400, 3), 1 / 3, np.float32))
    labels = (shown[..., None] == np.arange(24)).any(axis=1).astype(np.float32)
    known, other = (
        Linear(20 * t.T, np.full(len(t), -9, np.float32)) for t in np.split(texts, [18])
    )
    taught, folds = labels[:300, :18], np.arange(300) % 2
    corpus = fitting.Corpus(views[:300], taught, taught, folds, np.ones(300, bool))
    phrases = fitting.Phrases(other.columns([0, 1, 2]), labels[:300, 18:21], np.ones(3))
    fitted = fitting.fit_tagger("made", list("abcdefghijklmnopqr"), (known, known), corpus, phrases)
    fitted.save(tmp_path / "tagger")
    tagger = load_tree(tmp_path / "tagger", Tagger, "a tagger")

    log_odds, rivals = tagger.known(views[300:])
    whole = tagger.known(Views.whole(views.embeddings[300:]))[0]
    assert np.mean((log_odds.T > 0) == labels[300:, :18]) > 0.98
    assert mean_average_precision(labels[300:, :18], whole.T) < 0.7
    profiles = tagger.texts.profiles(other.columns([3, 4, 5]))
    unseen = tagger.open(profiles, views[300:], rivals, log_odds[profiles.related])
    assert mean_average_precision(labels[300:, 21:], unseen.T) > 0.9
