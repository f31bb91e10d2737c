"""Fits a tagger to labelled pictures. Each stage learns from held-out output of the one before."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from cotag.arrays import Floats, Ints, Mask
from cotag.context.tagger.evidence import TEMPER, Views
from cotag.context.tagger.graph import LabelGraph
from cotag.context.tagger.model import (
    SHARED_TRAITS,
    Appearance,
    Perceptron,
    Stages,
    Tagger,
    context_features,
    lexicon_features,
    open_features,
    rough_features,
)
from cotag.context.tagger.texts import Profiles, Reference, TextSpace
from cotag.learning.blocks import row_blocks
from cotag.learning.linear import Linear
from cotag.learning.logistic import sigmoid
from cotag.learning.offset import Corrections, Deviations, fit_corrections

UNITS = 32
PENALTY, OPEN_PENALTY = 1e-3, 1.0
"""The open stage meets texts that are unlike those it learned from, so it is held far tighter."""
FULL_WEIGHT_POSITIVES = 15
SCHEDULE = ((5e-3, 20), (5e-4, 5))
"""Learning rates, and the epochs at each."""
AXES = 256
PRIORS = Deviations(weights=4.0, slope=0.1, bias=1.5)
ONLY_BIAS = Deviations(weights=0, slope=0, bias=PRIORS.bias)
LEAST_CHANCE = 0.02
"""The plainest negatives are sampled at this rate, and weigh as much more."""
BLOCK_PICTURES = 64


@dataclass(frozen=True, eq=False)
class Corpus:
    """Pictures with regions, and their labels: pictures × concepts of 1, 0 or NaN."""

    views: Views
    labels: Floats
    hints: Floats
    """The labels, with values between 0 and 1 for what is tiny or arguable."""
    folds: Ints
    typical: Mask
    """The pictures that were not picked for a concept. Near misses abound among the others."""

    @property
    def held_out(self) -> Mask:
        """Folds × pictures."""
        return np.asarray(self.folds == np.unique(self.folds)[:, None])

    @property
    def balance(self) -> Floats:
        """A weight for each concept, so that sky and outdoors do not speak for all."""
        positives = np.nansum(self.labels, axis=0)[:, None]
        return np.asarray(np.sqrt(FULL_WEIGHT_POSITIVES / positives.clip(FULL_WEIGHT_POSITIVES)))


@dataclass(frozen=True, eq=False)
class Phrases:
    """Texts outside the lexicon, with labels for a corpus's pictures and a weight for each."""

    logits: Linear
    labels: Floats
    weights: Floats


@dataclass(frozen=True, eq=False)
class Pairs:
    """A weighted sample of pairs of a concept and a picture."""

    features: Floats
    labels: Floats
    weights: Floats

    @classmethod
    def sampled(
        cls, features: Sequence[Floats], labels: Floats, guess: Floats, weights: Floats | float = 1
    ) -> "Pairs":
        """All positives, and the negatives that a `guess` of the log-odds does not rule out."""
        chance = np.where(labels == 1, 1, sigmoid(guess + 4).clip(LEAST_CHANCE))
        kept: Mask = (np.random.default_rng(0).random(labels.shape) < chance) & ~np.isnan(labels)
        columns = [np.broadcast_to(feature, labels.shape)[kept] for feature in features]
        return cls(np.stack(columns, axis=1), labels[kept], (weights / chance)[kept])

    def __add__(self, other: "Pairs") -> "Pairs":
        return Pairs(
            *map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True))
        )

    def perceptron(self, penalty: float) -> Perceptron:
        scale = standardising(self.features)
        network = MLPClassifier(
            (UNITS,), alpha=penalty, batch_size=512, random_state=0, warm_start=True
        )
        for rate, epochs in SCHEDULE:
            network.set_params(learning_rate_init=rate, max_iter=epochs, n_iter_no_change=99)
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                network.fit(scale.decision(self.features), self.labels, self.weights)
        first, second = map(Linear, network.coefs_, network.intercepts_)
        return Perceptron(_chained(scale, first), second)

    def logistic(self) -> Linear:
        scale = standardising(self.features)
        model = LogisticRegression().fit(scale.decision(self.features), self.labels, self.weights)
        return _chained(scale, Linear(model.coef_.T, model.intercept_))


