"""Views: opinions on every concept for every item, which a blend then weighs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import log
from typing import Protocol

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.context.auto.columns import unit_rows, whitening
from cotag.context.auto.unlabelled import ViewInputs, links_of
from cotag.context.graph import label_correlation
from cotag.context.scaling import log_softmax_rows, standardise_rows
from cotag.learning.ridge import KernelRidge, fit_kernel_ridge, fit_ridge

TARGET_SCALE, RARITY_POWER = 3.5, 1 / 3
"""Labels are scaled by TARGET_SCALE / variance^RARITY_POWER, so that one weight suits all
concepts: the same rise in a predicted label says more about a rare one."""
LINEAR_PENALTY = 15.0
"""For features of about unit length."""
SCORE_SHRINKAGE, EMBEDDING_SHRINKAGE = 1.0, 3.0
SCORE_LENGTH, PEAK_LENGTH, EMBEDDING_LENGTH = 0.85, 0.7, 0.7
"""Of the kernel's features; shorter ones make it broader."""

FIXED_VIEWS: dict[str, Callable[[ViewInputs], Floats]] = {
    "result without labels": lambda inputs: inputs.base,
    "own score": lambda inputs: inputs.own,
    "standardised row": lambda inputs: standardise_rows(inputs.own),
    "log-softmax": lambda inputs: log_softmax_rows(inputs.own) + log(inputs.own.shape[1]),
}


@dataclass(frozen=True)
class _KernelSettings:
    name: str
    zoom: float
    penalty: float
    most_rows: int


NARROW, BROAD = _KernelSettings("narrow", 1, 0.2, 10_000), _KernelSettings("broad", 0.5, 1.5, 2500)


class BlendView(Protocol):
    @property
    def name(self) -> str: ...

    def values(self, inputs: ViewInputs) -> Floats:
        """Items × concepts."""


@dataclass(frozen=True, eq=False)
class FixedView:
    """A view that learns nothing."""

    name: str

    def values(self, inputs: ViewInputs) -> Floats:
        return FIXED_VIEWS[self.name](inputs)


@dataclass(frozen=True, eq=False)
class GraphView:
    """What a concept's neighbours in a graph score."""

    name: str
    links: Floats

    def values(self, inputs: ViewInputs) -> Floats:
        return inputs.base @ self.links


@dataclass(frozen=True, eq=False)
class FeatureSpace:
    """Where ridge regression finds items alike: among their scores, or their embeddings."""

    of_embeddings: bool
    whitening: Floats

    @classmethod
    def learn(cls, inputs: ViewInputs, *, of_embeddings: bool) -> "FeatureSpace":
        vectors = _vectors(inputs, of_embeddings)
        matrix = whitening(vectors, EMBEDDING_SHRINKAGE if of_embeddings else SCORE_SHRINKAGE)
        length = np.sqrt(np.mean(np.square(vectors @ matrix).sum(axis=1))) or 1
        return cls(of_embeddings, matrix / length)

    def linear(self, inputs: ViewInputs) -> Floats:
        vectors = _vectors(inputs, self.of_embeddings)
        return vectors if self.of_embeddings else vectors / vectors.shape[1] ** 0.5

    def radial(self, inputs: ViewInputs) -> Floats:
        white = _vectors(inputs, self.of_embeddings) @ self.whitening
        if self.of_embeddings:
            return EMBEDDING_LENGTH * unit_rows(white)
        # Items are alike if the same few concepts stand out, whatever the others score.
        peaks = unit_rows(np.maximum(standardise_rows(inputs.own), 0) ** 2)
        return np.hstack([SCORE_LENGTH * white, PEAK_LENGTH * peaks])


@dataclass(frozen=True, eq=False)
class RidgeView:
    name: str
    space: FeatureSpace
    weights: Floats

    def values(self, inputs: ViewInputs) -> Floats:
        return self.space.linear(inputs) @ self.weights


@dataclass(frozen=True, eq=False)
class KernelView:
    name: str
    space: FeatureSpace
    zoom: float
    ridge: KernelRidge

    def values(self, inputs: ViewInputs) -> Floats:
        return self.ridge.predict(self.zoom * self.space.radial(inputs))


