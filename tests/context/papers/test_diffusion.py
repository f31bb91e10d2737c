"""Graphs and diffusion against the literal equations and the authors' program."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import expm
from scipy.special import expit

from cotag.context import AdaptiveDiffusion, SemanticDiffusion
from cotag.context.graph import label_correlation, normalised, strongest_edges
from cotag.context.items import Items
from cotag.context.papers.diffusion import cubic_kernel
from tests.context import literal


def signed_graph(concepts, seed):
    """Every concept has a positive and a negative edge."""
    offsets = np.subtract.outer(np.arange(concepts), np.arange(concepts))
    weights = np.random.default_rng(seed).uniform(0.1, 1, offsets.shape)
    return (weights + weights.T) * (1.0 * (abs(offsets) == 1) - (abs(offsets) == 2))


@pytest.mark.parametrize(("name", "kind"), [("sd", SemanticDiffusion), ("dasd", AdaptiveDiffusion)])
def test_agrees_with_the_authors_program(data, name, kind):
    reference = np.load(data / "reference" / "dasd" / "published_program.npz")
    refined = kind(graph=reference["graph"]).fit_transform(reference["scores"])
    assert np.abs(refined - reference[name]).max() < 1e-4


@given(
    seed=st.integers(0, 99),
    concepts=st.integers(4, 12),
    sign=st.sampled_from([("positive", [1]), ("negative", [-1]), ("both", [1, -1])]),
)
def test_agrees_with_the_literal_loop(seed, concepts, sign):
    scores, graph = (
        literal.made_up_probabilities(60, concepts, seed)[0],
        signed_graph(concepts, seed),
    )
    graphs = {direction: np.maximum(direction * graph, 0) for direction in sign[1]}
    for kind, beta in [(SemanticDiffusion, 0), (AdaptiveDiffusion, 0.04)]:
        refined = kind(graph=graph, sign=sign[0]).fit_transform(scores)
        expected, _ = literal.diffusion(scores, graphs, beta=beta)
        np.testing.assert_allclose(refined, expected, atol=1e-4)


def test_gives_the_adapted_graph():
    scores, graph = literal.made_up_probabilities()[0], np.abs(signed_graph(8, 0))
    adapted = AdaptiveDiffusion(graph=graph).fit(scores).adapted_graph(scores)
    np.testing.assert_allclose(adapted, literal.diffusion(scores, {1: graph})[1][1], atol=1e-5)


def test_the_cubic_kernel_is_the_exponential_but_for_the_fourth_power():
    graph = np.abs(signed_graph(8, 0))
    x = 0.2 * (np.eye(8) - normalised(graph))
    error = np.linalg.norm(cubic_kernel(graph, alpha=0.01) - expm(-x), 2)
    assert error == pytest.approx(np.linalg.norm(x, 2) ** 4 / 24, rel=0.1)


@pytest.mark.parametrize("sign", ["positive", "negative", "both"])
@pytest.mark.parametrize("refiner", [SemanticDiffusion(cubic=True), AdaptiveDiffusion()], ids=repr)
def test_a_concept_without_edges_stays_and_leaves_the_others_alone(refiner, sign):
    scores, graph = literal.made_up_probabilities()[0], np.pad(signed_graph(7, 0), (0, 1))
    refined = refiner.set_params(graph=graph, sign=sign).fit_transform(scores)
    without = refiner.set_params(graph=graph[:7, :7]).fit_transform(scores[:, :7])
    np.testing.assert_array_equal(refined[:, 7], scores[:, 7])
    np.testing.assert_allclose(refined[:, :7], without, atol=1e-5)


@pytest.mark.parametrize(
    ("scale", "reading"),
    [
        ("probability", expit),
        ("raw", np.asarray),
        ("standard", lambda s: (s - s.mean(0)) / s.std(0)),
    ],
)
@pytest.mark.parametrize("labelled", [True, False])
def test_scales_and_the_source_of_the_graph(scale, reading, labelled):
    logits, labels = literal.made_up(2500, 14)
    read = reading(logits.astype(np.float64))
    graph = literal.graph(np.corrcoef((labels if labelled else read).T))
    refiner = AdaptiveDiffusion(scale=scale).fit(logits, labels if labelled else None)
    expected, _ = literal.diffusion(read, {1: graph})
    np.testing.assert_allclose(refiner.transform(logits), expected, atol=1e-4)


def test_a_few_margins_within_the_unit_interval_are_still_margins():
    logits, labels = literal.made_up()
    logits[0] = 0.3
    refiner = SemanticDiffusion().fit(logits, labels)
    np.testing.assert_allclose(refiner.transform(logits[:1]), refiner.transform(logits)[:1], 1e-5)


@given(seed=st.integers(0, 99), unjudged=st.sampled_from([0, 0.3, 0.9]))
def test_label_correlation_leaves_out_unjudged_entries_pair_by_pair(seed, unjudged):
    labels = literal.made_up(50, 6, seed)[1]
    labels[:, 0] = 0
    labels[np.random.default_rng(seed).random(labels.shape) < unjudged] = np.nan
    expected = pd.DataFrame(labels).corr().fillna(0)
    np.testing.assert_allclose(label_correlation(labels), expected, atol=1e-12)


@pytest.mark.parametrize("share", [0, 0.01, 0.5])
@pytest.mark.parametrize("order", "CF")
def test_sparse_and_dense_labels_have_pearsons_correlation(share, order):
    labels = np.asarray(np.random.default_rng(0).random((5000, 60)) < share, np.float32, order)
    expected = pd.DataFrame(labels).corr().fillna(0)
    np.testing.assert_allclose(label_correlation(labels), expected, atol=1e-12)


def test_the_first_of_tied_edges_are_kept():
    assert np.count_nonzero(strongest_edges(np.ones((5, 5)), 2), axis=1).tolist() == [4, 4, 2, 2, 2]


@given(seed=st.integers(0, 99), k=st.integers(1, 12))
def test_an_edge_stays_if_either_end_has_it_among_its_strongest(seed, k):
    correlation = np.corrcoef(literal.made_up(30, 10, seed)[0].T)
    np.testing.assert_allclose(strongest_edges(correlation, k), literal.graph(correlation, k))


def test_moments_keep_the_digits_of_a_nearly_constant_column():
    scores = 1000 + literal.made_up(5000, 3)[0] / 100
    scores[:, 0] = 0.1
    moments, exact = Items(scores).moments, scores.astype(np.float64)
    np.testing.assert_allclose(moments.deviation, exact.std(axis=0), rtol=1e-5, atol=1e-12)
    np.testing.assert_allclose(moments.gram, exact.T @ exact, rtol=1e-9)
    assert not moments.correlation[0].any()