def fit_tagger(
    identity: str,
    names: Sequence[str],
    logits: tuple[Linear, Linear],
    corpus: Corpus,
    phrases: Phrases,
) -> Tagger:
    """`logits` are the model's own for the concepts `names`, and the mean of two wordings'."""
    views, whole = corpus.views, Views.whole(corpus.views.embeddings)
    texts = text_space(logits[1], views)
    regional_stages, held_out, rivals = fit_stages(texts, views, corpus, phrases)
    return Tagger(
        identity,
        tuple(names),
        texts,
        LabelGraph.of(corpus.labels),
        regional_stages,
        fit_stages(texts, whole, corpus, phrases)[0],
        _fit_rough(texts.profiles(phrases.logits), phrases, whole, rivals[0, 0], held_out),
        *_fit_raw(logits[0], texts, corpus, held_out),
    )


def text_space(lexicon: Linear, views: Views) -> TextSpace:
    regions = views.vectors[1:].reshape(-1, views.vectors.shape[2])
    return TextSpace(lexicon, Reference.of(views.embeddings), Reference.of(regions))


def fit_stages(
    texts: TextSpace, views: Views, corpus: Corpus, phrases: Phrases
) -> tuple[Stages, Floats, Floats]:
    """The stages for these views of the corpus, their held-out log-odds, and the competition."""
    shared, corrections, seen = fit_appearance(texts, views, corpus)
    context, held_out = fit_context(held_out_context(seen, corpus), seen, corpus)
    pairs = lexicon_pairs(texts, seen, held_out, corpus)
    pairs += phrase_pairs(
        phrase_features(texts, phrases.logits, views, seen.rivals, held_out), phrases
    )
    stages = Stages(shared, corrections, context, pairs.perceptron(OPEN_PENALTY))
    return stages, held_out, seen.rivals


def fit_appearance(
    texts: TextSpace, views: Views, corpus: Corpus
) -> tuple[Perceptron, Corrections, Appearance]:
    """The first two stages, and what they give for pictures of folds that they did not see."""
    blocks = [lexicon_features(texts, views[r]) for r in row_blocks(len(views), BLOCK_PICTURES)]
    features = _joined([features for features, _ in blocks], SHARED_TRAITS)
    rivals = np.concatenate([rivals for _, rivals in blocks], axis=2)
    pairs = Pairs.sampled(features, corpus.labels.T, _guess(features), corpus.balance)
    network = pairs.perceptron(PENALTY)
    shared = network(features)

    axes = principal_axes(views.embeddings)
    projected = axes.decision(views.embeddings)

    def fitted(rows: Mask) -> Corrections:
        return _corrections(projected[rows], shared.T[rows], corpus.hints[rows], PRIORS)

    held_out = np.empty_like(shared)
    for rows in corpus.held_out:
        held_out[:, rows] = fitted(~rows).applied(shared.T[rows], projected[rows]).T
    corrections = fitted(np.ones(len(views), bool)).through(axes)
    return network, corrections, Appearance(features, shared, held_out, rivals)


def fit_context(
    features: list[Floats], seen: Appearance, corpus: Corpus
) -> tuple[Perceptron, Floats]:
    """The last stage for the lexicon's concepts, with its bias set on typical pictures."""
    guess = np.maximum(seen.shared, seen.log_odds)
    network = Pairs.sampled(features, corpus.labels.T, guess).perceptron(PENALTY)
    log_odds = network(features)
    pooled = log_odds.T[corpus.typical].reshape(-1, 1)
    labels = corpus.labels[corpus.typical].reshape(-1, 1)
    shift = _corrections(pooled[:, :0], pooled, labels, ONLY_BIAS).linear.bias
    output = Linear(network.output.weights, network.output.bias + shift)
    return Perceptron(network.hidden, output), log_odds + shift


def lexicon_pairs(texts: TextSpace, seen: Appearance, known: Floats, corpus: Corpus) -> Pairs:
    """Each concept of the lexicon stands in for an unknown one, with the others as its lexicon."""
    own = texts.own
    features = [*seen.features[:-SHARED_TRAITS], *own.features(), *own.support(known[own.related])]
    return Pairs.sampled(features, corpus.labels.T, seen.shared, corpus.balance / 2)