def learn_views(
    inputs: ViewInputs, labels: Floats, expected: Floats, folds: Ints, graph: Floats | None
) -> Iterator[tuple[BlendView, Floats]]:
    """Each view with its held-out values; the first is the result without labels.

    `expected` is that result as held-out probabilities.
    """
    fixed: list[BlendView] = [FixedView(name) for name in FIXED_VIEWS]
    if inputs.base is inputs.own:
        del fixed[0]
    if graph is not None:
        fixed.append(GraphView("given graph", links_of(graph)))
    for view in fixed:
        yield view, view.values(inputs)
    targets = _ViewTargets.of(inputs, labels, expected, folds)
    yield GraphView("graph of the labels", targets.links), targets.diffused(inputs.base)
    scores = FeatureSpace.learn(inputs, of_embeddings=False)
    yield from targets.ridges("scores", scores)
    yield targets.radial("scores", scores, BROAD, targets.errors)
    if inputs.embeddings is not None:
        yield from targets.ridges("embeddings", FeatureSpace.learn(inputs, of_embeddings=True))


@dataclass(frozen=True, eq=False)
class _ViewTargets:
    """What views learn from.

    A narrow kernel learns a concept afresh from its `examples`. Smoother models do better to learn
    the `errors` of the result without labels.
    """

    inputs: ViewInputs
    folds: Ints
    examples: Floats
    errors: Floats
    links: Floats
    links_without_fold: list[Floats]

    @classmethod
    def of(
        cls, inputs: ViewInputs, labels: Floats, expected: Floats, folds: Ints
    ) -> "_ViewTargets":
        def links(known: Floats) -> Floats:
            return links_of(np.maximum(label_correlation(known), 0))

        rate = np.sum(labels == 1, axis=0) / np.maximum(np.sum(~np.isnan(labels), axis=0), 1)
        examples, errors = (_targets(labels, mean, rate) for mean in (rate, expected))
        by_fold = [links(labels[folds != fold]) for fold in np.unique(folds)]
        return cls(inputs, folds, examples, errors, links(labels), by_fold)

    def diffused(self, values: Floats) -> Floats:
        held_out = np.empty_like(values)
        for fold, links in enumerate(self.links_without_fold):
            held_out[self.folds == fold] = values[self.folds == fold] @ links
        return held_out

    def ridges(self, on: str, space: FeatureSpace) -> Iterator[tuple[BlendView, Floats]]:
        features = space.linear(self.inputs)
        weights, held_out = fit_ridge(features, self.errors, self.folds, LINEAR_PENALTY)
        yield RidgeView(f"ridge on {on}", space, weights), held_out
        # What mends one concept tends to mend those that come with it.
        borrowed = RidgeView(f"diffused ridge on {on}", space, weights @ self.links)
        yield borrowed, self.diffused(held_out)
        yield self.radial(on, space, NARROW, self.examples)

    def radial(
        self, on: str, space: FeatureSpace, kernel: _KernelSettings, targets: Floats
    ) -> tuple[BlendView, Floats]:
        features = kernel.zoom * space.radial(self.inputs)
        ridge, held_out = fit_kernel_ridge(
            features, targets, self.folds, kernel.penalty, kernel.most_rows
        )
        return KernelView(f"{kernel.name} kernel on {on}", space, kernel.zoom, ridge), held_out


def _targets(labels: Floats, expected: Floats, rate: Floats) -> Floats:
    """Labels less what was expected, scaled. An unjudged item gets 0, which pulls neither way."""
    variance = rate * (1 - rate)
    scale = TARGET_SCALE / np.where(variance > 0, variance, np.inf) ** RARITY_POWER
    return np.nan_to_num(scale.astype(np.float32) * (labels - expected.astype(np.float32)))


def _vectors(inputs: ViewInputs, of_embeddings: bool) -> Floats:
    return inputs.embeddings if of_embeddings and inputs.embeddings is not None else inputs.own