def phrase_pairs(features: list[Floats], phrases: Phrases) -> Pairs:
    return Pairs.sampled(features, phrases.labels.T, _guess(features), phrases.weights[:, None])


def held_out_context(seen: Appearance, corpus: Corpus) -> list[Floats]:
    """The last stage's features, each picture's by a graph of the other folds."""
    features = context_features(seen, LabelGraph.of(corpus.labels), [])[:-1]
    by_graph = np.empty((7, *seen.log_odds.shape), np.float32)
    for rows in corpus.held_out:
        graph = LabelGraph.of(corpus.labels[~rows])
        by_graph[0][:, rows] = np.log1p(graph.positives)[:, None]
        by_graph[1:, :, rows] = graph.support(sigmoid(seen.log_odds[:, rows]))
    return [*features, *by_graph]


def phrase_features(
    texts: TextSpace, logits: Linear, views: Views, rivals: Floats, known: Floats
) -> list[Floats]:
    """What the open stage takes, given the log-odds of the `known` concepts."""
    profiles = texts.profiles(logits)
    blocks = [
        open_features(texts, profiles, views[rows], rivals[..., rows])
        for rows in row_blocks(len(views), BLOCK_PICTURES)
    ]
    return [*_joined(blocks, len(profiles.traits.T)), *profiles.support(known[profiles.related])]


def principal_axes(embeddings: Floats) -> Linear:
    """A projection that centres embeddings and gives them a mean square length of 1."""
    variances, axes = np.linalg.eigh(np.cov(embeddings, rowvar=False))
    weights = (axes[:, -AXES:] / np.sqrt(variances[-AXES:].sum())).astype(np.float32)
    return Linear(weights, -embeddings.mean(axis=0) @ weights)


def standardising(features: Floats) -> Linear:
    scale = 1 / (features.std(axis=0, dtype=np.float64) + 1e-6)
    bias = -features.mean(axis=0, dtype=np.float64) * scale
    return Linear(np.diag(scale).astype(np.float32), bias.astype(np.float32))


def _fit_rough(
    profiles: Profiles, phrases: Phrases, views: Views, levels: Floats, known: Floats
) -> Linear:
    logits = views.tempered(profiles.logits)[:, 0] / TEMPER
    features = rough_features(profiles, logits, levels, known[profiles.parts])
    guess = 2 * (features[0] - levels) - 8
    return Pairs.sampled(features, phrases.labels.T, guess, phrases.weights[:, None]).logistic()


def _fit_raw(
    logits: Linear, texts: TextSpace, corpus: Corpus, guess: Floats
) -> tuple[Linear, Floats]:
    raw, mean = logits.decision(corpus.views.embeddings), texts.pictures.moments(logits)[0]
    shared = Pairs.sampled([raw.T, mean[:, None]], corpus.labels.T, guess).logistic()
    log_odds = shared.weights[0] * raw + shared.weights[1] * mean + shared.bias
    offsets = _corrections(raw[:, :0], log_odds, corpus.labels, ONLY_BIAS)
    return shared, offsets.linear.bias


def _corrections(
    features: Floats, log_odds: Floats, targets: Floats, priors: Deviations
) -> Corrections:
    judged = (~np.isnan(targets)).astype(np.float32)
    return fit_corrections(features, log_odds, np.nan_to_num(targets), judged, priors)


def _guess(features: Sequence[Floats]) -> Floats:
    """Log-odds that will do for sampling, from the first of the `evidence`."""
    return np.asarray(2 * features[0] - 8)


def _joined(blocks: Sequence[Sequence[Floats]], traits: int) -> list[Floats]:
    """The features of blocks of pictures as one. The last few are the same for all pictures."""
    by_feature = list(zip(*blocks, strict=True))
    return [*(np.concatenate(each, axis=-1) for each in by_feature[:-traits]), *blocks[0][-traits:]]


def _chained(first: Linear, second: Linear) -> Linear:
    weights, bias = first.weights @ second.weights, second.decision(first.bias)
    return Linear(weights.astype(np.float32), bias.astype(np.float32))
